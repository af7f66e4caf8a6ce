"""`groupby`, and distinct values."""

import warnings

import numpy as np
import pandas as pd
import pytest
from against_pandas import IS_UNCORRECTED, cases, check, skip_if_uncorrected
from mixed_table import mixed

import fusile as fl
import fusile.frame as ff

KEYS = ["k", "wide", "real", "word", "size", "flag", "maybe", "day"]
KEYS += [["word", "k"], ["size", "real", "day"], ["t", "wide", "y", "x", "n", "maybe", "word"]]


@pytest.mark.sweep
@pytest.mark.parametrize("keys", KEYS, ids=str)
@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize("dropna", [True, False])
def test_every_kind_of_key(keys, sort, dropna):
    for rows in [0, 1, 300]:
        grouped = f"df.assign(v=df.y).groupby({keys!r}, {sort=}, {dropna=})"
        check(f"{grouped}['v'].sum()", df=mixed(rows))
    check(f"{grouped}.size()", df=mixed())
    check(f"{grouped}.ngroup()", df=mixed())


@pytest.mark.parametrize("keys", ["k", ["word", "wide"]], ids=str)
def test_direct_and_hashed_keys(keys):
    check(f"df.groupby({keys!r})['x'].agg(['sum', 'max'])", df=mixed(5000))


NUMERIC = "sum prod mean median var std sem skew kurt any all cumsum cumprod diff quantile"
ANY = "count nunique min max first last cummin cummax shift ffill bfill idxmin idxmax"


@pytest.mark.sweep
@pytest.mark.parametrize("name", NUMERIC.split() + ANY.split())
def test_every_method_on_every_kind_of_value(name):
    df = mixed().assign(small=lambda x: x.n.astype("int8"), single=lambda x: x.y.astype("float32"))
    df["span"] = df["day"] - df["t"]
    columns = ["x", "y", "n", "maybe", "small", "single"]
    columns += ["flag"] * (name not in ("quantile", "diff"))
    times = ["day"] * (name in [*ANY.split(), "mean", "median", "std", "diff"])
    times += ["span"] * (name in [*ANY.split(), "sum", "mean"])
    for column in times:  # Beside a missing key, pandas' running extremes take NaT for a number.
        check(f"df.groupby({'k' if 'cum' in name else 'word'!r})[{column!r}].{name}()", 1e-9, df=df)
    columns += ["size"] * (name in ANY.split() and "cum" not in name)
    if IS_UNCORRECTED and "cum" in name:  # Beside a missing key, it turns Int64 into Float64.
        columns.remove("maybe")
    for column in columns:
        check(
            f"df.groupby('word')[{column!r}].{name}()", 1e-5 if column == "single" else 1e-9, df=df
        )
    check(f"pd.DataFrame(df[['x', 'y']].to_numpy()).groupby(df.word).{name}()", df=df)


