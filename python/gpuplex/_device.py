"""Devices, streams and events, and which of them are current."""

from __future__ import annotations

import contextlib
import itertools
import operator
import sys
import threading
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple, Self, TypeVar

from . import _core
from ._dtypes import one_of_type
from ._errors import PRECONDITION, DeviceLostError, Error, UnavailableError, for_status

T = TypeVar("T")

_IS_CPU = 1 << 7
_IS_CHECKING = 1 << 11
_PER_THREAD = 2  # cudaStreamPerThread and hipStreamPerThread
_MOST_WRAPPED = 128  # PyTorch has at most this many streams on a device

# The stream or device of the innermost `with`, and those around it. Each thread has its own.
scope: ContextVar[Device | Stream | None] = ContextVar("gpuplex.scope", default=None)
_outer_scopes: ContextVar[tuple[Device | Stream | None, ...]] = ContextVar("outer", default=())

# Each gives the current stream of a library that has been imported under that name.
library_streams: dict[str, Callable[[Device], Stream | None]] = {}

opened: dict[str, Device] = {}
selected: dict[str | None, Device] = {}


def interruptibly(function: Callable[..., T], *args: object) -> T:
    """Makes a long call on another thread, so that this one can answer Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        return function(*args)
    results: list[T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(function(*args))
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run, name="gpuplex", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # Python is shutting down.
        run()
    while thread.is_alive():
        thread.join(0.05)
    if errors:
        raise errors.pop()
    return results[0]


def _keeps_its_handle(owner: object, native: int) -> bool:
    """An ExternalStream only names a stream. PyTorch also shows that by using it as the id."""
    is_external = type(owner).__name__ == "ExternalStream"
    return owner is not None and not is_external and getattr(owner, "stream_id", None) != native


class _Scope:
    __slots__ = ()

    def __enter__(self) -> Self:
        assert isinstance(self, Device | Stream)
        _outer_scopes.set((*_outer_scopes.get(), scope.get()))
        scope.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        *outer, previous = _outer_scopes.get()
        _outer_scopes.set(tuple(outer))
        scope.set(previous)


class MemoryUsage(NamedTuple):
    """In bytes. The pool is gpuplex's own, and `pool_used` is the part of it that arrays have."""

    total: int
    free: int
    pool_reserved: int
    pool_used: int


