"""Kernels and their launches."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

from . import _core
from ._array import Array
from ._declarations import Declared, declared, last_list, split_list
from ._device import Device, Stream, as_device, interruptibly, scope
from ._parameters import Layout, Parameter, own_type, quick_numbers
from ._sources import quick_libraries
from ._work import Work, choose_device, choose_stream

if TYPE_CHECKING:
    from ._module import Code

Axes = SupportsIndex | Sequence[SupportsIndex]

_FOLD_BLOCK, _FOLD_GRID, _FOLD_IN_GRAPHS = 1, 2, 16
_MOST_FOLDED = 64

_core.launch_setup(Array, Stream, scope.get, quick_libraries, quick_numbers)


class KernelInfo(NamedTuple):
    """A kernel as it was compiled for one device."""

    symbol: str
    parameters: tuple[Parameter, ...]
    max_block_threads: int
    static_shared_bytes: int
    registers: int
    warp_size: int


def _count(kernel: str, keyword: str, given: Any, limit: int = 1 << 32) -> int:
    try:
        count = operator.index(given)
    except TypeError:
        raise TypeError(f"{kernel}: {keyword} takes integers, but is given {given!r}") from None
    if not 0 <= count < limit:
        raise ValueError(f"{kernel}: {keyword} cannot be {count}")
    return count


def _axes(kernel: str, keyword: str, given: Any, limit: int) -> tuple[int, int, int]:
    has_axes = isinstance(given, Sequence) or getattr(given, "ndim", 0) > 0
    items = list(given) if has_axes else [given]
    if not 1 <= len(items) <= 3:
        raise ValueError(f"{kernel}: {keyword} has one to three sizes, but is given {given!r}")
    x, y, z = (_count(kernel, keyword, item, limit) for item in [*items, 1, 1][:3])
    return x, y, z


class Kernel(_core.Launcher):
    """A kernel of a module, for any device. Calling it queues a launch:

        kernel(*arguments, grid, block, shared_bytes=0, stream=None, cooperative=False)

    `grid` counts blocks and `block` threads, each as an integer or as a tuple of up to three.
    """

    __module__ = "gpuplex"

    def __init__(self, code: Code, name: str, parameters: str | None) -> None:
        self.name = name
        self._code, self._parameters = code, parameters
        self._given = None if parameters is None else [declared(p) for p in split_list(parameters)]
        self._handle = _core.module_kernel(code.handle, name)
        self._infos: dict[Device, KernelInfo] = {}
        self._plans: dict[Device, object] = {}
        super().__init__(self._plans, code.quick_variables)

    def __repr__(self) -> str:
        return f"<gpuplex.Kernel {self.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Kernel, (self._code, self.name, self._parameters)

    if TYPE_CHECKING:

        def __call__(
            self,
            *arguments: object,
            grid: Axes,
            block: Axes,
            shared_bytes: int = 0,
            stream: Stream | Any = None,
            cooperative: bool = False,
        ) -> None: ...

    def info(self, device: Device | str | None = None) -> KernelInfo:
        """Compiles and loads the kernel if need be."""
        place = as_device(device)
        info = self._infos.get(place)
        if info is None:
            info = interruptibly(self._describe, place)
            quick = tuple(parameter._quick() for parameter in info.parameters)
            self._plans.setdefault(place, _core.launch_plan(self._handle, quick))
            self._infos[place] = info
        return info

    def _describe(self, device: Device) -> KernelInfo:
        symbol, signature, layout, *figures = _core.kernel_info(self._handle, device._handle)
        found = self._declarations(signature, len(layout), device)
        parameters = tuple(
            Parameter(self.name, index, size, kind, type_ or None, name)
            for index, ((size, kind), (type_, name)) in enumerate(zip(layout, found, strict=True))
        )
        for parameter in parameters if self._given else ():
            if not parameter._is_plausible():
                raise TypeError(
                    f"{parameter._label} was compiled as another type, of {parameter.size} bytes"
                )
        self._learn_layouts(parameters, device)
        return KernelInfo(symbol, parameters, *figures)

    def _learn_layouts(self, parameters: tuple[Parameter, ...], device: Device) -> None:
        """Compiled code shows neither the size of what is pointed to, nor an enumeration's sign.
        A GPU's may not even tell an enumeration from a struct."""
        asked: dict[Parameter, str] = {}
        for parameter in parameters:
            name, points = own_type(parameter.type or "") or ("", False)
            if name and not points and not parameter._kind and self._code.is_struct(name, device):
                parameter._take_layout(Layout(parameter.size, 1))
            elif name:
                asked[parameter] = name
        layouts = self._code.layouts(set(asked.values()), device)
        for parameter, name in asked.items():
            if layout := layouts[name]:
                parameter._take_layout(layout)

    def _declarations(self, signature: str | None, count: int, device: Device) -> list[Declared]:
        """The compiler's word on the types comes first, then the caller's."""
        if self._given is not None and len(self._given) != count:
            raise TypeError(f"{self.name} has {count} parameters, not {len(self._given)}")
        written = self._given or self._code.declaration(self.name, count)
        names = [item.name for item in written] if written else [None] * count
        if signature is not None:
            types = last_list(signature)
        elif self._given is not None:
            types = [item.type for item in self._given]
        else:
            types = self._code.types_of_c_kernel(self.name, written, device) if count else []
        if len(types) != count:
            types = [""] * count
        return [Declared(*pair) for pair in zip(types, names, strict=True)]

    def _launch(
        self,
        *arguments: object,
        grid: Any = None,
        block: Any = None,
        shared_bytes: int = 0,
        stream: Any = None,
        cooperative: bool = False,
        **unknown: object,
    ) -> None:
        name = self.name
        if unknown or grid is None or block is None:
            problem = f"has no keyword `{min(unknown)}`" if unknown else "needs `grid` and `block`"
            raise TypeError(
                f"{name} {problem}: write kernel(x, y, n, grid=blocks, block=threads), and "
                "perhaps shared_bytes=, stream= or cooperative="
            )
        blocks, threads = _axes(name, "grid", grid, 1 << 63), _axes(name, "block", block, 1 << 32)
        dims = ((0, 1, 1) if 0 in blocks else blocks), threads
        shared = _count(name, "shared_bytes", shared_bytes)
        device = choose_device(arguments, stream)
        parameters = self.info(device).parameters
        if len(arguments) != len(parameters):
            listed = ", ".join(str(p) or f"{p.size} bytes" for p in parameters)
            raise TypeError(
                f"{name}({listed}) takes {len(parameters)} arguments, but is given {len(arguments)}"
            )
        work = Work(choose_stream(device, arguments, stream))
        values = tuple(p._pack(v, work) for p, v in zip(parameters, arguments, strict=True))
        self._code.use_variables(work)
        handle = work.stream._handle
        work.run(
            lambda: _core.launch(handle, self._handle, *dims, shared, cooperative, values),
            self._code,
        )

    def specialize(
        self, *parameters: str | int, block: bool = False, grid: bool = False, graphs: bool = False
    ) -> None:
        """Compiles a variant for each set of values that these parameters are launched with.

        Give their names or their positions. `block` and `grid` fold those sizes in too.
        `graphs` also folds launches that are being captured, and promises that their arguments
        will not be changed in the graph. A call replaces the marks of the one before.
        """
        marked = 0
        for given in parameters:
            index = self._position(given) if isinstance(given, str) else operator.index(given)
            if not 0 <= index < _MOST_FOLDED:
                raise ValueError(f"{self.name}: only parameters 0 to 63 can be folded, not {index}")
            marked |= 1 << index
        flags = _FOLD_BLOCK * block | _FOLD_GRID * grid | _FOLD_IN_GRAPHS * graphs
        _core.kernel_specialize(self._handle, marked, flags)

    def _position(self, name: str) -> int:
        written = self._given or self._code.declaration(self.name, None)
        names = [item.name for item in written or ()]
        if name not in names:
            known = ", ".join(filter(None, names)) or "none that are known by name; give positions"
            raise ValueError(f"{self.name} has no parameter `{name}`; it has {known}")
        return names.index(name)

    def suggest_block(self, shared_bytes: int = 0, device: Device | str | None = None) -> int:
        """The block size that keeps the most threads resident."""
        place = as_device(device)
        self.info(place)
        shared = _count(self.name, "shared_bytes", shared_bytes)
        return _core.kernel_suggest_block(self._handle, place._handle, shared)

    def resident_blocks(
        self, block: int, shared_bytes: int = 0, device: Device | str | None = None
    ) -> int:
        """How many such blocks the device runs at once: the limit of a cooperative launch."""
        place = as_device(device)
        self.info(place)
        sizes = _count(self.name, "block", block), _count(self.name, "shared_bytes", shared_bytes)
        return _core.kernel_resident_blocks(self._handle, place._handle, *sizes)
