"""Parquet and Feather files."""

from __future__ import annotations

import functools
import operator
import urllib.parse
from pathlib import Path
from typing import Any

from fusile import frame as ff
from fusile._native import tables as native
from fusile._native.columns import Column
from fusile.frame._arguments import as_list, missing_label, not_built, one_of, warn
from fusile.frame._arrow import Description, batch_of
from fusile.frame._category_methods import all_categories
from fusile.frame._frequencies import DAY
from fusile.frame._streams import name_of, path_of

_JULIAN_DAY_OF_1970 = 2_440_588
_TESTS: dict[str, Any] = {
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def read_parquet(
    path: Any,
    engine: str = "auto",
    columns: Any = None,
    storage_options: Any = None,
    dtype_backend: Any = None,
    filesystem: Any = None,
    filters: Any = None,
    coerce_int96_timestamp_unit: str | None = None,
) -> Any:
    """Read a Parquet file, an open binary file, a list or a folder, like `pandas.read_parquet`.

    Folders named ``key=value`` add a categorical column. ``filters`` are applied on the device,
    after reading. ``engine`` changes nothing.
    """
    one_of("engine", engine, "auto", "pyarrow", "fastparquet")
    not_built(
        "read_parquet",
        storage_options=storage_options,
        dtype_backend=dtype_backend,
        filesystem=filesystem,
    )
    if filters:
        choices = [filters] if isinstance(filters[0][0], str) else filters
        tested = [name for tests in choices for name, _, _ in tests]
        needed = None if columns is None else list(dict.fromkeys([*as_list(columns), *tested]))
        whole = read_parquet(
            path, engine, needed, coerce_int96_timestamp_unit=coerce_int96_timestamp_unit
        )
        kept = whole[functools.reduce(operator.or_, (_passes(whole, tests) for tests in choices))]
        kept = kept._renumbered(isinstance(whole.index, ff.RangeIndex))
        return kept if columns is None else kept[as_list(columns)]
    if isinstance(path, list | tuple):
        return _joined([_read(x, columns, True, coerce_int96_timestamp_unit) for x in path])
    location = path_of(path)
    if location is not None and Path(location).is_dir():
        return _read_folder(Path(location), columns, coerce_int96_timestamp_unit)
    return _read(path, columns, True, coerce_int96_timestamp_unit)


def _passes(frame: Any, tests: Any) -> Any:
    """Which rows pass all of some tests, each a column's name, an operator and a value."""
    passing = ff.Series(True, frame.index)
    for name, test, value in tests:
        one_of("a filter's operator", test, *_TESTS, "in", "not in")
        passing &= _tested(frame._key(name).decoded(), frame.index, test, value)
    return passing


def _tested(column: Column, index: ff.Index, test: str, value: Any) -> Any:
    if column.kind == "number" and column.storage.kind in "iu":
        column = Column(column.values, column.validity, nullable=True)  # Exact beside a null.
    values = ff.Series._new(column, index)
    if test in _TESTS:
        operator.lt(values.dropna().head(1), value)  # `==` would pass a value of another type.
        return (_TESTS[test](values, value) & values.notna()).astype(bool)
    found: Any = values.isin(value).astype(bool)
    if any(choice is None for choice in value):
        found |= values.isna()
    return found if test == "in" else ~found


def read_feather(path: Any, columns: Any = None, use_threads: bool = True) -> Any:
    """Read a Feather (Arrow IPC) file or an open binary file, like `pandas.read_feather`."""
    return _read(path, columns, is_parquet=False)


def _read(source: Any, columns: Any, is_parquet: bool, int96_unit: str | None = None) -> Any:
    path = path_of(source)
    name = path or name_of(source)
    if path is None and hasattr(source, "seekable") and source.seekable():
        source.seek(0)  # The offsets in these formats count from the start.
    file = native.ArrowFile(name, source.read() if path is None else None, is_parquet)
    file = file if int96_unit is None else file.with_int96_unit(int96_unit)
    names, text = file.heading
    description, positions = Description(text, name), list(range(len(names)))
    if columns is not None:
        places = {name: position for position, name in enumerate(names)}
        wanted = [
            x if x in places or is_parquet or type(x) is not int else names[x]
            for x in as_list(columns)
        ]
        if absent := [name for name in wanted if str(name) not in places]:
            raise missing_label(absent[0], names)
        labels = [name for name in description.index_fields if name in places]
        positions = [places[name] for name in dict.fromkeys([*map(str, wanted), *labels])]
    blocks, rows = file.read(positions)
    if int96_unit is None and (old := set(file.int96_positions)):
        pairs = zip((x for block in blocks for x in block.split()), positions, strict=True)
        blocks = [_checked_int96(file, at, x) if at in old else x for x, at in pairs]
    return description.frame([names[position] for position in positions], blocks, rows, is_parquet)


def _checked_int96(file: native.ArrowFile, position: int, column: Column) -> Column:
    """Spark's timestamps as pyarrow reads them, with a warning if any has wrapped around."""
    (coarse,), _ = file.with_int96_unit("s").read([position])
    if not (abs(coarse.values) > 2**63 // 10**9).any():
        return column
    warn(
        f"column {file.heading[0][position]!r} has times beyond the years 1678 to 2261, which are "
        "wrong in nanoseconds; pass coerce_int96_timestamp_unit='us'"
    )
    # pyarrow takes the 32 bits of the Julian day to have no sign.
    is_negative = (coarse.values < -_JULIAN_DAY_OF_1970 * 86_400) & ~coarse.is_missing()
    return column.with_values(column.values + is_negative.astype("int64") * DAY * 2**32)


def _joined(parts: list[Any]) -> Any:
    """The files' rows in turn. Each may have categories of its own."""
    for label in parts[0].select_dtypes("category").columns:
        having = [part for part in parts if label in part.columns]
        if all(part[label]._column.kind == "category" for part in having):
            known = all_categories([part[label] for part in having])
            for part in having:
                part[label] = part[label].cat.set_categories(known)
    return ff.concat(parts, ignore_index=all(isinstance(x.index, ff.RangeIndex) for x in parts))


def _read_folder(folder: Path, columns: Any, int96_unit: str | None) -> Any:
    found = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    files = [file for file in found if not any(part.startswith(("_", ".")) for part in file.parts)]
    if not files:
        raise FileNotFoundError(f"{folder}: the folder holds no Parquet files")
    parts, keys = [], {}
    for file in files:
        keys = dict(part.split("=", 1) for part in file.parts[:-1] if "=" in part)
        stored = None if columns is None else [x for x in as_list(columns) if x not in keys]
        part = _read(folder / file, stored, True, int96_unit)
        parts.append(part.assign(**{key: urllib.parse.unquote(x) for key, x in keys.items()}))
    whole = _joined(parts)
    for key in keys:
        values = whole[key].where(whole[key] != "__HIVE_DEFAULT_PARTITION__")
        if values.dropna().str.fullmatch(r"-?\d{1,9}").all():
            values = values.astype("Int32" if values.hasnans else "int32")
        whole[key] = values.astype("category")
    return whole if columns is None else whole[as_list(columns)]


def write(
    frame: Any,
    target: Any,
    is_parquet: bool,
    compression: str | None,
    index: bool | None = None,
    group_rows: int | None = None,
) -> bytes | None:
    """Writes a frame to a path or an open binary file, or without either gives the bytes."""
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].tolist()
        raise ValueError(f"Duplicate column names found: {repeated}; rename them first")
    path = None if target is None else path_of(target, "write")
    compression = (
        None if str(compression).lower() in ("none", "uncompressed") else str(compression).lower()
    )
    contents = batch_of(frame, index).write(path, is_parquet, compression, group_rows)
    if target is not None and path is None:
        target.write(contents)
    return contents if target is None else None
