"""Where arrays come from. A source reads one library's arrays, and knows its rules for streams."""

from __future__ import annotations

import gc
import math
import re
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._device import Device, Stream, library_streams
from ._dtypes import DType, as_dtype, of_dlpack
from ._holding import hold, hold_once_dropped, sweep_on_collect

if TYPE_CHECKING:
    from ._memory import Memory

# A backend and an ordinal. The ordinal is None for memory that all the backend's devices reach.
Place = tuple[str, int | None]
HOST: Place = ("host", 0)

# For the quick path in launch.c: the types of arrays that it can read, and how.
quick_libraries: dict[type, tuple[object, ...]] = {}


def dense_strides(shape: Sequence[int], itemsize: int) -> tuple[int, ...]:
    strides = [itemsize] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * max(shape[axis], 1)
    return tuple(strides)


class View:
    """An array's layout, and what work on it has to observe."""

    def __init__(
        self,
        address: int,
        dtype: DType,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        readonly: bool = False,
    ) -> None:
        self.address = address
        self.dtype = dtype
        self.shape = tuple(shape)
        self._strides = strides
        self.readonly = readonly
        self.label = ""  # the parameter that it was given for
        self.is_written = False
        self.memory: Memory | None = None  # of a gpuplex.Array
        self.keeper: object = None  # keeps another library's memory alive
        self.peer: Stream | None = None  # where its library works: before and after ours
        self.waits = False  # its library's next use cannot be ordered, so the call has to wait

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes."""
        if self._strides is None:
            return dense_strides(self.shape, self.dtype.itemsize)
        return tuple(self._strides)

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_contiguous(self) -> bool:
        if self._strides is None or 0 in self.shape:
            return True
        dense = dense_strides(self.shape, self.dtype.itemsize)
        return all(
            n == 1 or a == b for n, a, b in zip(self.shape, self._strides, dense, strict=True)
        )

    @property
    def span(self) -> tuple[int, int]:
        """Its lowest address, and the one after its highest."""
        if 0 in self.shape:
            return self.address, self.address
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        low = self.address + sum(reach for reach in reaches if reach < 0)
        return low, low + sum(map(abs, reaches)) + self.dtype.itemsize


class Source:
    def place(self, array: Any) -> Place:
        raise NotImplementedError

    def view(self, array: Any, stream: Stream) -> View:
        """`stream` is on a device that reaches the array, and is about to use it."""
        raise NotImplementedError

    def current_stream(self, device: Device) -> Stream | None:
        return None

    def keep(self, view: View, stream: Stream) -> None:
        """Stops the memory from being reused before the work on `stream` is done."""
        hold(stream, view.keeper, view.nbytes)

    def note_write(self, array: Any) -> None:
        """Tells the library that work which writes the array has been queued."""


class NumPy(Source):
    def place(self, array: Any) -> Place:
        return HOST

    def view(self, array: Any, stream: Stream) -> View:
        # An array from broadcast_arrays() is read-only here, whatever its flags say.
        interface = array.__array_interface__
        address, readonly = interface["data"]
        view = View(address, as_dtype(array.dtype), array.shape, interface["strides"], readonly)
        view.keeper, view.waits = array, True
        return view


class Streamed(Source):
    """A library with a current stream, and an allocator that reuses memory in a stream's order."""

    def __init__(
        self, peek: Callable[[Any], object] | None, stream_on: object, note_write: object = None
    ) -> None:
        """Without `peek`, launch.c reads the attributes of CuPy's arrays. `stream_on` takes a
        device's ordinal, and gives the current stream's handle or what has it as `ptr`."""
        self._dtype_bits: dict[object, int] = {}
        self._devices: dict[int, Device] = {}
        self._quick = (
            peek,
            stream_on,
            self.keep_array,
            self._dtype_bits,
            self._devices,
            note_write,
        )

    def keep(self, view: View, stream: Stream) -> None:
        """The library's current stream is behind the work by now."""
        assert view.peer is not None
        self.keep_array(view.keeper, view.peer)

    def keep_array(self, array: Any, stream: Stream) -> None:
        """As keep(), for a launch on the library's current stream."""
        raise NotImplementedError

    def teach_quick_path(self, array: Any, view: View, device: Device) -> None:
        self._dtype_bits[array.dtype] = view.dtype._bit
        self._devices[device.ordinal] = device
        quick_libraries[type(array)] = self._quick


def _peek_tensor(t: Any) -> tuple[int, int, object, bool]:
    dtype = t.dtype
    is_pending = t.is_neg() or (dtype.is_complex and t.is_conj())
    return t.data_ptr(), t.get_device(), dtype, t.is_cuda and t.is_contiguous() and not is_pending


