"""When a statement has one right answer.

A rule sees the operands before the statement runs. It says whether the result is as exact as they
are, or rejects a statement whose result a correct library is free to vary.
"""

import numpy as np

from .model import RejectedError

# Sums are exact in any order if their terms are multiples of 1 / GRAIN and not too large.
GRAIN = 4


def require(condition):
    if not condition:
        raise RejectedError


def dtype_of(*operands):
    return np.result_type(*(operand.value for operand in operands))


def parts(operand):
    """All real numbers in an operand, as float64."""
    values = np.asarray(operand.value)
    if values.dtype.kind == "c":
        return values.astype("complex128").ravel().view("float64")
    return values.astype("float64", copy=False).ravel()


def on_grain(numbers):
    grains = numbers * GRAIN
    return (grains - grains.round() == 0).all()


def fits_mantissa(grains, dtype):
    return grains < 2 ** np.finfo(dtype).nmant


def always(*operands):
    return True


def rounded(*operands):
    """A function whose last bits differ between libraries."""
    return False


def rounded_real(*operands):
    require(if_real(*operands))
    return False


def small(*operands):
    """Whole numbers up to 8 in size, whose sums and products are exact."""
    for operand in operands:
        numbers = parts(operand)
        require(operand.memory.exact and (abs(numbers) <= 8).all())
        require((numbers.round() == numbers).all())
        require(dtype_of(operand) != "float16" or numbers.size < 200)
    return True


def if_real(*operands):
    return dtype_of(*operands).kind != "c"


def multiplication(*operands):
    """NumPy may use fused multiply-adds for a complex product."""
    tame = (on_grain(numbers) and np.all(abs(numbers) < 256) for numbers in map(parts, operands))
    return if_real(*operands) or all(tame)


def reads_sign(*operands):
    """A NaN's sign is anybody's guess."""
    require(all(x.memory.exact and not np.isnan(parts(x)).any() for x in operands))
    return True


def no_negative_zero(*operands):
    """Either zero may win a tie, or start a sum."""
    if dtype_of(*operands).kind in "fc":
        for operand in operands:
            numbers = parts(operand)
            require(operand.memory.exact and not np.signbit(numbers[numbers == 0]).any())
    return True


def sorting(x):
    """A last bit can change the order."""
    require(x.memory.exact)
    return True


def counting(x):
    """A loop may come back with other values, from which `bincount` would size its result."""
    require((abs(parts(x)) < 1 << 16).all())
    return True


def ordering(*operands):
    require(if_real(*operands))
    return True


def summation(operand):
    dtype = dtype_of(operand)
    if dtype.kind in "fc":
        numbers = parts(operand)
        finite = numbers[np.isfinite(numbers)]
        require(operand.memory.exact and on_grain(finite))
        require(fits_mantissa(GRAIN * abs(finite).sum(), dtype))
    return True


def mean(operand):
    require(if_real(operand) and np.size(operand.value) > 0)
    if dtype_of(operand).kind in "iu":
        require(operand.memory.exact and fits_mantissa(abs(parts(operand)).sum(), "float64"))
    return summation(operand)


def integers_only(operand):
    require(dtype_of(operand).kind in "biu")
    return True


def matrix_product(left, right):
    dtype = dtype_of(left, right)
    if dtype.kind in "fc":
        require(all(x.memory.exact and on_grain(parts(x)) for x in (left, right)))
        largest = [abs(parts(x)).max(initial=0) for x in (left, right)]
        terms = 2 * np.shape(left.value)[-1]
        require(fits_mantissa(GRAIN**2 * terms * largest[0] * largest[1], dtype))
    return True


def sparse_product(left, right):
    require(all(dtype_of(x) != "float16" for x in (left, right)))
    return matrix_product(left, right)


def cast_to(dtype):
    def rule(operand):
        source, target = dtype_of(operand), np.dtype(dtype)
        require(source.kind != "c" or target.kind in "cb")
        if source.kind == "f" and target.kind in "iu":
            numbers, limits = parts(operand), np.iinfo(target)
            inside = (numbers >= limits.min) & (numbers < limits.max)
            require(operand.memory.exact and inside.all())
        return True

    return rule


def assignment(target, value):
    # NumPy reads elements that it has just written when vectors of different strides overlap.
    if target.value.ndim == 1 and np.may_share_memory(target.value, value.value):
        steps = target.value.strides[0], value.value.strides[-1]
        require(steps[0] == steps[1] or steps[0] * steps[1] < 0)
    return cast_to(dtype_of(target))(value)


def aliasing_reshape(operand):
    require(operand.memory.c_order)
    return True


def reinterpretation(operand):
    require(operand.memory.c_order and operand.memory.exact)
    return True


def all_of(*rules):
    # Every rule runs, since a later one may reject what an earlier one only calls inexact.
    return lambda *operands: min(bool(rule(*operands)) for rule in rules)
