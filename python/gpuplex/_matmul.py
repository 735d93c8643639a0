"""Matrix products."""

from __future__ import annotations

import functools
import itertools
import operator
import re
from typing import Any, Literal, NamedTuple, TypeVar, overload

from . import _core
from ._array import Array
from ._dtypes import NAMED, DType, as_dtype, as_number, pack
from ._errors import InvalidArgumentError
from ._sources import View, dense_strides
from ._work import Work, require_contiguous, require_writable

T = TypeVar("T")
Activation = Literal["relu", "gelu"] | None

_ACTIVATIONS = {None: 0, "relu": 1, "gelu": 2}
_BIAS_PER_ROW, _BIAS_PER_COLUMN = 1, 2
_ALLOW_TF32 = 1
# The types of the result that each type of operand allows. The first is the default.
_RESULTS = {
    "float16": ("float16", "float32"),
    "bfloat16": ("bfloat16", "float32"),
    "float32": ("float32", "float16", "bfloat16"),
    "float64": ("float64",),
    "complex64": ("complex64",),
    "complex128": ("complex128",),
    "int8": ("int32", "float32"),
}


# The name of an array's type, its shape, and its strides in bytes unless it is contiguous.
_Layout = tuple[str, tuple[int, ...], tuple[int, ...] | None]


class _Matrices(NamedTuple):
    """An operand with at least two axes. Strides count elements."""

    name: str
    itemsize: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def with_axis(self, at: int) -> _Matrices:
        shape, strides = list(self.shape), list(self.strides)
        shape.insert(at, 1)
        strides.insert(at, 1)
        return self._replace(shape=tuple(shape), strides=tuple(strides))

    def transposed(self) -> _Matrices:
        shape, strides = (
            (*sizes[:-2], sizes[-1], sizes[-2]) for sizes in (self.shape, self.strides)
        )
        return self._replace(shape=shape, strides=strides)

    def layout(self) -> tuple[int, int]:
        """Whether each matrix is stored transposed, and its leading dimension."""
        for is_transposed, matrices in enumerate((self, self.transposed())):
            (rows, columns), (row_step, column_step) = matrices.shape[-2:], matrices.strides[-2:]
            if 0 in self.shape:
                return 0, max(columns, 1)
            if (columns == 1 or column_step == 1) and (rows == 1 or row_step >= columns):
                return is_transposed, row_step if rows > 1 else columns
        raise ValueError(
            f"matmul(): `{self.name}` is a strided view in which neither rows nor columns are "
            "contiguous and apart: pass a contiguous array"
        )

    def batch_strides(self, rank: int) -> list[int]:
        own = zip(self.shape[:-2], self.strides[:-2], strict=True)
        return [0] * (rank + 2 - len(self.shape)) + [0 if n == 1 else step for n, step in own]


class _Plan(NamedTuple):
    """All that follows from the arrays' layouts."""

    dtype: DType
    shape: tuple[int, ...]
    types: tuple[str, str]
    bias: int
    swaps: bool  # the transpose of the result is computed, from the operands in reverse
    sizes: tuple[int, int, int, int]  # of one GEMM: its batch count, m, n and k
    steps: tuple[tuple[int, int, int], ...]  # each operand's op, leading dimension and stride
    loop: tuple[int, ...]  # the batch's axes that one GEMM cannot cover
    loop_strides: tuple[tuple[int, ...], ...]  # each operand's, in bytes


def _layout(view: View) -> _Layout:
    return view.dtype.name, view.shape, None if view.is_contiguous else view.strides


