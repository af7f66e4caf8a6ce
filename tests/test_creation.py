"""Making arrays, from nothing and from the host's data."""

import numpy as np
import pytest
from comparing import DTYPES, agree, refuse, same, sample

import fusile as fl


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0,), (1,), (3, 0, 2), (257,), (5, 1, 7)])
def test_round_trip_keeps_values_dtype_and_shape(shape, dtype):
    host = sample(shape, dtype)
    x = fl.asarray(host)
    same(x, host)
    assert (x.shape, x.ndim, x.size, x.dtype) == (host.shape, host.ndim, host.size, host.dtype)
    assert (x.itemsize, x.nbytes) == (host.itemsize, host.nbytes)


@pytest.mark.parametrize(
    "host",
    [
        sample((6, 9))[::-2, 1::3],
        np.asfortranarray(sample((4, 5), "int16")),
        np.broadcast_to(sample(3, "complex64"), (4, 3)),
        np.frombuffer(bytes(range(33)), "int32", 8, offset=1),
    ],
    ids=["strided", "fortran", "broadcast", "unaligned"],
)
def test_any_host_layout_is_read(host):
    same(fl.asarray(host), host)


@pytest.mark.parametrize("dtype", ["i2", "u8", "f4", "c16"])
def test_foreign_byte_order_becomes_native(dtype):
    host = sample(9, dtype)
    same(fl.asarray(host.astype(host.dtype.newbyteorder())), host)


def test_booleans_with_stray_bits_count_once():
    assert int(fl.asarray(np.array([0, 2, 255], "uint8").view(bool)).sum()) == 2


@pytest.mark.parametrize(
    "value", [True, 3, 2**63, 2.5, 1j, np.float32(2), [], [[], []], [1, 2.5], range(4), ([1], [2])]
)
def test_python_values_get_numpys_dtype(value):
    agree(lambda xp: xp.array(value))


def test_lists_may_hold_arrays():
    agree(lambda xp, x: xp.array([x, x * 2]), sample(5, "float32"))
    agree(lambda xp, x: xp.array([[x[0], 7], (x.sum(), x[2])]), sample(5, "int8"))
    agree(lambda xp, x: xp.array([x, np.ones(5)], dtype="int32"), sample(5))
    refuse(lambda xp, x: xp.array([x, x[1:]]), sample(5))


def test_list_that_holds_itself_is_refused():
    loop = []
    loop += [loop, loop]
    with pytest.raises(ValueError, match="64 axes"):
        fl.array(loop)


def test_conversions_copy_in_both_directions():
    host = np.arange(4.0)
    x = fl.asarray(host)
    host[0] = 9
    np.asarray(x)[1] = 9
    same(x, np.arange(4.0))


def test_asarray_reuses_an_array_and_array_copies_it():
    x = fl.zeros(3)
    assert fl.asarray(x) is x
    assert fl.asarray(x, float, copy=False) is x
    assert x.astype("float64", copy=False) is x
    for copy in fl.array(x), fl.asarray(x, copy=True), x.astype(float), x.copy():
        copy[...] = 1
    same(x, np.zeros(3))
    fl.array(x, copy=None, ndmin=3)[...] = 2
    same(x, np.full(3, 2.0))
    refuse(lambda xp: xp.asarray(xp.zeros(3), "float32", copy=False))


@pytest.mark.parametrize("dtype", [float, int, bool, complex, "f4", np.uint8, np.dtype("int16")])
def test_dtypes_are_named_as_in_numpy(dtype):
    agree(lambda xp: (xp.zeros(3, dtype), xp.ones((2, 1), dtype), xp.full(2, 3, dtype)))
    assert fl.empty((2, 5), dtype).dtype == np.dtype(dtype)


@pytest.mark.parametrize("dtype", [object, str, "datetime64[s]", [("a", "i4")], "V8"])
def test_other_dtypes_are_refused_by_name(dtype):
    with pytest.raises(TypeError, match="fusile has no dtype"):
        fl.zeros(2, dtype)
    with pytest.raises(TypeError, match="fusile has no dtype"):
        fl.asarray(np.zeros(2, dtype))


def test_questions_about_dtypes_take_arrays_and_read_nothing():
    x = fl.exp(fl.ones((2, 3), fl.float32))
    before = fl.stats()["launches"]
    assert fl.result_type(x, 2.0) == fl.float32
    assert fl.issubdtype(x.dtype, fl.floating)
    assert (fl.shape(x), fl.ndim(x), fl.size(x), fl.iscomplexobj(x)) == ((2, 3), 2, 6, False)
    assert fl.stats()["launches"] == before


@pytest.mark.parametrize("value", [True, 7, 2**63, 2.5, 1j, np.float16(3), [1, 2, 3]])
def test_full_takes_the_dtype_of_its_value(value):
    agree(lambda xp: xp.full((2, 3), value))


