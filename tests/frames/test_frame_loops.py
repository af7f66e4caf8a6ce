"""What loops do: read and write single values, and slice sorted labels."""

import numpy as np
import pandas as pd
import pytest
from against_pandas import cases, check, check_refusal, same
from samples import SAMPLES, shop

import fusile as fl
import fusile.frame as ff

on_cpu = pytest.mark.skipif(fl.zeros(0).device != "cpu", reason="a GPU launches for each element")


def twice(code):
    """The first use of a label builds the table that later ones go through."""
    return f"for _ in range(2): {code}\n"


@cases("""
    [df.at[k, c] for k in (0, 2, np.int32(7)) for c in df], [df.iat[-1, k] for k in range(6)]
    [grid.at[k, c] for k in "uzu" for c in "ada"], [grid.a[k] for k in "zuz"], counts[3], counts[1]
    [df[["n", "x"]].iloc[k] for k in (0, -1)], df[["x", "n"]].loc[2].n, df[["n", "flag"]].iloc[0]
    df[["n", "x"]].astype({"n": "int8", "x": "float32"}).iloc[3] * 2
    [deep.v[k] for k in deep.index], [deep.loc[k, "w"] for k in deep.index], deep.loc["q", 20]
    [daily[k] for k in daily.index], [df.set_index("n").x[k] for k in (3, 1, 9, 1)]
    [long.k[k] for k in range(0, 90, 3)], df.n[::-2][3], df.n[2:].loc[2], df.n[2:].iat[2]
    df.when.dt.tz_localize("Asia/Tokyo")[1], df.when.diff()[1], df.when.diff()[0]
""")
def test_reading_single_values(code):
    check(code, **SAMPLES)


@cases("""
    df.at[1, "n"] += 1; df.loc[2, "x"] *= 2; df.iat[-1, 3] = True; df.at[0, "n"] = 8.0
    grid.at["v", "b"] += 1; grid.iat[0, 3] = 2; grid.iat[5, 0] = None; grid.loc["w", "a"] = nan
    df.at[1, "word"] = "fir"; df.at[0, "word"] = None; df.at[2, "word"] = "oak"
    df.at[0, "size"] = "l"; df.at[1, "size"] = nan; df.at[1, "n"] = nan; df.at[2, "n"] = 0.5
    df.at[0, "when"] = pd.Timestamp("2001-02-03"); df.at[1, "when"] = pd.NaT
    df.at[2, "when"] = np.datetime64("1999-12"); df.at[3, "when"] = "2000-01-01"
    df.at[0, "x"] = fl.asarray(2.5); df.at[1, "x"] = np.float32(0.5); df.at[2, "x"] = np.int8(3)
    counts[1] = 3; counts[0] = None; counts.iat[2] += 1
    daily[daily.index[3]] += 1; deep.loc[("q", 10), "v"] += 1
""")
def test_writing_single_values(code):
    check(twice(code) + "df, grid, counts, daily, deep", **SAMPLES)


@cases("""
    kept += [df.copy(), df.n, df.iloc[1:3], df.n + 1]; df.at[1, "n"] += 1
    kept += [grid.b, grid.T, grid.iloc[0], grid[grid.a < 9]]; grid.iat[0, 1] = len(kept)
    s = df.n; s[0] += 1; kept += [s, df.set_index("n")]; df.iat[0, 0] -= 1
    row = df[["n", "x"]].iloc[0]; row["x"] += 1; kept += [row, row.x]; df.at[0, "x"] += 5
    kept += [df.groupby("n").x.count()]; df.at[0, "n"] += 100; df["m"] = df.n; df.at[1, "m"] = 0
""")
def test_a_write_changes_no_other_object(code):
    check(f"kept = []\nfor _ in range(9): {code}\nkept, df, grid", **SAMPLES)


def test_a_write_changes_no_array():
    given = fl.arange(4.0)
    series = ff.Series(given)
    series[0] = 7.0
    taken = series.values
    series[1] = 8.0
    assert (given.tolist(), taken.tolist()) == ([0, 1, 2, 3], [7, 1, 2, 3])


@pytest.mark.parametrize(
    "write",
    [
        'df.at[0, "n"] = 1.5',
        'df.at[0, "n"] = True',
        'df.at[0, "x"] = "k"',
        'df.at[0, "flag"] = 1',
        'df.at[0, "word"] = 1',
        'df.at[0, "size"] = "xl"',
        'df.at[0, "when"] = 1',
        'df.at[0, "when"] = pd.Timestamp("2020", tz="UTC")',
    ],
)
def test_a_single_value_of_another_dtype_is_refused(write):
    check_refusal(f'df["n"]; {write}; df', TypeError, "astype|add_categories", **SAMPLES)
    df = ff.from_pandas(shop)
    df["n"]
    with pytest.raises(TypeError):
        exec(write, {"df": df, "pd": pd})
    same(df, shop)


