"""Gathers, scatters, masks, sorts and counts."""

import math

from .. import rules
from .common import move, small


def index_into(b, x):
    """An index for `x` with an array in it, which is `{1}`, and that array's name."""
    shape = b.shape_of(x)
    axis = b.rng.randrange(len(shape))
    if b.chance(0.4):
        flags = b.shaped(shape[axis : b.rng.randint(axis + 1, len(shape))], near=x)
        return ":, " * axis + "{1}", b.define("{}.real > 0", flags, rule=rules.sorting)
    count, extent = b.rng.choice(b.extents), shape[axis]
    rules.require(extent > 0 and math.prod(shape) // extent * count <= b.most_elements)
    steps = f"xp.arange({count}) * {b.rng.choice([1, 2, 7919])} % {2 * extent} - {extent}"
    return ":, " * axis + "{1}", b.define(steps)


@move(3)
def pick(b):
    x = b.pick(1)
    key, index = index_into(b, x)
    b.define(f"{{0}}[{key}]", x, index)


@move(3)
def scatter(b):
    x = b.pick(1)
    key, index = index_into(b, x)
    if b.chance(0.4):
        b.do(f"{{0}}[{key}] += {{2}}", x, index, b.rng.choice("123"), effect="write")
    else:
        value = b.partner(b.shape_of(b.define(f"{{0}}[{key}]", x, index)), near=x)
        # NumPy does not copy a value that overlaps the target under a mask.
        value = b.define("{}.copy()", value) if value in b.model.names() else value
        template = f"{{0}}[{key.replace('1', '2')}] = {{1}}"
        b.do(template, x, value, index, rule=assignment_at, effect="write")


def assignment_at(target, value, _index):
    return rules.assignment(target, value)


def positions(b, shape, extent):
    """Positions below `extent` that repeat and count from either end."""
    steps = (
        f"xp.arange({math.prod(shape)}) * {b.rng.choice([1, 3, 7919])} % {2 * extent} - {extent}"
    )
    dtype = b.rng.choice(["int64", "int32"])
    return b.define(f"({steps}).astype({dtype!r}).reshape({tuple(shape)})")


@move(1.5)
def pick_pairs(b):
    """Two index arrays at once, or one for each line."""
    x = b.pick(2)
    shape, count = b.shape_of(x), b.rng.choice(b.extents)
    rules.require(0 not in shape and math.prod(shape) // shape[0] * count <= b.most_elements)
    if b.chance(0.3):
        b.define("xp.take_along_axis({}, {}, 0)", x, positions(b, (count, *shape[1:]), shape[0]))
        return
    rows = positions(b, b.rng.choice([(count,), (2, 1)]), shape[0])
    columns = positions(b, (count,), shape[-1])
    if b.chance(0.5):
        b.define("{}[{}, ..., {}]", x, rows, columns)
    else:
        b.do("{}[{}, ..., {}] = 3", x, rows, columns, effect="write")


@move(1.5)
def masked(b):
    """Work on `x[mask]` that needs no count."""
    x = b.pick(1)
    y = b.shaped(b.shape_of(x), near=x if b.chance(0.3) else None)
    mask = b.define("{}.real > 0", b.shaped(b.shape_of(x)), rule=rules.sorting)
    if b.chance(0.5):
        b.do("{0}[{2}] = {0}[{2}] - {1}[{2}]", x, y, mask, rule=same_dtypes, effect="write")
    else:
        template = b.rng.choice(["{}[{}].sum()", "xp.sum({}, where={})", "({}[{}] + 1).all()"])
        b.define(f"{template} + 0", small(b, x), mask, rule=rules.small)


def same_dtypes(x, y, _mask):
    rules.require(x.value.dtype == y.value.dtype)
    return True


@move(1.5)
def unbuffered(b):
    x = small(b, b.pick(1), ["float32", "float64", "int8", "int32", "int64"])
    shape, count = b.shape_of(x), b.rng.choice(b.extents)
    rules.require(0 not in shape and math.prod(shape[1:]) * count <= b.most_elements)
    rules.require(b.model[x].flags.writeable)
    value = small(b, b.new_input((count, *shape[1:])), [b.model[x].dtype.name])
    name = b.rng.choice(["add", "add", "subtract", "maximum", "minimum"])
    rule = rules.all_of(rules.small, rules.no_negative_zero, rules.ordering)
    template = f"xp.{name}.at({{0}}, {{2}}, {b.rng.choice(['{1}', '2'])})"
    index = positions(b, (count,), shape[0])
    b.do(template, x, value, index, rule=lambda x, value, _: rule(x, value), effect="write")


@move(2)
def count(b):
    """A function of small whole numbers that has one exact answer."""
    x = b.pick(1)
    rules.require(b.model[x].size > 0)
    axis = b.rng.randrange(len(b.shape_of(x)))
    whole = b.define("({0}.real > 0) * 3 + ({0}.real > 1) + ({0}.real < -1)", x, rule=rules.sorting)
    templates = [
        "xp.bincount({0}.ravel())",
        "xp.histogram({0}, 4, (0, 4))[0]",
        "xp.unique({0}, return_inverse=True)[1]",
        "xp.searchsorted(xp.sort({0}, None), {0})",
        "xp.flatnonzero({0})",
        "xp.isin({0}, [1, 3])",
        "xp.gcd({0}, 6)",
        "xp.select([{0} > 3, {0} > 0], [{0}, -{0}], 9)",
        f"xp.diff({{0}}, axis={axis})",
        f"xp.median({{0}}, {axis})",
        f"xp.maximum.accumulate({{0}}, {axis})",
        f"xp.packbits({{0}}, {axis})",
        "xp.bincount({0}.ravel(), xp.flip({0}).ravel(), 9)",
        "xp.unique({0}, return_counts=True)[1]",
        "xp.argwhere({0})",
        "xp.repeat({0}.ravel(), {0}.ravel() % 3)",
        "xp.digitize({0}, [1, 3])",
        "xp.lexsort([{0}, xp.flip({0})])",
        "xp.intersect1d({0}, {0} * 3)",
        "xp.interp({0}, [0, 2, 4], [1, 5, 3])",
        "xp.add.reduceat({0}.ravel(), [0, {0}.size // 2])",
        f"xp.quantile({{0}}, [0.25, 1], {axis})",
        f"xp.partition({{0}}, -1, {axis}).take(-1, {axis})",
        f"xp.cumprod({{0}}, {axis})",
        f"xp.bitwise_xor.accumulate({{0}}, {axis})",
        f"xp.bitwise_or.reduce({{0}}, {axis})",
    ]
    b.define(b.rng.choice(templates), whole, rule=rules.counting)


@move(2)
def sort(b):
    x = b.pick(1)
    axis = b.rng.randrange(len(b.shape_of(x)))
    function = b.rng.choice(["sort", "argsort"])
    b.define(f"xp.{function}({{}}, {axis}, stable=True)", x, rule=rules.sorting)
