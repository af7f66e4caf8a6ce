"""Reductions, work along the rows, sorting and concatenation."""

import pytest
from against_pandas import cases, check, check_refusal
from samples import SAMPLES


@cases("""
    grid.sum(), grid.mean(axis=1)
    df.describe()
    [getattr(df.x, name)() for name in "sum prod mean median min max var std sem skew kurt".split()]
    [getattr(df.n, name)() for name in "sum prod mean median min max var std count any all".split()]
    [getattr(grid, name)(axis=1) for name in "sum prod median max std count idxmax any".split()]
    [getattr(df.x[:0], name)() for name in "sum prod mean median min max var count any all".split()]
    [getattr(counts, name)() for name in "sum mean median min max std count idxmin any".split()]
    [getattr(df.when, name)() for name in "min max mean median count idxmax".split()]
    t = df.when - df.when[0]; t.sum(), t.mean(), t.max(), t.median(), t.quantile(0.5)
    df.word.min(), df.word.max(), df.word.sum(), df["size"].max(), df.flag.sum(), df.flag.mean()
    df.x.sum(skipna=False), grid.max(skipna=False), grid.sum(min_count=6), grid.var(ddof=0)
    df.n[:0].max()
    df.sum(numeric_only=True), df.mean(numeric_only=True), df.max(), df.count(), other.min()
    other.skew()
    df[["flag"]].sum(axis=1), df[["n", "x"]].max(axis=1), grid.mean(axis=None)
    df.isna().any(axis=None)
    grid.idxmin(), df.x.idxmax(), df.x.argmin(), long.x.idxmax(), deep.w.idxmax()
    df.isna().any(axis=1)
    df.x.astype("float32").mean(), grid.astype("float32").sum(), df.n.astype("int8").sum()
    df[[]].sum()
    df.x.quantile(0.3), df.n.quantile([0.1, 0.9]), grid.quantile(), grid.quantile([0.2, 1], axis=1)
    [other.quantile([0.3], interpolation=how) for how in ("lower", "higher", "nearest", "midpoint")]
    df.x.describe(), df.word.describe(), df.flag.describe(), grid.describe([0.1, 0.5, 0.995])
    df.describe(include="all"), df[["word", "size"]].describe(), df.x[:0].describe()
    df.x.agg(["min", "mean"]), grid.agg(["sum", "max"]), df.agg({"n": "sum", "x": "mean"})
    df.n.agg("std")
    df.agg({"n": ["min", "max"], "x": ["max"]}), grid.agg("mean", axis=1)
    df.agg(a=("n", "max"), b=("x", "min"))
    df.n.is_unique, df.n.is_monotonic_increasing, df.n.cumsum().is_monotonic_increasing
""")
def test_reductions(code):
    check(code, **SAMPLES)


@cases("""
    grid.corr()
    grid.corr(method="spearman")
    grid.cov(), grid.dropna().corr(), grid.dropna().cov(ddof=0), grid.corr(min_periods=5)
    df.corr(numeric_only=True), long[["k", "x"]].corr("spearman"), grid.assign(e=0.1).corr()
    df.x.corr(df.n), df.x.corr(df.n[::-1], method="spearman"), df.x.cov(df.n), long.x.autocorr(2)
    grid.corrwith(grid.a), grid.corrwith(grid * grid)
""")
def test_correlation(code):
    check(code, **SAMPLES)


@cases("""
    df.x.cumsum(), df.n.diff()
    df.shift()
    df.n.cumprod(), df.flag.cumsum(), grid.cummax(), grid.cumsum(axis=1), df.x.cummin(skipna=False)
    counts.cumsum(), df.when.cummax(), long.k.cumsum(), df.flag.cummax(), df.n[:0].cumsum()
    df.shift(-2), df.n.shift(1, fill_value=0), df.n.shift(20), df.n.shift(0), grid.shift(axis=1)
    counts.shift()
    grid.diff(-1), df.when.diff(), grid.diff(axis=1), df.n.astype("int8").diff(), counts.diff()
    df.flag.diff()
    df[['when']].assign(last=df.when.max()).diff(axis=1), df[['n', 'when']].shift(-1, axis=1)
    df.n.pct_change(), grid.pct_change(2), daily.shift(2, freq="h"), (df.n + 2**60).diff()
    grid.b.first_valid_index(), df.x[:5].last_valid_index(), df.n.cumsum().searchsorted(8)
    df.n.repeat(2)
""")
def test_along_rows(code):
    check(code, **SAMPLES)


