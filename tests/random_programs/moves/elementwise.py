"""Functions of each element."""

import math

from .. import rules
from .common import ARITHMETIC, calls, choose, move, operators, small

UNARY = {
    **{"-{}": rules.always, "~{}": rules.always, "{}.copy()": rules.always},
    **calls(rules.always, "conjugate isnan isinf isfinite logical_not floor ceil trunc rint", 1),
    **calls(rules.always, "nan_to_num bitwise_count", 1),
    **calls(rules.if_real, "abs sqrt sign", 1),
    **calls(rules.multiplication, "square", 1),
    **calls(rules.reads_sign, "signbit", 1),
    **{"1 / {}": rules.if_real, "({} * 1) ** 2": rules.multiplication},
}
ELEMENTARY = """exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan arcsin arccos arctan
    sinh cosh tanh arcsinh arccosh arctanh"""
ROUNDED = calls(rules.rounded, ELEMENTARY, 1)
ROUNDED_PAIRS = calls(rules.rounded_real, "arctan2 hypot logaddexp float_power", 2)
SPECIAL = "erf erfc erfinv ndtr ndtri gamma gammaln digamma expit logit i0 j0 j1".split()
BINARY = {
    **operators(rules.always, "// % & | ^ << >> == !="),
    **operators(rules.if_real, "/"),
    **operators(rules.ordering, "< <= > >="),
    **calls(rules.always, "logical_and logical_or logical_xor fmod", 2),
    **calls(rules.reads_sign, "copysign", 2),
    **calls(rules.no_negative_zero, "nextafter", 2),
}


@move(1)
def new_input(b):
    b.new_input(b.new_shape())


@move(4)
def unary(b):
    template, rule = choose(b, ROUNDED if b.allows_rounding and b.chance(0.5) else UNARY)
    b.define(template, b.pick(), rule=rule)


@move(14)
def binary(b):
    x = b.pick()
    operands = [x, b.partner(b.shape_of(x), may_grow=True)]
    # On the left, a NumPy scalar would take the operation over.
    if b.chance(0.4) and not operands[1].startswith("np."):
        operands.reverse()
    if b.chance(0.1):
        template = f"xp.{b.rng.choice(['maximum', 'minimum', 'fmax', 'fmin'])}({{}}, {{}})"
        b.define_settling_zeros(template, *operands, rule=rules.ordering)
    else:
        rarer = ROUNDED_PAIRS if b.allows_rounding and b.chance(0.3) else BINARY
        template, rule = choose(b, ARITHMETIC if b.chance(0.7) else rarer)
        b.define(template, *operands, rule=rule)


@move(2)
def where(b):
    x = b.pick()
    condition = b.define("{}.real > 0", b.shaped(b.shape_of(x)))
    b.define("xp.where({}, {}, {})", condition, x, b.partner(b.shape_of(x)))


@move(2)
def cast(b):
    dtype = b.rng.choice([*b.dtypes, "float32", "float64", "int32"])
    b.define(f"{{}}.astype({dtype!r})", b.pick(), rule=rules.cast_to(dtype))


@move(0.3)
def pile(b):
    """More operands than one kernel may take."""
    total = b.pick(1)
    shape = b.shape_of(total)
    rules.require(math.prod(shape) <= 5000)
    for _ in range(b.rng.choice([10, 40, 150])):
        term, previous = b.new_input(shape) if b.chance(0.7) else b.shaped(shape), total
        total = b.define("{} + {}", total, term)
        b.forget([previous, term], always=True)


@move(1)
def outer(b):
    x, extent = b.pick(1), b.rng.choice(b.extents)
    rules.require(b.model[x].size * extent <= b.most_elements)
    template, rule = choose(b, ARITHMETIC)
    b.define(template, b.view("{}[..., None]", x), b.shaped([extent]), rule=rule)


@move(1)
def function(b):
    """An elementary or special function, near NumPy's or SciPy's and then fused with the rest."""
    x = small(b, b.pick(), ["float32", "float64"])
    names = [f"xp.{name}" for name in ELEMENTARY.split()] + [f"special.{name}" for name in SPECIAL]
    templates = [f"{name}({{0}} * 0.1875 + 0.125)" for name in names]
    template = b.rng.choice([*templates, "special.xlogy({0}, {0} + 9)", "abs({0}) ** 1.5"])
    b.look_near(template, x)
    if b.allows_rounding:
        b.define(template, x, rule=rules.rounded)


@move(1)
def draw(b):
    """Random values are formulas. NumPy's run gets a copy of them, computed by themselves."""
    shape = b.shape_of(b.pick())
    calls = """random(size={0}); random({0}, 'float32'); integers(-3, 5, {0}); normal(1, 2, {0})
        integers(0, 200, {0}, 'uint8'); exponential(2, {0}); poisson(3, {0}); poisson(40, {0})
        binomial(9, 0.3, {0}); binomial(900, 0.3, {0}); gamma(2, 1, {0}); permutation({1})"""
    call = b.rng.choice(calls.replace("\n", ";").split(";")).strip().format(shape, math.prod(shape))
    b.define(f"xp.asarray(fusile.random.default_rng({b.rng.randrange(1000)}).{call})")
