"""Fourier transforms and factorisations, against NumPy in double precision."""

import itertools
import os

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

LONG = os.environ.get("T_LONG") == "1"


@pytest.fixture(autouse=True)
def doubles():
    with jax.enable_x64():
        yield


def some(quick, *more):
    return [quick, *more] if LONG else [quick]


def noise(shape, dtype):
    rng = np.random.default_rng(0)
    x = rng.standard_normal(shape)
    return (x + 1j * rng.standard_normal(shape) if np.dtype(dtype).kind == "c" else x).astype(dtype)


def wide(x):
    return np.asarray(x).astype(np.complex128 if np.iscomplexobj(x) else np.float64)


def adjoint(x):
    return x.swapaxes(-1, -2).conj()


def assert_near(found, wanted, dtype, roundings):
    """The largest error is at most so many roundings of the largest number."""
    assert found.shape == wanted.shape
    error = np.abs(wide(found) - wanted).max(initial=0)
    assert error <= roundings * float(jnp.finfo(dtype).eps) * np.abs(wanted).max(initial=0)


def assert_orthonormal(q, dtype, roundings):
    gram = adjoint(wide(q)) @ wide(q)
    assert_near(gram, np.broadcast_to(np.eye(q.shape[-1]), gram.shape), dtype, roundings)


def each(function, inputs):
    """One program for all of them, so that they share their kernels."""
    return zip(inputs, jax.jit(lambda xs: [function(x) for x in xs])(inputs), strict=True)


