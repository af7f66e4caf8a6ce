"""Rewrites the table of names at the end of docs/compatibility.md."""

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType

import fusile as fl

PAGE = Path(__file__).parents[1] / "docs" / "compatibility.md"
MARK = "Written by `python tests/name_table.py`.\n\n"


def public_names():
    """The names in each public module and in the classes that have NumPy's methods."""
    found = [module.name for module in pkgutil.walk_packages(fl.__path__, "fusile.")]
    modules = [fl, *(import_module(name) for name in found if "._" not in name)]
    for module in modules:
        values = {name: getattr(module, name) for name in module.__all__}
        yield module.__name__, [n for n, value in values.items() if type(value) is not ModuleType]
    for kind in fl.ndarray, fl.ufunc:
        yield f"fusile.{kind.__name__}", dir(kind)


def page():
    rows = ["| in | names |", "| --- | --- |"]
    for owner, names in public_names():
        if listed := [f"`{name}`" for name in sorted(names) if not name.startswith("_")]:
            rows.append(f"| `{owner}` | {', '.join(listed)} |")
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(rows) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
