"""A kernel's parameters: what their C++ types take, and arguments as their bytes."""

from __future__ import annotations

import re
import sys
from typing import Any, NamedTuple

from ._declarations import QUALIFIERS, words
from ._dtypes import NAMED, DType, as_number, one_of_type, pack, record_bit
from ._sources import source_of
from ._work import Work, require_contiguous, require_writable

# gpx_arg_kind
_POINTER, _INTEGER, _FLOAT = 1, 2, 4

_INTEGERS = {"char": 8, "short": 16, "int": 32, "long": 64, "longlong": 64}
_SCALARS = {
    "bool": "bool",
    "float": "float32",
    "double": "float64",
    "char8_t": "uint8",
    "char16_t": "uint16",
    "char32_t": "uint32",
    "size_t": "uint64",
    "uintptr_t": "uint64",
    "ptrdiff_t": "int64",
    "intptr_t": "int64",
    **{f"{sign}int{bits}_t": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **dict.fromkeys(["__half", "half", "_Float16"], "float16"),
    **dict.fromkeys(["__nv_bfloat16", "__hip_bfloat16", "hip_bfloat16"], "bfloat16"),
    "__nv_fp8_e4m3": "float8_e4m3fn",
    "__nv_fp8_e5m2": "float8_e5m2",
}
_VECTOR_ELEMENTS = {
    **{name: f"int{bits}" for name, bits in _INTEGERS.items()},
    **{f"u{name}": f"uint{bits}" for name, bits in _INTEGERS.items()},
    **{name: dtype for name, dtype in _SCALARS.items() if "float" in dtype},
}
_COMPLEX = {"float32": "complex64", "float64": "complex128"}
_INTEGER_WORDS = {"signed", "unsigned", "char", "short", "int", "long"}

# For the quick path in launch.c: the types of NumPy's scalars, and whether they are integers.
quick_numbers: dict[type, bool] = {}


def _element(base: str) -> tuple[DType, int] | None:
    """The type and the number of the elements of a built-in number or vector."""
    parts = base.split()
    if parts and set(parts) <= _INTEGER_WORDS:
        bits = next((_INTEGERS[word] for word in ("char", "short", "long") if word in parts), 32)
        return NAMED[f"{'u' * ('unsigned' in parts)}int{bits}"], 1
    if base in _SCALARS:
        return NAMED[_SCALARS[base]], 1
    if match := re.fullmatch(r"(?:cuda::)?(?:std|thrust)::(?:\w+::)*complex<(float|double)>", base):
        return NAMED[_COMPLEX[_SCALARS[match[1]]]], 1
    if match := re.fullmatch(r"HIP_vector_type<([\w ]+), (\d)u?>", base):
        inner = _element(match[1])
        return inner and (inner[0], int(match[2]))
    match = re.fullmatch(r"(\w+?)([1-4])(?:_(?:16|32)a)?", base)
    if match and match[1] in _VECTOR_ELEMENTS:
        return NAMED[_VECTOR_ELEMENTS[match[1]]], int(match[2])
    return None


def _unqualified(text: str) -> str:
    return " ".join(w for w in text.replace("*", " * ").split() if w not in QUALIFIERS)


def is_built_in(type_: str) -> bool:
    """Whether a type in source means the same without its context, macros aside."""
    base = _unqualified(type_).rstrip(" *")
    return base == "void" or ("<" not in base and _element(base) is not None)


def _with_plain_pointer(type_: str) -> str:
    """Makes a pointer to rows one to their elements."""
    return re.sub(r"\(\s*\*[\w\s]*\)\s*(\[[^\]]*\]\s*)+$", "*", type_)


def own_type(type_: str) -> tuple[str, bool] | None:
    """The struct or enumeration that a type is or points to, and whether it points."""
    plain = _with_plain_pointer(type_).replace("(anonymous namespace)::", "")
    points = _unqualified(plain).endswith("*")
    base = (plain.rpartition("*")[0] if points else plain).strip()
    bare = _unqualified(base)
    if bare in ("", "void") or bare.endswith(("*", "&")) or "(*" in base or _element(bare):
        return None
    return re.sub(r"(\s+(const|volatile))+$", "", base), points


class Layout(NamedTuple):
    """What the compiler says of a struct or an enumeration."""

    size: int
    alignment: int
    integer: DType | None = None  # the type under an enumeration


def _width(dtype: DType) -> int:
    return dtype.itemsize // 2 if dtype.name.startswith("complex") else dtype.itemsize


def _is_laid_out_as_in_c(record: Any) -> bool:
    """Whether a type of NumPy's has the padding that its fields need."""

    def alignment(dtype: Any) -> int:
        fields = (dtype.base.fields or {}).values()
        return max((alignment(field[0]) for field in fields), default=int(dtype.base.alignment))

    fields = (record.base.fields or {}).values()
    return not record.itemsize % alignment(record) and all(
        _is_laid_out_as_in_c(field[0]) and not field[1] % alignment(field[0]) for field in fields
    )


class Parameter:
    """One parameter of a kernel. `name` and `type` are None where nothing records them."""

    __module__ = "gpuplex"

    def __init__(
        self, kernel: str, index: int, size: int, kind: int, type_: str | None, name: str | None
    ) -> None:
        self.name, self.type, self.size = name, type_, size
        self._kind = self._compiled_kind = kind
        self._dtype: DType | None = None  # of a number, or of a vector's elements
        self._lanes = 1
        self._takes: tuple[DType, ...] = ()  # what a pointer's arrays may hold; empty is anything
        self._alignment = 1
        self._writes = True
        self._points_to_struct = False
        self._layout: Layout | None = None  # of the struct that it is, or points to
        if type_ is not None:
            self._read_type(_with_plain_pointer(type_))
        self._takes_either_sign = type_ is not None and not self._dtype and self._kind == _INTEGER
        if self._dtype is None and self._kind in (_INTEGER, _FLOAT):
            self._dtype = NAMED.get(f"{'int' if self._kind == _INTEGER else 'float'}{8 * size}")
        spelt = f"`{self}`" if type_ or name else f"of {size} bytes"
        self._label = f"{kernel}: parameter {index}, {spelt},"

    def _read_type(self, type_: str) -> None:
        if not _unqualified(type_).endswith("*"):
            element = _element(_unqualified(type_))
            if element and element[0].itemsize * element[1] == self.size:
                self._dtype, self._lanes = element
            if self._kind != _POINTER:  # Otherwise it is a typedef, or a reference.
                self._kind &= ~_POINTER
            return
        self._kind = _POINTER
        pointee = type_.rpartition("*")[0]
        base = _unqualified(pointee)
        self._writes = "const" not in words(re.sub(r"<.*>", "", pointee).rpartition("*")[2])
        element = _element(base)
        if base.endswith("*"):
            self._takes, self._alignment = (NAMED["uint64"], NAMED["int64"]), 8
        elif element and base != "char":
            dtype, lanes = element
            self._takes = (dtype,)
            if lanes == 2 and dtype.name in _COMPLEX:
                self._takes += (NAMED[_COMPLEX[dtype.name]],)
            elif dtype.name == "uint8":
                self._takes += (NAMED["bool"],)
            self._alignment = min(_width(dtype) * (1 if lanes == 3 else lanes), 16)
        else:
            self._points_to_struct = own_type(type_) is not None

    def _take_layout(self, layout: Layout) -> None:
        if self._kind == _POINTER:
            self._alignment = layout.alignment
        if layout.integer is None:
            self._layout = layout
        elif self._kind == _POINTER:
            self._takes = (NAMED[f"int{8 * layout.size}"], NAMED[f"uint{8 * layout.size}"])
            self._points_to_struct = False
        elif layout.size == self.size:
            self._kind, self._dtype, self._takes_either_sign = _INTEGER, layout.integer, False

    def _dtype_bits(self) -> int:
        """The types of array that a pointer takes without a closer look."""
        if not self._points_to_struct:
            return sum(dtype._bit for dtype in self._takes) or -1
        numbers = sum(dtype._bit for dtype in NAMED.values() if not self._misfit(dtype))
        return numbers | (record_bit(self._layout.size) if self._layout else 0)

    def _misfit(self, dtype: DType) -> str | None:
        """Why an array cannot hold the structs that this points to. Numbers serve as their fields
        or their bytes, unless they are wider than any field can be."""
        layout, record = self._layout, dtype._numpy
        if dtype.name in NAMED:
            if layout is None or _width(dtype) <= layout.alignment:
                return None
            return (
                f"points to a struct whose alignment is {layout.alignment}, but is given an array "
                f"of {dtype}, which is wider: convert the array, or view it as uint8"
            )
        if record is not None and not record.isnative:
            return f"is given an array of {dtype}, whose bytes are in the wrong order"
        if layout and dtype.itemsize != layout.size:
            return (
                f"points to a struct of {layout.size} bytes, but is given records of "
                f"{dtype.itemsize}: give their dtype the struct's fields, and align=True"
            )
        if not layout and record is not None and not _is_laid_out_as_in_c(record):
            return (
                "is given records without a struct's padding: make their dtype with align=True, "
                "or view them as uint8 if the struct is packed"
            )
        return None

    def _is_plausible(self) -> bool:
        """Whether the type that was declared could be the one that was compiled."""
        element = _element(_unqualified(self.type or ""))
        kinds = self._compiled_kind or _POINTER | _INTEGER | _FLOAT
        if element is None:
            return self._kind != _POINTER or (self.size == 8 and bool(kinds & _POINTER))
        dtype, lanes = element
        kind = _FLOAT if "float" in dtype.name else _INTEGER
        return dtype.itemsize * lanes == self.size and (lanes > 1 or bool(kinds & kind))

    def __str__(self) -> str:
        type_ = re.sub(r"^([\w: ]+) const\b", r"const \1", self.type or "")
        type_ = re.sub(r"\s*\b(__restrict__|__restrict)\b", "", type_)
        type_ = re.sub(r"(?<=[\w>])\*", " *", type_)
        return f"{type_}{'' if type_.endswith('*') else ' '}{self.name or ''}".strip()

    def __repr__(self) -> str:
        return f"<gpuplex.Parameter {self}>"

    def _quick(self) -> tuple[str, int, int, int, int, bool, object]:
        """For the quick path in launch.c, which itself converts pointers and the plain numbers."""
        if self._kind == _POINTER:
            return "*", self.size, 0, self._dtype_bits(), self._alignment, self._writes, None
        name = self._dtype.name if self._dtype and self._lanes == 1 else ""
        if name == "bool":
            return "u", 1, 1, 0, 1, False, None
        if name.startswith(("int", "uint")) or name in ("float32", "float64"):
            return name[0], self.size, 8 * self.size, 0, 1, False, None
        return "x", self.size, 0, 0, 1, False, self._pack

    def _takes_array(self, value: object) -> bool:
        may_point = self._kind & _POINTER or (self.type is None and not self._kind)
        return bool(may_point) and self.size == 8 and source_of(value) is not None

    def _pack(self, value: Any, work: Work | None = None) -> bytes:
        if self._takes_array(value):
            if work is None:
                raise TypeError("the quick path cannot order an array for a parameter of no type")
            return self._address_of(value, work).to_bytes(8, "little")
        if self._kind & _POINTER or (self.type is None and not self._kind and self.size == 8):
            ctypes = sys.modules.get("ctypes")
            if value is None or (ctypes and isinstance(value, ctypes.c_void_p)):
                return (0 if value is None else value.value or 0).to_bytes(8, "little")
        if self._kind == _POINTER:
            raise TypeError(
                f"{self._label} takes an array, None or a ctypes.c_void_p, but is given "
                + one_of_type(value)
            )
        if self._dtype is not None and self._lanes == 1 and self._dtype._code:
            _note_number(value)
            is_unsigned = self.type is None and self._kind == _INTEGER and _is_unsigned(value)
            if is_unsigned or (self._takes_either_sign and _is_positive(value)):
                return pack(NAMED[f"u{self._dtype}"], value, self._label)
            return pack(self._dtype, value, self._label)
        if self._kind == _POINTER | _INTEGER:
            return pack(NAMED["uint64" if _is_unsigned(value) else "int64"], value, self._label)
        return self._pack_aggregate(value)

    def _address_of(self, array: object, work: Work) -> int:
        label = self._label
        view = work.view(label, array, writes=self._writes)
        if self._takes and not any(view.dtype is dtype for dtype in self._takes):
            raise TypeError(
                f"{label} takes an array of {' or '.join(map(str, self._takes))}, but is given one "
                f"of {view.dtype}: convert the array"
            )
        if self._points_to_struct and (misfit := self._misfit(view.dtype)):
            raise TypeError(f"{label} {misfit}")
        require_contiguous(label, view)
        if self._writes:
            unknown = "is not known to be const (give Module.kernel() its parameters)"
            require_writable(label, view, "does not point to const" if self.type else unknown)
        if view.address % self._alignment and view.nbytes:
            raise ValueError(
                f"{label} takes an address that is a multiple of {self._alignment}, but is given "
                f"an array at {view.address:#x}"
            )
        return view.address

    def _pack_aggregate(self, value: Any) -> bytes:
        dtype, label = self._dtype, self._label
        if dtype is not None and self._lanes > 1:
            number = as_number(value)
            if isinstance(number, complex) and self._lanes == 2 and dtype.name in _COMPLEX:
                value = number.real, number.imag
            elif getattr(value, "shape", None) == (self._lanes,) and hasattr(value, "tolist"):
                value = value.tolist()
            if not isinstance(value, tuple | list) or len(value) != self._lanes:
                raise TypeError(f"{label} takes a tuple of {self._lanes} numbers, not {value!r}")
            return b"".join(pack(dtype, item, label) for item in value)
        is_number = self._layout is not None and as_number(value) is not None
        data = None if is_number else _bytes_of(value)
        if data is None:
            scalar = "" if self._layout else "scalar or "
            raise TypeError(
                f"{label} has no type that {one_of_type(value)} converts to: pass its {self.size} "
                f"bytes, as a NumPy {scalar}record, a ctypes object or bytes"
            )
        if len(data) != self.size:
            is_record = getattr(getattr(value, "dtype", None), "names", None)
            advice = ": give its dtype the struct's fields, and align=True" if is_record else ""
            raise TypeError(f"{label} takes {self.size} bytes, but is given {len(data)}{advice}")
        return data


def _bytes_of(value: Any) -> bytes | None:
    """None for what has none that a device could use, such as the addresses of objects."""
    try:
        if hasattr(value, "dtype") and hasattr(value, "tobytes"):
            dtype = value.dtype
            is_usable = dtype.isnative and not dtype.hasobject and dtype.kind != "U"
            return bytes(value.tobytes()) if is_usable else None
        view = memoryview(value)
    except TypeError:
        return None
    return None if "O" in re.sub(r":[^:]*:", "", view.format) else view.tobytes()


def _is_positive(value: object) -> bool:
    number = as_number(value)
    return isinstance(number, int) and number > 0


def _is_unsigned(value: object) -> bool:
    """Where the code does not record an integer's sign, a NumPy scalar can say it."""
    return getattr(getattr(value, "dtype", None), "kind", None) == "u"


def _note_number(value: Any) -> None:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic) and value.dtype.char in "bhilqBHILQefd":
        quick_numbers[type(value)] = value.dtype.kind != "f"
