"""Products, convolutions, scatters, sorts and random bits, against JAX's CPU backend.

Inputs are small whole numbers, so that every sum is exact in any order and results must be equal.
"""

import os
from functools import partial

import comparison
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.extend.core import Primitive
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import func
from jax.interpreters import mlir

LONG = os.environ.get("T_LONG") == "1"
long = pytest.mark.skipif(not LONG, reason="T_LONG=1 runs it")
# CI has time for only the GPU's kernels of these. Its sample of the harnesses runs the CPU's.
mostly_gpu = pytest.mark.parametrize("either_kernels", ["gpu"] + ["cpu"] * LONG, indirect=True)
SEEDS = range(12 if LONG else 0)
f16, bf16, f32, f64, c64 = jnp.float16, jnp.bfloat16, np.float32, np.float64, np.complex64
i8, u8, i16, i32, u32, i64, u64 = (
    np.int8,
    np.uint8,
    np.int16,
    np.int32,
    np.uint32,
    np.int64,
    np.uint64,
)


@pytest.fixture(autouse=True)
def wide_types():
    with jax.enable_x64():
        yield


def whole(shape, dtype=f32, low=-3, high=4):
    rng = np.random.default_rng([high - low, *np.atleast_1d(shape).astype(int)])
    x = rng.integers(low, high, shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.integers(low, high, shape)
    return np.asarray(x > 1 if dtype is bool else x).astype(dtype)


def run(platform, *cases):
    """Runs (function, arguments...) for each case, all in one program."""
    return comparison.run(
        platform,
        lambda args: [case[0](*a) for case, a in zip(cases, args, strict=True)],
        [case[1:] for case in cases],
    )


def agree(*cases, expected=None):
    results = zip(run("gpuplex", *cases), expected or run("cpu", *cases), strict=True)
    for i, (ours, theirs) in enumerate(results):
        assert ours.dtype == theirs.dtype, f"result {i}"
        np.testing.assert_array_equal(
            *map(comparison.widen, (ours, theirs)), f"result {i}", strict=True
        )


def stablehlo(body, results, *args):
    """A case for what JAX never emits. `body` is one operation on %a, %b and so on."""
    types = [*(jax.typeof(x) for x in args), *(jax.core.ShapedArray(*r) for r in results)]

    def lower(context, *operands):
        names = [
            str(ir.RankedTensorType.get(t.shape, mlir.dtype_to_ir_type(t.dtype))) for t in types
        ]
        parameters = ", ".join(
            f"%{c}: {t}" for c, t in zip("abcde"[: len(args)], names[: len(args)], strict=True)
        )
        returned = ", ".join(names[len(args) :])
        values = ", ".join(f"%r#{i}" for i in range(len(results)))
        text = f"""func.func @main({parameters}) -> ({returned}) {{
            %r:{len(results)} = {body} : ({", ".join(names[: len(args)])}) -> ({returned})
            return {values} : {returned} }}"""
        module = context.module_context
        parsed = ir.Module.parse(text)
        types_out = parsed.body.operations[0].type.results
        name = mlir.merge_mlir_modules(module.module, "case", parsed, module.symbol_table)
        return func.CallOp(types_out, ir.FlatSymbolRefAttr.get(name), operands).results

    primitive = Primitive("stablehlo")
    primitive.multiple_results = True
    primitive.def_abstract_eval(lambda *_: types[len(args) :])
    mlir.register_lowering(primitive, lower)
    return primitive.bind, *args


def einsum(spec, *shapes, types=(f32, f32), result=None):
    function = partial(jnp.einsum, spec, preferred_element_type=result)
    return (function, *map(whole, shapes, types))


def product(left, right, result, m=9, k=33, n=5):
    function = partial(lax.dot, preferred_element_type=result)
    return function, whole((m, k), left), whole((k, n), right)


def test_products_of_views():
    a, b = whole((4, 20, 30)), whole((30, 24))
    agree(
        einsum("km,nk->mn", (30, 7), (9, 30)),
        einsum("bthd,bshd->bhts", (2, 9, 3, 8), (2, 11, 3, 8)),
        einsum("ikjl,lnk->ijn", (3, 4, 5, 6), (6, 7, 4)),
        einsum("mk,k->m", (40, 30), (30,)),
        einsum("bk,bkn->bn", (3, 30), (3, 30, 40)),
        (lambda a, b: a[1, 3:, 2:22] @ b[5:25, 1:], a, b),
        (lambda a, b: a[::2, ::3] @ b[:, ::2], a, b),
        (lambda a, b: a[:, :, 7] @ b[:20] @ b[3, :, None], a, whole((30, 200))),
        (lambda a, b: a @ jnp.broadcast_to(b, (4, 30, 24)), a, b),
        (lambda a, b: jnp.broadcast_to(a[0, 0], (8, 30)) @ b, a, b),
        (lambda a, b: a.reshape(20, 120)[:, 30:60] @ b.T.reshape(30, 24), a, b),
        einsum("bhd,bshd->bhs", (2, 4, 64), (2, 1024, 4, 64)),
        einsum("bhd,bshd->bhs", (4, 2, 64), (4, 1024, 2, 64)),
    )


@long
def test_products_of_each_type():
    agree(
        product(bf16, bf16, f32),
        product(f16, f16, f16),
        product(f16, f32, f64),
        product(c64, f32, c64),
        product(i8, i8, i32),
        product(u8, u8, u8),
        product(u8, u8, i32),
        product(i32, i32, i64),
    )


def test_products_of_odd_types_and_sizes():
    agree(
        product(i16, i16, i32),
        product(bool, bool, bool),
        product(bf16, bf16, bf16, 1, 200, 1),
        product(f32, f32, f32, 3, 1, 4),
        product(f32, f32, f32, 3, 0, 4),
        product(f32, f32, f32, 0, 3, 4),
    )


@long
def test_a_products_algorithm_rounds_its_operands():
    x = np.full((16, 16), 1 + 2**-10, f32)
    rounded = partial(lax.dot, precision=lax.DotAlgorithmPreset.BF16_BF16_F32)
    expected = [np.full((16, 16), 16, f32), np.full((16, 16), 16 * (1 + 2**-10) ** 2, f32)]
    agree((rounded, x, x), (lax.dot, x, x), expected=expected)


def convolution(x, w, layouts=None, dtype=f32, strides=None, padding="SAME", **options):
    function = partial(
        lax.conv_general_dilated,
        window_strides=strides or (1,) * (len(x) - 2),
        padding=padding,
        dimension_numbers=layouts,
        **options,
    )
    return function, whole(x, dtype), whole(w, dtype)


def with_gradients(case):
    def function(x, w):
        y, back = jax.vjp(case[0], x, w)
        return y, back(whole(y.shape, y.dtype, -1, 2))

    return function, *case[1:]


NHWC = ("NHWC", "HWIO", "NHWC")


def test_convolutions(gpu_kernels):
    uneven = {"padding": [(2, -1), (-1, 3)], "lhs_dilation": (2, 1), "rhs_dilation": (1, 2)}
    agree(
        with_gradients(convolution((4, 13, 11, 5), (3, 3, 5, 8), NHWC, strides=(2, 1))),
        with_gradients(convolution((3, 9, 10, 6), (3, 3, 1, 6), NHWC, feature_group_count=6)),
        convolution((3, 6, 9, 12), (16, 3, 3, 2), feature_group_count=2, **uneven),
        convolution((6, 4, 50), (12, 4, 5), dtype=c64, batch_group_count=2),
        convolution((2, 4, 4, 5, 6), (3, 4, 2, 2, 2), dtype=i32),
        convolution((2, 9, 5, 7), (9, 1, 1, 8), ("NCHW", "IHWO", "HNCW"), bf16),
        convolution((2, 3, 2), (4, 3, 5), padding="VALID"),
    )


def test_transposed_convolutions():
    patchwise = convolution((2, 12, 8, 3), (4, 4, 3, 8), NHWC, strides=(4, 4))
    dilated = partial(convolution, (2, 4, 7), (6, 2, 6), feature_group_count=2, lhs_dilation=(3,))
    paddings = [(-4, 9), (7, -2), (5, 5), (0, 1)]
    agree(with_gradients(patchwise), *(dilated(padding=[p]) for p in paddings[: 4 if LONG else 2]))


@long
def test_a_reversed_window():
    body = """stablehlo.convolution(%a, %b) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
        window = {lhs_dilate = [1, 2], reverse = [true, true]}
        {batch_group_count = 1, feature_group_count = 1}"""
    plain = convolution(
        (2, 20, 21, 3), (3, 4, 3, 8), NHWC, padding=[(0, 0)] * 2, lhs_dilation=(1, 2)
    )
    expected = run("cpu", (lambda x, w: plain[0](x, w[::-1, ::-1]), *plain[1:]))
    agree(stablehlo(body, [((2, 18, 38, 8), f32)], *plain[1:]), expected=expected)


def random_convolution(rng):
    def numbers(low, high):
        return tuple(int(n) for n in rng.integers(low, high, rank))

    rank, groups, kind = rng.integers(0, 4), int(rng.integers(1, 4)), rng.integers(2)
    batch, inputs, outputs = (int(n) for n in rng.integers(1, 10, 3))
    letters = "XYZ"[:rank]
    sizes = dict(
        zip(letters, numbers(4, 9), strict=True),
        N=batch * groups ** (1 - kind),
        C=inputs * groups**kind,
    )
    window = dict(zip(letters, numbers(1, 4), strict=True), I=inputs, O=outputs * groups)
    layouts = tuple("".join(rng.permutation(list(s + letters))) for s in ("NC", "IO", "NC"))
    case = convolution(
        [sizes[c] for c in layouts[0]],
        [window[c] for c in layouts[1]],
        layouts,
        strides=numbers(1, 3),
        padding=list(zip(numbers(-1, 3), numbers(1, 3), strict=True)),
        lhs_dilation=numbers(1, 3),
        rhs_dilation=numbers(1, 3),
        **{("batch_group_count", "feature_group_count")[kind]: groups},
    )
    return with_gradients(case)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_convolutions(seed):
    rng = np.random.default_rng(seed)
    agree(*(random_convolution(rng) for _ in range(4)))


@long
def test_convolutions_whose_patches_are_stored_in_pieces(either_kernels):
    size = 400 if either_kernels == "gpu" else 150
    case = convolution((3, size, size + 1, 6), (5, 5, 6, 4), NHWC)
    agree(with_gradients(case))


def scatter(function, shape, indices, updates, *numbers, dtype=f32, **options):
    numbers = lax.ScatterDimensionNumbers(*numbers)
    function = partial(function, dimension_numbers=numbers, mode="drop", **options)
    return function, whole(shape, dtype), indices, whole(updates, dtype)


def skewed(count, limit):
    """Indices of which most are the same, and some are out of bounds."""
    return np.where(whole(count, i32, 0, 4) > 0, 2, whole(count, i32, -2, limit + 2))[:, None]


ELEMENTS, ROWS = ((), (0,), (0,)), ((1,), (0,), (0,))


def test_scatters(either_kernels):
    pairs = whole((90, 2), i8, -1, 9)
    batched = (2,), (), (2,), (0, 1), (1, 0)
    agree(
        scatter(lax.scatter_add, 50, skewed(9001, 50), 9001, *ELEMENTS),
        scatter(lax.scatter_sub, (9, 6), skewed(700, 9), (700, 6), *ROWS, dtype=i32),
        scatter(lax.scatter_add, (9, 4, 10), pairs, (3, 90, 2, 4), (0, 2, 3), (), (2, 0)),
        scatter(lax.scatter_max, (2, 3, 9), whole((3, 2, 1), i64, -1, 9), (3, 2, 3), *batched),
        scatter(
            lax.scatter, 9, u64([[4], [2**63], [2**32 + 1], [0]]), 4, *ELEMENTS, unique_indices=True
        ),
        (lambda x, i: x.at[i].apply(lambda v: v * 3 + 1), whole(7, i32), skewed(300, 5)[:, 0]),
        (lambda x, i, u: x.at[i].set(u), whole(7), skewed(300, 5)[:, 0], np.arange(300, dtype=f32)),
        (lambda x, i: x.at[i].add(x[i + 1]), whole(40), i32([3, 4, 3, 2])),
    )


def segment_sums(dtype, terms, size, lanes=(), method="add"):
    """Gives a case that adds many terms to one element, and its sum in more precision."""
    rng = np.random.default_rng(terms)
    x, at = whole((size, *lanes), dtype), skewed(terms, 5)[:, 0] % (size + 1)
    updates = (rng.integers(1, 3, (terms, *lanes)) / 7).astype(dtype)
    sums = comparison.widen(x).astype(np.clongdouble if np.iscomplexobj(x) else np.longdouble)
    getattr(np, method).at(sums, at[at < size], comparison.widen(updates)[at < size])
    return (lambda x, i, u: getattr(x.at[i], method)(u), x, at, updates), sums


def test_scattered_sums_are_accurate(either_kernels):
    """The results are dense or sparse, and the runs short or long."""
    kinds = [(bf16, 3000, 4), (f32, 30_000, 4), (f16, 60, 9000, (3,), "subtract")]
    if LONG:
        sizes = [(2, 4), (60, 4), (60, 9000), (20_000, 4), (9000, 600_000), (500, 3, (1 << 15,))]
        kinds += [(t, *size) for t in (bf16, f16, f32, f64, c64, np.complex128) for size in sizes]
    cases, sums = zip(*(segment_sums(*kind) for kind in kinds), strict=True)
    for kind, found, wanted in zip(kinds, run("gpuplex", *cases), sums, strict=True):
        error = abs(comparison.widen(found) - wanted) / np.maximum(abs(wanted), 1)
        roundings = 0.501 if found.itemsize == 2 else 8
        assert error.max() <= roundings * float(jnp.finfo(found.dtype).eps), kind


def test_scattered_sums_keep_infinities_and_signed_zeros():
    x, at = f32([0, 0, 0, -0.0, -0.0]), np.arange(400, dtype=i32) % 4
    updates = np.tile(f32([1, 1, 3e38, -0.0]), 100)
    updates[[8, 9, 21]] = np.inf, np.inf, -np.inf
    comparison.compare(lambda x, i, u: x.at[i].add(u), x, at, updates)


def test_scatters_of_one_window_or_none():
    x = whole((70, 80))
    window = (0, 1), (), (0, 1)
    agree(
        (lambda x: x.at[1:-1, 1:-1].add(x[2:, 1:-1] - x[1:-1, :-2]), x),
        scatter(lax.scatter_mul, x.shape, i32([3, 5]), (67, 70), *window),
        scatter(lax.scatter_mul, x.shape, i32([4, 5]), (67, 70), *window),
        scatter(lax.scatter_mul, x.shape, i32([3, -1]), (67, 70), *window),
        scatter(lax.scatter_add, 5, np.zeros((0, 1), i32), 0, *ELEMENTS),
    )


@mostly_gpu
def test_a_scatter_of_two_arrays(either_kernels):
    body = """"stablehlo.scatter"(%a, %b, %c, %d, %e) ({
        ^bb0(%x: tensor<f32>, %i: tensor<i8>, %y: tensor<f32>, %j: tensor<i8>):
          %more = stablehlo.compare GT, %y, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
          %z = stablehlo.maximum %x, %y : tensor<f32>
          %k = stablehlo.select %more, %j, %i : tensor<i1>, tensor<i8>
          stablehlo.return %z, %k : tensor<f32>, tensor<i8>
        }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0],
            scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}"""
    at, values = whole(100, i32, 0, 5), whole(100, f32, 1, 30)
    best = np.array([np.argmax(values * (at == i)) for i in range(5)])
    args = np.zeros(5, f32), np.zeros(5, i8), at, values, np.arange(100, dtype=i8)
    agree(stablehlo(body, [((5,), f32), ((5,), i8)], *args), expected=[values[best], i8(best)])


@long
def test_empty_index_vectors_all_point_at_the_first_element():
    """That is what StableHLO says, though XLA applies only one of the updates."""
    case = scatter(lax.scatter_add, 3, np.zeros((99, 0), i32), 99, (), (0,), ())
    agree(case, expected=[case[1] + f32([case[3].sum(), 0, 0])])


def random_scatter(rng):
    rank = int(rng.integers(1, 5))
    shape = [int(n) for n in rng.integers(1, 7, rank)]
    kinds = rng.choice(["window", "inserted", "batch"], rank, p=[0.5, 0.3, 0.2])
    windows, inserted, batch = (
        tuple(i for i in range(rank) if kinds[i] == kind)
        for kind in ("window", "inserted", "batch")
    )
    indexed = tuple(int(i) for i in rng.permutation(windows + inserted) if rng.random() < 0.7)
    counts = rng.choice([1, 3, 40], rng.integers(3) * bool(indexed))
    extents = [shape[i] for i in batch] + [int(n) for n in counts]
    order = [int(i) for i in rng.permutation(len(extents))]
    updates = [extents[i] for i in order]
    indices = rng.integers(-1, 4, (*updates, len(indexed))).astype(rng.choice([i8, i16, u32, i64]))
    total = len(updates) + len(windows)
    axes = tuple(sorted(int(i) for i in rng.choice(total, len(windows), replace=False)))
    for axis, i in zip(axes, windows, strict=True):
        updates.insert(axis, int(rng.integers(1, shape[i] + 1)))
    numbers = axes, inserted, indexed, batch, tuple(order.index(i) for i in range(len(batch)))
    function = rng.choice([lax.scatter_add, lax.scatter_sub, lax.scatter_min, lax.scatter_max])
    return scatter(function, shape, indices, updates, *numbers, dtype=rng.choice([f32, f64, i16]))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_scatters(seed, either_kernels):
    rng = np.random.default_rng(seed)
    agree(*(random_scatter(rng) for _ in range(8)))


def pool_gradient(shape, window, strides, padding):
    def pool(x):
        return lax.reduce_window(x, -np.inf, lax.max, window, strides, padding)

    def function(x):
        y, back = jax.vjp(pool, x)
        return back(whole(y.shape))

    return function, whole(shape)


def test_select_and_scatter():
    agree(
        pool_gradient((2, 9, 8, 3), (1, 3, 2, 1), (1, 2, 1, 1), "SAME"),
        pool_gradient((23,), (2,), (5,), [(3, 4)]),
        pool_gradient((3,), (5,), (1,), "VALID"),
    )


def test_totals_of_16_bit_floats_are_rounded_once():
    def pool(x):
        return lax.reduce_window(x, -np.inf, lax.max, (600,), (1,), "VALID").sum()

    steps, ones = np.arange(1, 1200), np.ones(1199, bf16)
    peak, factors = bf16(steps == 600), np.full(1199, 1 - 2**-8, bf16)
    cases = [(jax.grad(pool), peak), (lax.cumsum, ones), (lax.cumlogsumexp, ones)]
    sums = [600 * (steps == 600), steps, 1 + np.log(steps), (1 - 2**-8) ** steps]
    for found, wanted in zip(run("gpuplex", *cases, (lax.cumprod, factors)), sums, strict=True):
        np.testing.assert_allclose(comparison.widen(found), wanted, rtol=2**-8)


@mostly_gpu
def test_sorts(either_kernels):
    special = np.resize(f32([np.nan, 0, -np.inf, -0.0, 1, np.inf, -np.nan]), 2500)
    agree(
        (jnp.argsort, special),
        (jnp.argsort, whole((301, 5))),
        (jnp.argsort, whole((3, 1))),
        (jnp.argsort, whole((3, 0))),
        (
            lambda *x: lax.sort(x, 1, num_keys=2),
            *(whole((2, 37, 3), t, 0, n) for t, n in [(bool, 4), (bf16, 5), (c64, 99)]),
        ),
    )


@pytest.mark.parametrize("direction", ["LT"] + ["NE"] * LONG)
def test_a_comparator_that_is_no_order_loses_no_element(direction, gpu_kernels):
    body = f""""stablehlo.sort"(%a, %b) ({{
        ^bb0(%x: tensor<f32>, %y: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
          %before = stablehlo.compare {direction}, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
          stablehlo.return %before : tensor<i1>
        }}) {{dimension = 1}}"""
    x, places = whole((2, 700), f32, 0, 50), np.tile(np.arange(700, dtype=i32), (2, 1))
    x[0, ::3] = np.nan
    values, order = run("gpuplex", stablehlo(body, [(x.shape, f32), (x.shape, i32)], x, places))
    np.testing.assert_array_equal(np.sort(order), places)
    np.testing.assert_array_equal(values, np.take_along_axis(x, order, 1))
    assert direction == "NE" or (np.diff(values[1]) >= 0).all()


@mostly_gpu
def test_top_k(either_kernels):
    x, distinct = whole((3, 2100), f32, -99, 99), np.random.default_rng(0).permutation(600)
    agree(
        *((partial(lax.top_k, k=k), x) for k in (0, 1, 13, 1500, 2100)),
        (partial(lax.approx_min_k, k=9, reduction_dimension=0), f32(distinct).reshape(200, 3)),
    )


@long
def test_a_nan_does_not_spoil_approximate_top_k():
    x = f32(np.random.default_rng(0).permutation(3000))
    x[x == 7] = np.nan
    expected = f32([0, 1, 2]), i32(np.argsort(x)[:3])
    agree((partial(lax.approx_min_k, k=3), x), expected=expected)


def random_bits(algorithm, shape, dtype):
    function = partial(lax.rng_bit_generator, shape=shape, dtype=dtype, algorithm=algorithm)
    return function, u64([0x0123456789ABCDEF, 2**64 - 3])


def test_random_bits():
    algorithm = lax.RandomAlgorithm
    agree(
        random_bits(algorithm.RNG_THREE_FRY, (3, 5, 5), u32),
        random_bits(algorithm.RNG_THREE_FRY, (7,), u64),
        random_bits(algorithm.RNG_PHILOX, (3, 7), u8),
        random_bits(algorithm.RNG_DEFAULT, (9,), u64),
    )


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, f32)


