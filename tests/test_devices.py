"""Choosing devices, the settings and a driver's failures."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from comparing import DTYPES, same, sample

import fusile as fl
import fusile.sparse.linalg
from fusile.frame import DataFrame

HERE = fl.zeros((), bool).device
POCL = Path("/etc/OpenCL/vendors/pocl.icd")

needs_two_devices = pytest.mark.skipif(HERE == "cpu", reason="runs with each other device")


@pytest.fixture
def pocl(tmp_path):
    """The settings that make PoCL the device, with an empty cache."""
    if not (HERE.startswith("opencl") and POCL.exists()):
        pytest.skip("runs with OpenCL, where PoCL is installed")
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    shutil.copy(POCL, vendors)
    return {
        "FUSILE_DEVICE": "opencl",
        "FUSILE_CACHE_DIR": tmp_path / "cache",
        "OCL_ICD_VENDORS": f"{vendors}/",
        "OCL_ICD_FILENAMES": POCL.read_text().strip(),
    }


@pytest.mark.parametrize("device", [HERE, "cpu"])
def test_every_way_to_create_an_array_takes_a_device(device):
    like = fl.zeros(2)
    arrays = [
        fl.asarray([1, 2], device=device),
        fl.empty(2, device=device),
        fl.zeros(2, device=device),
        fl.ones(2, device=device),
        fl.full(2, 7, device=device),
        fl.arange(2, device=device),
        fl.linspace(0, 1, 2, device=device),
        fl.eye(2, device=device),
        fl.zeros_like(like, device=device),
        fl.full_like(like, 7, device=device),
    ]
    assert {(x + 1).device for x in arrays} == {device}


@needs_two_devices
@pytest.mark.parametrize("dtype", DTYPES)
def test_an_array_moves_there_and_back(dtype):
    host = sample((5, 7), dtype)
    moved = fl.asarray(host, device="cpu")[1:, ::-2].to_device(HERE)
    assert moved.device == HERE
    same(moved.to_device("cpu"), host[1:, ::-2])


@needs_two_devices
def test_a_move_takes_pending_work_along_and_is_a_copy():
    x = fl.arange(5.0) * 2
    moved = x.to_device("cpu")
    x += 1
    moved[0] = -1
    same(x, np.arange(5.0) * 2 + 1)
    same(moved, np.array([-1.0, 2, 4, 6, 8]))


@needs_two_devices
def test_two_devices_work_side_by_side():
    first, second = (fl.asarray(np.arange(300.0), device=device) for device in (HERE, "cpu"))
    for _ in range(3):
        first, second = first + second.to_device(HERE), second + first.to_device("cpu")
    same((first, second), (np.arange(300.0) * 8,) * 2)


@needs_two_devices
def test_what_comes_from_the_host_goes_beside_the_arrays():
    x = fl.arange(3, device="cpu")
    assert fl.r_[x, 1:3].device == fl.c_[x, 0:1:3j].device == "cpu"
    assert fl.sparse.coo_array(([1, 2, 3], (x, x))).device == "cpu"


@needs_two_devices
@pytest.mark.parametrize(
    "meet",
    [
        lambda x, y: x + y,
        lambda x, y: x.__iadd__(y),
        lambda x, y: x @ y,
        lambda x, y: fl.where(x > 0, x, y),
        lambda x, y: fl.concatenate([x, y]),
        lambda x, y: x.__setitem__(slice(None), y),
        lambda x, y: fl.block([x, y]),
        lambda x, y: fl.sparse.coo_array((x[0], y.astype(int))),
        lambda x, y: fl.sparse.linalg.cg(x, x[0], x0=y[0]),
        lambda x, y: fl.sparse.linalg.spsolve(fl.sparse.csr_array(x), y[0]),
        lambda x, y: DataFrame({"x": x[0], "y": y[0]}),
        lambda x, y: DataFrame(x).assign(y=y[0]),
        lambda x, y: DataFrame(y),
    ],
)
def test_arrays_of_two_devices_are_refused_by_both_names(meet):
    x, y = fl.ones((2, 2)), fl.ones((2, 2), device="cpu")
    with pytest.raises(ValueError, match="to_device") as refusal:
        meet(x, y)
    assert HERE in str(refusal.value)
    assert "cpu" in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "value", "exception"),
    [
        ("FUSILE_DEVICE", "cuda:x", "ValueError"),
        ("FUSILE_DEVICE", "hip:99", "DeviceError"),
        ("FUSILE_DEVICE", "opencl:99", "DeviceError"),
        ("FUSILE_DETERMINISTIC", "yes", "ValueError"),
        ("FUSILE_THREADS", "0", "ValueError"),
        ("FUSILE_THREADS", "many", "ValueError"),
        ("FUSILE_MEMORY_LIMIT", "-1", "ValueError"),
        ("FUSILE_MEMORY_LIMIT", "3 buckets", "ValueError"),
    ],
)
def test_a_bad_setting_is_named(run, name, value, exception):
    source = """
        try:
            fl.zeros(1)
        except Exception as error:
            print(type(error).__name__, error)
    """
    message = run(source, **{name: value})
    assert message.startswith(exception)
    assert name in message


def test_a_kernel_that_the_driver_rejects_is_cut_smaller(run, pocl):
    source = """
        x = fl.asarray(np.arange(9.0))
        for step in range(40):
            x = x + (step + 0.5)
        np.testing.assert_array_equal(np.asarray(x), np.arange(9.0) + 800)
    """
    # Breaks just the kernels that take more than 30 scalars.
    run(source, **pocl, POCL_EXTRA_BUILD_FLAGS="-Dscalar30=0")
    assert list(pocl["FUSILE_CACHE_DIR"].glob("*.cl"))


def test_a_kernel_that_is_always_rejected_is_explained(run, pocl):
    source = """
        x = fl.asarray(np.arange(9.0))
        y = fl.tanh(x)
        try:
            fl.evaluate(y)
        except fl.DeviceError as error:
            print(error)
        assert np.asarray(x)[8] == 8
    """
    message = run(source, **pocl, POCL_EXTRA_BUILD_FLAGS="-Dstage0=0")
    for part in "tanh", "script.py:3", "opencl:0", "expected identifier":
        assert part in message
    assert "tanh(" in Path(re.search(r"source is in (\S+)", message)[1]).read_text()