@on_cpu
def test_a_recurrence_over_cells_launches_nothing():
    df = ff.DataFrame({"a": np.arange(500.0), "p": 0.0})

    def run(rows):
        for k in rows:
            df.at[k, "p"] = df.iloc[k - 1].p + df.loc[k, "a"]

    run(range(1, 20))
    before = fl.stats()["launches"]
    run(range(20, 500))
    assert fl.stats()["launches"] == before
    same(df.p.to_numpy(), np.arange(500.0).cumsum())


@pytest.mark.parametrize("order", ["", "[::-1]"])
@pytest.mark.parametrize("dtype", ["int64", "uint8", "float32", "float64"])
def test_slices_of_sorted_numbers(dtype, order):
    s = pd.Series(range(7), pd.Index([1, 3, 3, 3, 8, 9, 200], dtype))
    ends = [None, -5, 1, 3, 3.0, 3.5, 9, 200, 1000, np.inf]
    check(f"s = s{order}; [s.loc[a:b] for a in ends for b in ends]", s=s, ends=ends)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("unit", ["s", "ns"])
def test_slices_of_sorted_times(unit, zone):
    times = pd.date_range("2020-03-01", periods=40, freq="12h", unit=unit, tz=zone).repeat(2)
    texts = ["2020-03", "2020-03-08", "2020-03-09 12", "2020-03-04 12:00:00", "2021"]
    stamps = [times[6].as_unit("us"), times[21].to_pydatetime(), times[30] + pd.Timedelta("1h")]
    s = pd.Series(range(80), times)
    for ends in texts, stamps:
        check("[s.loc[a:b] for a in ends for b in ends]", s=s, ends=[None, *ends])
    check("[s[::-1].loc[a:b] for a in ends for b in ends]", s=s, ends=[None, *stamps])
    check("s['2020-03-08'], s['2020-03-09'], s.iloc[::4]['2020-03-01']", s=s)


@pytest.mark.parametrize("order", ["", "[::-1]"])
@pytest.mark.parametrize("repeats", [1, 3, 700])
def test_slices_of_many_sorted_labels(repeats, order):
    s = pd.Series(np.arange(2049), np.arange(2049) // repeats)
    ends = [-1, 0, 1, 2, 170, 511, 512, 513, 1536, 2047, 2048, 2049]
    code = f"s = s{order}; [s.index.slice_locs(a, b) for a in ends for b in ends]"
    check(code, s=s, ends=ends)


def test_slices_of_sorted_durations():
    s = pd.Series(range(9), pd.to_timedelta([*range(8), 20], "h"))
    ends = [None, "2h", pd.Timedelta("5h"), np.timedelta64(90, "m")]
    check("[s.loc[a:b] for a in ends for b in ends]", s=s, ends=ends)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
@pytest.mark.parametrize(
    "text",
    [
        *("2020/11/01", "20201101", "11/01/2020", "2020-11-1", "1 Nov 2020", "November 1, 2020"),
        *("Nov 2020", "2020/11", "2020/11/01 00:29", "2020-11-01 00:29:59"),
    ],
)
def test_a_date_in_any_spelling_names_all_of_its_period(text, zone):
    times = pd.date_range("2020-10-31 21:59:59.5", periods=16, freq="150min", tz=zone)
    check("s.loc[:text], s.loc[text:], s.loc[text]", s=pd.Series(range(16), times), text=text)


def test_a_duration_in_text_reaches_to_the_end_of_its_last_unit():
    s = pd.Series(range(40), pd.to_timedelta(np.arange(40) * 85, "m"))
    ends = [None, "1 day", "7h", "1.5 hours", "425min", "1 days 04:20:00"]
    check("[s.loc[a:b] for a in ends for b in ends], s.loc['17h']", s=s, ends=ends)


def test_the_order_of_labels_is_found_once(monkeypatch):
    s = ff.Series(0, np.arange(5000) * 3)
    assert s.index.is_monotonic_increasing
    monkeypatch.setattr(ff.Index, "_is_in_order", None)
    assert len(s.loc[30:90].loc[60:]) == 11
    assert s.index[::-1].is_monotonic_decreasing
