"""Modules, and what their source says about their kernels."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, Unpack

from . import _core, _declarations
from ._array import Array, Shape, _as_sizes
from ._declarations import Declared
from ._device import Device, Stream, as_device, current_stream, interruptibly
from ._dtypes import NAMED, DType, as_dtype, one_of_type
from ._errors import CompileError, Error, UnavailableError
from ._kernel import Kernel
from ._memory import Memory
from ._parameters import Layout, Parameter, is_built_in
from ._work import Work

StrPath = str | os.PathLike[str]

_FAST_MATH, _NO_CONTRACT, _LINE_INFO = 1, 2, 4
_FAST_MATH_OPTIONS = {"--use_fast_math", "-use_fast_math"}
_SECOND_OPTION = re.compile(r"\s(-[DUI]\S|-O\d|-std=|--\w)")

# This follows the source when the compiler is asked. Its answers are in the kernels' symbols.
_PROBES = """
template <int, class> __global__ void gpuplex_signature() {}
template <int, int, int, int> __global__ void gpuplex_layout() {}
template <class gpuplex_T, bool = __is_enum(gpuplex_T)> struct gpuplex_sign {
  static constexpr int gpuplex_value = 0;
};
template <class gpuplex_T> struct gpuplex_sign<gpuplex_T, true> {
  typedef __underlying_type(gpuplex_T) gpuplex_U;
  static constexpr int gpuplex_value = gpuplex_U(-1) > gpuplex_U(0) ? 2 : 1;
};
template <class gpuplex_T, class = void> struct gpuplex_facts {
  static constexpr int gpuplex_size = 0, gpuplex_align = 0, gpuplex_enum = 0;
};
template <class gpuplex_T> struct gpuplex_facts<gpuplex_T, decltype(void(sizeof(gpuplex_T)))> {
  static constexpr int gpuplex_size = sizeof(gpuplex_T), gpuplex_align = alignof(gpuplex_T),
                       gpuplex_enum = gpuplex_sign<gpuplex_T>::gpuplex_value;
};
"""


class Options(TypedDict, total=False):
    name: str | None
    options: Iterable[str]
    defines: Mapping[str, object]
    include_dirs: Iterable[StrPath]
    headers: Mapping[str, str]
    instances: Iterable[str]
    fast_math: bool
    contract: bool
    line_info: bool


class _Recipe(NamedTuple):
    """The arguments of _core.module_create() that follow the source."""

    name: str | None
    flags: int
    options: tuple[str, ...]
    include_dirs: tuple[str, ...]
    headers: tuple[str, ...]  # names and texts in turn
    instances: tuple[str, ...]


def as_strings(keyword: str, given: Iterable[Any]) -> tuple[str, ...]:
    if isinstance(given, str | bytes | os.PathLike):
        raise TypeError(f"`{keyword}` takes a list, as in {keyword}=[{given!r}]")
    return tuple(map(os.fspath, given))


def _options(given: Iterable[str]) -> tuple[str, ...]:
    if isinstance(given, str):
        raise TypeError(f"`options` takes a list, as in options={shlex.split(given)}")
    options = as_strings("options", given)
    for option in filter(_SECOND_OPTION.search, options):
        raise ValueError(f"`options` takes one word for each, as in {shlex.split(option)}")
    return options


def _define(name: str, value: Any) -> str:
    is_bool = isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b"
    return f"-D{name}" if value is None else f"-D{name}={int(value) if is_bool else value}"


def _recipe(given: Options) -> _Recipe:
    for keyword in given.keys() - Options.__optional_keys__:
        raise TypeError(f"a module has no option `{keyword}`; see help(gpuplex.Module)")
    defines = [_define(*item) for item in given.get("defines", {}).items()]
    options = _options(given.get("options", ()))
    is_fast = bool(given.get("fast_math") or _FAST_MATH_OPTIONS.intersection(options))
    flags = _FAST_MATH * is_fast | _LINE_INFO * bool(given.get("line_info"))
    return _Recipe(
        given.get("name"),
        flags | _NO_CONTRACT * (not given.get("contract", True)),
        (*(option for option in options if option not in _FAST_MATH_OPTIONS), *defines),
        tuple(map(os.path.abspath, as_strings("include_dirs", given.get("include_dirs", ())))),
        tuple(text for header in given.get("headers", {}).items() for text in header),
        as_strings("instances", given.get("instances", ())),
    )


class Code:
    """What a module shares with its kernels, which do not refer to the module itself."""

    def __init__(self, contents: str | bytes, recipe: _Recipe, handle: object = None) -> None:
        """Takes source or an image. `handle` is the module, if it has been made already."""
        if handle is not None:
            self.handle = handle
        elif isinstance(contents, str):
            self.handle = _core.module_create(contents, b"", *recipe)
        else:
            self.handle = _core.module_from_image(contents)
        self._contents, self._recipe = contents, recipe
        self._source = contents if isinstance(contents, str) else None
        self._probes: list[object] = []
        self._probed: dict[tuple[Device, str], list[str]] = {}
        self._layouts: dict[tuple[Device, str], Layout | None] = {}
        # Any launch may use any variable, so they count as one piece of memory on each device.
        self.variables: dict[Device, Memory] = {}
        self.quick_variables: dict[Device, list[Stream]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Code, (self._contents, self._recipe)

    def __deepcopy__(self, memo: object) -> Code:
        """A copy of something that has a kernel, such as a layer, shares the compiled code."""
        return self

    def use_variables(self, work: Work) -> None:
        if work.device in self.variables:
            work.use(self.variables[work.device], writes=True)

    @functools.cached_property
    def _text(self) -> str:
        headers = self._recipe.headers[1::2]
        return "\n".join(map(_declarations.strip_comments, (self._source or "", *headers)))

    def declaration(self, kernel: str, count: int | None) -> list[Declared] | None:
        """The kernel's parameters as they were written, unless there are rival lists."""
        found = [d for d in _declarations.find(self._text, kernel) if count in (None, len(d))]
        return found[0] if found and all(other == found[0] for other in found) else None

    def is_struct(self, type_: str, device: Device) -> bool:
        """Whether a parameter that was not compiled as a number is plainly a struct."""
        name = re.escape(type_.partition("<")[0].rpartition("::")[2])
        keys = re.findall(rf"\b(enum|enum\s+\w+|struct|class|union)\s+{name}\b", self._text)
        return device.is_cpu or (bool(keys) and not any(key.startswith("enum") for key in keys))

    def layouts(self, types: set[str], device: Device) -> dict[str, Layout | None]:
        """None for a type that is incomplete or cannot be named, and where there is no source."""
        new = sorted(type_ for type_ in types if (device, type_) not in self._layouts)
        groups = [new, *([type_] for type_ in new if len(new) > 1)]
        for group in groups if new and self._source is not None else ():
            with contextlib.suppress(CompileError, UnavailableError):
                self._probe_layouts(group, device)
                if group is new:
                    break
        return {type_: self._layouts.setdefault((device, type_), None) for type_ in types}

    def _probe_layouts(self, types: list[str], device: Device) -> None:
        facts = "gpuplex_size", "gpuplex_align", "gpuplex_enum"
        questions = [", ".join(f"gpuplex_facts<{t} >::{fact}" for fact in facts) for t in types]
        answers = self._ask("gpuplex_layout", questions, device)
        for type_, answer in zip(types, answers, strict=True):
            _, size, alignment, sign = map(int, re.findall(r"\d+", answer))
            integer = NAMED.get(f"{'u' * (sign == 2)}int{8 * size}") if sign else None
            self._layouts[device, type_] = Layout(size, alignment, integer) if size else None

    def types_of_c_kernel(
        self, kernel: str, written: list[Declared] | None, device: Device
    ) -> list[str]:
        """The symbol of an extern "C" kernel does not show its types. Where the source leaves any
        doubt, they are read from the symbol of a template that is compiled for the purpose."""
        if self._source is None:
            return []
        if written and self._is_literal(written):
            return [item.type for item in written]
        if (device, kernel) not in self._probed:
            spaces = re.findall(r"\bnamespace\s+([\w:]+)\s*\{", self._text)
            using = "".join(f"using namespace {space};\n" for space in spaces)
            tries = (self._c_kernels(kernel, device), ""), ((kernel,), ""), ((kernel,), using)
            for kernels, preamble in dict.fromkeys(tries):
                with contextlib.suppress(CompileError):
                    self._probe_signatures(kernels, preamble, device)
                    break
        macros = self._defined(r"#\s*define\s+\w+")
        guessed = [item.type if macros.isdisjoint(_words(item)) else "" for item in written or ()]
        return self._probed.get((device, kernel), guessed)

    def types_for_variable(self, name: str, device: Device) -> tuple[DType, ...]:
        """Those that a pointer to its elements takes. Empty if any will do, or none is known."""
        if (device, name) not in self._probed and self._source is not None:
            self._probed[device, name] = []
            with contextlib.suppress(CompileError, UnavailableError):
                answers = self._ask("gpuplex_signature", [f"void (*)(decltype({name}) *)"], device)
                self._probed[device, name] = _declarations.split_list(
                    answers[0].partition("(*)(")[2]
                )
        pointers = self._probed.get((device, name), [])
        return Parameter(name, 0, 8, 0, pointers[0], None)._takes if pointers else ()

    def _c_kernels(self, kernel: str, device: Device) -> tuple[str, ...]:
        """The others that can be found too, so that one compilation serves them all."""
        found = {kernel}
        for name in _declarations.possible_kernels(self._text):
            with contextlib.suppress(Error):
                symbol = _core.kernel_info(_core.module_kernel(self.handle, name), device._handle)[
                    0
                ]
                if symbol == name and (device, name) not in self._probed:
                    found.add(name)
        return tuple(sorted(found))

    def _probe_signatures(self, kernels: tuple[str, ...], preamble: str, device: Device) -> None:
        questions = [f"decltype(&{name})" for name in kernels]
        answers = self._ask("gpuplex_signature", questions, device, preamble)
        for name, answer in zip(kernels, answers, strict=True):
            self._probed[device, name] = _declarations.split_list(answer.partition("(*)(")[2])

    def _ask(
        self, template: str, questions: list[str], device: Device, preamble: str = ""
    ) -> list[str]:
        """The signatures of one of _PROBES with these arguments. The source's macros must not
        change the question, so those that it might meet are taken away."""
        instances = tuple(f"{template}<{i}, {question}>" for i, question in enumerate(questions))
        used = sorted(set(_declarations.words(" ".join([_PROBES, *questions]))) - {"defined"})
        undefine = "".join(f"#undef {word}\n" for word in used if not word.startswith("__"))
        source = f"{self._source}\n\n{preamble}{undefine}{_PROBES}"
        probe = _core.module_create(source, b"", *self._recipe._replace(instances=instances))
        self._probes.append(probe)  # Unloading it would wait for the device.
        kernels = (_core.module_kernel(probe, instance) for instance in instances)
        return [_core.kernel_info(kernel, device._handle)[1] or "" for kernel in kernels]

    def _defined(self, definition: str) -> set[str]:
        """The last words of such definitions in the source, and the macros of the options."""
        found = {_declarations.words(text)[-1] for text in re.findall(definition, self._text)}
        return found | set(re.findall(r"-D(\w+)", " ".join(self._recipe.options)))

    def _has_unseen_text(self) -> bool:
        """Whether the preprocessor may drop text, or bring in a header of the program's own."""
        options = (re.fullmatch(r"(?:\w+:)?-I(.+)", option) for option in self._recipe.options)
        folders = (*self._recipe.include_dirs, *(match[1] for match in options if match))
        names = re.findall(r"#\s*include\s*<([^>]+)>", self._text)
        return bool(re.search(r"#\s*(if|include(?!\s*<))", self._text)) or any(
            os.path.exists(os.path.join(folder, name)) for folder in folders for name in names
        )

    def _is_literal(self, written: list[Declared]) -> bool:
        macros = self._defined(r"#\s*define\s+\w+")
        types = self._defined(r"\btypedef\b[^;]*|\b(?:using|struct|class)\s+\w+")
        return not self._has_unseen_text() and all(
            is_built_in(item.type)
            and macros.isdisjoint(_words(item))
            and types.isdisjoint(_declarations.words(item.type))
            for item in written
        )


