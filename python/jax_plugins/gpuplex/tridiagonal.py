"""Solves tridiagonal systems by Gaussian elimination with partial pivoting, as LAPACK's gtsv does.

JAX's rule for a platform that it does not know never pivots.
"""

import functools
from typing import Any

import jax.numpy as jnp
from jax import lax

_UNROLLED = 4
_limits: Any = jnp.finfo


def _size(x: Any) -> Any:
    return abs(x.real) + abs(x.imag) if jnp.iscomplexobj(x) else abs(x)


def _eliminate(kept: Any, row: Any) -> tuple[Any, Any]:
    """Each row is its next three coefficients and its right side. The pivot's row is finished."""
    swaps = _size(row[0]) > _size(kept[0])
    pivot = [jnp.where(swaps, r, k) for r, k in zip(row, (*kept[:2], 0, kept[2]), strict=True)]
    other = [jnp.where(swaps, k, r) for r, k in zip(row, (*kept[:2], 0, kept[2]), strict=True)]
    factor = jnp.where(other[0] == 0, 0, other[0] / pivot[0])
    return tuple(o - factor * p for o, p in zip(other[1:], pivot[1:], strict=True)), pivot


def _substitute(nudge: Any, later: Any, row: Any) -> tuple[Any, Any]:
    """With a nudge, moves a pivot from zero where dividing would overflow, as LAPACK's lagts."""
    pivot, rest = row[0], row[3] - row[1] * later[0] - row[2] * later[1]
    if nudge is not None:
        overflows = _size(rest) * _limits(pivot.dtype).tiny >= _size(pivot)
        moved = pivot + jnp.where(pivot.real < 0, -nudge, nudge).astype(pivot.dtype)
        pivot = jnp.where(overflows, moved, pivot)
    x = rest / pivot
    return (x, later[0]), x


def solve(dl: Any, d: Any, du: Any, b: Any, *, perturb_singular: bool) -> Any:
    """Gives the result of JAX's primitive. A singular system gives NaNs, unless it is perturbed."""
    if not b.size:
        return b
    dtype = b.dtype if b.dtype.itemsize >= 4 else jnp.float32
    dl, d, du, sides = (
        jnp.moveaxis(x.astype(dtype), -2, 0)
        for x in (dl[..., None], d[..., None], du[..., None], b)
    )
    # A last row of zeros is never the pivot's, so it finishes the one before.
    du = lax.pad(du[:-1], jnp.zeros((), dtype), [(0, 1, 0)] + [(0, 0, 0)] * (b.ndim - 1))
    rows = [jnp.concatenate([x[1:], jnp.zeros_like(x[:1])]) for x in (dl, d, du, sides)]
    upper = lax.scan(_eliminate, (d[0], du[0], sides[0]), rows, unroll=_UNROLLED)[1]

    nudge = None
    if perturb_singular:
        largest = functools.reduce(jnp.maximum, (_size(x).max(0) for x in upper[:3]))
        info = _limits(dtype)
        nudge = jnp.maximum(jnp.where(largest == 0, 1, largest) * info.eps, info.tiny)
    beyond = (jnp.zeros_like(sides[0]),) * 2
    step = functools.partial(_substitute, nudge)
    x = lax.scan(step, beyond, upper, reverse=True, unroll=_UNROLLED)[1]
    if not perturb_singular:
        x = jnp.where((upper[0] == 0).any(0), jnp.nan, x)
    return jnp.moveaxis(x, 0, -2).astype(b.dtype)
