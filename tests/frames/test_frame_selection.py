"""Reading and writing by label, position, mask and formula."""

import pytest
from against_pandas import cases, check, check_refusal
from samples import SAMPLES


@cases("""
    df[df.x > 0][["word", "n"]]
    grid.loc["v":"x", ["c", "a"]]
    df["word"], df.when, df[1:4], df[::-2], df.n[2], grid.a["w"], grid.a[["z", "u"]], grid.a[1:3]
    df.iloc[2], df.iloc[-1, 1], df.iloc[[3, 0], 1:3], df.iloc[:, -1], df.iloc[5:2], grid.iloc[1]
    df.loc[2:4], df.loc[3, "word"], df.loc[[5, 1], "x"], df.loc[:, "x":"flag"], df.at[1, "when"]
    df.loc[df.flag, ["n"]], df.loc[lambda d: d.n > 3, "x"], df.loc[:, df.dtypes == "int64"]
    df[df.flag.to_numpy()], df[df.flag.tolist()], df.iloc[fl.asarray([2, -1])], df[df.n > 99]
    df[df.flag[::-1]], df.n[df.n > 2], grid[grid > 0], grid.loc[:, grid.sum() > 0]
    df[df.n > 1][df.x > 0].iloc[1:].loc[[6]]
    df.set_index("word").loc["oak"], df.set_index("word").loc[["ash", "yew"]]
    df.set_index("x").loc[7], df.set_index("size").loc["m"], df.set_index("when").loc["2020-01-15"]
    df.head(3), df.tail(2), df.head(-6), df.tail(0), df.take([1, 1]), grid.take([2], axis=1)
    long.loc[300], long.loc[[9, 3, 600]], long.set_index("word").loc["w77", "k"]
    long.sort_index().loc[100:130], long.set_index("k").loc[7], long.set_index("k").loc[[7, 3]]
    deep.loc["q"], deep.loc[("q", 20)], deep.loc[("q", 20), "v"], deep.v["r", 10]
    deep.loc["q", "v"]
    deep.loc[["r", "p"]], deep.loc["p":"q"], deep.loc[("p", 20):("r", 10)], deep.loc[[("r", 10)]]
    deep.xs(20, level="step"), deep.loc[pd.IndexSlice[:, 10], :], deep.xs("p", drop_level=False)
    deep.v.loc[:, 10]
    deep.T["q"], deep.T["q", 10], deep.T[["r"]], deep.T.xs(10, axis=1, level=1)
    daily["2020-02"], daily.loc["2020-01-10":"2020-02"], daily["2020-01-04"], daily[:"2020-01-05"]
    daily.loc[pd.Timestamp("2020-01-04")], daily["2020"].head(2), "2020-01-04" in daily.index
    daily.truncate("2020-01-04", "2020-02"), daily.between_time("9:30", "13:00"), df.truncate(2, 3)
    df.filter(like="w"), df.filter(regex="^.$"), df.filter(["x", "k"]), other.filter(["q"], axis=0)
    df.get("k", 1), df[["n"]].squeeze(), df.iloc[:1, :1].squeeze(), "x" in df, 7 in df.n
    df.sample(3, random_state=1), df.sample(frac=2, replace=True, weights="n", random_state=0)
    counts[counts > 0], counts[3], counts[1]
""")
def test_reading(code):
    check(code, **SAMPLES)


