"""Which loop a ufunc runs, and what it refuses. Almost nothing here is computed."""

import itertools
import operator

import numpy as np
import pytest
from comparing import DTYPES, INTEGERS
from grids import BINARY, COMPARISONS, UNARY, special, together

import fusile as fl

NUMBERS = [True, 1, -1, 2, 300, 2**62, 0.5, 1.0, 1j]
ERRORS = (TypeError, OverflowError, ValueError)


def outcome(function, *operands, **options):
    """The result's dtype, or the class of the error."""
    try:
        return function(*operands, **options).dtype
    except ERRORS as error:
        return next(kind.__name__ for kind in ERRORS if isinstance(error, kind))


def check(name, cases, **options):
    """Each case holds a dtype's name for an array, a NumPy scalar, or a Python number."""
    wrong = []
    for case in cases:
        got, want = (
            outcome(
                getattr(xp, name),
                *(xp.ones(2, x) if isinstance(x, str) else x for x in case),
                **options,
            )
            for xp in (fl, np)
        )
        if str(got) != str(want):
            wrong.append(f"{name}{case} {options}: {got}, not {want}")
    assert not wrong, "\n".join(wrong[:12])


@pytest.mark.parametrize("name", UNARY)
def test_unary_loops(name):
    check(name, [(x,) for x in [*DTYPES, *NUMBERS, 2**63]])
    for dtype in DTYPES:
        check(name, [(x,) for x in DTYPES], dtype=dtype)


@pytest.mark.parametrize("name", BINARY)
def test_binary_loops(name):
    scalars = [np.int8(1), np.uint64(1), np.float32(1), np.float64(2)]
    check(name, itertools.product(DTYPES + NUMBERS + scalars, repeat=2))
    for dtype in DTYPES:
        check(name, itertools.product(DTYPES, [*DTYPES, 1, 0.5]), dtype=dtype)


def test_where_and_clip_promote_all_their_operands():
    values = [*DTYPES, True, 1, 0.5, 1j]
    check("where", itertools.product(["bool", "float32"], values, values))
    check("clip", itertools.product(DTYPES, values, values))


@pytest.mark.parametrize("name", ["iadd", "itruediv", "ipow", "iand"])
def test_in_place_operators_cast_only_within_a_kind(name):
    update = getattr(operator, name)
    for target, source in itertools.product(DTYPES, repeat=2):
        got, want = (outcome(update, xp.ones(2, target), xp.ones(2, source)) for xp in (fl, np))
        assert str(got) == str(want), (target, source)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_out_of_range_compare_exactly(dtype):
    host = special(dtype)
    for number in (np.iinfo(dtype).min - 1, np.iinfo(dtype).max + 1):
        for order in (slice(None), slice(None, None, -1)):
            operands = (fl.asarray(host), number)[order]
            for name, got in together({n: getattr(fl, n)(*operands) for n in COMPARISONS}).items():
                want = getattr(np, name)(*(host, number)[order])
                np.testing.assert_array_equal(got, want, err_msg=name, strict=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: fl.ones(2, "int8") + 300, OverflowError, "300 out of bounds for int8"),
        (lambda: fl.ones(2) & fl.ones(2, "int8"), TypeError, "bitwise_and .* float64 and int8"),
        (lambda: -fl.ones(2, bool), TypeError, "negative .* bool; use ~"),
        (lambda: fl.ones(2, int) ** -2, ValueError, "negative integer powers"),
        (lambda: fl.ones(2) + fl.ones(3), ValueError, r"add: .* \(2,\) \(3,\)"),
        (lambda: operator.iadd(fl.ones(2, int), 0.5), TypeError, "add: .* float64 to int64"),
        (lambda: operator.iadd(fl.ones(2), fl.ones((1, 2))), ValueError, r"\(2,\) .* \(1, 2\)"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_array_of_negative_integer_exponents_is_refused_when_read():
    with pytest.raises(ValueError, match="negative integer powers"):
        np.asarray(fl.asarray([2, 3]) ** fl.asarray([1, -1]))
