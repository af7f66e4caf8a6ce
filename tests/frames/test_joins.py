"""`merge`, `join` and `merge_asof`."""

import numpy as np
import pandas as pd
import pytest
from against_pandas import cases, check
from mixed_table import mixed

import fusile.frame as ff

HOWS = ["inner", "left", "right", "outer"]


@pytest.mark.sweep
@pytest.mark.parametrize("how", HOWS)
@pytest.mark.parametrize(
    "on", ["n", "wide", "real", "word", "size", "maybe", "day", "t", ["word", "k", "real"]], ids=str
)
def test_every_kind_of_key(how, on):
    for rows, others in [(40, 9), (9, 0), (0, 9)]:
        a, b = mixed(rows).drop(columns="flag"), mixed(others, 1)[[*np.atleast_1d(on), "y"]]
        check(f"a.merge(b, {how!r}, {on!r})", a=a, b=b.assign(z=np.arange(others)))
    check(f"a.merge(b, {how!r}, {on!r}, sort=True).y_x", a=mixed(40), b=mixed(9, 1))


@pytest.mark.parametrize("repeats", [1, 3])
def test_many_hashed_keys(repeats):
    rng = np.random.default_rng(0)
    keys = rng.integers(-(2**63), 2**63, 6000)
    a = pd.DataFrame({"k": keys[:5000], "v": np.arange(5000)})
    b = pd.DataFrame(
        {"k": rng.permutation(np.tile(keys[2000:], repeats)), "w": np.arange(4000 * repeats)}
    )
    check("a.merge(b, on='k')", a=a, b=b)


@pytest.mark.parametrize("how", HOWS)
@cases(
    """
    a[['n', 'x']].merge(b[['n', 'y']], HOW, indicator=True)
    a[['n']].merge(b[['n']], HOW, indicator=True)._merge
    a.merge(b, HOW, left_on='n', right_on='k', suffixes=('', '_b'))
    a.merge(b.astype({'n': float}), HOW, on='n')
    a.astype({'n': 'int32'}).merge(b, HOW, on='n')
    a.astype({'word': 'category'}).merge(b.iloc[:2], HOW, on='word')
    a.merge(b.set_index('n'), HOW, left_on='n', right_index=True)
    a.set_index('n').merge(b, HOW, left_index=True, right_on='n')
    a.set_index('n').merge(b.set_index('n'), HOW, on='n')
    a.set_index('n').merge(b, HOW, on='n')
    a.merge(b.set_index('n'), HOW, on='n')
    a.merge(b, HOW, left_on=a['n'] % 3, right_on=b['n'] % 4)
    a.set_index('n').join(b.set_index('n'), how=HOW, rsuffix='_b')
    a.join(b.iloc[::-2], how=HOW, lsuffix='_a')
    a.join(b.groupby('n')['y'].sum().rename('z'), on='n', how=HOW)
    a.set_index(['n', 'k']).join(b.set_index(['n', 'k']), how=HOW, rsuffix='_b')
    a.set_index(['n', 'k']).join(b.groupby('k').agg(z=('y','sum')), how=HOW).sort_values(['y', 'z'])
    """,
    unmarked=0,
)
def test_keys_in_columns_and_in_labels(code, how):
    columns = ["n", "k", "word", "x", "y"]
    check(code.replace("HOW", repr(how)), a=mixed(30)[columns], b=mixed(12, 1)[columns])


@cases(
    """
    a[['x']].join([b[['y']], b['n']])
    a.join(b.groupby(['n', 'k'])[['y']].sum(), on=['n', 'k'], rsuffix='_b')
    a.iloc[:4].merge(b, how='cross')
    a[['n', 'x']].merge(b[['n', 'y']], 'left_anti').reset_index(drop=True)
    a[['n', 'x']].merge(b[['n', 'y']], 'right_anti').reset_index(drop=True)
    a.merge(b.drop_duplicates('n'), on='n', validate='m:1')
    pd.merge_asof(a, b, on='t')
    pd.merge_asof(a, b, on='t', by='word', direction='forward')
    pd.merge_asof(a, b, on='t', by=['k', 'word'], direction='nearest')
    pd.merge_asof(a, b, on='t', tolerance=np.timedelta64(9, 'D').astype('m8[s]').item())
    pd.merge_asof(*(x.sort_values(['n', 'y']) for x in (a, b)), 'n', allow_exact_matches=False)
    pd.merge_asof(*(x.sort_values(['n', 'y']) for x in (a, b)), 'n', direction='nearest')
    pd.merge_asof(a.sort_values('y'), b.dropna().sort_values('x'), None, 'y', 'x', tolerance=0.02)
    pd.merge_asof(a.set_index('t'), b.set_index('t'), left_index=True, right_index=True)
    pd.merge_asof(a, b.iloc[:0], on='t')
    """,
    unmarked=0,
)
def test_as_pandas(code):
    columns = ["n", "k", "word", "t", "x", "y"]
    check(code, a=mixed(60)[columns], b=mixed(25, 1)[columns])