@cases(
    """
    df.groupby('k')['word'].agg(['min', 'max', 'first', 'last', 'nunique', 'count'])
    df.groupby('k').sum(numeric_only=True).drop(columns='wide')
    df.groupby('n')['x'].sum(min_count=14)
    df.groupby('n')['k'].sum(min_count=14)
    df.groupby('n')['x'].max(min_count=14)
    df.groupby('n')['x'].mean(skipna=False)
    df.groupby('n')[['x', 'maybe', 'word']].first(skipna=False)
    df.groupby('n')['x'].cumsum(skipna=False)
    df.groupby('n')['x'].nunique(dropna=False)
    df.groupby('t')['x'].var(ddof=0)
    df.groupby('t')[['x', 'maybe', 'day', 'word']].min()
    df.groupby(['k', 'word'], as_index=False)['x'].mean()
    df.groupby(['k', 'word'], as_index=False).size()
    df.groupby('k', as_index=False)['x'].quantile([0.2, 0.5])
    df.groupby(['k', 'word'], as_index=False)[['x', 'n']].quantile([0.2, 0.5])
    df.groupby('k', as_index=False).agg({'k': 'count', 'x': 'sum'})
    df.groupby('k', as_index=False).agg({'x': ['sum', 'min'], 'n': 'max'})
    df.groupby('k').agg(total=('x', 'sum'), rows=pd.NamedAgg('n', 'size'))
    df.groupby('k')['x'].agg(least='min', spread=lambda x: x.max() - x.min())
    df.groupby('k')[['x', 'n']].agg(['sum', 'std'])
    df.groupby('k')[['x', 'n']].agg([np.mean, len, lambda x: x.sum(), lambda x: (x > 1).mean()])
    df.groupby('k')['x'].agg([('a', 'sum'), ('b', 'max')])
    df.groupby('k')['y'].agg(np.std)
    df.groupby('k')['n'].agg(sum)
    df.groupby('k')['n'].agg(list)
    df.groupby('k')['n'].agg(lambda x: x.iloc[1])
    df.groupby('k')['n'].agg(lambda x: x.iloc[-1] - x.iloc[0])
    df.dropna().groupby('k')['word'].agg(', '.join)
    df.groupby('k').agg('size')
    df.groupby(df['k'] % 2)[['k', 'x']].sum()
    df[['k', 'x']].groupby(df['k']).sum()
    df['x'].groupby([df['k'], df['flag']]).sum()
    df['x'].groupby(np.arange(300) // 7).sum()
    df['x'].groupby(lambda label: label % 3).sum()
    df['x'].groupby({0: 'a', 1: 'b', 2: 'a'}).sum()
    df.set_index(['k', 'word']).groupby(level=1)['x'].sum()
    df.set_index(['k', 'word']).groupby(['n', 'k'])['x'].sum()
    df.groupby(pd.cut(df['y'], 3))['x'].sum().to_numpy().round(9)
    df.groupby('size', observed=False)[['x', 'n', 'word']].max()
    df.groupby(['size', 'flag'], observed=False)['n'].sum()
    df.groupby(['size', 'word'], observed=False, dropna=False).size()
    df.groupby('size', observed=False, sort=False).size()
    df.groupby('k')['n'].quantile([0.1, 0.5], interpolation='nearest')
    df.groupby('k')[['x', 'n']].quantile([0.3, 1.0], interpolation='higher')
    df.groupby('k')['x'].describe()
    df.groupby('k')[['x', 'n']].describe()
    df.groupby('k')['x'].ohlc()
    df.groupby('k')['x'].corr(df['y'])
    df.groupby('k')[['x', 'y']].corr(method='spearman')
    df.groupby('k')[['x', 'y', 'n']].cov()
    df.groupby('k')['word'].value_counts().sort_index()
    df.groupby('k')['word'].value_counts().droplevel(1)
    df.groupby('k')['word'].value_counts(normalize=True, dropna=False).sort_index()
    df.groupby('k')['size'].value_counts().sort_index()
    df.groupby('k', as_index=False)[['word', 'flag']].value_counts()[['k', 'count']]
    df.groupby('word')['x'].transform('mean')
    df.groupby('word')[['n', 'x']].transform('sum')
    df.groupby('k')['n'].transform('size')
    df.groupby('word')['x'].transform(lambda x: (x - x.mean()) / x.std())
    df.groupby('k')[['x', 'y']].transform(lambda x: x / x.sum())
    df.groupby('k')['x'].transform(lambda x: x.fillna(x.median()))
    df.groupby('k')['x'].transform(lambda x: x.shift(1).rolling(3, min_periods=1).mean())
    df.groupby('word')['n'].transform(lambda x: x.sort_values().to_numpy())
    df.groupby('word')['n'].transform(lambda x: len(x))
    df.groupby('word').apply(lambda g: (g.x * g['y']).sum() / g['y'].sum())
    df.groupby('word').apply(lambda g: np.average(g['n'], weights=g['y'])).round(9)
    df.groupby('word')[['x', 'y']].apply(lambda g: g.max() - g.min())
    df.groupby('word')['x'].apply(lambda x: x - x.mean())
    df.groupby('word', group_keys=False)['x'].apply(lambda x: x.cumsum())
    df.groupby('word').apply(lambda g: g.nlargest(2, 'y'))
    df.groupby('word', group_keys=False).apply(lambda g: g.head(2))
    df.groupby('word').apply(lambda g: pd.Series({'a': g['x'].sum(), 'b': len(g)}))
    df.groupby('word', as_index=False).apply(lambda g: pd.Series({'a': g['x'].sum()}))
    df.groupby('word')['n'].apply(lambda x: x.name)
    df.groupby('word').filter(lambda g: g['y'].mean() > 1.5)
    df.groupby('k').filter(lambda g: len(g) > 33)
    df.groupby('word').cumcount(ascending=False)
    df.groupby('word')[['n', 'word', 'day']].shift(-2)
    df.groupby('k')['n'].shift(3, fill_value=0)
    df.groupby('k')['y'].pct_change()
    df.groupby('k')['x'].bfill(limit=1)
    df.groupby('word').head(2)
    df.groupby('word')['x'].tail(-40)
    df.groupby('word').nth([0, -1])
    df.groupby('word')['n'].nlargest(3)
    df.groupby('word', group_keys=False)['n'].nsmallest(1)
    df.assign(_id=df['n']).groupby('word')._id.max()
    df.groupby('word')['x'].nsmallest(2)
    df.groupby(['k', 'flag']).get_group((2, True))
    [(key, len(part)) for key, part in df.groupby(['word'])]
    {key: list(rows) for key, rows in df.groupby('k').groups.items()}
    df.groupby('word').ngroups
    df['word'].value_counts()
    df['real'].value_counts(dropna=False, ascending=True)
    df['size'].value_counts(normalize=True)
    df['maybe'].value_counts(dropna=False)
    df['day'].value_counts(sort=False)
    df.value_counts(['k', 'word'])
    list(df['wide'].unique())
    df.nunique()
    df[['k', 'n', 'real']].nunique(axis=1)
    df['n'].mode()
    df[['n', 'word', 'x']].mode()
    df['word'].factorize(sort=True)[1]
    df['real'].factorize()[0].tolist()
    df.duplicated(['word', 'maybe'], keep='last')
    df.drop_duplicates(['t', 'flag'], keep=False, ignore_index=True)
    df[['real', 'size', 'day']].drop_duplicates()
    df['wide'].drop_duplicates()
    """,
    unmarked=0,
)
def test_as_pandas(code):
    check(code, df=mixed())