@cases("""
    df["y"] = df.n * df.x; df["n"] = "k"; df
    df.loc[df.n > 3, "x"] = 0; df
    df["a"] = range(8); df["b"] = np.ones(8); df["c"] = df.n[::2]; df["d"] = None; df
    df["a"] = fl.where(df.n > 2, df.x, 0); df["b"] = np.where(df.flag, "y", "n"); df
    df[["a", "b"]] = df[["n", "x"]] * 2; df[["n", "c"]] = 0; df
    grid["b"] = 1; grid[["d", "a"]] = np.ones((6, 2)); grid.c = 2; grid
    df.loc[df.flag, "new"] = "yes"; df.loc[df.n > 4, "m"] = df.n; df
    df.loc[df.flag, ["n", "x"]] = [1, 2.5]; df.loc[df.n == 1, "word"] = "fir"; df
    df.loc[df.flag, "x"] = df.x * 2; df.loc[~df.flag, "n"] += 1; df
    df.loc[df.flag, "x"] = df.loc[df.flag, "n"]; df.loc[df.n > 5, "n"] = [0, 0]; df
    df.loc[df.flag, "n"] = nan; df.loc[1, "word"] = None; df.loc[0, "when"] = "2000-01-01"; df
    df.loc[df.n > 99, "n"] = 2; df.loc[2, "size"] = "s"; df.at[0, "n"] = 8.0; df.iat[1, 1] = 3; df
    df.iloc[1:3, 0] = [7, 8]; df.iloc[[0, 7], :2] = 0; df.iloc[-1, 2] = "z"; df
    grid.loc["u"] = 1; grid.loc["v"] = [1, 2, 3, 4]; grid.iloc[2] = grid.iloc[3]; grid
    grid.loc["total"] = grid.sum(); grid.loc["more", "a"] = 1; grid
    other.loc["k"] = [1.5, 2.5, 3.5]; other.loc[:, "z"] = 4; other
    d = pd.DataFrame(columns=["a", "b"]); d.loc[len(d)] = [1, "k"]; d.loc[len(d)] = [2, "j"]; d
    d = pd.DataFrame(); d["a"] = [1, 2]; d["b"] = "k"; d
    grid[grid < 0] = 0; grid[grid.a > 1] = -1; grid
    grid.loc[["u", "z"], ["a", "b"]] = other; grid.iloc[:2, 2:] = np.eye(2); grid
    s = df.x; s[s > 0] = 0; s[1] = 5; s[20] = 1; s.iloc[:1] = -1; s, df
    c = df[["n"]]; c.loc[0, "n"] = 99; c, df
    df["n"] += 1; df.x *= 2; grid -= 1; s = t = df.n; s += 1; df, grid, t
    df.insert(1, "k", 0); del df["x"]; df.pop("word"), df
    df.assign(y=lambda d: d.n + 1, z=lambda d: d.y * 2, n=0)
    deep.loc["q", "v"] = 0; deep.loc[("r", 10), "w"] = 9; deep
    counts[0] = None; counts[counts < 0] = 5; counts
    grid.update(other); grid
    grid.columns = list("ABCD"); grid.index = range(6); df.index.name = "i"; grid, df
""")
def test_writing(code):
    check(code, **SAMPLES)


@pytest.mark.parametrize("times", ["df.when", "df.when.dt.tz_localize('UTC')", "df.when.diff()"])
@cases("""
    t = t[:0].to_frame("t"); t.loc[t.t.isna(), "t"] = "oak"; t
    t = t.to_frame("t"); t.loc[[], "t"] = "oak"; t
    t[df.n > 99] = "oak"; t
    t.mask(df.n > 99, "oak"), t.where(df.n < 99, "oak"), t.dropna().fillna("oak")
    t.dropna().mask(df.flag, "oak")
    t = t.dropna(); t.loc[99] = "oak"; t
""")
def test_text_that_names_no_time_is_written_as_text(code, times):
    check(f"t = {times}; {code}", **SAMPLES)


