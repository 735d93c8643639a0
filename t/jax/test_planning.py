"""What the compiler makes of programs: fusion, memory, control flow, and random programs."""

import os

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import random_programs
from comparison import compare
from jax import lax
from listing import NO_FUSION, Listing

LONG = os.environ.get("T_LONG") == "1"
N = 1 << 22


def f32(*shape):
    return jax.ShapeDtypeStruct(shape, np.float32)


INDEX = jax.ShapeDtypeStruct((), np.int32)


@pytest.mark.parametrize("seed", range(400) if LONG else range(3))
def test_random_program(seed):
    random_programs.check(seed)


def test_a_chain_is_one_kernel_without_temporaries():
    def chain(x, y):
        return jax.nn.gelu(x.T[::-1] * 2 + y[:, None]).reshape(-1)

    fused = Listing(chain, f32(512, 256), f32(256))
    assert (len(fused.lines), fused.temporary_bytes) == (1, 0)
    assert Listing(chain, f32(512, 256), f32(256), flags=NO_FUSION).count("launch") > 8


def test_siblings_share_a_kernel_and_update_donated_arguments_in_place():
    def adam(p, m, v, g):
        m, v = 0.9 * m + 0.1 * g, 0.99 * v + 0.01 * g * g
        return p - m / (jnp.sqrt(v) + 1e-8), m, v

    listing = Listing(adam, *[f32(N)] * 4, donate=(0, 1, 2))
    assert (len(listing.lines), listing.temporary_bytes) == (1, 0)


def test_random_bits_take_few_kernels():
    listing = Listing(lambda k: jax.random.normal(jax.random.key(k), (N,)), INDEX)
    assert listing.count("launch") <= 3 and listing.temporary_bytes < 4096


def test_an_expensive_value_is_computed_once_under_a_broadcast():
    listing = Listing(lambda x, y: jnp.exp(x)[:, None] * y, f32(4096), f32(4096, 4096))
    assert (listing.count("launch"), listing.temporary_bytes) == (2, 4 * 4096)


def test_a_cheap_outer_sum_is_never_stored():
    def extremes(x, y):
        distance = abs(x[:, None] - y)
        return distance.min(0), distance.max(1)

    assert Listing(extremes, f32(8192), f32(8192)).temporary_bytes < 4 * 8192 * 8192 // 16


def test_work_from_outside_a_loop_stays_outside():
    def repeat(x, y):
        step = jnp.sin(y)
        return lax.fori_loop(0, 100, lambda _, x: x * step, x)

    listing = Listing(repeat, f32(N), f32(N), donate=0)
    assert [line.split()[0] for line in listing.lines] == ["launch", "repeat", "launch"]


def test_common_and_dead_work_is_dropped():
    def twice(x):
        unused = lax.while_loop(lambda c: c[0] < x[0, 0], lambda c: (c[0] + 1, c[1] @ x), (0.0, x))
        return x @ x + x @ x, unused[0]

    assert Listing(twice, f32(256, 256)).count("gemm") == 1


def test_a_barrier_keeps_recomputation():
    def again(x):
        y = lax.optimization_barrier(x)
        return x @ x + y @ y

    assert Listing(again, f32(256, 256)).count("gemm") == 2


def test_a_result_takes_the_memory_of_a_dying_operand():
    def layers(x, w):
        for _ in range(4):
            x = jnp.tanh(x @ w)
        return x.sum()

    assert Listing(layers, f32(1024, 1024), f32(1024, 1024)).temporary_bytes <= 2 * 4 << 20


def test_equal_layers_share_their_kernels():
    def layers(x, w, count):
        for _ in range(count):
            x = jax.nn.softmax(x @ w)
        return x

    few, many = (Listing(lambda x, w, n=n: layers(x, w, n), *[f32(256, 256)] * 2) for n in (8, 32))
    assert len(many.kernels()) == len(few.kernels()) < few.count("launch")


def scan_outputs(x, i):
    return lax.scan(lambda c, row: (c + row, c * row), x[0], x)[1]


def reads_then_writes(x, i):
    return lax.fori_loop(1, 1024, lambda j, x: x.at[j].set(x[j - 1] + x[j]), x)


def reads_what_it_overwrote(x, i):
    def step(j, carry):
        x, total = carry
        return x.at[j].set(total), total + x[j + 1]

    return lax.fori_loop(0, i, step, (x, x[0] * 2))[0]


def rotates_rows(x, i):
    def step(j, x):
        return x.at[j].set(x[i]).at[i].set(x[j + 1]).at[j + 1].set(x[j])

    return lax.fori_loop(0, i, step, x)


def updates_in_a_branch(x, i):
    def step(j, x):
        return lax.cond(x[j, 0] > 0, lambda x: x.at[j].add(1), lambda x: x, x)

    return lax.fori_loop(0, i, step, x)


def updates_in_nested_loops(x, i):
    def row(j, x):
        return lax.fori_loop(0, j, lambda k, x: x.at[j, k].set(x[k, j]), x)

    return lax.fori_loop(0, i, row, x)


def updates_through_a_reshape(x, i):
    return lax.fori_loop(0, i, lambda j, x: x.reshape(-1).at[j].mul(2).reshape(x.shape), x)


def attends_to_a_cache(cache, i):
    def step(j, carry):
        cache, query = carry
        cache = lax.dynamic_update_slice(cache, query[None], (j, 0))
        return cache, jax.nn.softmax(cache @ query) @ cache

    return lax.fori_loop(0, i, step, (cache, jnp.ones(cache.shape[1])))[0]


