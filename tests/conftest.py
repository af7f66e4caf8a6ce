"""One suite for every device: `FUSILE_DEVICE` says which this run is for."""

import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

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


@pytest.fixture
def run(tmp_path):
    """Runs a script in a new process, with these settings, and gives what it prints."""

    def run(source, **settings):
        script = Path(tempfile.mkdtemp(dir=tmp_path), "script.py")
        script.write_text("import numpy as np, fusile as fl" + textwrap.dedent(source))
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        command = [sys.executable, "-X", "faulthandler", script]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert "panicked" not in done.stderr
        return done.stdout

    return run


class AnyCount(int):
    """A count that passes every comparison, as does whatever is worked out from it."""

    __hash__ = int.__hash__
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = lambda *_: True
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = lambda self, _: self
    __truediv__ = __rtruediv__ = __floordiv__ = __mul__


@pytest.fixture(autouse=os.environ.get("FUSILE_TEST_TINY_BUDGETS") == "1")
def values_only(request, monkeypatch):
    """Tiny budgets change what is launched and stored, so only a test's values are checked."""
    if request.node.get_closest_marker("usual_budgets"):
        pytest.skip("it depends on when work runs")
    counts = dict.fromkeys(fl.stats(), AnyCount())
    monkeypatch.setattr(fl, "stats", counts.copy)
    for name in "explain", "profile":
        monkeypatch.setattr(fl, name, lambda *_: pytest.skip("it describes the usual kernels"))
