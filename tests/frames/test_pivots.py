"""Between long and wide tables."""

import pandas as pd
import pytest
from against_pandas import cases, check
from mixed_table import mixed

import fusile.frame as ff


@cases(
    """
    df.groupby(['k', 'flag'])['n'].sum().unstack()
    df.groupby(['k', 'n'])['n'].size().unstack(0, fill_value=0)
    df.groupby(['k', 'word', 'flag'])[['x', 'n']].max().unstack(['word', 'flag']).sort_index(axis=1)
    df.groupby(['k', 'word', 'flag'])['day'].max().unstack('word')
    df.groupby(['n', 'word'], dropna=False)['y'].sum().unstack()
    df.groupby(['n', 'k'])['word'].first().unstack()
    df[['x', 'n']].head().unstack()
    df[['x', 'n']].head().stack()
    df.groupby('k')[['x', 'n']].agg(['min', 'max']).stack()
    df.groupby('k').agg({'x': ['min', 'max'], 'n': 'sum'}).stack(0)
    df.drop_duplicates(['k', 'n']).pivot(index='n', columns='k', values='x')
    df.drop_duplicates(['k', 'n']).pivot(index='n', columns='k', values=['x', 'y'])
    df[['k', 'x', 'word']].head(9).pivot(columns='k')
    df.pivot_table('x', 'k', 'word')
    df.pivot_table(['y', 'x'], ['k', 'flag'], 'word', 'sum')
    df.pivot_table('n', 'k', ['word', 'flag'], 'sum', fill_value=0)
    df.pivot_table('n', 'word', 'flag', 'count')
    df.pivot_table('n', 'k', 'word', ['min', 'mean'])
    df.pivot_table(index='k', columns='flag', aggfunc={'x': 'sum', 'n': ['min', 'max']})
    df.pivot_table(index='k', columns='flag', aggfunc='size')
    df.pivot_table(['y', 'x'], 'k')
    df.pivot_table('x', 'k')
    df.pivot_table('x', columns='word')
    df.pivot_table('y', ['flag', 'word'], aggfunc='sum', dropna=False)
    pd.crosstab(df['flag'], df['word'], dropna=False)
    df.pivot_table('x', 'size', 'flag', observed=False, dropna=False).loc[list('smlx')]
    df.pivot_table('y', 'word', 'k', margins=True)
    df.pivot_table(['x', 'n'], ['word', 'k'], 'flag', 'sum', margins=True, margins_name='Total')
    df.pivot_table(['x', 'n'], 'word', aggfunc='sum', margins=True)
    pd.crosstab(df['word'], df['n'])
    pd.crosstab([df['word'], df['flag']], df['k'], margins=True)
    pd.crosstab(df['word'], df['k'], normalize='index')
    pd.crosstab(df['word'], df['k'], df['y'], aggfunc='mean')
    df[['word', 'k', 'x', 'n']].melt(['word', 'k'])
    df.melt('t', ['x', 'y'], 'what', 'reading', ignore_index=False)
    df.pivot_table('x', 'k', 'word').melt()
    pd.get_dummies(df['word'], dummy_na=True, dtype=float)
    pd.get_dummies(df[['x', 'word', 'size']], drop_first=True)
    """,
    unmarked=0,
)
def test_as_pandas(code):
    check(code, df=mixed())


def test_repeated_cells_are_refused():
    with pytest.raises(ValueError, match=r"duplicate entries.*pivot_table"):
        ff.from_pandas(mixed()).pivot(index="k", columns="flag", values="x")


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
@pytest.mark.parametrize("freq", ["D", "12h", "2D", "W", "ME", "QS"])
@pytest.mark.parametrize("steps", [[0], [0, 1, 2, 3], [0, 2, 4], [0, 1, 3]], ids=str)
def test_unstacked_bins_keep_their_frequency(steps, freq, zone):
    times = pd.date_range("2024-03-29", periods=5, freq=freq, tz=zone)[steps].repeat(2)
    df = pd.DataFrame({"t": times, "k": ["a", "b"] * len(steps), "v": range(len(times))})
    code = """
by = pd.Grouper(key="t", freq=freq)
sums = df.groupby([by, "k"]).v.sum()
tables = [sums.unstack(), sums.unstack("t").T, sums.sort_values().unstack()]
tables += [df.pivot_table("v", by, "k"), df.groupby("k").resample(freq, on="t").v.sum().unstack(0)]
tables, [table.index.freqstr for table in tables]
"""
    check(code, df=df, freq=freq)
