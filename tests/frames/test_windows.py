"""`rolling`, `expanding`, `ewm` and `resample`."""

import numpy as np
import pandas as pd
import pytest
from against_pandas import cases, check, on_fusile, on_pandas, same, skip_if_uncorrected
from mixed_table import mixed

import fusile as fl
import fusile.frame as ff

COLUMNS = ["k", "word", "t", "x", "y", "n", "real"]


@pytest.mark.sweep
@pytest.mark.parametrize(
    "name", ["sum", "mean", "min", "max", "var", "std", "count", "median", "first", "last"]
)
@pytest.mark.parametrize(
    "window",
    """
    rolling(5)
    rolling(1)
    rolling(0)
    rolling(1000, min_periods=0)
    rolling(4, 2, center=True)
    rolling(7, 0, closed='left')
    rolling(6, 1, center=True, closed='both')
    rolling(2, 0, closed='neither')
    rolling('4D')
    rolling('100h', 2, closed='left')
    rolling('5D', center=True)
    rolling('3D', 0, closed='both')
    expanding(3)
    """.split("\n    ")[1:-1],
)
def test_every_window(window, name):
    df = mixed(150).set_index("t")[["word", "x", "n", "real"]]
    check(f"df.drop(columns='word').astype(float).{window}.{name}()", 1e-7, df=df)
    check(f"df.groupby('word')['x'].{window}.{name}()", 1e-7, df=df)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["skew()", "kurt()", "rank()", "rank('min', False, True)"])
@pytest.mark.parametrize("window", ["rolling(6)", "rolling(43, 4)", "rolling('9D')", "expanding()"])
def test_shapes_and_ranks_of_windows(window, name):
    skip_if_uncorrected("9D" in window and name == "skew()", "stays NaN after a short window")
    df = mixed(300).set_index("t")
    check(f"df[['x', 'y']].{window}.{name}", 1e-7, df=df)
    check(f"df.groupby('flag')['x'].{window}.{name}", 1e-7, df=df)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["mean()", "var()", "std(bias=True)", "cov(df['y'])"])
@pytest.mark.parametrize("adjust", [True, False])
@pytest.mark.parametrize("ignore_na", [True, False])
@pytest.mark.parametrize("rate", ["span=9", "com=2, min_periods=4", "halflife=40", "alpha=1"])
def test_every_decay(rate, ignore_na, adjust, name):
    check(f"df[['x', 'n']].ewm({rate}, {adjust=}, {ignore_na=}).{name}", 1e-8, df=mixed(100))


@pytest.mark.parametrize("window", ["rolling(50, 9).mean()", "ewm(alpha=1e-4).mean()"])
def test_scans_carry_from_one_piece_to_the_next(window):
    check(f"df['x'].{window}", 1e-8, df=mixed(70_001)[["x"]])


@cases(
    """
    df.iloc[:0]['x'].rolling(3).mean()
    df.iloc[:0]['x'].ewm(1).var()
    df.rolling(3).mean(numeric_only=True)
    df[['x', 't', 'n']].rolling('3D', on='t').sum()
    df.rolling('3D', on='t')['x'].max()
    df.set_index('t')['x'].iloc[::-1].rolling('3D').sum()
    df['x'].rolling(9, 3).quantile(0.3)
    df['x'].rolling(9, 3).quantile(0.25, interpolation='nearest')
    df['x'].rolling(9, 3, step=4).sem()
    df['x'].rolling(9, 3).corr(df['y'])
    df[['x', 'n']].expanding(3).cov(df['y'])
    df[['x', 'y']].rolling(9, 3).corr()
    df['x'].ewm(span=9).corr(df['y']).iloc[3:]
    df['x'].ewm(span=9).sum()
    df['x'].rolling(4, 1).agg(['min', 'mean'])
    df[['x', 'y']].rolling(4, 1).agg(['min', 'mean'])
    df.rolling(4, 1).agg({'x': 'sum', 'y': 'max'})
    df['x'].rolling(4, 2).apply(np.nansum, raw=True)
    df['y'].head(9).rolling(3).apply(lambda w: w.iloc[0] - w.iloc[-1])
    df.groupby(['k', 'word'])[['x', 'y']].rolling(2, 1).sum()
    df[['k', 'x']].groupby('k').rolling(2).sum()
    df[['k', 'x']].groupby('k', as_index=False).rolling(2).sum()
    df.groupby(['k', 'word'], as_index=False)['x'].rolling(2).sum()
    df.groupby('k', as_index=False)['x'].rolling(2).agg(['sum', 'max'])
    df.groupby('k', as_index=False).rolling(2)[['x']].sum()
    df[['x']].groupby(df['k'].rename(None), as_index=False).rolling(2).sum()
    df[['k', 'x']].groupby('k', as_index=False).expanding().max()
    df[['k', 'x']].groupby('k', as_index=False).ewm(1).mean()
    df.groupby('k')[['x', 't']].rolling('20D', on='t').sum()
    df.groupby('k').rolling('20D', on='t')['x'].sum()
    df.groupby('word')['x'].ewm(span=4).mean()
    df.groupby('word')['x'].ewm(span=4, adjust=False).std()
    df.resample('W', on='t')[['x', 'n']].agg(['min', 'size'])
    df[['t', 'x', 'word']].resample('MS', on='t').first()
    df.set_index('t')['x'].resample('ME').ohlc()
    df.set_index('t')['x'].resample('ME').transform('mean')
    df.set_index('t')['x'].iloc[:0].resample('D').sum()
    df.groupby(pd.Grouper(key='t', freq='ME'))['x'].sum()
    df.groupby(['word', pd.Grouper(key='t', freq='QE')])['x'].sum()
    df.set_index('t').groupby('k')['n'].resample('2MS').max()
    df.set_index('t').groupby('k')['n'].resample('50h').sum()
    df.set_index('t').groupby('k')['y'].resample('D').ffill()
    df.groupby('t')['n'].sum().resample('6h').ffill(limit=2)
    df.groupby('t')['n'].sum().resample('6h').bfill()
    df.groupby('t')['n'].sum().resample('h').nearest()
    df.groupby('t')['n'].sum().resample('h').asfreq()
    df.groupby('t')['y'].sum().resample('h').interpolate()
    df.groupby('t')['n'].sum().asfreq('D', method='ffill')
    """,
    unmarked=0,
)
@pytest.mark.filterwarnings("ignore:the function is called for each window")
def test_as_pandas(code):
    check(code, 1e-8, df=mixed(120)[COLUMNS])


