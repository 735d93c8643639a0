"""PyTorch, CuPy and JAX, on the default device."""

import gc
import re
import runpy
import sys
import time
import weakref
from pathlib import Path

import gpuplex
import numpy as np
import pytest

TOP = Path(__file__).parents[2]
ONE = {"grid": 1, "block": 1}
N = 256
DELAY = 30  # about as many milliseconds


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    is_cpu = gpuplex.current_device().is_cpu
    if not is_cpu and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no GPU")
    torch.set_default_device("cpu" if is_cpu else "cuda")
    return torch


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def jnp():
    jax = pytest.importorskip("jax")
    is_cpu = gpuplex.current_device().is_cpu
    if not is_cpu and jax.default_backend() != "gpu":
        pytest.skip("this JAX has no GPU")
    with jax.default_device(jax.devices("cpu" if is_cpu else "gpu")[0]):
        yield jax.numpy


@pytest.fixture(autouse=True)
def loaded(module):
    """Loading waits for the device, which would hide a lack of order."""
    for name in "slow_copy", "scale", "axpy":
        module[name].info()


def test_torch_tensors_in_place(module, torch):
    x, y = torch.ones(8, requires_grad=True), torch.zeros(2, 8)
    loss = (x * x).sum()
    for given in x, x, torch.nn.Parameter(x):
        module["axpy"](2, given, y[1], 8, grid=1, block=8)
    loss.backward()  # It would refuse if reading x had counted as changing it.
    assert y.tolist() == [[0] * 8, [6] * 8]


def test_autograd_learns_of_writes(module, torch):
    x, w = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    program = gpuplex.Program("entry f(in a: f32[2,2], out y: f32[2,2]) {\n gemm y = a, a\n}")
    writes = [
        *[lambda y: module["axpy"](1, w, y, 4, grid=1, block=4)] * 2,  # The second may be quick.
        lambda y: gpuplex.matmul(w, w, out=y),
        lambda y: program.lower()["f"](w, y),
    ]
    for write in writes:
        saved = x.exp()
        write(saved)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            saved.sum().backward()
    torch.from_dlpack(gpuplex.asarray(w))
    assert w._version == 0
    with torch.inference_mode():
        writes[0](torch.zeros(4))


def test_unfit_torch_tensors(module, torch):
    good = torch.zeros(4)
    module["axpy"](1, good, good.clone(), 4, grid=1, block=4)
    for bad, error, words in [
        (good.double(), TypeError, "float64"),
        (good.bfloat16(), TypeError, "bfloat16"),
        (torch.zeros(8)[::2], ValueError, "strided"),
        (torch.zeros(2, 2).T, ValueError, "strided"),
        (torch.zeros(1).expand(4), ValueError, "strided"),
        (torch.zeros(4, device="meta"), ValueError, "on meta"),
        (good.to_sparse(), TypeError, "not a dense"),
        (torch.zeros(1, dtype=torch.complex64).conj().imag, TypeError, "pending"),
    ]:
        with pytest.raises(error, match=rf"`float \*y`.*{words}"):
            module["axpy"](1, good, bad, 4, grid=1, block=4)


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_products_with_torch(torch, name):
    dtype = getattr(torch, name)
    x, w, bias = (torch.randint(-3, 4, s).to(dtype) for s in [(2, 5, 8), (16, 8), (16,)])
    y = gpuplex.matmul(x, w.T, bias=bias, activation="relu")
    assert y.dtype == dtype
    assert torch.equal(torch.from_dlpack(y), torch.relu(x @ w.T + bias))


def test_arrays_to_and_from_torch(module, torch):
    t = torch.arange(6, dtype=torch.bfloat16).reshape(2, 3)
    x = gpuplex.asarray(t)
    assert (x.address == t.data_ptr()) != x.device.is_cpu
    assert torch.equal(torch.from_dlpack(x), t)
    assert torch.equal(torch.from_dlpack(gpuplex.asarray(t.cpu().T)), t.T)
    y = gpuplex.zeros(N)
    view = torch.from_dlpack(y)
    module["slow_copy"](gpuplex.full(N, 5), y, N, DELAY, **ONE, stream=gpuplex.Stream())
    del y
    assert view.tolist() == [5] * N


def test_the_example(torch, capsys):
    runpy.run_path(str(TOP / "examples/pytorch.py"), run_name="__main__")
    assert "matches torch" in capsys.readouterr().out