@cases("""
    df.sort_values(["word", "x"], ascending=[False, True])
    long.nlargest(5, "x")
    [df.sort_values(by, kind="stable", ascending=False) for by in df]
    [df.sort_values(by, kind="stable", na_position="first") for by in df]
    [df.sort_values(by, kind="stable", ascending=False, na_position="first") for by in df]
    counts.sort_values(), counts.sort_values(ascending=False), df.x.sort_values(ignore_index=True)
    df.sort_values("x", key=abs), grid.sort_values("x", axis=1), deep.sort_values(["step", "v"])
    long.sort_index(), long.sort_values("word"), grid.sort_index(ascending=False)
    df.sort_index(axis=1)
    deep.sort_index(level="step"), deep.sort_index(ascending=[False, True]), df.n.argsort()
    df.x.nlargest(3), df.n.nsmallest(1, keep="all"), df.n.nsmallest(2, keep="last")
    df.x.nlargest(8)
    long.nsmallest(30, ["k", "x"]), long.k.nlargest(7), long.x.nsmallest(0), df.nlargest(2, "when")
""")
def test_order(code):
    check(code, **SAMPLES)


@cases("""
    pd.concat([df, df[2:4]])
    pd.concat([grid, other], axis=1)
    pd.concat([grid, other]), pd.concat([grid, other], join="inner", ignore_index=True)
    pd.concat([other, grid], sort=True), pd.concat([df, df[["n"]]]), pd.concat([deep, deep])
    pd.concat([df.n, df.x]), pd.concat([df.n, df.word]), pd.concat([df.n, df.x[:3]], axis=1)
    pd.concat({"a": df.n, "b": df.n}), pd.concat([grid, grid], keys=[1, 2], names=["k"])
    pd.concat({"a": grid, "b": other}, axis=1), pd.concat([df.n, df.x], axis=1, keys=["p", "q"])
    pd.concat([pd.Series([1]), pd.Series([2])], axis=1), pd.concat([pd.DataFrame(), other, None])
    pd.concat([df["size"], df.word.astype("category")]), pd.concat([counts, df.n])
    pd.concat([df.flag, df.n])
""")
def test_concatenation(code):
    check(code, **SAMPLES)


@cases("""
    pd.concat([df.set_index("x")[:0], df]).index, pd.concat([df.n, df.set_index("x").n[:0]])
    pd.Index([1.5])[:0].append(pd.Index([1, 2])), pd.Index([1]).append(pd.Index([1.5])[:0])
    pd.Index([1], "int32").append([pd.Index([], "int64"), pd.Index([2], "int32")])
    pd.Index([1]).append(pd.Index([], "Int64")), pd.Index([True]).append(pd.Index([], "boolean"))
    pd.Index([]).append(pd.Index([1])), pd.Index(df.when).append(pd.RangeIndex(0))
    pd.Index(df.when.dt.as_unit("s")).append(pd.Index(df.when.dt.as_unit("ns"))[:0])
    pd.Index(df["size"]).append(pd.RangeIndex(0)), pd.Index(df["size"]).append(pd.Index([], "str"))
    own = pd.Index(df["size"]); own.append(own[:0]), own[:0].append(own)
    pd.Index([], "int64").append(pd.Index([], "float64"))
    pd.concat([df.set_index(["x", "flag"])[:0], df.set_index(["n", "flag"])]).index
    pd.concat([pd.DataFrame(), df.set_index("size")])
    pd.concat([df.set_index("n"), pd.DataFrame()])
    own = pd.Index([1], "int32"); own.union(pd.RangeIndex(0)), own.append(pd.RangeIndex(0))
    pd.RangeIndex(0).symmetric_difference(pd.Index([2, 1], "int32"))
    pd.Index([2, 1]).union(pd.Index([], "float64")), df.n + df.set_index("x").n[:0]
    pd.concat([df.n, df.set_index("x").n[:0]], axis=1).index
""")
def test_empty_labels_have_a_say_in_the_dtype(code):
    check(code, **SAMPLES)


@pytest.mark.parametrize(
    "code, error, match",
    [
        ("df.mean()", TypeError, "numeric_only"),
        ('df.word.astype("category").min()', TypeError, "as_ordered"),
        ("(df.x * nan).idxmax()", ValueError, "all NA"),
        ("df.x.quantile(50)", ValueError, "interval"),
        ("df.n.sum(axis=1)", ValueError, "No axis named 1"),
        ('df.sort_values("wrod")', KeyError, "did you mean 'word'"),
        ('df.nlargest(1, "word")', TypeError, "sort_values"),
        ("pd.concat([])", ValueError, "No objects"),
        ("pd.concat(df)", TypeError, "iterable"),
    ],
)
def test_refusals(code, error, match):
    check_refusal(code, error, match, **SAMPLES)
