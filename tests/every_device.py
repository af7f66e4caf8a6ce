"""Runs the Python suite once on each device, and says which.

The arguments are kinds of device that must be there, such as `opencl`.
"""

import os
import subprocess
import sys

import fusile as fl

# Each worker makes its own context on the device, and holds its own pool of memory.
MOST_WORKERS = 8


def passes_on(device):
    print(f"\n=== the Python suite on {device}", flush=True)
    workers = ["--numprocesses=auto", f"--maxprocesses={MOST_WORKERS}", "--dist=worksteal"]
    command = [sys.executable, "-m", "pytest", "-q", "-rsfE", *workers]
    return subprocess.run(command, env={**os.environ, "FUSILE_DEVICE": device}).returncode == 0


def main(required):
    devices = fl.devices()
    print("devices found:", ", ".join(devices))
    if missing := set(required) - {*devices, *(name.partition(":")[0] for name in devices)}:
        return f"required, but not found: {', '.join(sorted(missing))}"
    results = {device: passes_on(device) for device in devices}
    print()
    for device, passed in results.items():
        print(f"{device}: {'passed' if passed else 'FAILED'}")
    return not all(results.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