class Device(_Scope):
    """A GPU or the CPU. There is one object for each, and `with` makes it the current one.

    The selector is "auto", "cuda", "hip:1", "host" or the like. Without one it is GPUPLEX_BACKEND.
    """

    __module__ = "gpuplex"

    backend: str
    ordinal: int
    name: str
    target: str
    memory_bytes: int
    multiprocessors: int
    warp_size: int
    max_block_threads: int
    max_shared_bytes: int
    compute_capability: int
    is_cpu: bool
    is_checking: bool
    default_stream: Stream
    _handle: object
    _thread_stream: Stream  # on a GPU, the calling thread's own, which waits for the default one
    _streams: set[weakref.ref[Stream]]
    _dropped: set[Stream]  # on host, those that are kept until it is known how their work ends
    _raised: set[str]  # on host, the faults that have been raised
    _untold: dict[threading.Thread, tuple[int, str]]  # those who may have lost work to one of them
    _wrapped: dict[int, Stream]  # other libraries' streams, by their handles
    _followed: dict[str, object] | None  # for the quick path: the libraries that use the GPU

    def __new__(cls, selector: str | Device | None = None) -> Device:
        if isinstance(selector, Device):
            return selector
        if not isinstance(selector, str | None):
            raise TypeError(f'a device is named as "cuda:0" or "host" is, not as {selector!r}')
        device = selected.get(selector)
        if device is None:
            device = object.__new__(cls)
            device._open(selector)
            device = selected[selector] = opened.setdefault(str(device), device)
        return device

    def _open(self, selector: str | None) -> None:
        self._handle = _core.device_open(selector)
        info = _core.device_info(self._handle)
        self.backend, self.ordinal, self.name, self.target, capabilities = info[:5]
        self.memory_bytes, self.multiprocessors, self.warp_size = info[5:8]
        self.max_block_threads, self.max_shared_bytes, self.compute_capability = info[8:]
        self.is_cpu = bool(capabilities & _IS_CPU)
        self.is_checking = bool(capabilities & _IS_CHECKING)
        self._streams, self._dropped, self._raised, self._untold = set(), set(), set(), {}
        self._wrapped = {}
        self._followed = None if self.is_cpu else {}
        self.default_stream = Stream(self) if self.is_cpu else Stream._borrow(self, 0, None)
        if not self.is_cpu:
            self._thread_stream = Stream._borrow(self, _PER_THREAD, None)
            self._streams = {weakref.ref(self.default_stream)}  # A wait for that covers both.

    def __str__(self) -> str:
        return f"{self.backend}:{self.ordinal}"

    def __repr__(self) -> str:
        return f"<gpuplex.Device {self}, {self.name}>"

    def __reduce__(self) -> tuple[type[Device], tuple[str]]:
        return Device, (str(self),)

    def synchronize(self) -> None:
        """Waits for all the work on the device."""
        from ._holding import sweep

        self._raise_untold()
        for stream in self._live_streams():
            stream._wait()
        try:
            _core.device_sync(self._handle)
        except DeviceLostError as error:
            if str(error) not in self._raised:
                self._recover(error)
                raise
        self._release_dropped()
        sweep()

    def _call(self, function: Callable[..., T], *args: object) -> T:
        """Makes a call whose exception will reach the program."""
        try:
            return function(*args)
        except DeviceLostError as error:
            self._recover(error)
            raise

    def _recover(self, error: DeviceLostError) -> None:
        """On host a fault ends only its stream, and those that waited for it. Now that it is being
        raised, other work goes on without them."""
        if not self.is_cpu:
            return
        self._raised.add(str(error))
        for stream in self._live_streams():
            fault = stream._fault()
            if fault is not None and fault in str(error):
                self._raised.add(fault)
                self._untold = dict.fromkeys(threading.enumerate(), (error.status, fault))
                stream._is_abandoned = True
        self._untold.pop(threading.current_thread(), None)
        if self.default_stream._is_abandoned:
            self.default_stream = Stream(self)
            error.add_note("A new default stream has taken the place of the one that has ended.")

    def _raise_untold(self) -> None:
        """A thread must not take its dropped work for done because another has had the fault."""
        if fault := self._untold.pop(threading.current_thread(), None):
            raise for_status(*fault)

    def _release_dropped(self) -> None:
        self._dropped.difference_update([s for s in self._dropped.copy() if s._is_settled()])

    def memory_usage(self) -> MemoryUsage:
        return MemoryUsage(*_core.memory_usage(self._handle))

    def trim(self) -> None:
        """Waits for the device, and gives back the memory that its pool holds unused."""
        self.synchronize()
        _core.memory_trim(self._handle)

    def _live_streams(self) -> list[Stream]:
        streams = {reference() for reference in self._streams.copy()} | self._dropped
        return [stream for stream in streams if stream and not stream._is_abandoned]

    def _ambient_stream(self) -> Stream:
        """The stream that PyTorch or CuPy has made current, or else the default one."""
        if not self.is_cpu:
            for name, current in library_streams.items():
                stream = current(self) if name in sys.modules else None
                if stream is not None and stream is not self.default_stream:
                    return stream
        return self.default_stream

    def _known_stream(self, native: int) -> Stream | None:
        # The legacy stream, 0 or 1, is ordered both ways with each thread's default stream, 2.
        return self.default_stream if 0 <= native <= _PER_THREAD else self._wrapped.get(native)

    def _wrap(self, native: int, owner: object) -> Stream:
        """The stream for another library's. One that may vanish at any time is not remembered."""
        stream = self._known_stream(native)
        if stream is None:
            kept = (live for live in self._live_streams() if live._is_kept)
            stream = next((live for live in kept if live.native == native), None)
            if stream is None and not _keeps_its_handle(owner, native):
                return Stream._borrow(self, native, None)
            stream = self._wrapped[native] = stream or Stream._borrow(self, native, owner)
            for oldest in list(self._wrapped)[:-_MOST_WRAPPED]:
                self._wrapped.pop(oldest, None)
        return stream