@cases("""
    df.set_index(["word", "n"]).reset_index()
    df.rename(columns={"n": "m"}).drop(columns=["x"]).drop([0, 3])
    df.set_index("when", drop=False), df.set_index("n", append=True), df.set_index(df.n * 2)
    df[df.flag].reset_index(), df[df.flag].reset_index(drop=True), grid.reset_index(names="r")
    deep.reset_index("step"), deep.v.reset_index(name="k"), deep.reset_index(level=0, drop=True)
    deep.T.reset_index(), deep.T.reset_index()["index"]
    df.rename(columns=str.upper), grid.rename({"u": "k"}), df.n.rename("m")
    df.rename(str.title, axis=1)
    deep.rename(index={"p": "P"}), deep.rename_axis(["a", "b"]), grid.rename_axis(None)
    grid.add_prefix("g")
    grid.rename_axis(index="i", columns="j"), grid.set_axis(range(4), axis=1), deep.swaplevel()
    deep.drop("q"), deep.drop(10, level=1), deep.drop(("p", 10)), deep.droplevel("key")
    df.drop("k", axis=1, errors="ignore"), df.drop(df[df.flag].index), long.drop([0, 9])
    df.drop(columns="x", inplace=True), df.set_index("n", inplace=True), df.dropna(inplace=True), df
    grid.reindex(["z", "k"]), other.reindex(["z", "k"], fill_value=0), df.reindex([7, 8])
    other.reindex(columns=["a", "k"]), other.reindex_like(grid), long.reindex([3, 4, 30])
    df.n[::3].reindex(range(-1, 9), method="ffill"), df.n[::3].reindex(range(8), method="bfill")
    grid.T, other.T, df[["n", "word"]].T.T.astype(str)
    grid.align(other), grid.align(other.b, "inner", axis=0), grid.combine_first(other)
""")
def test_relabelling(code):
    check(code, **SAMPLES)


@cases("""
    df.query("n > 2 and word != 'oak'")
    least = 2; df.query("@least < n <= 6 | flag")
    df.query("word in ['ash', 'oak'] & not flag"), df.query("n not in (1, 2)")
    df.query("n == [1, 9]")
    df.query("when >= '2020-02-01'"), df.query("size > 's'"), df.query("x != x"), df.query("~flag")
    df.rename(columns={"n": "a b"}).query("`a b` * 2 > abs(x) ** 2"), df.query("index < 2")
    df.query("word.str.contains('a', na=False) or x.isna()"), df.query("when.dt.year == 2020")
    kept = ["a|b", "yew"]; df.query("word in @kept or word == 'a & @b'"), deep.query("step == 10")
    df.eval("n * x + 1"), df.eval("y = n / 2"), df.query("x > x.mean()")
""")
def test_formulas(code):
    check(code, **SAMPLES)


@pytest.mark.parametrize(
    "code, error, match",
    [
        ('df["wrod"]', KeyError, "did you mean 'word'"),
        ('df[["n", "Flag"]]', KeyError, "did you mean 'flag'"),
        ("df.wrod", AttributeError, "wrod"),
        ('df.drop(columns="wehn")', KeyError, "did you mean 'when'"),
        ("df.loc[8]", KeyError, "8"),
        ("long.loc[[3, 4]]", KeyError, "4"),
        ("df.iloc[8]", IndexError, "length 8"),
        ("df.iloc[fl.asarray([8])]", IndexError, "length 8"),
        ("df.loc[[True, False]]", IndexError, "2 instead of 8"),
        ('df["k"] = [1, 2]; df', ValueError, "Length of values"),
        ('df.loc[0, "n"] = 1.5; df', TypeError, "astype"),
        ('df.loc[df.flag, "x"] = "k"; df', TypeError, "astype"),
        ('df.loc[df.flag, "when"] = "oak"; df', TypeError, "'oak' for dtype datetime64"),
        ('df.loc[0, "when"] = "oak"; df', TypeError, "'oak' for dtype datetime64"),
        ('df.loc[0, "size"] = "xl"; df', TypeError, "add_categories"),
        ('df.columns = ["a"]; df', ValueError, "Length mismatch"),
        ('df.set_index("n").reindex([1])', ValueError, "duplicate labels"),
        ('df.query("wrod == 1")', NameError, "did you mean 'word'"),
        ('df.query("n > @absent")', NameError, "absent"),
        ('df.query("n >")', SyntaxError, "invalid syntax"),
    ],
)
def test_refusals(code, error, match):
    check_refusal(code, error, match, **SAMPLES)