def _words(parameter: Declared) -> list[str]:
    return _declarations.words(f"{parameter.type} {parameter.name or ''}")


class Module:
    """Kernels and variables, for any device. Nothing is compiled until its first use on one.

    name          the file name in the compiler's messages
    options       compiler options, one word each; "cuda:--maxrregcount=64" is for one backend
    defines       macros, as a dict
    include_dirs  folders to search for headers
    headers       headers held in memory, as a dict from name to text
    instances     template kernels to compile with the module, such as "reduce<float,256>"
    fast_math     trade precision for speed
    contract      False never fuses a multiplication with an addition
    line_info     for profilers and debuggers
    """

    __module__ = "gpuplex"

    def __init__(self, source: str, **options: Unpack[Options]) -> None:
        if not isinstance(source, str):
            raise TypeError(
                f"Module() takes source text, not {one_of_type(source)}: see Module.from_file() "
                "and Module.from_bytes()"
            )
        if re.fullmatch(r"[^\n(]*\.(cu|hip|ptx|cubin|fatbin)", source):
            raise ValueError(f"Module() takes source text: for {source}, use Module.from_file()")
        self._adopt(Code(source, _recipe(options)))

    def _adopt(self, code: Code) -> Module:
        self._code = code
        self._kernels: dict[str, Kernel] = {}
        return self

    @staticmethod
    def from_file(path: StrPath, **options: Unpack[Options]) -> Module:
        """Reads source, PTX, a cubin, a fatbin, an AMD code object or what save() gave."""
        recipe = _recipe(options)
        handle = _core.module_create(None, os.fsencode(path), *recipe)
        file = Path(path).absolute()
        data = file.read_bytes() if file.is_file() else b"\0"  # A pipe cannot be read again.
        is_source = b"\0" not in data and file.suffix != ".ptx"
        folders = (str(file.parent), *recipe.include_dirs)
        recipe = recipe._replace(name=recipe.name or file.name, include_dirs=folders)
        contents = data.decode("utf-8-sig", "replace") if is_source else data
        return object.__new__(Module)._adopt(Code(contents, recipe, handle))

    @staticmethod
    def from_bytes(image: bytes | bytearray | memoryview) -> Module:
        """Takes compiled code of any kind that from_file() reads."""
        return object.__new__(Module)._adopt(Code(memoryview(image).tobytes(), _recipe({})))

    def __getitem__(self, name: str) -> Kernel:
        """A kernel, such as "axpy", "ns::axpy" or "reduce<float,256>"."""
        kernel = self._kernels.get(name)
        if kernel is None:
            kernel = self._kernels.setdefault(name, Kernel(self._code, name, None))
        return kernel

    __iter__ = None  # Python would otherwise try the indices 0, 1 and so on.

    def kernel(self, name: str, parameters: str | None = None) -> Kernel:
        """The same. `parameters`, such as "const float *x, int n", gives the names and types that
        compiled code does not record for an extern "C" kernel."""
        return self[name] if parameters is None else Kernel(self._code, name, parameters)

    def load(self, device: Device | str | None = None) -> None:
        """Compiles and loads now what the first launch would."""
        interruptibly(_core.module_load, self._code.handle, as_device(device)._handle)

    def save(self, targets: Iterable[str]) -> bytes:
        """Compiles for targets such as "cuda:sm_90", "hip:gfx942" and "host", with no device."""
        return interruptibly(_core.module_save, self._code.handle, as_strings("targets", targets))

    def variable(
        self,
        name: str,
        dtype: Any,
        shape: Shape | None = None,
        *,
        device: Device | str | None = None,
    ) -> Array:
        """A __device__ or __constant__ variable, as an array that keeps the module loaded."""
        place, code, wanted = as_device(device), self._code, as_dtype(dtype)
        address, nbytes = interruptibly(_core.module_variable, code.handle, place._handle, name)
        sizes = (nbytes // wanted.itemsize,) if shape is None else _as_sizes(shape)
        if math.prod(sizes) * wanted.itemsize != nbytes or any(size < 0 for size in sizes):
            raise ValueError(f"{name} has {nbytes} bytes, which is not {wanted}{list(sizes)}")
        takes = interruptibly(code.types_for_variable, name, place)
        if takes and not any(wanted is dtype for dtype in takes):
            raise TypeError(f"{name} holds {' or '.join(map(str, takes))}, not {wanted}")
        if place not in code.variables:
            stream = current_stream(place)
            for other in place._live_streams():  # Launches were not followed until now.
                if not other.is_capturing:
                    stream._follow(other)
            memory = code.variables.setdefault(place, Memory(stream, owner=code.handle))
            code.quick_variables[place] = memory.quick
        return Array._over(code.variables[place], address, wanted, sizes)