class Stream(_Scope):
    """Runs work in order. `with` makes it, and its device, the current one in this thread."""

    __module__ = "gpuplex"

    device: Device
    native: int  # the cudaStream_t or hipStream_t

    def __init__(self, device: Device | str | None = None, *, priority: int = 0) -> None:
        device = as_device(device)
        self._adopt(device, _core.stream_create(device._handle, priority), is_kept=True)

    def _adopt(self, device: Device, handle: object, is_kept: bool) -> None:
        self.device = device
        self.native = _core.stream_native(handle)
        self._handle = handle
        self._held: dict[int, object] = {}  # by id: what is held, and has no event behind it yet
        self._watched: dict[int, object] = {}  # by id: what will be held once it is dropped
        self._quick = (handle, device, self._held if self.native else self._watched)
        self._is_kept = is_kept  # the native stream lives as long as this object
        self._is_abandoned = False  # its fault has been raised, and other streams go on without it
        self._torch: object = None  # the same stream as PyTorch has it
        device._streams.add(weakref.ref(self, device._streams.discard))

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        """A GPU keeps a fault, but on host it would go with the stream."""
        if not is_finalizing() and hasattr(self, "_torch") and self.device.is_cpu:
            self.device._release_dropped()
            if self._is_kept and not self._is_settled():
                self.device._dropped.add(self)

    def _is_settled(self) -> bool:
        """Whether its work has ended, and has left no fault to raise."""
        try:
            return self._is_abandoned or _core.stream_query(self._handle)
        except Error as error:
            return not isinstance(error, DeviceLostError)

    def _fault(self) -> str | None:
        try:
            _core.stream_query(self._handle)
        except Error as error:
            return str(error) if isinstance(error, DeviceLostError) else None
        return None

    @staticmethod
    def _borrow(device: Device, native: int, owner: object) -> Stream:
        stream = object.__new__(Stream)
        stream._adopt(device, _core.stream_wrap(device._handle, native, owner), owner is not None)
        return stream

    @staticmethod
    def wrap(stream: Any, device: Device | str | None = None) -> Stream:
        """Takes a stream of PyTorch or CuPy, anything with __cuda_stream__(), or a handle.

        A handle, also an ExternalStream's, must outlive the result and the arrays used on it.
        """
        if isinstance(stream, Stream):
            return stream
        place = as_device(device)
        if isinstance(stream, int):
            return (
                Stream._borrow(place, stream, None) if place.is_cpu else place._wrap(stream, None)
            )
        if hasattr(stream, "cuda_stream"):
            native, ordinal = stream.cuda_stream, stream.device.index
        elif hasattr(stream, "ptr"):
            native, ordinal = stream.ptr, getattr(stream, "device_id", -1)
        elif hasattr(stream, "__cuda_stream__"):
            native, ordinal = stream.__cuda_stream__()[1], -1
        else:
            raise TypeError(f"{one_of_type(stream)} is not a stream")
        if place.is_cpu:
            raise ValueError(f"{one_of_type(stream)} is a GPU's, but the device is {place}")
        if device is None and ordinal >= 0:
            place = Device(f"{place.backend}:{ordinal}")
        return place._wrap(operator.index(native), stream)

    def __repr__(self) -> str:
        return f"<gpuplex.Stream {self.native:#x} on {self.device}>"

    @property
    def is_capturing(self) -> bool:
        """Whether work that is queued now goes into a graph."""
        return _core.stream_is_capturing(self._handle)

    def synchronize(self) -> None:
        """Waits for the work queued so far."""
        from ._holding import sweep

        self._wait()
        sweep()

    def _wait(self) -> None:
        if self.is_capturing:
            raise for_status(
                PRECONDITION,
                "the stream is being captured into a graph, so its work cannot be waited for or "
                "copied to or from the host: end the capture first",
            )
        self.device._call(_core.event_sync, self._mark())

    def _mark(self) -> object:
        event = _core.event_create(self.device._handle, False)
        _core.event_record(event, self._handle)
        return event

    def query(self) -> bool:
        """Whether the work queued so far is done."""
        return self.device._call(_core.stream_query, self._handle)

    def record(self, *, timing: bool = False) -> Event:
        """A new event that marks the present end of the stream."""
        event = Event(self.device, timing=timing)
        event.record(self)
        return event

    def wait(self, other: Event | Stream | Any) -> None:
        """Makes later work wait for an event, or for what another stream has queued so far."""
        if isinstance(other, Event):
            _core.stream_wait(self._handle, other._handle)
        else:
            self._follow(Stream.wrap(other))

    def _follow(self, other: Stream) -> None:
        if other is self:
            return
        if other._is_abandoned:
            # To wait for it on the device would end this stream too. The core frees memory after
            # the streams that have waited, so there is still a wait, for an event that is empty.
            other.device._raise_untold()
            with contextlib.suppress(DeviceLostError):
                _core.event_sync(other._mark())
            _core.stream_wait(self._handle, _core.event_create(other.device._handle, False))
            return
        if not (self.native and other.native) and other.is_capturing:
            if not other.native:
                return  # A blocking stream is being captured, and began after all of that work.
            raise for_status(
                PRECONDITION,
                "work on the default stream cannot follow a stream that is being captured: "
                "queue it on that stream, or end the capture first",
            )
        _core.stream_wait(self._handle, other._mark())