def test_the_guide(torch, capsys):
    guide = (TOP / "docs/guide/python.md").read_text()
    exec("".join(re.findall(r"(?ms)^```python\n(.*?)^```", guide)), {})
    refusal, timing = capsys.readouterr().out.splitlines()
    assert refusal in guide and "us a launch" in timing


def test_jax_arrays_are_read_and_never_written(module, jnp):
    x, y = jnp.arange(4.0) * 2, gpuplex.zeros(4)
    module["axpy"](1, x, y, 4, grid=1, block=4)
    assert jnp.from_dlpack(y).tolist() == [0, 2, 4, 6]
    assert gpuplex.matmul(x, x).numpy() == 56
    with pytest.raises(ValueError, match=r"`float \*y`.*read-only"):
        module["axpy"](1, y, x, 4, grid=1, block=4)
    with pytest.raises(TypeError, match=r"`const float \*x`.*outside jit"):
        sys.modules["jax"].jit(lambda x: module["axpy"](1, x, y, 4, grid=1, block=4))(x)


def test_jax_memory_outlives_its_work(module, jnp):
    x, y = jnp.full(N, 1.0), gpuplex.zeros(N)
    module["slow_copy"](x, y, N, DELAY, **ONE, stream=gpuplex.Stream())
    reference = weakref.ref(x)
    del x
    others = [jnp.full(N, 2.0).block_until_ready() for _ in range(8)]
    assert y.numpy().tolist() == [1] * N and others[0][0] == 2
    gpuplex.synchronize()
    assert reference() is None


def test_jax_arrays_on_a_gpu_are_shared_and_stay_read_only(gpu, jnp):
    x = jnp.ones(4)
    shared = gpuplex.asarray(x)
    assert shared.address == x.unsafe_buffer_pointer()
    with pytest.raises(ValueError, match="read-only"):
        shared.reshape(2, 2).fill(0)


def test_jax_waits_for_our_stream(module, gpu, jnp):
    y = gpuplex.zeros(N)
    jnp.ones(N).sum().block_until_ready()
    module["slow_copy"](gpuplex.full(N, 1), y, N, DELAY, **ONE, stream=gpuplex.Stream())
    assert jnp.from_dlpack(y).sum() == N


def test_torchs_current_stream_is_used(module, gpu, torch, slow_launches):
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        assert gpuplex.current_stream().native == side.cuda_stream
        x, own = torch.zeros(N), gpuplex.zeros(N)
        for step in range(3):
            slow_launches.clear()
            torch.cuda._sleep(10 * DELAY * 10**6)
            x.fill_(step)
            module["axpy"](1, x, own, N, grid=1, block=N)
            module["scale"](own, 2, N, grid=1, block=N)
        assert slow_launches == [] and not side.query()
        assert own.numpy().tolist() == [8] * N
    assert gpuplex.current_stream() is gpu.default_stream


