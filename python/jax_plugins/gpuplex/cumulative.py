"""Keeps the totals of cumlogsumexp in 32 bits. The compiler cannot tell that its body is a sum."""

from typing import Any

import jax.numpy as jnp
from jax import lax
from jax._src.interpreters import mlir
from jax._src.lax import windowed_reductions
from jax._src.lax.control_flow import loops


def _cumlogsumexp(x: Any, **options: Any) -> Any:
    wide = x.astype(jnp.float32) if x.dtype.itemsize < 4 else x
    windows = windowed_reductions._reduce_window_logaddexp
    return loops.cumred_reduce_window_impl(windows, wide, **options).astype(x.dtype)


def register(platform: str) -> None:
    """Adds the rule."""
    rule = mlir.lower_fun(_cumlogsumexp, multiple_results=False)
    mlir.register_lowering(lax.cumlogsumexp_p, rule, platform=platform)