class Event:
    """Marks a point in a stream. Only an event with `timing` can give elapsed time."""

    __module__ = "gpuplex"

    def __init__(self, device: Device | str | None = None, *, timing: bool = False) -> None:
        self.device = as_device(device)
        self._handle = _core.event_create(self.device._handle, timing)

    def record(self, stream: Stream | Any = None) -> None:
        """Marks the present end of `stream`, or of the current one."""
        stream = current_stream(self.device) if stream is None else Stream.wrap(stream)
        _core.event_record(self._handle, stream._handle)

    def synchronize(self) -> None:
        self.device._call(_core.event_sync, self._handle)

    def query(self) -> bool:
        return self.device._call(_core.event_query, self._handle)

    def seconds_since(self, start: Event) -> float:
        """Waits for both events, and gives the device's time between them."""
        start.synchronize()
        self.synchronize()
        return _core.event_elapsed(start._handle, self._handle)


def current_device() -> Device:
    """That of the innermost `with` of a device or a stream, or else GPUPLEX_BACKEND's."""
    inner = scope.get()
    return inner.device if isinstance(inner, Stream) else inner or Device()


def as_device(device: Device | str | None) -> Device:
    return current_device() if device is None else Device(device)


def current_stream(device: Device | str | None = None) -> Stream:
    """That of the innermost `with`, or else PyTorch's or CuPy's, or else the default stream."""
    place, inner = as_device(device), scope.get()
    return inner if isinstance(inner, Stream) and inner.device is place else place._ambient_stream()


def devices() -> list[Device]:
    """Opens every device of every backend that is usable here."""
    found: list[Device] = []
    for index in itertools.count():
        backend = _core.backend_name(index)
        if backend is None:
            break
        with contextlib.suppress(UnavailableError):
            found += (Device(f"{backend}:{n}") for n in range(_core.device_count(backend)))
    return found