@pytest.mark.parametrize("dtype", some(np.float32, np.float64))
def test_transforms_of_every_kind_of_length(dtype):
    lengths = [1, 2, 3, 4, 8, 30, 61, 67, 128, 201, 4099, 3 << 12]
    lengths += [*range(5, 70), 1_000_003, 1 << 22] if LONG else []
    shapes = [(2, 1, 1, n) for n in lengths] + [(2, 6, 67, 5), (1, 71, 16, 4)]

    def transforms(x, fft=jnp.fft):
        z, axes = x[0] + 1j * x[1], (1, 2, 3)
        half = z[..., : z.shape[-1] // 2 + 1]  # It is not the spectrum of a real signal.
        return (
            fft.fftn(z, axes=axes),
            fft.ifftn(z, axes=axes),
            fft.rfftn(x[0], axes=axes),
            fft.irfftn(half, z.shape[1:], axes=axes),
        )

    for x, results in each(transforms, [noise((2, *shape), dtype) for shape in shapes]):
        for found, wanted in zip(results, transforms(wide(x), np.fft), strict=True):
            assert_near(found, wanted, dtype, 16)


@pytest.mark.parametrize("dtype", some(np.complex64, np.float32, np.float64, np.complex128))
def test_cholesky(dtype):
    shapes = [(3, 1, 1), (2, 16, 16), (2, 17, 17), (75, 75), (0, 4, 4), *some((0, 0), (700, 700))]
    inputs = [noise(shape, dtype) for shape in shapes]
    inputs = [(x @ adjoint(x) + np.eye(x.shape[-1])).astype(dtype) for x in inputs]
    for a, factor in each(jnp.linalg.cholesky, inputs):
        assert_near(wide(factor) @ adjoint(wide(factor)), wide(a), dtype, 16)
        assert not np.triu(factor, 1).any()

    pair = np.stack([np.eye(40, dtype=dtype)] * 2)
    pair[1, 20, 20] = -1
    good, bad = np.asarray(jnp.linalg.cholesky(pair))
    assert (good == np.eye(40)).all()
    assert np.isnan(bad[np.tril_indices(40)]).all()


@pytest.mark.parametrize("dtype", some(np.complex64, np.float32, np.float64, jnp.bfloat16))
@pytest.mark.parametrize("n", some(37, 1, 300))
def test_triangular_solves_of_every_form(dtype, n):
    names = ["left_side", "lower", "transpose_a", "conjugate_a", "unit_diagonal"]
    forms = [dict(zip(names, x, strict=True)) for x in itertools.product([False, True], repeat=5)]

    def operands(a, b, form, xp):
        unused = xp.tri(n, k=-1, dtype=bool)
        a = xp.where(unused.T if form["lower"] else unused, np.nan, a)
        return a, b if form["left_side"] else b.swapaxes(1, 2)

    def solve(a, b):
        return [lax.linalg.triangular_solve(*operands(a, b, f, jnp), **f) for f in forms]

    a, b = (noise((2, n, n), dtype) / n + 2 * np.eye(n)).astype(dtype), noise((2, n, 3), dtype)
    for form, x in zip(forms, jax.jit(solve)(a, b), strict=True):
        t, wanted = operands(wide(a), wide(b), form, np)
        t = np.where(np.eye(n) * form["unit_diagonal"], 1, np.nan_to_num(t))
        t = t.swapaxes(1, 2) if form["transpose_a"] else t
        t = t.conj() if form["conjugate_a"] else t
        assert_near(t @ wide(x) if form["left_side"] else wide(x) @ t, wanted, dtype, 8)


@pytest.mark.parametrize("dtype", some(np.complex64, np.float32, np.float64, np.complex128))
@pytest.mark.parametrize("n", some(7, 2, 300))
def test_tridiagonal_solves_pivot(dtype, n):
    """The diagonals are random, tiny, and zero at the start. The last matrix is singular."""
    dl, d, du = noise((3, 4, n), dtype)
    d[1] *= 1e-20
    d[2, 0] = d[3, 0] = dl[3, 1] = 0
    dl[:, 0] = du[:, -1] = np.nan  # They are outside the matrix.
    b = noise((4, n, 2), dtype)

    def both(*args):
        return [lax.linalg.tridiagonal_solve(*args, perturb_singular=p) for p in (False, True)]

    plain, perturbed = map(wide, jax.jit(both)(dl, d, du, b))
    assert np.isnan(plain[3]).all()
    np.testing.assert_array_equal(plain[:3], perturbed[:3])
    for i, x in enumerate(perturbed):
        a = wide(np.diag(dl[i, 1:], -1) + np.diag(d[i]) + np.diag(du[i, :-1], 1))
        assert np.isfinite(x).all()
        assert abs(a @ x - b[i]).max() <= 8 * np.finfo(dtype).eps * abs(a).max() * abs(x).max()


def test_the_gradient_of_a_tridiagonal_solve():
    def total(d, b):
        return lax.linalg.tridiagonal_solve(jnp.array([0, 1.0]), d, jnp.array([1.0, 0]), b)[0, 0]

    by_d, by_b = jax.jit(jax.grad(total, (0, 1)))(np.array([0, 2.0]), np.array([[3], [4.0]]))
    assert (by_d.tolist(), by_b.tolist()) == ([-4, -3], [[-2], [1]])


@pytest.mark.skipif(not LONG, reason="it takes long to compile")
def test_eigenvectors_of_a_tridiagonal_matrix():
    d, e = np.full(5, 2.0), -np.ones(4)
    w, v = map(wide, jax.scipy.linalg.eigh_tridiagonal(d, e, key=jax.random.key(0)))
    assert_orthonormal(v, np.float64, 64)
    assert_near(v * w @ v.T, np.diag(d) + np.diag(e, 1) + np.diag(e, -1), np.float64, 64)


def awkward_matrices(n, dtype):
    """Deficient ranks, repeated and nearly repeated eigenvalues, and both ends of the range."""
    x, info, steps = noise((n, n), dtype), np.finfo(dtype), np.arange(n)
    x = x + adjoint(x)
    beside = np.eye(n, k=1) + np.eye(n, k=-1)
    q = np.linalg.qr(wide(x))[0]
    matrices = [
        x,
        x * (info.max / 64 / n),
        x * (info.tiny / info.eps),
        np.zeros((n, n)),
        np.ones((n, n)),
        np.eye(n),
        np.diag(steps[::-1]),
        2 * np.eye(n) - beside,
        np.diag(np.abs(steps - n // 2)) + beside,  # Wilkinson's matrix.
        np.diag(np.abs(steps % 21 - 10))
        + beside * np.where(np.add.outer(steps, steps) % 42 == 41, 1e-7, 1),
        q * (steps % 3) @ adjoint(q),
        q * np.logspace(0, -20, n) @ adjoint(q),
        1 / (1 + np.add.outer(steps, steps)),
    ]
    return np.stack(matrices).astype(dtype)


@pytest.mark.parametrize("dtype", some(np.complex64, np.float32, np.float64, np.complex128))
def test_qr(dtype):
    shapes = [(1, 1), (2, 5, 3), (3, 70), (100, 33), (0, 3), (3, 0), *some((40, 65), (900, 500))]
    inputs = [noise(shape, dtype) for shape in shapes] + [awkward_matrices(45, dtype)]
    for a, (q, r) in each(lambda a: jnp.linalg.qr(a, "complete"), inputs):
        assert_orthonormal(q, dtype, 64)
        assert not np.tril(r, -1).any()
        for i in np.ndindex(a.shape[:-2]):
            assert_near(wide(q)[i] @ wide(r)[i], wide(a)[i], dtype, 64)

    # The signs are LAPACK's.
    a = inputs[3]
    assert_near(jnp.linalg.qr(a, "r"), np.linalg.qr(wide(a), "r"), dtype, 64)


@pytest.mark.parametrize("dtype", some(np.float32, np.complex64, np.float64, np.complex128))
def test_eigh(dtype):
    sizes = [1, 2, 3, 21, *some(131, 64, 65, 400)]
    for a, (values, vectors) in each(jnp.linalg.eigh, [awkward_matrices(n, dtype) for n in sizes]):
        roundings = 8 + a.shape[-1]
        assert_orthonormal(vectors, dtype, roundings)
        for one, w, v in zip(wide(a), wide(values), wide(vectors), strict=True):
            assert_near(w, np.linalg.eigvalsh(one), dtype, roundings)
            assert (
                np.abs(one @ v - v * w).max() <= roundings * np.finfo(dtype).eps * np.abs(w).max()
            )


@pytest.mark.parametrize("dtype", some(np.float32, np.complex64))
def test_eigh_reads_one_triangle_and_keeps_a_nan_to_its_matrix(dtype):
    a = noise((3, 9, 9), dtype)
    a[1, 7, 2], a[2, 2, 7] = np.nan, np.inf

    def both(a):
        return [lax.linalg.eigh(a, lower=x, symmetrize_input=False)[1] for x in (True, False)]

    for values, triangle, bad in zip(jax.jit(both)(a), "LU", (1, 2), strict=True):
        values = np.asarray(values)
        assert np.isnan(values[bad]).all()
        wanted = np.linalg.eigvalsh(wide(np.delete(a, bad, 0)), triangle)
        assert_near(np.delete(values, bad, 0), wanted, dtype, 16)


@pytest.mark.skipif(not LONG, reason="it takes long to compile")
@pytest.mark.parametrize("dtype", [np.float32, np.complex64, np.float64, np.complex128])
def test_svd(dtype):
    inputs = [noise(shape, dtype) for shape in [(1, 1), (2, 50, 21), (30, 40), (270, 260)]]
    for a, (u, s, v) in each(jnp.linalg.svd, [*inputs, awkward_matrices(23, dtype)]):
        side = s.shape[-1]
        assert_orthonormal(u, dtype, 64)
        assert_orthonormal(v, dtype, 64)
        for i in np.ndindex(a.shape[:-2]):
            assert_near(wide(s)[i], np.linalg.svd(wide(a)[i], compute_uv=False), dtype, 64)
            product = wide(u)[i][:, :side] * wide(s)[i] @ wide(v)[i][:side]
            assert_near(product, wide(a)[i], dtype, 128)


def test_svd_keeps_the_small_values_of_badly_scaled_matrices():
    vandermonde = np.vander(np.linspace(0, 1000, 7))
    graded = noise((7, 7), np.float32) * np.logspace(-20, 0, 7)
    a = np.stack([vandermonde, graded, np.full((7, 7), np.inf)]).astype(np.float32)
    with jax.numpy_dtype_promotion("strict"):
        jax.jit(jnp.linalg.svd).lower(a.astype(np.complex64))
        *values, unsound = wide(jnp.linalg.svd(a, compute_uv=False))
    assert np.isnan(unsound).all()
    for one, s in zip(wide(a), values, strict=False):
        assert s[-1] / s[0] < 1e-17
        assert np.log(s).sum() == pytest.approx(np.linalg.slogdet(one)[1], abs=1e-3)