def _matrices(name: str, layout: _Layout) -> _Matrices:
    itemsize, shape = NAMED[layout[0]].itemsize, layout[1]
    strides = layout[2] or dense_strides(shape, itemsize)
    if any(stride % itemsize for stride in strides):
        raise ValueError(f"matmul(): the strides of `{name}` are no whole number of elements")
    return _Matrices(name, itemsize, shape, tuple(stride // itemsize for stride in strides))


def _operand(name: str, layout: _Layout, transposes: bool) -> _Matrices:
    matrices = _matrices(name, layout)
    if not matrices.shape:
        raise ValueError(f"matmul(): `{name}` has no axes")
    if len(matrices.shape) == 1:
        return matrices.with_axis(0 if name == "a" else 1)
    return matrices.transposed() if transposes else matrices


def _batch_shape(a: _Matrices, b: _Matrices) -> tuple[int, ...]:
    pairs = list(itertools.zip_longest(a.shape[-3::-1], b.shape[-3::-1], fillvalue=1))
    if a.shape[-1] != b.shape[-2] or any(x != y and 1 not in (x, y) for x, y in pairs):
        raise ValueError(f"matmul(): the shapes {a.shape} and {b.shape} do not fit together")
    return tuple(x if y == 1 else y for x, y in reversed(pairs))


def _result_type(a: str, b: str, out: str | None, asked: str | None) -> DType:
    if a != b:
        raise TypeError(f"matmul(): `a` is {a}, but `b` is {b}")
    if a not in _RESULTS:
        raise TypeError(f"matmul(): `a` is {a}, and not one of {', '.join(_RESULTS)}")
    if out and asked and out != asked:
        raise TypeError(f"matmul(): `out` is {out}, but `out_dtype` is {asked}")
    name = out or asked or _RESULTS[a][0]
    if name not in _RESULTS[a]:
        given = "out" if out else "out_dtype"
        raise TypeError(f"matmul(): {a} gives {' or '.join(_RESULTS[a])}, but `{given}` is {name}")
    return NAMED[name]


def _bias_kind(bias: _Layout | None, dtype: DType, m: int, n: int) -> int:
    if bias is None:
        return 0
    if bias[0] != dtype.name:
        raise TypeError(f"matmul(): `bias` is {bias[0]}, but the result is {dtype}")
    if bias[1] not in ((n,), (1, n), (m, 1)):
        raise ValueError(f"matmul(): `bias` has the shape {bias[1]}, not ({n},) or ({m}, 1)")
    return _BIAS_PER_COLUMN if bias[1] in ((n,), (1, n)) else _BIAS_PER_ROW


def _split_batch(batch: tuple[int, ...], strides: list[list[int]]) -> tuple[int, int, list[int]]:
    """How many leading axes need a loop, and the count and strides of one call for the rest."""
    count, steps, axis = 1, [0, 0, 0], len(batch)
    while axis:
        at = [operand[axis - 1] for operand in strides]
        continues = count == 1 or batch[axis - 1] == 1 or at == [step * count for step in steps]
        if min(at) < 0 or not continues:
            break
        steps = at if count == 1 else steps
        axis -= 1
        count *= batch[axis]
    return axis, count, steps


@functools.lru_cache(maxsize=1024)
def _plan(
    a: _Layout,
    b: _Layout,
    out: _Layout | None,
    bias: _Layout | None,
    transposes: tuple[bool, bool],
    out_dtype: str | None,
) -> _Plan:
    dtype = _result_type(a[0], b[0], out[0] if out else None, out_dtype)
    left, right = _operand("a", a, transposes[0]), _operand("b", b, transposes[1])
    batch, m, n = _batch_shape(left, right), left.shape[-2], right.shape[-1]
    has_rows, has_columns = len(a[1]) > 1, len(b[1]) > 1
    shape = (*batch, *[m] * has_rows, *[n] * has_columns)
    if out and out[1] != shape:
        raise ValueError(f"matmul(): `out` has the shape {out[1]}, not {shape}")
    bias_kind = _bias_kind(bias, dtype, m, n)
    result = _matrices("out", out or (dtype.name, shape, None))
    result = result if has_rows else result.with_axis(len(batch))
    result = result if has_columns else result.with_axis(len(batch) + 1)
    swaps = bool(result.layout()[0])
    if swaps:
        left, right, result = right.transposed(), left.transposed(), result.transposed()
        bias_kind = bias_kind and _BIAS_PER_ROW + _BIAS_PER_COLUMN - bias_kind
    operands = left, right, result
    strides = [operand.batch_strides(len(batch)) for operand in operands]
    looped, count, steps = _split_batch(batch, strides)
    return _Plan(
        dtype,
        shape,
        (NAMED[a[0]]._gpx, dtype._gpx),
        bias_kind,
        swaps,
        (count, result.shape[-2], result.shape[-1], left.shape[-1]),
        tuple((*x.layout(), step) for x, step in zip(operands, steps, strict=True)),
        (0,) if 0 in shape else batch[:looped],
        tuple(
            tuple(x.itemsize * stride for stride in own[:looped])
            for x, own in zip(operands, strides, strict=True)
        ),
    )


def _addresses(plan: _Plan, a: View, b: View, out: View) -> list[tuple[int, ...]]:
    """Those of the three operands, for each GEMM."""
    starts = (
        (b.address, a.address, out.address) if plan.swaps else (a.address, b.address, out.address)
    )
    if not plan.loop:
        return [starts]
    # The core compares the operands of one GEMM, and cannot see the others.
    if any(out.span[0] < view.span[1] and view.span[0] < out.span[1] for view in (a, b)):
        raise ValueError("matmul(): `out` overlaps an operand")
    require_contiguous("matmul(): with this kind of batch, `out`", out)
    return [
        tuple(
            start + sum(map(operator.mul, index, strides))
            for start, strides in zip(starts, plan.loop_strides, strict=True)
        )
        for index in itertools.product(*map(range, plan.loop))
    ]


def _scalar(name: str, value: object, result: DType) -> tuple[float, float]:
    number = as_number(value)
    if number is None:
        raise TypeError(f"matmul(): `{name}` takes a number, not {value!r}")
    if number not in (0, 1):
        is_double = result.name in ("float64", "complex128", "int32")
        for part in number.real, number.imag:
            pack(NAMED["float64" if is_double else "float32"], part, f"matmul(): `{name}`")
    return float(number.real), float(number.imag)


def _reword(error: InvalidArgumentError, swaps: bool) -> None:
    """Puts matmul()'s names for those of the C API."""
    names = {"d": "out", **({"a": "b", "b": "a"} if swaps else {})}
    text = str(error).removesuffix(": only C may be")
    text = re.sub(r"gpx_gemm_args\.(\w+)", lambda m: f"`{names.get(m[1], m[1])}`", text)
    error.args = (f"matmul(): {text}",)


@overload
def matmul(
    a: object,
    b: object,
    *,
    out: None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    bias: object = None,
    activation: Activation = None,
    alpha: complex = 1,
    out_dtype: Any = None,
    allow_tf32: bool = False,
    stream: Any = None,
) -> Array: ...


@overload
def matmul(
    a: object,
    b: object,
    *,
    out: T,
    transpose_a: bool = False,
    transpose_b: bool = False,
    bias: object = None,
    activation: Activation = None,
    alpha: complex = 1,
    beta: complex = 0,
    out_dtype: Any = None,
    allow_tf32: bool = False,
    stream: Any = None,
) -> T: ...


def matmul(
    a: object,
    b: object,
    *,
    out: object = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    bias: object = None,
    activation: Activation = None,
    alpha: complex = 1,
    beta: complex = 0,
    out_dtype: Any = None,
    allow_tf32: bool = False,
    stream: Any = None,
) -> object:
    """Queues out = activation(alpha * a @ b + beta * out + bias), with NumPy's rules for shapes.

    Returns `out`, or else a new gpuplex.Array. `bias` has the shape (n,) or (m, 1).
    """
    if activation not in _ACTIVATIONS:
        raise ValueError(f'matmul(): `activation` is "relu", "gelu" or None, not {activation!r}')
    if out is None and beta != 0:
        raise ValueError("matmul(): `beta` scales what `out` holds, so it needs `out`")
    work = Work.on((a, b, bias, out), stream)
    left = work.view("matmul(): `a`", a, writes=False)
    right = work.view("matmul(): `b`", b, writes=False)
    added = None if bias is None else work.view("matmul(): `bias`", bias, writes=False)
    result = None if out is None else work.view("matmul(): `out`", out, writes=True)
    plan = _plan(
        _layout(left),
        _layout(right),
        _layout(result) if result else None,
        _layout(added) if added else None,
        (bool(transpose_a), bool(transpose_b)),
        None if out_dtype is None else as_dtype(out_dtype).name,
    )
    scalars = (*_scalar("alpha", alpha, plan.dtype), *_scalar("beta", beta, plan.dtype))
    if added:
        require_contiguous("matmul(): `bias`", added)
    if result is None:
        out = Array._allocate(work.stream, plan.dtype, plan.shape)
        result = work.view("matmul(): `out`", out, writes=True)
    require_writable("matmul(): `out`", result)
    how = (*plan.types, plan.bias, _ACTIVATIONS[activation], _ALLOW_TF32 if allow_tf32 else 0)
    calls, bias_address = _addresses(plan, left, right, result), added.address if added else 0

    def queue() -> None:
        for addresses in calls:
            handle = work.stream._handle
            _core.gemm(handle, how, plan.sizes, plan.steps, addresses, bias_address, scalars)

    try:
        work.run(queue)
    except InvalidArgumentError as error:
        _reword(error, plan.swaps)
        raise
    return out
