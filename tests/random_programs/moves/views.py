"""Views, writes through them, and functions that only move elements about."""

import math

import numpy as np

from .. import rules
from ..model import RejectedError
from .common import ARITHMETIC, choose, move, part_of


@move(3)
def slicing(b):
    x = b.pick(1)
    if b.chance(0.15):
        b.window(x, ())
    else:
        part_of(b, x)


@move(3)
def rearrange(b):
    x = b.pick(1)
    shape = b.shape_of(x)
    axis = b.rng.randrange(len(shape) + 1)
    templates = [
        "{}.T",
        f"{{}}.transpose({b.rng.sample(range(len(shape)), len(shape))})",
        f"{{}}[{':, ' * axis}None]",
        f"xp.flip({{}}, {axis - 1})",
    ]
    if b.is_small((*shape, 5)):
        templates.append(f"xp.broadcast_to({{}}, {(b.rng.randrange(1, 6), *shape)})")
        length = b.rng.randint(1, 4)
        templates.append(f"xp.lib.stride_tricks.sliding_window_view({{}}, {length}, {axis - 1})")
    if len(shape) > 1:
        templates.append(f"xp.diagonal({{}}, {b.rng.randrange(-1, 2)})")
    if b.model[x].dtype.kind == "c":
        templates += ["{}.real", "{}.imag"]
    b.view(b.rng.choice(templates), x)


@move(3)
def reshape(b):
    x = b.pick(1)
    left, shape = b.model[x].size, []
    for _ in range(b.rng.randrange(3)):
        factors = [*b.extents, *b.shape_of(x), 1, 2, 3, 4]
        shape.append(b.rng.choice([n for n in factors if n and left % n == 0]))
        left //= shape[-1]
    shape.insert(b.rng.randrange(len(shape) + 1), left)
    try:
        b.view(f"{{}}.reshape({tuple(shape)})", x, rules.aliasing_reshape)
    except RejectedError:
        b.define(f"{{}}.reshape({tuple(shape)}).copy()", x)


@move(0.7)
def reinterpret(b):
    """The same bytes as another dtype. Floats would get NaNs whose bits the CPU may change."""
    dtype = b.rng.choice(["uint8", "int16", "int32", "int64"])
    x = b.pick(1)
    if b.model[x].dtype.kind in "iu":
        # A view whose elements would be unaligned is refused.
        rules.require(b.model[x].base is None or np.dtype(dtype).itemsize <= b.model[x].itemsize)
        b.view(f"{{}}.view({dtype!r})", x, rules.reinterpretation)
    else:
        b.define(f"{{}}.copy().view({dtype!r})", x, rule=rules.reads_sign)


@move(2)
def stencil(b):
    x = b.pick(1)
    shape = [max(extent - b.rng.randrange(3), 1) for extent in b.shape_of(x)]
    total = b.window(x, shape)
    for _ in range(b.rng.randrange(1, 4)):
        total = b.define("{} + {}", total, b.window(x, shape))
    if b.chance(0.5):
        b.do("{}[...] = {}", b.window(x, shape), total, rule=rules.assignment, effect="write")


@move(6)
def write(b):
    whole = b.pick(1)
    target = whole if b.chance(0.25) else part_of(b, whole)
    value = b.partner(b.shape_of(target), near=whole if b.chance(0.5) else None)
    if b.chance(0.3) and value in b.model.names():
        value = b.define("{} + {}", value, b.partner(b.shape_of(target), near=whole))
    if b.chance(0.5):
        b.do("{}[...] = {}", target, value, rule=rules.assignment, effect="write")
    elif b.chance(0.2):
        other = b.shaped(b.shape_of(target), near=whole)
        b.do("xp.subtract({1}, {2}, out={0})", target, other, value, effect="write")
    else:
        template, rule = choose(b, ARITHMETIC)
        b.do(template.replace(" {}", "= {}"), target, value, rule=rule, effect="write")


@move(1)
def walk(b):
    """Writes line after line from its neighbour, and from those of another array."""
    x = b.pick(1)
    shape = b.shape_of(x)
    axis = b.rng.randrange(len(shape))
    other, (template, rule) = b.shaped(shape), choose(b, ARITHMETIC)
    first, back = b.rng.randrange(shape[axis] + 1), b.rng.choice([1, 1, 2, -1])
    for at in range(first, shape[axis])[: b.rng.choice([1, 3, 12])]:
        here, there = (f"{{}}[{':, ' * axis}{i % shape[axis]}, ...]" for i in (at, at - back))
        lines = [b.view(here, x), b.view(there, x), b.view(here, other)]
        value = b.define(template, *lines[1:], rule=rule)
        b.do("{}[...] = {}", lines[0], value, rule=rules.assignment, effect="write")
        b.forget([*lines, value], always=b.chance(0.9))


@move(2)
def roll(b):
    x = b.pick(1)
    axis = b.rng.choice([None, *range(len(b.shape_of(x)))])
    b.define(f"xp.roll({{}}, {b.rng.choice([1, -1, 1, -1, 2, 5, -33, 1000])}, {axis})", x)


@move(2)
def join(b):
    x = b.pick(1)
    shape, count = b.shape_of(x), b.rng.choice([1, 1, 2, 3, 9])
    rules.require(math.prod(shape) * count <= b.most_elements)
    axis, function = b.rng.randrange(len(shape)), b.rng.choice(["concatenate"] * 3 + ["stack"])
    lengths = [shape[axis]] + [1, 2, shape[axis] // 2] * (function == "concatenate")
    others = ((*shape[:axis], b.rng.choice(lengths), *shape[axis + 1 :]) for _ in range(count))
    pieces = [x, *map(b.shaped, others)]
    b.rng.shuffle(pieces)
    b.define(f"xp.{function}([{', '.join(['{}'] * len(pieces))}], {axis})", *pieces)


@move(2)
def rebuild(b):
    """A function that only moves elements about."""
    x = b.pick(1)
    shape = b.shape_of(x)
    rules.require(math.prod(extent + 5 for extent in shape) * 3 <= b.most_elements)
    axis, count = b.rng.randrange(len(shape)), b.rng.randint(1, 3)
    mode = b.rng.choice(["constant", "edge", "reflect", "symmetric", "wrap"])
    at = b.rng.randrange(shape[axis] or 1)
    templates = [
        f"xp.pad({{}}, ({count}, 2), {mode!r})",
        f"xp.tile({{}}, {count})",
        f"xp.repeat({{}}, {count}, {axis})",
        f"xp.resize({{}}, ({count}, {b.rng.choice(b.extents)}))",
        f"xp.delete({{}}, {at}, {axis})",
        f"xp.insert({{}}, {at}, 1, {axis})",
    ]
    if shape[axis]:  # NumPy never finishes wrapping around no elements.
        templates += [f"xp.take({{}}, [{at}, -1, {shape[axis] + 1}], {axis}, mode='wrap')"]
    if len(shape) > 1:
        templates += [f"xp.triu({{}}, {count - 2})", f"xp.rot90({{}}, {count}).copy()"]
    b.define(b.rng.choice(templates), x)