class Torch(Streamed):
    def __init__(self, torch: Any) -> None:
        self._increment_version = torch.autograd.graph.increment_version
        stream_on = getattr(torch._C, "_cuda_getCurrentRawStream", None)
        super().__init__(_peek_tensor, stream_on, self._increment_version)
        self._torch = torch
        self._backend = "hip" if torch.version.hip else "cuda"

    def place(self, array: Any) -> Place:
        if array.is_cuda:
            return self._backend, array.get_device()
        return HOST if array.is_cpu else (array.device.type, array.device.index or 0)

    def view(self, array: Any, stream: Stream) -> View:
        if array.layout is not self._torch.strided or array.is_nested or array.is_quantized:
            raise BufferError("it is not a dense tensor of plain numbers")
        if array.is_conj():
            raise BufferError("its conjugation is pending: call resolve_conj() on it")
        if array.is_neg():
            raise BufferError("its negation is pending: call resolve_neg() on it")
        dtype = as_dtype(array.dtype)
        strides = None if array.is_contiguous() else [s * dtype.itemsize for s in array.stride()]
        view = View(array.data_ptr(), dtype, array.shape, strides)
        if not view.address and view.nbytes:
            raise BufferError("it has no memory of its own")
        view.keeper, view.waits = array, not array.is_cuda
        if array.is_cuda:
            view.peer = self.current_stream(stream.device)
            self.teach_quick_path(array, view, stream.device)
        return view

    def current_stream(self, device: Device) -> Stream | None:
        cuda = self._torch.cuda
        if device.backend != self._backend or not cuda.is_initialized():
            return None
        native = self._torch._C._cuda_getCurrentRawStream(device.ordinal)
        if not native:
            return device.default_stream
        return device._wrapped.get(native) or device._wrap(
            native, cuda.current_stream(device.ordinal)
        )

    def keep_array(self, array: Any, stream: Stream) -> None:
        """PyTorch's allocator does the holding."""
        if stream._torch is None:
            stream._torch = self._torch.cuda.current_stream(stream.device.ordinal)
        array.record_stream(stream._torch)

    def note_write(self, array: Any) -> None:
        """Autograd then refuses a tensor that it had saved, as after its own writes in place."""
        self._increment_version(array)


class CuPy(Streamed):
    def __init__(self, cupy: Any) -> None:
        super().__init__(None, cupy.cuda.get_current_stream)
        self._get_current_stream = cupy.cuda.get_current_stream
        self._backend = "hip" if cupy.cuda.runtime.is_hip else "cuda"
        gc.callbacks.append(sweep_on_collect)

    def place(self, array: Any) -> Place:
        return self._backend, array.data.device_id if array.size else None

    def view(self, array: Any, stream: Stream) -> View:
        strides = None if array.flags.c_contiguous else array.strides
        view = View(array.data.ptr, as_dtype(array.dtype), array.shape, strides)
        view.keeper, view.peer = array, self.current_stream(stream.device)
        self.teach_quick_path(array, view, stream.device)
        return view

    def current_stream(self, device: Device) -> Stream | None:
        if device.backend != self._backend:
            return None
        current = self._get_current_stream(device.ordinal)
        return device._wrap(current.ptr, current) if current.ptr else device.default_stream

    def keep_array(self, array: Any, stream: Stream) -> None:
        """CuPy's pool hands memory back to the stream that allocated it, and does not say which
        that is. One with `non_blocking` does not wait even for the default stream."""
        if stream.native:
            hold(stream, array, array.nbytes)
            return
        owner = array if array.base is None else array.base
        if id(owner) not in stream._watched:
            hold_once_dropped(stream, owner, owner.data, owner.nbytes)


# DLPack's device types. The second of each GPU's is pinned memory, and the last is managed.
_DLPACK_PLACES = {1: "host", 2: "cuda", 3: "cuda", 10: "hip", 11: "hip", 13: "cuda"}
DLPACK_DEVICE_TYPES = {"host": 1, "cuda": 2, "hip": 10}
DLPACK_READ_ONLY = 1
DLPACK_IS_COPY = 2


class DLPack(Source):
    """The producer puts our stream behind its own, but does not say which that is."""

    def __init__(self, is_immutable: bool) -> None:
        self._is_immutable = is_immutable

    def place(self, array: Any) -> Place:
        kind, ordinal = array.__dlpack_device__()
        backend = _DLPACK_PLACES.get(int(kind), f"DLPack's device {int(kind)}")
        return HOST if backend == "host" else (backend, None if kind in (3, 11, 13) else ordinal)

    def view(self, array: Any, stream: Stream) -> View:
        native: int | None = stream.native or int(stream.device.backend == "cuda")
        if array.__dlpack_device__()[0] in (1, 3, 11):
            native = None
        try:
            capsule = array.__dlpack__(stream=native, max_version=(1, 0), copy=False)
        except TypeError:
            capsule = array.__dlpack__(stream=native)
        address, code, shape, steps, flags = _core.dlpack_read(capsule)
        dtype = of_dlpack(code)
        strides = steps and [step * dtype.itemsize for step in steps]
        readonly = self._is_immutable or bool(flags & (DLPACK_READ_ONLY | DLPACK_IS_COPY))
        view = View(address, dtype, shape, strides, readonly)
        view.keeper = (capsule, array)
        view.waits = stream.device.is_cpu or not self._is_immutable
        return view