@pytest.mark.parametrize("is_side", [False, True])
def test_our_stream_is_ordered_both_ways_with_torch(module, gpu, torch, is_side):
    with torch.cuda.stream(torch.cuda.Stream() if is_side else None):
        x, y = torch.zeros(N), torch.zeros(N)
        for step in range(1, 3):
            torch.cuda._sleep(2 * DELAY * 10**6)
            x.fill_(step)
            module["slow_copy"](x, y, N, DELAY // 3, **ONE, stream=gpuplex.Stream())
            x.fill_(-1)
            assert y.tolist() == [step] * N


def test_torch_memory_outlives_its_work(module, gpu, torch):
    side, y = torch.cuda.Stream(), torch.zeros(N)
    for step in range(1, 4):
        x = torch.full([N], float(step))
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            module["slow_copy"](x, y, N, DELAY, **ONE)
        del x
        others = [torch.full([N], -1.0) for _ in range(64)]
        torch.cuda.synchronize()
        assert y.tolist() == [step] * N and others[0][0] == -1


def test_torchs_graph_capture(module, gpu, torch):
    x, w, y = torch.ones(16, 16), torch.eye(16), torch.zeros(16, 16)
    own, dropped = gpuplex.full(256, 1), gpuplex.zeros(4)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        product = gpuplex.matmul(x, w)
        cold = gpuplex.Module(
            'typedef float f; extern "C" __global__ void k(f *x) { x[threadIdx.x]++; }'
        )
        cold["k"](product, grid=1, block=256)
        module["scale"](own, 2, 256, grid=1, block=256)
        module["axpy"](1, own, product, 256, grid=1, block=256, stream=None)
        y.copy_(torch.from_dlpack(product))
        module["scale"](y, 10, 256, grid=1, block=256, stream=gpuplex.Stream())
        with pytest.raises(gpuplex.Error, match="being captured"):
            product.numpy()
        del product, cold, dropped
    del own
    gc.collect()
    others = [gpuplex.full(256, -1) for _ in range(4)]
    for step in 1, 2, 3:
        x.fill_(step)
        graph.replay()
        assert y.flatten().tolist() == [10 * (step + 1 + 2**step)] * 256
    assert others[0].numpy()[0] == -1
    gpuplex.release_captured()


def test_cupy_arrays_and_the_quick_path(module, cupy, slow_launches):
    x, y = cupy.ones(N, cupy.float32), cupy.zeros(N, cupy.float32)
    for stream in cupy.cuda.Stream.null, cupy.cuda.Stream():
        with stream:
            assert gpuplex.current_stream().native == stream.ptr
            module["axpy"](1, x, y, N, grid=1, block=N)
            slow_launches.clear()
            module["axpy"](1, x, y, N, grid=1, block=N)
            assert slow_launches == []
    assert y.tolist() == [4] * N
    for bad, words in (y.astype(cupy.float64), "float64"), (y[::2], "strided"):
        with pytest.raises((TypeError, ValueError), match=rf"`float \*y`.*{words}"):
            module["axpy"](1, x, bad, 1, **ONE)
    product = gpuplex.matmul(x.reshape(16, 16).T, y.reshape(16, 16))
    assert cupy.asarray(product).data.ptr == cupy.from_dlpack(product).data.ptr == product.address
    assert cupy.asarray(product).tolist() == [[64] * 16] * 16


def test_our_stream_is_ordered_both_ways_with_cupy(module, cupy):
    with cupy.cuda.Stream(non_blocking=True):
        x, y = cupy.zeros(N, cupy.float32), cupy.zeros(N, cupy.float32)
        for step in range(1, 3):
            module["slow_copy"](None, None, 0, 2 * DELAY, **ONE)
            x.fill(step)
            module["slow_copy"](x, y, N, DELAY // 3, **ONE, stream=gpuplex.Stream())
            x.fill(-1)
            assert y.tolist() == [step] * N


def test_cupy_memory_and_streams_outlive_their_work(module, cupy):
    y = gpuplex.zeros(N)
    for step in range(1, 4):
        x = cupy.full(N, step, cupy.float32)
        reference = weakref.ref(x)
        cupy.cuda.Device().synchronize()
        with cupy.cuda.Stream(non_blocking=True):
            module["slow_copy"](None, y, 0, 0, **ONE)
            module["slow_copy"](x, y, N, DELAY, **ONE)
        del x
        others = [cupy.full(N, -1, cupy.float32) for _ in range(64)]
        assert y.numpy().tolist() == [step] * N and others[0][0] == -1
        gpuplex.synchronize()
        assert reference() is None


@pytest.mark.parametrize("count", [N, 1 << 20])
@pytest.mark.parametrize("use", ["array", "view", "our stream", "lent"])
def test_cupy_memory_of_another_stream_outlives_default_work(module, cupy, use, count):
    side, y = cupy.cuda.Stream(non_blocking=True), cupy.zeros(N, cupy.float32)
    stream = gpuplex.Stream() if use == "our stream" else None
    for step in range(1, 4):
        with side:
            x = cupy.full(count, step, cupy.float32)
        cupy.cuda.Device().synchronize()
        x = x[-N:] if use == "view" else gpuplex.asarray(x) if use == "lent" else x
        module["slow_copy"](x, y, N, DELAY, **ONE, stream=stream)
        del x
        time.sleep(DELAY / 2000)  # The holds are swept meanwhile.
        with side:
            other = cupy.full(count, -1, cupy.float32)
        assert y.tolist() == [step] * N and other[0] == -1


def test_cupy_gets_dropped_memory_back_at_once_if_it_is_idle_or_large(module, gpu, cupy):
    pool, y = cupy.cuda.MemoryPool(), cupy.zeros(N, cupy.float32)
    for count, is_idle in (1 << 20, True), (gpu.memory_bytes // 60, False):
        with cupy.cuda.using_allocator(pool.malloc):
            x = cupy.empty(count, cupy.float32)
        module["slow_copy"](x, y, N, DELAY, **ONE)
        if is_idle:
            cupy.cuda.Device().synchronize()
        del x
        assert pool.used_bytes() == 0 and gpu.default_stream.query()


@pytest.mark.parametrize("is_side", [False, True])
def test_cupy_gets_dropped_memory_back_when_it_runs_out(module, cupy, is_side):
    pool, y = cupy.cuda.MemoryPool(), cupy.zeros(N, cupy.float32)
    pool.set_limit(8 << 20)
    with cupy.cuda.Stream(null=not is_side), cupy.cuda.using_allocator(pool.malloc):
        for step in range(4):
            module["slow_copy"](cupy.full(1 << 20, step, cupy.float32), y, N, DELAY, **ONE)
        assert y.tolist() == [3] * N


def test_a_drop_does_not_spoil_cupys_capture(module, cupy):
    stream, y = cupy.cuda.Stream(), cupy.zeros(N, cupy.float32)
    y += 0  # CuPy compiles its kernel now.
    for step in range(1, 20):
        x = cupy.ones(1 << 20, cupy.float32)
        module["scale"](x, 2, N, grid=1, block=N)
        with stream:
            stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
            del x
            time.sleep(step / 2000)
            y += 1
            stream.end_capture().launch()
            assert y[0] == step


def test_cupys_graph_capture(module, cupy):
    x, own, stream = cupy.ones(N, cupy.float32), gpuplex.full(N, 2), cupy.cuda.Stream()
    with stream:
        stream.begin_capture()
        module["axpy"](1, own, x, N, grid=1, block=N)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        assert x.tolist() == [5] * N
    gpuplex.release_captured()


@pytest.mark.parametrize("graphs", [False, True])
def test_a_captured_launch_is_specialised_only_if_asked(cupy, graphs):
    kernel = gpuplex.Module("__global__ void k(int *x, int n) { *x += n; }")["k"]
    kernel.specialize("n", graphs=graphs)
    x, before = cupy.zeros(1, cupy.int32), gpuplex.stats()["variant_launches"]
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        kernel(x, 3, **ONE)
        stream.end_capture().launch()
        assert x[0] == 3 and gpuplex.stats()["variant_launches"] == before + graphs


def test_cupy_and_torch_in_one_launch(module, cupy, torch):
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        x, y = torch.zeros(N), cupy.zeros(N, cupy.float32)
        torch.cuda._sleep(DELAY * 10**6)
        x.fill_(3)
        module["slow_copy"](x, y, N, DELAY, **ONE)
        assert y.tolist() == [3] * N


@pytest.mark.parametrize("names_stream", [True, False])
def test_the_cuda_array_interface_alone(module, cupy, names_stream):
    class Bare:
        def __init__(self, array, **changes):
            self.array = array
            self.__cuda_array_interface__ = {**array.__cuda_array_interface__, **changes}
            if not names_stream:
                cupy.cuda.get_current_stream().synchronize()
                self.__cuda_array_interface__["stream"] = None

    ours = gpuplex.Stream()
    with cupy.cuda.Stream(non_blocking=True):
        x, y = cupy.zeros(N, cupy.float32), cupy.zeros(N, cupy.float32)
        module["slow_copy"](None, None, 0, 2 * DELAY, **ONE)
        x.fill(7)
        module["slow_copy"](Bare(x), Bare(y), N, DELAY // 3, **ONE, stream=ours)
        assert y.tolist() == [7] * N
        with pytest.raises(ValueError, match="read-only"):
            module["scale"](Bare(y, data=(y.data.ptr, True)), 1, 1, **ONE)
        on_host = np.zeros(N, np.float32)
        with pytest.raises(ValueError, match="on host:0"):
            module["scale"](Bare(y, data=(on_host.ctypes.data, False)), 1, 1, **ONE)


def test_other_libraries_streams_are_taken(module, cupy, torch):
    x = gpuplex.full(1, 1)
    for stream in torch.cuda.Stream(), cupy.cuda.Stream():
        module["slow_copy"](None, None, 0, 10 * DELAY, **ONE, stream=stream)
        module["scale"](x, 3, 1, **ONE, stream=stream)
        assert not (stream.query() if hasattr(stream, "query") else stream.done)
    assert x.numpy()[0] == 9
