"""NumPy's file formats. NumPy reads and writes them, and the arrays are copied across."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.lib.npyio import NpzFile

from fusile._core import asarray, ndarray
from fusile._exchange import to_host


class Archive(Mapping[str, ndarray]):
    """The arrays in an `.npz` file. Each is read when it is asked for."""

    def __init__(self, file: NpzFile) -> None:
        self._file = file
        self.files = file.files

    def __getitem__(self, name: str) -> ndarray:
        return asarray(self._file[name])

    def __contains__(self, name: object) -> bool:
        return name in self._file

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self) -> None:
        """Closes the file."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def load(file: Any, *args: Any, **kwargs: Any) -> Any:
    """The array in an `.npy` file, or those in an `.npz` file, like `numpy.load`."""
    loaded = np.load(file, *args, **kwargs)
    return Archive(loaded) if isinstance(loaded, NpzFile) else asarray(loaded)


def _reading(read: Any) -> Any:
    def reader(*args: Any, **kwargs: Any) -> ndarray:
        return asarray(read(*args, **kwargs))

    return _named_like(read, reader)


def _writing(write: Any) -> Any:
    def writer(*args: Any, **kwargs: Any) -> None:
        write(*to_host(args), **to_host(kwargs))

    return _named_like(write, writer)


def _named_like(original: Any, function: Any) -> Any:
    function.__name__ = function.__qualname__ = original.__name__
    function.__doc__ = f"`numpy.{original.__name__}`, with a copy between the host and the device."
    return function


frombuffer = _reading(np.frombuffer)
fromfile = _reading(np.fromfile)
loadtxt = _reading(np.loadtxt)
save = _writing(np.save)
savetxt = _writing(np.savetxt)
savez = _writing(np.savez)
savez_compressed = _writing(np.savez_compressed)
