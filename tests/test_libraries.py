"""SciPy, scikit-learn, xarray and Matplotlib take our arrays and give NumPy's answers."""

import numpy as np
import pytest
from comparing import same

import fusile as fl

pytestmark = [pytest.mark.sweep, pytest.mark.filterwarnings("error:fusile has no")]

RNG = np.random.default_rng(0)
LABELS = RNG.integers(0, 3, 90)
TABLE = RNG.normal(size=(90, 5)) + LABELS[:, None] * np.arange(5)


def alike(use, *hosts):
    """`use` gives fusile arrays for fusile arrays, with the values that it gives for NumPy's."""
    same(use(*map(fl.asarray, hosts)), use(*hosts), rtol=1e-8)


@pytest.fixture
def sklearn():
    module = pytest.importorskip("sklearn")
    with module.config_context(array_api_dispatch=True):
        yield


@pytest.mark.parametrize("solver", ["full", "covariance_eigh"])
def test_scikit_learn_pca(sklearn, solver):
    from sklearn.decomposition import PCA

    alike(lambda x: PCA(3, svd_solver=solver).fit_transform(x), TABLE)


def test_scikit_learn_ridge(sklearn):
    from sklearn.linear_model import Ridge

    alike(lambda x, y: Ridge(solver="svd").fit(x, y).predict(x), TABLE, LABELS * 1.5)


def test_scikit_learn_lda(sklearn):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    def use(x, y):
        model = LinearDiscriminantAnalysis().fit(x, y)
        return model.predict(x), model.predict_proba(x)

    alike(use, TABLE, LABELS)


def test_scipy_stats():
    from scipy import stats

    def use(x):
        test = stats.ttest_ind(x[:45], x[45:])
        return stats.zscore(x), stats.skew(x), stats.gmean(abs(x)), test.statistic, test.pvalue

    alike(use, TABLE)


def test_scipy_fft():
    from scipy import fft

    alike(lambda x: (fft.fft(x, axis=0), fft.irfft2(fft.rfft2(x), x.shape)), TABLE)


def test_scipy_logsumexp():
    from scipy import special

    alike(lambda x: (special.logsumexp(x), special.logsumexp(x * 500, axis=1)), TABLE)


def test_xarray():
    xarray = pytest.importorskip("xarray")

    def use(x):
        table = xarray.DataArray(x, dims=("time", "place"), coords={"time": np.arange(90)})
        anomaly = table - table.mean("time")
        results = (
            np.exp(anomaly).T,
            table.where(table > 0).std("place").fillna(0),
            xarray.concat([table.sel(time=slice(5, 9)), anomaly], "time").max("place"),
        )
        return tuple(result.data for result in results)

    alike(use, TABLE)


def test_matplotlib():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    x, axes = fl.asarray(TABLE), figure.subplots()
    (line,) = axes.plot(x[:, 0], x[:, 1] * 2)
    image = axes.imshow(x.T)
    points = axes.scatter(x[:, 2], x[:, 3], c=x[:, 4])
    counts, _, _ = axes.hist(x[:, 0])
    axes.axhline(x.mean())
    figure.draw_without_rendering()
    np.testing.assert_array_equal(line.get_xydata(), TABLE[:, :2] * [1, 2])
    np.testing.assert_array_equal(image.get_array(), TABLE.T)
    np.testing.assert_array_equal(points.get_offsets(), TABLE[:, 2:4])
    np.testing.assert_array_equal(counts, np.histogram(TABLE[:, 0])[0])