def segment_sum(count, segments, skew):
    at = skewed(count, segments)[:, 0] if skew else whole(count, i32, 0, segments)
    return partial(jax.ops.segment_sum, num_segments=segments), normal(count), at


def layer(x, w, **options):
    function = convolution(x, w, NHWC, **options)[0]
    return with_gradients((function, normal(*x), normal(*w)))


LARGE = {
    "segment_sum": lambda: segment_sum(10_000_000, 100_000, False),
    "one_long_run": lambda: segment_sum(1_000_000, 1000, True),
    "embedding": lambda: (
        lambda rows, at: jax.ops.segment_sum(rows, at, 50257),
        normal(8192, 768),
        whole(8192, i32, 0, 1000) ** 2 // 20,
    ),
    "sort": lambda: (jnp.sort, normal(1 << 24)),
    "argsort_rows": lambda: (jnp.argsort, normal(100_001, 33)),
    "top_k": lambda: (partial(lax.top_k, k=50), normal(64, 50257)),
    "convolution": lambda: layer((32, 56, 56, 64), (3, 3, 64, 64)),
    "depthwise": lambda: layer((32, 56, 56, 64), (3, 3, 1, 64), feature_group_count=64),
    "pooling": lambda: (
        pool_gradient((), (1, 3, 3, 1), (1, 2, 2, 1), "SAME")[0],
        normal(32, 112, 112, 16),
    ),
    "integer_product": lambda: product(i32, i32, i32, 511, 1023, 513),
    "random_bits": lambda: random_bits(lax.RandomAlgorithm.RNG_PHILOX, (4001, 4001), u32),
}


