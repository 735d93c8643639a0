"""Tells JAX of the platform "gpuplex". JAX imports this module by itself.

Unless JAX_PLATFORMS names the platform, no library is loaded and no device is opened. Programs can
still be lowered for it, by jax.export.
"""

import atexit
import ctypes
import os
from typing import Any

import jax
from jax._src import xla_bridge
from jax._src.interpreters import mlir
from jax.experimental.layout import Format
from jaxlib import xla_client

from . import cumulative, linalg

PLATFORM = "gpuplex"

# Where the libraries are from here: in a wheel, in a build folder, and after `make install`.
_LIBRARY_FOLDERS = ("../../gpuplex/lib", "../../../.libs", "../../../..")


def _find_library() -> str:
    here = os.path.dirname(os.path.abspath(__file__))
    paths = [os.path.normpath(f"{here}/{folder}/libgpuplex-pjrt.so") for folder in _LIBRARY_FOLDERS]
    for path in paths:
        if os.path.exists(path):
            return path
    raise RuntimeError(f"the PJRT plugin is missing. It was looked for at {', '.join(paths)}")


def _chosen_platforms() -> list[str]:
    return str(jax.config.values["jax_platforms"] or "").split(",")


def _allow_outputs_without_layouts() -> None:
    """JAX gives the layout None to the inputs of an executable that does not report layouts, but
    asserts that its outputs have one."""
    compiled: Any = jax.stages.Compiled
    original = compiled._output_formats_flat

    def formats(self: Any) -> Any:
        if any(layout is not None for layout in self._executable._xla_out_layouts):
            return original.fget(self)
        return [Format(None, sharding) for sharding in self._executable._out_shardings]

    compiled._output_formats_flat = property(formats)


def _load_plugin() -> None:
    from . import callbacks  # It imports parts of JAX that other programs can do without.

    library = _find_library()
    xla_client.load_pjrt_plugin_dynamically(PLATFORM, library)
    plugin = ctypes.CDLL(library)
    callbacks.serve(PLATFORM, plugin)
    _allow_outputs_without_layouts()
    atexit.register(plugin.gpuplex_pjrt_finish_downloads)


def _make_client() -> Any:
    if PLATFORM not in _chosen_platforms():
        raise RuntimeError(
            "it starts only when asked for: set JAX_PLATFORMS=gpuplex, or "
            "JAX_PLATFORMS=cpu,gpuplex to keep the CPU as the default"
        )
    if not xla_client.pjrt_plugin_loaded(PLATFORM):
        _load_plugin()
    return xla_bridge.make_pjrt_c_api_client(PLATFORM)


def initialize() -> None:
    """Registers the platform and its lowering rules. JAX calls this before it opens any device."""
    xla_bridge.register_backend_factory(PLATFORM, _make_client, priority=-100, fail_quietly=True)
    mlir._platforms_with_donation.append(PLATFORM)
    cumulative.register(PLATFORM)
    linalg.register(PLATFORM)

    # JAX hands arrays to callbacks, debug.print among them, on its own CPU device.
    platforms = _chosen_platforms()
    if PLATFORM in platforms and "cpu" not in platforms:
        jax.config.update("jax_platforms", ",".join([*platforms, "cpu"]))  # type: ignore[no-untyped-call]