def test_objects_and_dates_are_keys():
    df = pd.DataFrame({"key": [(1, 2), (0, 5), None, (1, 2)], "v": [1, 2, 3, 4]})
    got = ff.DataFrame({"key": list(df["key"]), "v": [1, 2, 3, 4]}).groupby("key")["v"].sum()
    assert got.to_dict() == df.groupby("key")["v"].sum().to_dict()


def test_variance_far_from_zero():
    noise = np.random.default_rng(0).integers(0, 1000, 6000) / 1024
    df = pd.DataFrame({"k": np.arange(6000) % 3, "v": noise})
    got = ff.from_pandas(df.assign(v=df["v"] + 2.0**40)).groupby("k")["v"].var()
    np.testing.assert_allclose(got.to_numpy(), df.groupby("k")["v"].var(), rtol=1e-12)


def test_groups_whose_terms_are_all_negative_zero_or_missing_are_kept():
    check("df.groupby('k')['v'].sum()", df=pd.DataFrame({"k": [0, 2, 5], "v": [-0.0, np.nan, 1.0]}))


@pytest.mark.sweep
def test_long_blocks_and_patterned_keys():
    keys = (np.arange(300_000) % 70_001) << 40
    df = pd.DataFrame(np.arange(600_000.0).reshape(-1, 2))
    got = ff.DataFrame(df.to_numpy()).groupby(keys).mean()
    pd.testing.assert_frame_equal(got.to_pandas(), df.groupby(keys).mean())


@pytest.mark.sweep
@pytest.mark.parametrize("odd", [1.0, -0.0, np.nan])
@pytest.mark.parametrize("late_key", [3, 40])
def test_long_columns_whose_last_row_is_unlike_the_others(odd, late_key):
    """What is learnt of a long column's early rows, or of all its values, must hold."""
    rng = np.random.default_rng(0)
    k, v = np.append(rng.integers(0, 9, 300_000), late_key), np.append(rng.random(300_000), odd)
    code = """g = df.groupby('k', sort=False)['v']
df.groupby('k')['v'].sum(), g.agg(['mean', 'var', 'min', 'count', 'last']), g.corr(df['w'])"""
    check(code, 1e-9, df=pd.DataFrame({"k": k, "v": v, "w": rng.random(len(k))}))


def test_what_is_known_of_a_column_is_not_assumed_of_its_successor():
    code = """df.groupby('k').size()
df.loc[0, 'k'] = 10**6
df.groupby('k').size(), df.iloc[1:].groupby('k').size()"""
    check(code, df=mixed())


def test_a_sum_by_an_integer_key_is_a_few_launches_and_holds_one_column():
    frame = ff.DataFrame({"k": np.arange(100_000) % 100, "v": np.ones(100_000)})
    fl.synchronize()
    before = fl.stats()["launches"]
    fl.evaluate(frame.groupby("k")["v"].sum().values)
    assert fl.stats()["launches"] - before <= 10


def test_a_function_of_whole_groups_is_called_once_and_any_other_warns():
    calls, series = [], ff.Series(np.arange(1000.0))
    groups = series.groupby(np.arange(1000) // 5)
    with warnings.catch_warnings(action="error"):
        groups.transform(lambda x: calls.append(1) or x - x.mean())
    assert len(calls) == 1
    with pytest.warns(RuntimeWarning, match="each of 200 groups"):
        assert groups.agg(lambda x: len(x)).sum() == 1000


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("df.groupby('wrod')", KeyError, "did you mean 'word'"),
        ("df.groupby('k').agg({'xx': 'sum'})", KeyError, "xx"),
        ("df.groupby('k')['x'].agg('average')", AttributeError, "average"),
        ("df.groupby('k')['word'].mean()", TypeError, "str.*numeric_only"),
        ("df.groupby('k')['x'].quantile(50)", ValueError, "between 0 and 1, not 50"),
        ("df.groupby(np.arange(3))", ValueError, "300, not 3"),
    ],
)
def test_bad_input_is_named(code, error, message):
    with pytest.raises(error, match=message):
        eval(code, {"df": ff.from_pandas(mixed()), "np": np})


def test_agg_keeps_every_mode_of_a_group():
    skip_if_uncorrected(True, "refuses several values for a group")
    df = pd.DataFrame({"k": [1, 1, 2, 2], "v": [5, 6, 7, 7]})
    check("df.groupby('k').v.agg(pd.Series.mode).tolist()", df=df)
