"""Matrix Market files, as in ``scipy.io``."""

import os
from typing import IO, Any

from fusile._core import mmread_bytes, mmread_path, ndarray
from fusile.sparse import coo_array

__all__ = ["mmread"]


def mmread(
    source: str | bytes | os.PathLike[Any] | IO[Any],
    *,
    spmatrix: bool = False,
    device: str | None = None,
) -> ndarray | coo_array:
    """Read a Matrix Market file: a dense array for the ``array`` format, otherwise a `coo_array`.

    ``source`` is a path, which is decompressed if it ends in ``.gz`` or ``.bz2``, or an open text
    or binary file. ``spmatrix`` is accepted as in SciPy, and changes nothing. A file that breaks
    the format raises ``ValueError`` with the line and the cause.
    """
    if isinstance(source, str | bytes | os.PathLike):
        matrix = mmread_path(os.fsdecode(source), device)
    elif hasattr(source, "read"):
        text = source.read()
        matrix = mmread_bytes(
            text.encode(errors="replace") if isinstance(text, str) else text, device
        )
    else:
        raise TypeError(f"mmread needs a path or an open file, not {type(source).__name__}")
    return matrix if isinstance(matrix, ndarray) else coo_array(matrix)