@long
@pytest.mark.parametrize("name", LARGE)
def test_large_cases_give_the_same_bits_ten_times(name):
    function, *args = LARGE[name]()
    expected = run("cpu", (function, *args))
    program, args = jax.jit(function), jax.device_put(args)
    first = comparison.to_numpy(program(*args))
    for ours, theirs in zip(first, expected, strict=True):
        rounds = ours.dtype == f32 and "sort" not in name and name != "top_k"
        np.testing.assert_allclose(ours, theirs, 0, rounds * 1e-4 * np.abs(theirs).max())
    for _ in range(9):
        again = comparison.to_numpy(program(*args))
        assert [x.tobytes() for x in again] == [x.tobytes() for x in first]


HUGE = 2**31 + 1000


def huge_scatter(x, count):
    return x.at[HUGE - 1 - jnp.arange(count) % 2].add(i8(1))[-3:]


def huge_convolution(x):
    return lax.conv(x[None, None], np.ones((1, 1, 3), i8), (1,), "SAME")[0, 0, -3:]


def huge_product(x):
    rows = x.reshape(-1, 8)[-200:].T
    return lax.dot(rows, rows.T, preferred_element_type=i32)[-1, -3:]


@long
@pytest.mark.skipif(os.environ.get("GPUPLEX_BACKEND") != "cuda", reason="it needs a GPU and 9 GB")
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (partial(huge_scatter, count=5), [3, 4, 4]),
        (partial(huge_scatter, count=101), [3, 52, 52]),
        (huge_convolution, [9, 6, 3]),
        (huge_product, [3, 2, 1]),
        (lambda x: jnp.sort(x)[-3:], [2, 3, 4]),
    ],
)
def test_indices_past_two_to_the_31st(function, expected):
    x = jax.jit(lambda: jnp.pad(i8([4, 3, 2, 1]), (HUGE - 4, 0)))()
    assert jax.jit(function)(x).tolist() == expected
