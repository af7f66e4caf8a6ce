"""One suite for every device: `FUSILE_DEVICE` says which this run is for."""

import os

import pytest

# Otherwise PoCL compiles each kernel a second time, for its work-group size.
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
# SciPy reads this once, when it is imported.
os.environ.setdefault("SCIPY_ARRAY_API", "1")

import fusile as fl


def pytest_report_header():
    return f"fusile {fl.__version__} on {fl.zeros((), bool).device}, of {', '.join(fl.devices())}"


def pytest_collection_modifyitems(items):
    if not fl.zeros((), bool).device.startswith("opencl") or os.environ.get("FUSILE_TEST_SWEEPS"):
        return
    skip = pytest.mark.skip(reason="compiles too many kernels; set FUSILE_TEST_SWEEPS=1 to run it")
    for item in items:
        if "sweep" in item.keywords:
            item.add_marker(skip)