@pytest.mark.sweep
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize("sides", ["", "closed='right'", "closed='left', label='right'"])
@pytest.mark.parametrize(
    "rule",
    [*"'7h' 'D' '3D' 'B' 'W' '2W-WED' 'ME' 'MS' '2ME' 'QE' 'QS-FEB' 'YE' 'YS'".split(),
     "'7h', origin='start'", "'7h', origin='epoch', offset='90min'", "'7h', origin='end'"],
)  # fmt: skip
def test_every_rule(rule, sides, zone):
    is_affected = rule in ("'D'", "'3D'") and sides == "closed='right'" and zone is None
    skip_if_uncorrected(is_affected, "starts with an empty bin")
    series = mixed(200).set_index("t")["n"].sample(frac=1, random_state=0)
    series = series if zone is None else series.tz_localize("UTC").tz_convert(zone)
    check(f"s.resample({rule}, {sides}).sum()", s=series)


def test_a_huge_value_leaves_no_trace_once_it_is_out_of_the_window():
    values = np.ones(5000)
    values[10] = 1e30
    windows = ff.Series(values).rolling(7)
    assert (windows.sum().iloc[17:] == 7).all()
    assert (windows.var().iloc[17:] == 0).all()


@pytest.mark.sweep
@pytest.mark.parametrize("window", ["rolling(20)", "expanding()", "ewm(span=20)"])
def test_variance_far_from_zero(window):
    noise = np.random.default_rng(0).integers(0, 1000, 3000) / 1024
    got = eval(f"s.{window}.var()", {"s": ff.Series(noise + 2.0**40)})
    want = eval(f"s.{window}.var()", {"s": pd.Series(noise)})
    np.testing.assert_allclose(got.to_numpy(), want, rtol=1e-10)


@pytest.mark.sweep
def test_the_work_does_not_grow_with_the_window():
    def launches(window):
        before = fl.stats()["launches"]
        fl.evaluate(series.rolling(window).max().values)
        return fl.stats()["launches"] - before

    series = ff.Series(np.arange(20_000.0))
    fl.synchronize()
    assert launches(9000) == launches(30)


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("df['x'].rolling(3, 4)", ValueError, "min_periods 4 must be <= window 3"),
        ("df['x'].rolling('3D').sum()", ValueError, "on="),
        ("df.dropna().rolling('3D', on='day')['x'].sum()", ValueError, "monotonic"),
        ("df['word'].rolling(3).sum()", TypeError, "numeric_only"),
        ("df['x'].ewm(span=0.5)", ValueError, "span >= 1"),
        ("df['x'].resample('D')", TypeError, "to_datetime"),
        ("df.resample('us', on='t')", ValueError, r"\d{14} values"),
    ],
)
def test_bad_input_is_named(code, error, message):
    with pytest.raises(error, match=message):
        eval(code, {"df": ff.from_pandas(mixed())})


def test_standard_errors_leave_the_keys_as_they_are():
    df = mixed()[["word", "x"]]
    want = df.groupby("word").rolling(3).sem().reset_index("word")
    same(ff.from_pandas(df).groupby("word", as_index=False).rolling(3).sem(), want, 1e-7)


@pytest.mark.parametrize("name", ["cov", "corr"])
@pytest.mark.parametrize("window", ["rolling(5, 3)", "expanding(3)", "ewm(span=9, min_periods=3)"])
def test_grouped_comoment_with_a_series_is_that_of_each_group(window, name):
    # pandas' own grouped form pairs rows of different groups.
    df = mixed(60)[["word", "x", "y"]]
    got = on_fusile(f"df.groupby('word')['x'].{window}.{name}(df['y'])", {"df": df})
    each = f"df.groupby('word').apply(lambda g: g['x'].{window}.{name}(g['y']))"
    same(got, on_pandas(each, {"df": df}), 1e-7)