@pytest.mark.parametrize(
    "function",
    [
        reads_then_writes,
        reads_what_it_overwrote,
        rotates_rows,
        updates_in_a_branch,
        updates_in_nested_loops,
        updates_through_a_reshape,
        attends_to_a_cache,
    ],
)
def test_updates_are_in_place(function):
    listing = Listing(function, f32(1024, 1024), INDEX, donate=0)
    assert listing.temporary_bytes < 4 << 17 and listing.largest_copy() <= 1024
    assert Listing(function, f32(1024, 1024), INDEX).count("copy") <= listing.count("copy") + 1


@pytest.mark.parametrize("dtype", [jnp.bfloat16, jnp.float32])
def test_a_few_sums_in_a_huge_array_do_not_pass_over_it(dtype):
    x, at = jax.ShapeDtypeStruct((1 << 16, 1 << 16), dtype), jax.ShapeDtypeStruct((100,), "i")
    listing = Listing(lambda x, i: x.at[i].add(1), x, at, donate=0)
    assert listing.temporary_bytes < 4 << 20 and listing.largest_copy() <= 100


def test_a_scan_writes_straight_into_its_result():
    listing = Listing(scan_outputs, f32(1024, 1024), INDEX)
    assert listing.temporary_bytes < 1 << 14 and listing.largest_copy() <= 1024
    assert (listing.count("repeat"), listing.count("while")) == (1, 0)


def test_empty_arrays_run_nothing():
    listing = Listing(lambda x: (jnp.sin(x).T, x @ x.T, jnp.sort(x)), f32(0, 5))
    assert listing.lines == []


def test_labels_name_the_line():
    def product(x):
        return x @ x

    (line,) = Listing(product, f32(64, 64)).lines
    assert f"test_planning.py:{product.__code__.co_firstlineno + 1}: dot_general" in line


def test_shape_assertions_are_checked_when_compiling():
    def asserting(x, holds):
        jax.ffi.ffi_call("shape_assertion", [], has_side_effect=True)(
            holds, error_message="odd size"
        )
        return x

    assert Listing(lambda x: asserting(x, True), f32(4)).count("call") == 0
    with pytest.raises(RuntimeError, match=r"test_planning.py:\d+: .*fails: odd size"):
        Listing(lambda x: asserting(x, False), f32(4))
    with pytest.raises(RuntimeError, match="dynamic shapes"):
        Listing(lambda x: asserting(x, x[0] > 0), f32(4))


def test_carries_that_permute_or_alias():
    def loops(a, b, c, n):
        return (
            lax.fori_loop(0, 4, lambda _, s: (s[1], s[2], s[0]), (a, b, c)),
            lax.fori_loop(0, n, lambda _, s: (s[1], s[0] + s[1]), (a, a)),
            lax.fori_loop(0, n, lambda _, s: (s[0] + s[1],) * 2, (b, c)),
            lax.fori_loop(0, n, lambda _, s: (s[1].T, s[0]), (b, c)),
            lax.fori_loop(0, n, lambda _, s: (c, s[0]), (a, b)),
            lax.fori_loop(0, n - n, lambda _, s: s + 1, a),
            lax.switch(n, [lambda: (a, b), lambda: (b + 1, b + 1)]),
            a,
        )

    compare(loops, *np.arange(300, dtype=np.int32).reshape(3, 10, 10), np.int32(3), unfused=True)


def test_donated_arguments_that_exchange_places():
    a, b, c = np.arange(300, dtype=np.int32).reshape(3, 10, 10)
    results = jax.jit(lambda a, b, c: (b, a, c.T, c), donate_argnums=(0, 1, 2))(
        *map(jnp.array, (a, b, c))
    )
    np.testing.assert_array_equal(results, [b, a, c.T, c])


def test_counted_loops_run_as_often_as_their_conditions_say():
    def count(start, limit, stride):
        begin = (np.int8(start), np.int32(0))
        return lax.while_loop(lambda s: s[0] < limit, lambda s: (s[0] + stride, s[1] + 1), begin)

    cases = [(0, 0, 1), (5, 3, 1), (0, 1, 7), (-7, 8, 3), (-128, 127, 1), (0, 120, 100)]
    results = np.array(jax.jit(lambda: [count(*case) for case in cases])()).tolist()
    # The last wraps around on its way: 0, 100, -56, 44, -112, -12, 88, -68, 32, -124, -24, 76, ...
    assert results == [[0, 0], [5, 0], [7, 1], [8, 5], [127, 255], [120, 14]]


def test_simplifying_keeps_zeros_and_nans():
    def identities(x, zero):
        return (
            x + 0.0,
            x * 0.0,
            x - x,
            0.0 - x,
            x / x,
            jnp.maximum(x, -jnp.inf),
            (x + 1e8) - 1e8 * zero,
        )

    x = np.array([-0.0, 0.0, np.nan, np.inf, -1.5], np.float32)
    with np.errstate(all="ignore"):
        zero = np.float32(0)
        expected = [x + zero, x * zero, x - x, zero - x, x / x, x, x + np.float32(1e8)]
    for actual, wanted in zip(jax.jit(identities)(x, zero), expected, strict=True):
        np.testing.assert_array_equal(actual, wanted)
        known = ~np.isnan(wanted)
        np.testing.assert_array_equal(np.signbit(actual)[known], np.signbit(wanted)[known])


def test_many_arguments_and_axes():
    def wide(parts, deep):
        return sum(parts), jnp.stack(parts), deep.transpose(range(11, -1, -1)) + 1

    parts = list(np.arange(1800, dtype=np.int32).reshape(600, 3))
    deep = np.arange(4096, dtype=np.int32).reshape([2] * 12)
    launches = [line for line in Listing(wide, parts, deep).lines if "launch" in line]
    assert 16 < max(line.count(": i32[") for line in launches) <= 512
    compare(wide, parts if LONG else parts[:3], deep)