def test_categories_match_by_value():
    a = pd.DataFrame({"k": pd.Categorical(["b", "c", "a"]), "v": [1, 2, 3]})
    b = pd.DataFrame({"k": pd.Categorical(["c", "d", "b"]), "w": [4, 5, 6]})
    check("a.merge(b, 'outer')", a=a, b=b)


@pytest.mark.parametrize("how", HOWS)
@cases(
    """
    a.set_index('k').join(b.set_index('k'), how=HOW, sort=True, rsuffix='_b')
    a.set_index('k').join(b.set_index('k'), how=HOW, rsuffix='_b')
    a.set_index(['k', 'v']).join(b.set_index(['k', 'v']), how=HOW, sort=True)
    a.set_index('k').join(pd.concat([b, b]).set_index('k'), how=HOW, sort=True, rsuffix='_b')
    a.merge(b, HOW, 'k', sort=True)
    """,
    unmarked=0,
)
def test_a_missing_category_sorts_last_in_distinct_labels_and_first_in_keys(code, how):
    a = pd.DataFrame({"k": pd.Categorical(["a", None, "c"], list("cba")), "v": [1, 2, 3]})
    b = pd.DataFrame({"k": pd.Categorical(["b", None, "c"], list("cba")), "v": [1, 2, 3]})
    check(code.replace("HOW", repr(how)), a=a, b=b)


def test_a_join_too_large_for_memory_says_how_many_rows_it_would_make():
    table = ff.DataFrame({"k": np.zeros(400_000, int), "v": np.arange(400_000)})
    for options in [{"on": "k"}, {"how": "cross"}]:
        with pytest.raises(MemoryError, match="would have 160000000000 rows"):
            table.merge(table, **options)


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        (
            "df.merge(df, left_on='n', right_on='word')",
            ValueError,
            "int64 and str columns for key 'n'",
        ),
        ("df.merge(df, on='n', validate='1:1')", ValueError, "not unique in left"),
        ("df[['x']].merge(df[['y']])", ValueError, "No common columns"),
        ("df.merge(df, on='wrod')", KeyError, "did you mean 'word'"),
        ("df.merge(df, how='full')", ValueError, "'outer'"),
        ("df.join(df)", ValueError, "columns overlap"),
        ("ff.merge_asof(df, df, on='n')", ValueError, "left keys must be sorted"),
        ("ff.merge_asof(df, df, on='x')", ValueError, "keys are null"),
    ],
)
def test_bad_input_is_named(code, error, message):
    with pytest.raises(error, match=message):
        eval(code, {"df": ff.from_pandas(mixed()), "ff": ff})


@pytest.mark.sweep
def test_many_distinct_words_match_across_dictionaries():
    def words(numbers):
        return pd.DataFrame({"word": [f"w{x}" for x in numbers], "at": numbers})

    tables = {"a": words(range(40_000)), "b": words(range(70_000, 5, -2)), "c": words([9, -1])}
    check("a.merge(b, on='word'), b.merge(c, 'outer', 'word'), pd.concat([c, a, b, a])", **tables)


def test_large_integers_beside_nulls_stay_exact_wherever_gaps_are_added():
    pa = pytest.importorskip("pyarrow")
    big = 2**62 + 1
    df, other = ff.from_arrow(pa.table({"k": [1, 2], "v": [big, None]})), ff.DataFrame({"k": [3]})
    assert pa.table(ff.concat([df, other]))["v"].to_pylist() == [big, None, None]
    assert pa.table(df.merge(other, "outer"))["v"].to_pylist() == [big, None, None]
    assert pa.table(df.shift())["v"].to_pylist() == [None, big]