class Jax(DLPack):
    """JAX has no DLPack for gpuplex's own platform, whose arrays are dense and row-major."""

    def __init__(self) -> None:
        super().__init__(is_immutable=True)

    @staticmethod
    def _own_place(array: Any) -> Place | None:
        match = re.fullmatch(r"GpuplexDevice\((.+):(\d+)\)", repr(getattr(array, "device", None)))
        return (match[1], int(match[2])) if match else None

    def place(self, array: Any) -> Place:
        if _is_instance(array, "jax.core", "Tracer"):
            raise BufferError("it has no values while JAX traces: launch outside jit() and grad()")
        return self._own_place(array) or super().place(array)

    def view(self, array: Any, stream: Stream) -> View:
        if not self._own_place(array):
            return super().view(array, stream)
        address = array.block_until_ready().unsafe_buffer_pointer()
        view = View(address, as_dtype(array.dtype), array.shape, readonly=True)
        # Nothing stops JAX from donating or deleting it afterwards.
        view.keeper, view.waits = array, True
        return view


class CudaArrayInterface(Source):
    def place(self, array: Any) -> Place:
        """The interface does not name the device, so the driver is asked."""
        import ctypes

        address = array.__cuda_array_interface__["data"][0]
        try:
            Device("cuda")
            driver = ctypes.CDLL("libcuda.so.1")
        except (OSError, RuntimeError):
            return "cuda", None
        if not address:
            return "cuda", None
        ordinal, device_ordinal = ctypes.c_int(), 9
        if driver.cuPointerGetAttribute(
            ctypes.byref(ordinal), device_ordinal, ctypes.c_uint64(address)
        ):
            return HOST
        return "cuda", ordinal.value

    def view(self, array: Any, stream: Stream) -> View:
        interface = array.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise BufferError("it has a mask")
        typestr = interface["typestr"]
        dtype = as_dtype(interface.get("descr", typestr) if "V" in typestr else typestr)
        address, readonly = interface["data"]
        view = View(address or 0, dtype, interface["shape"], interface.get("strides"), readonly)
        view.keeper = array
        if interface.get("stream") is None:
            view.waits = True
            # Before version 3 the interface could not name a stream, and meant the default one.
            if interface.get("version", 0) < 3:
                view.peer = stream.device.default_stream
        else:
            view.peer = Stream.wrap(interface["stream"], stream.device)
        return view


_streamed: dict[str, Streamed] = {}


def _library(name: str) -> Streamed | None:
    """None until that library has been imported in full."""
    source = _streamed.get(name)
    if source is None:
        module = sys.modules.get(name)
        if module is None or getattr(module.__spec__, "_initializing", False):
            return None
        source = _streamed.setdefault(name, Torch(module) if name == "torch" else CuPy(module))
    return source


def _stream_of(name: str) -> Callable[[Device], Stream | None]:
    def current(device: Device) -> Stream | None:
        source = _streamed.get(name) or _library(name)
        stream = source.current_stream(device) if source else None
        if source and stream and device._followed is not None:
            device._followed[name] = source._quick
        return stream

    return current


library_streams.update(torch=_stream_of("torch"), cupy=_stream_of("cupy"))

known_sources: dict[type, Source | None] = dict.fromkeys([int, float, bool, type(None)])
_CUDA_ARRAY_INTERFACE = CudaArrayInterface()


def _is_instance(value: object, package: str, name: str) -> bool:
    kind = getattr(sys.modules.get(package), name, None)
    return kind is not None and isinstance(value, kind)


def source_of(value: Any) -> Source | None:
    """None for what is not an array."""
    kind = type(value)
    if kind in known_sources:
        return known_sources[kind]
    source: Source | None = None
    if _is_instance(value, "numpy", "ndarray"):
        source = NumPy()
    elif _is_instance(value, "torch", "Tensor"):
        source = _library("torch")
    elif _is_instance(value, "cupy", "ndarray"):
        source = _library("cupy")
    elif _is_instance(value, "jax", "Array") and hasattr(value, "__dlpack__"):
        source = Jax()
    elif hasattr(value, "__dlpack__") and hasattr(value, "__dlpack_device__"):
        return DLPack(is_immutable=False)
    elif hasattr(value, "__cuda_array_interface__"):
        return _CUDA_ARRAY_INTERFACE
    if source is not None or _is_instance(value, "numpy", "generic"):
        known_sources[kind] = source
    return source
