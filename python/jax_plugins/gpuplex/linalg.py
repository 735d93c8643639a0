"""Lowers the linear algebra for which JAX has no rule, or a poor one, on an unknown platform."""

from collections.abc import Sequence
from typing import Any

import jax
from jax._src.interpreters import mlir
from jax._src.lax import linalg, slicing
from jax._src.tpu.linalg import svd as polar
from jaxlib.mlir import ir

from . import svd, tridiagonal

_JACOBI_SIDE = 256


def _lower_eigh(
    ctx: Any, operand: Any, *, lower: bool, subset_by_index: tuple[int, int] | None, **_: Any
) -> Sequence[Any]:
    """Calls the built-in solver, whichever algorithm was named, as JAX calls a TPU's."""
    (matrix,) = ctx.avals_in
    values = ctx.avals_out[1].update(shape=matrix.shape[:-1])
    values_type = ir.RankedTensorType.get(values.shape, mlir.dtype_to_ir_type(values.dtype))
    results: Sequence[Any] = mlir.custom_call(
        "Eigh",
        result_types=[operand.type, values_type],
        operands=[operand],
        backend_config=f"{int(lower)},1,100,1e-6",
        api_version=1,
    ).results
    if subset_by_index is None:
        return results

    def subset(*arrays: Any) -> list[Any]:
        return [slicing.slice_in_dim(a, *subset_by_index, axis=-1) for a in arrays]

    return list(mlir.lower_fun(subset)(ctx.replace(avals_in=[matrix, values]), *results))


def _lower_svd(ctx: Any, operand: Any, *, algorithm: Any = None, **options: Any) -> Any:
    """Jacobi's method is the more accurate, and the polar one is faster for large matrices."""
    side = min(ctx.avals_in[0].shape[-2:])
    rotates = algorithm == linalg.SvdAlgorithm.JACOBI or (
        algorithm != linalg.SvdAlgorithm.POLAR and side <= _JACOBI_SIDE
    )
    subset = options["subset_by_index"]
    if not rotates or side == 0 or subset not in (None, (0, side)):
        return polar._svd_tpu_lowering_rule(ctx, operand, **options)  # type: ignore[no-untyped-call]
    del options["subset_by_index"]
    with jax.numpy_dtype_promotion("standard"):
        return mlir.lower_fun(svd.jacobi)(ctx, operand, **options)


def register(platform: str) -> None:
    """Adds the rules. JAX builds lstsq, eigh_tridiagonal and their kin on these primitives."""
    mlir.register_lowering(linalg.svd_p, _lower_svd, platform=platform)
    mlir.register_lowering(linalg.eigh_p, _lower_eigh, platform=platform)
    solve = mlir.lower_fun(tridiagonal.solve, multiple_results=False)
    mlir.register_lowering(linalg.tridiagonal_solve_p, solve, platform=platform)
