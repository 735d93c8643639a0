#!/usr/bin/env python3
"""gpuplex inside PyTorch, through ctypes: a kernel and a GEMM on torch's tensors and stream,
eagerly and inside torch's graph capture.

usage: pytorch.py [--gpuplex-first] [PATH/libgpuplex.so.1]
"""

import argparse
import ctypes
import os
import re
from ctypes import (
    POINTER,
    byref,
    c_char_p,
    c_float,
    c_int,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

SOURCE = b"""
__global__ void leaky_relu(float *x, float slope, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && x[i] < 0) x[i] *= slope;
}
"""

ARG_KINDS: dict[type, int] = {c_void_p: 1, c_int: 2, c_float: 4}  # gpx_arg_kind
GPX_F32 = 3
GPX_ROW_MAJOR = 1


class Dims(ctypes.Structure):
    _fields_ = [("grid", c_uint64 * 3), ("block", c_uint32 * 3), ("shared_bytes", c_uint32)]


class Arg(ctypes.Structure):
    _fields_ = [("value", c_void_p), ("size", c_uint32), ("kind", c_uint32)]


class GemmDesc(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        *[(name, c_uint32) for name in "type c_type order op_a op_b".split()],
        *[(name, c_uint32) for name in "bias activation batching".split()],
        ("flags", c_uint64),
        *[(name, c_int64) for name in "m n k lda ldb ldc ldd batch_count".split()],
        *[(f"stride_{name}", c_int64) for name in "a b c d bias".split()],
    ]


class Gpuplex:
    """The few calls that this example needs, on one device."""

    def __init__(self, path: str) -> None:
        self.lib = ctypes.CDLL(path)
        self.lib.gpx_last_error.restype = c_char_p
        self.lib.gpx_dims_1d.restype = Dims
        self.lib.gpx_launch.argtypes = [c_void_p, c_void_p, Dims, POINTER(Arg), c_size_t]
        self.device = self.make("gpx_device_open", None)
        self.streams: dict[int, c_void_p] = {}

    def call(self, name: str, *args: Any) -> None:
        if getattr(self.lib, name)(*args) != 0:
            raise RuntimeError(self.lib.gpx_last_error().decode(errors="replace"))

    def make(self, name: str, *args: Any) -> c_void_p:
        """Calls a function whose last parameter puts out a handle."""
        handle = c_void_p()
        self.call(name, *args, byref(handle))
        return handle

    def wrap(self, native: int) -> c_void_p:
        if native not in self.streams:
            self.streams[native] = self.make("gpx_stream_wrap", self.device, c_void_p(native))
        return self.streams[native]

    def kernel(self, source: bytes, name: bytes) -> c_void_p:
        return self.make(
            "gpx_module_kernel", self.make("gpx_module_from_source", source, None), name
        )

    def launch(self, stream: c_void_p, kernel: c_void_p, threads: int, *values: Any) -> None:
        args = [Arg(ctypes.addressof(v), ctypes.sizeof(v), ARG_KINDS[type(v)]) for v in values]
        dims = self.lib.gpx_dims_1d(c_uint64(threads), 256)
        self.call("gpx_launch", stream, kernel, dims, (Arg * len(args))(*args), len(args))

    def matmul(self, stream: c_void_p, shape: tuple[int, int, int], *pointers: int) -> None:
        m, n, k = shape
        desc = GemmDesc(ctypes.sizeof(GemmDesc), type=GPX_F32, order=GPX_ROW_MAJOR, m=m, n=n, k=k)
        self.call("gpx_gemm", stream, byref(desc), *map(c_void_p, pointers))


def load_vendor_libraries(gpx: Gpuplex) -> None:
    """Runs a GEMM on memory of gpuplex's own, so that its BLAS is loaded before torch's."""
    side = 512
    stream = gpx.make("gpx_stream_create", gpx.device)
    a, c = (gpx.make("gpx_alloc", stream, c_size_t(4 * side * side)) for _ in range(2))
    gpx.call("gpx_fill", stream, a, byref(c_float(1)), c_size_t(4), c_size_t(side * side))
    gpx.matmul(stream, (side, side, side), a.value or 0, a.value or 0, c.value or 0)
    for memory in a, c:
        gpx.call("gpx_free", stream, memory)
    gpx.call("gpx_stream_sync", stream)
    gpx.lib.gpx_stream_release(stream)


def compare_with_torch(gpx: Gpuplex) -> None:
    import torch

    def layer(kernel: c_void_p, x: torch.Tensor, w: torch.Tensor, y: torch.Tensor) -> None:
        stream = gpx.wrap(torch.cuda.current_stream().cuda_stream)
        shape = (x.shape[0], w.shape[1], x.shape[1])
        gpx.matmul(stream, shape, x.data_ptr(), w.data_ptr(), y.data_ptr())
        count = y.numel()
        gpx.launch(stream, kernel, count, c_void_p(y.data_ptr()), c_float(0.125), c_int(count))

    def check(what: str, x: torch.Tensor, w: torch.Tensor, y: torch.Tensor) -> None:
        want = torch.nn.functional.leaky_relu(x.double() @ w.double(), 0.125)
        torch.testing.assert_close(y.double(), want, rtol=0, atol=1e-3)
        print(f"{what}: matches torch")

    # Each part has a shape and a module of its own, so the capture starts cold.
    x, w, y = (torch.randn(shape, device="cuda") for shape in [(300, 200), (200, 400), (300, 400)])
    layer(gpx.kernel(SOURCE, b"leaky_relu"), x, w, y)
    check("eager", x, w, y)

    x, w, y = (torch.randn(shape, device="cuda") for shape in [(96, 640), (640, 320), (96, 320)])
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        layer(gpx.kernel(SOURCE, b"leaky_relu"), x, w, y)
    for replay in range(2):
        x.normal_()
        graph.replay()
        check(f"graph replay {replay}", x, w, y)


def print_blas_libraries() -> None:
    with open("/proc/self/maps", encoding="utf-8") as maps:
        paths = set(re.findall(r"/\S*/lib(?:cublas|cublasLt|rocblas)\.so\S*", maps.read()))
    for path in sorted(paths):
        print("loaded", os.path.realpath(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", default="libgpuplex.so.1")
    parser.add_argument(
        "--gpuplex-first", action="store_true", help="use it before importing torch"
    )
    options = parser.parse_args()
    if not options.gpuplex_first:
        import torch

        torch.cuda.init()
    gpx = Gpuplex(options.library)
    if options.gpuplex_first:
        load_vendor_libraries(gpx)
    compare_with_torch(gpx)
    print_blas_libraries()


if __name__ == "__main__":
    main()
