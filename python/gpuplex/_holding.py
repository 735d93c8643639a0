"""Keeps other libraries' memory alive until the work that uses it is done.

Holding costs a launch only an entry in a dict. A thread, which runs only while something is held,
marks the streams with events and lets go of what lies before those that are done.
"""

from __future__ import annotations

import collections
import contextlib
import gc
import os
import sys
import threading
import time
import weakref
from collections.abc import Callable

from . import _core
from ._device import Stream, opened
from ._errors import DeviceLostError, Error

_SWEEP_SECONDS = 0.005
_SHARE_OF_MEMORY = 16  # a stream that holds more than this part of the device's is waited for
_SMALL_BYTES = 1 << 20  # to hold this much for a moment is cheaper than to ask whether it is in use

# What captured work uses, by id. A graph may be replayed at any time.
captured: dict[int, object] = {}


class _Holds:
    """What one stream's work is using."""

    def __init__(self, stream: Stream) -> None:
        # An event on the default stream would spoil a capture that another thread has just begun.
        self.stream = stream if stream.native else stream.device._thread_stream
        self.recent = stream._held
        self.recent_bytes = 0
        self.marked: collections.deque[tuple[object, dict[int, object], int]] = collections.deque()
        self.marked_bytes = 0

    def mark(self) -> None:
        """The quick path takes no lock, and counts on an event after all that is in `recent`."""
        if self.recent and not self.stream.is_capturing:
            things = self.recent.copy()
            self.recent.clear()
            try:
                self.marked.append((self.stream._mark(), things, self.recent_bytes))
            except BaseException:
                self.recent.update(things)
                raise
            self.marked_bytes += self.recent_bytes
            self.recent_bytes = 0

    def take_finished(self) -> list[object]:
        finished: list[object] = []
        while self.marked and _core.event_query(self.marked[0][0]):
            self.marked_bytes -= self.marked[0][2]
            finished.append(self.marked.popleft())
        return finished

    def recover(self, error: Error) -> object:
        """A stream that has faulted runs nothing more. Any other failure is worth another try, as
        when a capture began just before an event was recorded."""
        self.recent_bytes, self.marked_bytes = self.recent_bytes + self.marked_bytes, 0
        while self.marked:
            self.recent.update(self.marked.popleft()[1])
        things = self.recent.copy()
        if isinstance(error, DeviceLostError):
            self.recent.clear()
        return things

    def excess(self, limit: int, is_strict: bool) -> object | None:
        """The event after which no more than `limit` bytes are held, or if not `is_strict`, the
        one before it."""
        behind = 0
        for event, _, size in reversed(self.marked) if self.marked_bytes > limit else ():
            if behind + size * is_strict > limit:
                return event
            behind += size
        return None


_held: dict[Stream, _Holds] = {}
_dropped: collections.deque[tuple[Stream, object, int]] = collections.deque()  # yet to be held
_watching: set[Stream] = set()
_lock = threading.RLock()
_is_sweeping = False


def _forget_after_fork() -> None:
    global _lock, _is_sweeping
    _lock, _is_sweeping = threading.RLock(), False
    _held.clear()
    _dropped.clear()
    for stream in _watching:
        stream._watched.clear()


os.register_at_fork(after_in_child=_forget_after_fork)


def hold(stream: Stream, thing: object, nbytes: int, *, is_dropped: bool = False) -> None:
    """Keeps `thing` until the work that `stream` has been given is done."""
    global _is_sweeping
    with _lock:
        holds = _held.get(stream) or _held.setdefault(stream, _Holds(stream))
        if id(thing) in holds.recent:
            return
        holds.recent[id(thing)] = thing
        holds.recent_bytes += nbytes
        limit = stream.device.memory_bytes // _SHARE_OF_MEMORY
        # A borrowed stream is marked now, since it may be gone later.
        if holds.recent_bytes > limit // 4 or (stream.native and not stream._is_kept):
            holds.mark()
        excess = holds.excess(limit, is_dropped)
        if not _is_sweeping:
            _is_sweeping = True
            with contextlib.suppress(RuntimeError):  # Python is shutting down.
                threading.Thread(
                    target=_sweep_all, args=[_held], name="gpuplex", daemon=True
                ).start()
    # A loop that drops its arrays must not run so far ahead that they fill the device.
    if excess is not None:
        _core.event_sync(excess)
        sweep()


def hold_once_dropped(stream: Stream, array: object, memory: object, nbytes: int) -> None:
    """As hold() for the `memory` of an array, but from when the array is dropped. So further
    launches on it cost nothing, and only memory that the program has let go of counts as held.
    It keeps the stream for good, which suits a default one."""
    key = id(array)

    def on_drop(_: object, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        if is_finalizing():
            return
        del stream._watched[key]
        if nbytes <= _SMALL_BYTES or not _is_idle(stream):
            _dropped.append((stream, memory, nbytes))
            if not _is_inside_lock():
                _hold_dropped()

    _watching.add(stream)
    stream._watched.setdefault(key, weakref.ref(array, on_drop))


def _is_inside_lock() -> bool:
    """The collector can run in the middle of this thread's hold() or sweep()."""
    return bool(_lock._is_owned())  # type: ignore[attr-defined]


def _is_idle(stream: Stream) -> bool:
    with contextlib.suppress(Error):
        return not stream.is_capturing and _core.stream_query(stream._handle)
    return False


def _hold_dropped() -> None:
    # Another thread may take the rest. A failure is for the program's next call to report.
    with contextlib.suppress(IndexError, Error):
        while _dropped:
            hold(*_dropped.popleft(), is_dropped=True)


def sweep() -> None:
    """Lets go of what finished work has used. Its destructors run after the lock is released."""
    finished: list[object] = []
    if _held:
        with _lock:
            for stream, holds in list(_held.items()):
                try:
                    holds.mark()
                    finished += holds.take_finished()
                except Error as error:
                    finished.append(holds.recover(error))
                if not holds.recent and not holds.marked:
                    _held.pop(stream, None)


def _sweep_all(held: dict[Stream, _Holds]) -> None:
    """The argument keeps it all alive while Python shuts down, when kernels may be running."""
    global _is_sweeping
    while True:
        time.sleep(_SWEEP_SECONDS)
        _hold_dropped()
        sweep()
        with _lock:
            if not held and not _dropped:
                _is_sweeping = False
                return


def sweep_on_collect(phase: str, info: dict[str, int]) -> None:
    """For gc.callbacks. CuPy calls gc.collect() before it gives up on an allocation, so that call
    waits for what is held. A collection that Python begins by itself does not."""
    if phase != "start" or info["generation"] != 2 or _is_inside_lock():
        return
    if gc.isenabled() and gc.get_count()[0] > gc.get_threshold()[0] > 0:
        return
    _hold_dropped()
    sweep()
    with _lock:
        events = [h.excess(_SMALL_BYTES, is_strict=True) for h in _held.values()]
    for event in filter(None, events):
        with contextlib.suppress(Error):
            _core.event_sync(event)
    sweep()


def release_captured() -> None:
    """Waits for the devices, and lets go of the arrays, modules and executables that graphs use.

    Call it only when none of those graphs will be replayed again.
    """
    for device in list(opened.values()) if captured else ():
        device.synchronize()
    captured.clear()
