"""Reads another library's `__cuda_array_interface__`."""

import ctypes
from typing import Any

import numpy as np

from fusile._core import DeviceError

_POINTER_DEVICE_ORDINAL = 9

Located = tuple[str, int, bool, np.dtype[Any], tuple[int, ...], list[int] | None]


def locate(interface: dict[str, Any]) -> Located:
    """Waits for the producer, and gives the device, address, read-only flag, dtype and layout."""
    dtype = np.dtype(interface["typestr"])
    strides = interface.get("strides")
    uneven = any(stride % dtype.itemsize for stride in strides or ())
    if uneven or not dtype.isnative or interface.get("mask") is not None:
        raise ValueError("fusile cannot share masked, byte-swapped or unevenly strided GPU memory")
    address, read_only = interface["data"]

    driver, ordinal = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(0)
    status = address and driver.cuPointerGetAttribute(
        ctypes.byref(ordinal), _POINTER_DEVICE_ORDINAL, ctypes.c_uint64(address)
    )
    if not status and interface.get("stream") is not None:
        status = driver.cuStreamSynchronize(ctypes.c_void_p(interface["stream"]))
    if status:
        raise DeviceError(f"CUDA refuses the array at {address:#x} or its stream: error {status}")
    steps = None if strides is None else [stride // dtype.itemsize for stride in strides]
    return f"cuda:{ordinal.value}", address, bool(read_only), dtype, interface["shape"], steps
