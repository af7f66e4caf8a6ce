"""The devices, their drivers and libraries, and the cache of their kernels."""

import os
import tempfile
from pathlib import Path
from typing import Any

from fusile._doctor.trials import Mark, TrialError, line, trial

_DRIVER_COMMANDS = {
    "cuda": "For an NVIDIA GPU: ubuntu-drivers install, or apt install nvidia-driver",
    "hip": "For an AMD GPU: apt install hip-runtime-amd, from ROCm's repository",
    "opencl": "For another GPU: apt install ocl-icd-libopencl1 intel-opencl-icd mesa-opencl-icd",
}

# Those without which a device does not open.
_NEEDED = {
    "cuda": {"driver": "libcuda", "NVRTC": "libnvrtc"},
    "hip": {"runtime": "libamdhip64", "hiprtc": "libhiprtc"},
    "opencl": {"loader": "libOpenCL"},
}

# CUDA's others, with the extra that brings each and what happens without it.
_OPTIONAL = {
    "cuBLAS": ("cuda", "matrix products are slower"),
    "cuFFT": ("cuda", "transforms are slower"),
    "cuSOLVER": ("cuda", "factorisations run on the host"),
    "NCCL": ("nccl", "distributed arrays go through the host"),
}


def _passed(topic: str, **settings: str) -> Any:
    """What the self-test found, or None after a line that says why it failed."""
    try:
        return trial("self_test", **settings)
    except TrialError as cause:
        line(Mark.FAULTY, topic, str(cause))
        return None


def _libraries(kind: str, findings: dict[str, Any]) -> None:
    loaded = findings["libraries"]
    for name, file in _NEEDED.get(kind, {}).items():
        if file in loaded:
            line(Mark.WELL, f"  {name}", loaded[file])
    for name, (extra, loss) in _OPTIONAL.items() if kind == "cuda" else ():
        if path := loaded.get(f"lib{name.lower()}"):
            line(Mark.WELL, f"  {name}", path)
        else:
            cure = f"pip install 'fusile[{extra}{min(findings['cuda'], 13)}]'"
            line(Mark.ABSENT, f"  {name}", f"not found, so {loss}: {cure}")


def report() -> bool:
    """Tests each device, and says whether the default one works."""
    default = _passed("default device")
    if default:
        mark = Mark.FAULTY if default["warnings"] else Mark.WELL
        line(mark, "default device", "; ".join(default["warnings"]) or default["name"])
    try:
        listing = trial("listing")
    except TrialError as cause:
        line(Mark.FAULTY, "other devices", str(cause))
        return bool(default)
    described = set()
    for name in listing["names"]:
        is_default = default and default["name"] == name
        if findings := default if is_default else _passed(name, FUSILE_DEVICE=name):
            line(Mark.WELL, name, f"{findings['hardware']}, passes the self-test")
            if (kind := name.partition(":")[0]) not in described:
                described.add(kind)
                _libraries(kind, findings)
    for kind, absence in listing["absences"].items():
        line(Mark.ABSENT, kind, f"{absence}\n{'':20}{_DRIVER_COMMANDS[kind]}")
    return bool(default)


def report_cache() -> None:
    """Says what the folder of compiled kernels holds, and whether it can take more."""
    caches = os.environ.get("XDG_CACHE_HOME", "")
    usual = Path(caches if os.path.isabs(caches) else os.path.expanduser("~/.cache"), "fusile")
    folder = Path(os.environ.get("FUSILE_CACHE_DIR") or usual).absolute()
    try:
        nearest = next(filter(os.path.lexists, [folder, *folder.parents]))
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(b"fusile")
        sizes = [entry.stat().st_size for entry in folder.glob("*.fusile.bin")]
    except OSError as cause:
        loss = "so each process compiles its GPU kernels again. Set FUSILE_CACHE_DIR"
        line(Mark.FAULTY, "kernel cache", f"{folder} cannot be written ({cause.strerror}), {loss}")
    else:
        line(Mark.WELL, "kernel cache", f"{folder}: {len(sizes)} kernels, {sum(sizes) >> 10:,} KiB")