def test_like_functions_follow_their_model():
    host = sample((2, 3), "int16")
    agree(lambda xp, x: (xp.zeros_like(x), xp.ones_like(x, "f4"), xp.full_like(x, 2.9)), host)
    agree(lambda xp, x: xp.zeros_like(x, shape=(4,)), host)
    assert fl.empty_like(host).shape == (2, 3)


@pytest.mark.parametrize(
    "arguments",
    [
        (0,),
        (1,),
        (1025,),
        (5, 2),
        (9, -4, -3),
        (2**62, 2**62 + 3),
        (0.1, 7.3, 0.1),
        (1, 1.3, 0.1),
        (-0.0, 3.0),
        (0, 1e-300, 1e300),
        (np.int8(3),),
        (np.float32(0.1), 4),
        (0, 0.3, np.float32(0.1)),
    ],
    ids=str,
)
def test_arange_has_numpys_exact_values(arguments):
    agree(lambda xp: xp.arange(*arguments))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["uint8", "int32", "float16", "float32", "complex64"])
def test_arange_steps_in_its_dtype(dtype):
    agree(lambda xp: xp.arange(0.7, 300, 1.3, dtype))
    agree(lambda xp: xp.arange(200, 3, -7, dtype))


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_random_ranges_are_exact(dtype):
    rng = np.random.default_rng(0)
    for start, span in rng.normal(size=(100, 2)) * 10 ** rng.uniform(-3, 3, (100, 2)):
        bounds = float(start), float(start + span)
        same(fl.arange(*bounds, span / 37, dtype), np.arange(*bounds, span / 37, dtype))
        same(fl.linspace(*bounds, 37, dtype=dtype), np.linspace(*bounds, 37, dtype=dtype))


@pytest.mark.parametrize("num", [0, 1, 2, 257])
@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace_has_numpys_exact_values(num, endpoint):
    agree(lambda xp: xp.linspace(-0.3, 7, num, endpoint, retstep=True))


def test_linspace_takes_other_ends():
    agree(lambda xp: xp.linspace(-5, 5, 8, dtype=int))
    agree(lambda xp: xp.linspace(0, 5e-324, 6))
    agree(lambda xp: xp.linspace(np.float32(0.1), 1, 7))
    agree(lambda xp: xp.linspace(1j, 4, 5))
    agree(lambda xp, x: xp.linspace(x, 9, 5, axis=-1), sample(3))


@pytest.mark.parametrize("k", [-9, -1, 0, 2])
def test_diagonals_and_triangles(k):
    agree(lambda xp: (xp.eye(19, 23, k), xp.tri(19, 23, k, "int8")))
    agree(lambda xp, x: (xp.tril(x, k), xp.triu(x, k)), sample((2, 19, 23), "float32"))


def test_square_defaults():
    agree(lambda xp, x: (xp.identity(3, int), xp.eye(0), xp.tri(3), xp.triu(x)), sample(3))


@pytest.mark.sweep
@pytest.mark.parametrize("indexing", ["xy", "ij"])
@pytest.mark.parametrize("sparse", [False, True])
def test_meshgrid_gives_arrays_of_their_own(indexing, sparse):
    def program(xp, a, b, c):
        grids = xp.meshgrid(a, b, c, indexing=indexing, sparse=sparse)
        grids[0][...] += 1
        return (*grids, a)

    agree(program, sample(2), sample(3), sample(4))


@pytest.mark.parametrize(
    "program",
    [
        lambda xp: xp.zeros(-1),
        lambda xp: xp.zeros(2.5),
        lambda xp: xp.zeros(10**30),
        lambda xp: xp.zeros((2**40, 2**40)),
        lambda xp: xp.zeros((1,) * 65),
        lambda xp: xp.zeros(2, order="Z"),
        lambda xp: xp.array([1, [2]]),
        lambda xp: xp.array([300], "int8"),
        lambda xp: xp.array(1, ndmin=10**6),
        lambda xp: xp.full(3, [1, 2]),
        lambda xp: xp.full(3, 300, "int8"),
        lambda xp: xp.arange(np.inf),
        lambda xp: xp.arange(np.nan),
        lambda xp: xp.arange(1e30),
        lambda xp: xp.arange(3, dtype=bool),
        lambda xp: xp.linspace(0, 1, -1),
        lambda xp: xp.eye(-1),
        lambda xp: xp.meshgrid([1], indexing="yx"),
        lambda xp: xp.zeros(2).astype("int8", casting="safe"),
    ],
)
def test_bad_arguments_raise_as_in_numpy(program):
    refuse(program)


def test_arange_refuses_a_step_of_zero():
    with pytest.raises(ValueError, match="step"):
        fl.arange(0, 5, 0)


def test_huge_constants_take_no_memory():
    assert float(fl.ones((10**6, 10**6))[5, -7]) == 1
    assert int(fl.arange(10**12)[-1]) == 10**12 - 1
