"""Modules, launches and their arguments, on the default device, and NumPy's arrays on host."""

import copy
import ctypes
import gc
import pickle
import random
import struct
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import gpuplex
import numpy as np
import pytest
from conftest import KERNELS
from gpuplex import _declarations

ONE = {"grid": 1, "block": 1}
PARTICLE = np.dtype([("mass", "f4"), ("id", "i4")])
NUMBERS = ["b", "i8", "u8", "i16", "u32", "i32", "i64", "u64", "f32", "f64"]


def test_the_example_of_the_manual(module):
    x = gpuplex.asarray(np.ones(1024, np.float32))
    module["scale"](x, 10.0, 1024, grid=4, block=256)
    y = gpuplex.matmul(x.reshape(32, 32), x.reshape(32, 32))
    assert np.array_equal(np.asarray(y), np.full((32, 32), 3200))


def test_usual_launches_take_the_quick_path(module, slow_launches):
    x, y = gpuplex.full(4, 1), gpuplex.zeros(4)
    module["axpy"](np.float32(1), x, y, np.int32(4), grid=1, block=4)
    slow_launches.clear()
    module["axpy"](2, x, y, 4, grid=(1,), block=(4, 1, 1), shared_bytes=0, stream=None)
    module["axpy"](np.float32(3), x, y, np.int32(4), grid=np.int64(1), block=4, cooperative=True)
    with gpuplex.Stream() as stream:
        module["axpy"](4.0, x, y, 4, grid=1, block=4)
        assert slow_launches == ["axpy"]
        module["axpy"](5.0, x, y, 4, grid=1, block=4)
    module["axpy"](6.0, x, y, 4, grid=1, block=4, stream=stream)
    assert slow_launches == ["axpy"]
    assert y.numpy().tolist() == [21] * 4


def test_both_paths_convert_and_refuse_the_same_numbers(module):
    out, kernel = gpuplex.empty(10, np.float64), module["numbers"]
    edges = [sign * (2**bits + d) for bits in (0, 7, 8, 15, 31, 32, 63, 64) for d in (-1, 0, 1)
             for sign in (1, -1)]  # fmt: skip
    edges += [True, 0.5, -0.0, 3.0, 1e-45, 1e-46, 3.4028235e38, 3.4028236e38, 1e39, 10**400]
    edges += [float("inf"), float("nan"), np.uint64(2**63), np.int8(-1), np.float32(0.1), 1j, "1"]

    def outcome(launch, values):
        try:
            launch(out, *values, **ONE)
        except (TypeError, OverflowError) as error:
            return type(error)
        return out.numpy().tobytes()

    for index in range(10):
        for edge in edges:
            values = [edge if i == index else 0 for i in range(10)]
            assert outcome(kernel._launch, values) == outcome(kernel, values), (index, edge)


def test_numbers_take_their_parameters_types(module):
    out = gpuplex.empty(10, np.float64)
    values = [True, -128, 255, -32768, 2**32 - 1, -(2**31), -(2**63), 2**64 - 2048, 7, 0.1]
    module["numbers"](out, *values, **ONE)
    assert out.numpy().tolist() == values


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("b", 2, OverflowError),
        ("i8", 128, OverflowError),
        ("u8", -1, OverflowError),
        ("u32", 2**32, OverflowError),
        ("i32", 2**31, OverflowError),
        ("i32", np.int64(2**31), OverflowError),
        ("i32", 2.5, TypeError),
        ("i32", ctypes.c_float(1), TypeError),
        ("i64", 2**63, OverflowError),
        ("u64", -1, OverflowError),
        ("u64", None, TypeError),
        ("u64", np.zeros(2), TypeError),
        ("f32", 1e39, OverflowError),
        ("f32", 1e-50, OverflowError),
        ("f32", 1j, TypeError),
        pytest.param("f64", 10**5000, OverflowError, id="huge"),
        ("f64", "1", TypeError),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_number_that_does_not_fit_is_refused_by_name(module, name, value, error):
    values = [value if other == name else 0 for other in NUMBERS]
    with pytest.raises(error, match=rf"numbers: parameter \d+, `.* {name}`"):
        module["numbers"](gpuplex.empty(10, np.float64), *values, **ONE)


def test_halves_vectors_structs_and_enums(module, slow_launches):
    class Particle(ctypes.Structure):
        _fields_ = [("mass", ctypes.c_float), ("id", ctypes.c_int)]

    out, kernel = gpuplex.empty(7), module["aggregates"]
    for z, particle in [
        (3 + 4j, np.array((5, 6), PARTICLE)[()]),
        ((3, 4), Particle(5, 6)),
        (np.array([3.0, 4.0]), struct.pack("fi", 5, 6)),
    ]:
        out.fill(0)
        kernel(out, 0.1, 1 + 2**-8 + 2**-40, z, particle, 200, **ONE)
        assert out.numpy().tolist() == [np.float16(0.1), 1 + 2**-7, 3, 4, 5, 6, 200]
    assert len(slow_launches) <= 1
    with pytest.raises(OverflowError, match="`__half h`"):
        kernel(out, 70000, 0, 0j, bytes(8), 0, **ONE)
    with pytest.raises(TypeError, match="`particle p`, takes 8 bytes, but is given 4"):
        kernel(out, 0, 0, 0j, bytes(4), 0, **ONE)
    swapped = np.zeros(1, PARTICLE.newbyteorder())
    for bad in 5, np.float64(3), np.array([None]), (ctypes.py_object * 1)(), swapped:
        with pytest.raises(TypeError, match="`particle p`, has no type that .* converts"):
            kernel(out, 0, 0, 0j, bad, 0, **ONE)
    for bad in -1, 256:
        with pytest.raises(OverflowError, match="`mode m`, takes 0 to 255"):
            kernel(out, 0, 0, 0j, bytes(8), bad, **ONE)


SHORT_PARTICLE = [("mass", "f4"), ("id", "i2")]


def test_an_array_of_structs(module, slow_launches):
    out, kernel = gpuplex.empty(1), module["first_mass"]
    kernel.info()
    for dtype in PARTICLE, np.dtype(SHORT_PARTICLE, align=True), np.float32:
        kernel(gpuplex.asarray(np.array([(1, 2), (3, 4)], dtype)), out, **ONE)
        assert out.numpy()[0] == 3
    assert slow_launches == []
    for dtype, words in [
        (SHORT_PARTICLE, "struct of 8 bytes, but is given records of 6.*align=True"),
        ([("a", "f8"), ("b", "f8")], "records of 16"),
        (PARTICLE.newbyteorder(), "wrong order"),
        ("float64", "alignment is 4"),
    ]:
        with pytest.raises(TypeError, match=rf"`const particle \*particles`, .*{words}"):
            kernel(gpuplex.zeros(4, dtype), out, **ONE)


@pytest.mark.parametrize(
    ("index", "good", "bad"),
    [
        (0, ["float32"], ["float64", "int32"]),
        (1, ["uint8", "bool"], ["int8", "float32"]),
        (2, ["float16", "int64"], []),
        (3, [PARTICLE, "float32"], []),
        (4, ["uint64", "int64"], ["float32"]),
        (5, ["float32"], ["complex64", "uint32"]),
    ],
)
def test_pointers_take_arrays_of_their_type(module, index, good, bad):
    def launch(dtype):
        args = [gpuplex.zeros(4, dtype) if i == index else None for i in range(6)]
        module["pointers"](*args, **ONE)

    before = gpuplex.stats()["launches"]
    for dtype in good:
        launch(dtype)
    for dtype in bad:
        with pytest.raises(TypeError, match=f"parameter {index}, .* but is given one of {dtype}"):
            launch(dtype)
    assert gpuplex.stats()["launches"] == before + len(good)


def test_extern_c_kernels_are_checked_through_typedefs(module):
    halves, out = gpuplex.full(2, 1.5, "float16"), gpuplex.empty(2, "float64")
    module["widen"](halves, out, 0.1, grid=1, block=2)
    assert out.numpy().tolist() == [1.6, 1.6]
    with pytest.raises(TypeError, match=r"`double \*out`, takes an array of float64"):
        module["widen"](halves, gpuplex.empty(2), 0.1, grid=1, block=2)


def test_the_compiler_is_asked_once_and_only_if_the_source_leaves_doubt():
    def describe(source):
        made, before = gpuplex.Module(source), gpuplex.stats()["module_loads"]
        found = [str(made[name].info().parameters[0]) for name in "ab"]
        return found, gpuplex.stats()["module_loads"] - before

    source = 'extern "C" { __global__ void a(short *x) {} __global__ void b(const short *y) {} }'
    assert describe(source) == (["short *x", "const short *y"], 1)
    assert describe("#define short long\n" + source) == (["long *x", "const long *y"], 2)


def test_macros_and_namespaces_do_not_hide_a_c_kernels_types():
    source = '#define int float\nnamespace n { extern "C" __global__ void k(int *x, int a) {} }'
    assert list(map(str, gpuplex.Module(source)["k"].info().parameters)) == ["float *x", "float a"]


def fault(module, **keywords):
    """The kernel has none of the shared memory that it writes."""
    module["geometry"](gpuplex.empty(6, np.uint32, **keywords), **ONE, **keywords)


def test_the_fault_of_a_dropped_stream_is_raised_once(module, host):
    fault(module, stream=gpuplex.Stream())
    gc.collect()
    with pytest.raises(gpuplex.DeviceLostError, match="shared memory"):
        gpuplex.synchronize()
    gpuplex.synchronize()
    assert not host._dropped


@pytest.mark.parametrize("meeting", ["device", "stream", "event", "query", "copy", "launch"])
def test_work_goes_on_after_a_fault_has_been_raised(module, host, meeting):
    x, ended = gpuplex.full(1, 3), host.default_stream
    fault(module)
    meet = {
        "device": gpuplex.synchronize,
        "stream": ended.synchronize,
        "event": ended.record().synchronize,
        "query": ended.query,
        "copy": x.numpy,
        "launch": lambda: module["scale"](x, 1, 1, **ONE),
    }[meeting]
    with pytest.raises(gpuplex.DeviceLostError, match="shared memory"):
        while True:
            meet()
    module["scale"](x, 2, 1, **ONE)
    assert x.numpy()[0] == 6
    gpuplex.synchronize()
    with pytest.raises(gpuplex.DeviceLostError):
        module["scale"](x, 2, 1, **ONE, stream=ended)


def test_a_modules_variables_do_not_pass_on_a_fault_that_has_been_raised(host):
    made, out = gpuplex.Module.from_file(KERNELS, instances=["set<int,7>"]), gpuplex.empty(1)
    made.variable("weights", np.float32).fill(2)
    with pytest.raises(gpuplex.DeviceLostError), gpuplex.Stream() as stream:
        fault(made)
        stream.synchronize()
    made["count_weights"](out, **ONE, stream=gpuplex.Stream())
    assert out.numpy()[0] == 4


def test_a_thread_whose_work_was_dropped_gets_the_fault_too(module, host):
    x = gpuplex.zeros(1)
    fault(module)
    with ThreadPoolExecutor(1) as other, pytest.raises(gpuplex.DeviceLostError):
        other.submit(host.synchronize).result()
    with pytest.raises(gpuplex.DeviceLostError):
        x.numpy()
    assert x.numpy()[0] == 0


def test_addresses_and_alignment(module):
    x = gpuplex.full(8, 1)
    module["scale"](ctypes.c_void_p(x.address), 2, 8, grid=1, block=8)
    assert x.numpy().tolist() == [2] * 8
    with pytest.raises(TypeError, match=r"`float \*x`, takes an array, None or"):
        module["scale"](x.address, 2, 8, grid=1, block=8)
    with pytest.raises(ValueError, match="vectors`, takes an address that is a multiple of 16"):
        module["pointers"](x[1:], *[None] * 5, **ONE)


def test_numpy_arrays_are_used_in_place_and_are_ready_on_return(module, host):
    x, y = np.arange(4, dtype=np.float32), np.zeros(4, np.float32)
    x.flags.writeable = False
    module["slow_copy"](x, y, 4, 10, **ONE)
    assert y.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("y", "error", "words"),
    [
        (np.zeros(4), TypeError, "array of float32, but is given one of float64"),
        (np.zeros(4, ">f4"), TypeError, "array of float32, but is given one of >f4"),
        (np.zeros(8, np.float32)[::2], ValueError, "strided view"),
        (np.zeros(4, np.float32)[::-1], ValueError, "strided view"),
        (np.zeros((2, 2), np.float32).T, ValueError, "strided view"),
        (np.frombuffer(bytes(16), np.float32), ValueError, "not point to const.*read-only"),
        (np.zeros(17, np.uint8)[1:].view(np.float32), ValueError, "multiple of 4"),
        (np.zeros(4, object), TypeError, "object"),
        ([0.0] * 4, TypeError, "is given a list"),
    ],
)
def test_unfit_arrays_are_refused_by_name(module, host, y, error, words):
    with pytest.raises(error, match=rf"axpy: parameter 2, `float \*y`, .*{words}"):
        module["axpy"](1, np.zeros(4, np.float32), y, 4, grid=1, block=4)


class OnAnotherDevice:
    def __dlpack_device__(self):
        return 2, 63

    def __dlpack__(self, **keywords):
        raise AssertionError("it is not to be read")


def test_an_array_on_another_device_is_refused_by_name(module):
    with pytest.raises(ValueError, match=r"`const float \*x`, .* on cuda:63, but the work runs on"):
        module["axpy"](1, OnAnotherDevice(), gpuplex.zeros(4), 4, grid=1, block=4)


def test_host_memory_is_refused_on_a_gpu(module, gpu):
    for x in np.zeros(4, np.float32), gpuplex.zeros(4, device="host"):
        with pytest.raises(ValueError, match=r"`float \*y`, .* on host:0, but the work runs on"):
            module["axpy"](1, gpuplex.zeros(4), x, 4, grid=1, block=4)


@pytest.mark.parametrize("versioned", [True, False])
def test_any_producer_of_dlpack(module, versioned):
    class Producer:
        def __init__(self, array):
            self.array = array

        def __dlpack_device__(self):
            return self.array.__dlpack_device__()

        def __dlpack__(self, stream=None, **keywords):
            if keywords and not versioned:
                raise TypeError("an old producer")
            return self.array.__dlpack__(stream=stream, **keywords)

    y = gpuplex.zeros(4)
    module["axpy"](2, Producer(gpuplex.full(4, 3)), Producer(y), 4, grid=1, block=4)
    assert y.numpy().tolist() == [6] * 4


def test_geometry(module):
    out = gpuplex.zeros(6, np.uint32)
    module["geometry"](out, grid=(2, 3, 4), block=[5, np.int64(6)], shared_bytes=24)
    assert out.numpy().tolist() == [2, 3, 4, 5, 6, 1]
    module["geometry"](out, grid=(2, 0), block=1, shared_bytes=24)
    assert out.numpy().tolist() == [2, 3, 4, 5, 6, 1]
    module["geometry"](out, grid=1, block=2, shared_bytes=24, cooperative=True)
    assert out.numpy().tolist() == [1, 1, 1, 2, 1, 1]


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"grid": 1}, TypeError, "needs `grid` and `block`"),
        ({**ONE, "shared_mem": 4}, TypeError, "no keyword `shared_mem`.*shared_bytes"),
        ({"grid": 1.0, "block": 1}, TypeError, "grid takes integers"),
        ({"grid": -1, "block": 1}, ValueError, "grid cannot be -1"),
        ({"grid": 1, "block": 2**32 + 1}, ValueError, "block cannot be"),
        ({"grid": (1, 1, 1, 1), "block": 1}, ValueError, "one to three"),
        ({"grid": 2**32 + 1, "block": 1}, gpuplex.LimitError, "limit"),
        ({"grid": 1, "block": 2048}, gpuplex.LimitError, "limit"),
        ({"grid": 1, "block": 0}, gpuplex.InvalidArgumentError, "is 0"),
        ({**ONE, "shared_bytes": 1 << 30}, gpuplex.LimitError, "shared memory"),
        ({**ONE, "stream": "fast"}, TypeError, "not a stream"),
    ],
)
def test_bad_launches(module, keywords, error, words):
    with pytest.raises(error, match=words):
        module["scale"](gpuplex.zeros(1), 1, 1, **keywords)


def test_a_wrong_count_shows_the_parameters(module):
    with pytest.raises(TypeError, match=r"scale\(float \*x, float factor, int n\) takes 3 .* 1$"):
        module["scale"](gpuplex.zeros(1), **ONE)


def test_errors_have_the_compilers_log():
    with pytest.raises(gpuplex.CompileError) as caught:
        gpuplex.Module("__global__ void k() { missing(); }", name="mine.cu")["k"](**ONE)
    assert "mine.cu" in caught.value.log and "missing" in caught.value.log


def test_a_missing_kernel_lists_those_that_exist(module):
    with pytest.raises(gpuplex.NotFoundError, match="(?s)no kernel .*scale"):
        module["scael"](**ONE)


def test_options_headers_and_instances(tmp_path):
    (tmp_path / "disk.h").write_text("#define C 100\n")
    made = gpuplex.Module(
        '#include "memory.h"\n#include "disk.h"\n'
        "template <typename T> __global__ void sum(T *x) { *x = A * E * F + B + C + D; }",
        options=["-DA=1", "--use_fast_math"],
        headers={"memory.h": "#define B 10\n"},
        include_dirs=[tmp_path],
        defines={"D": 1000, "E": np.True_, "F": None},
    )
    x = gpuplex.empty(1, np.int16)
    made["sum<short>"](x, **ONE)
    assert x.numpy()[0] == 1111


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: gpuplex.Module(b"k"), TypeError, "from_bytes"),
        (lambda: gpuplex.Module("k.cu"), ValueError, "from_file"),
        (lambda: gpuplex.Module("a\0b"), ValueError, "null"),
        (lambda: gpuplex.Module("", options="-O3 -DA"), TypeError, "list.*'-O3', '-DA'"),
        (lambda: gpuplex.Module("", options=["-DA=1 -DB"]), ValueError, "'-DA=1', '-DB'"),
        (lambda: gpuplex.Module("", option=[]), TypeError, "no option `option`"),
        (lambda: gpuplex.Module("", options=["A"]), ValueError, "not a compiler option"),
        (lambda: gpuplex.Module.from_file("/no/such.cu"), gpuplex.NotFoundError, "such.cu"),
        (lambda: gpuplex.Module.from_bytes(b"junk").load(), gpuplex.Error, "."),
    ],
)
def test_bad_modules(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_listed_instances(module):
    x = gpuplex.zeros(3, np.int32)
    module["set<int, 7>"](x, grid=1, block=3)
    assert x.numpy().tolist() == [7] * 3


def test_variables_are_ordered_with_launches_and_keep_their_module():
    made, out = gpuplex.Module.from_file(KERNELS, instances=["set<int,7>"]), gpuplex.empty(1)
    made.variable("weights", np.float32).copy_from(np.array([1, 2, 3, 4], np.float32))
    counter = made.variable("counter", np.int32, ())
    with pytest.raises(ValueError, match="weights has 16 bytes"):
        made.variable("weights", np.float64, 4)
    with pytest.raises(TypeError, match="weights holds float32, not int32"):
        made.variable("weights", np.int32)
    with pytest.raises(TypeError, match="counter holds int32, not float32"):
        made.variable("counter", np.float32)
    with gpuplex.Stream():
        made["slow_copy"](None, None, 0, 10, **ONE)
        made["count_weights"](out, **ONE)
        made["count_weights"](out, **ONE)
    assert counter.numpy() == 2
    del made
    gc.collect()
    assert counter.numpy() == 2 and out.numpy()[0] == 5


def test_saved_modules_take_their_types_from_the_caller(module):
    device = gpuplex.current_device()
    loaded = gpuplex.Module.from_bytes(module.save([f"{device.backend}:{device.target}"]))
    x, y = gpuplex.full(4, 1), gpuplex.zeros(4)
    loaded["scale"](x, 2, 4, grid=1, block=4)
    loaded["axpy"](np.float32(1), x, y, np.int32(4), grid=1, block=4)
    typed = loaded.kernel("axpy", "float a, const float *x, float *y, int n")
    typed(3, x, y, 4, grid=1, block=4)
    assert y.numpy().tolist() == [8] * 4
    with pytest.raises(TypeError, match="`const float \\*x`"):
        typed(3, x.view(np.int32), y, 4, grid=1, block=4)
    with pytest.raises(TypeError, match="`double a`, was compiled as another type, of 4 bytes"):
        loaded.kernel("axpy", "double a, const float *x, float *y, int n").info()
    with pytest.raises(TypeError, match="without a struct's padding.*align=True"):
        loaded["first_mass"](gpuplex.zeros(4, SHORT_PARTICLE), y, **ONE)
    with pytest.raises(TypeError, match="has 4 parameters, not 1"):
        loaded.kernel("axpy", "float a").info()


def test_modules_and_kernels_can_be_pickled_and_copied():
    source = "__global__ void k(int *x, int n) { *x += n; }"
    made, x = gpuplex.Module(source), gpuplex.zeros(1, np.int32)
    made["k"](x, 1, **ONE)
    loads = gpuplex.stats()["module_loads"]
    copy.deepcopy(made["k"])(x, 2, **ONE)
    assert gpuplex.stats()["module_loads"] == loads
    pickle.loads(pickle.dumps(made))["k"](x, 4, **ONE)
    assert x.numpy()[0] == 7 and pickle.loads(pickle.dumps(x.dtype)) is x.dtype


def test_specialisation():
    kernel = gpuplex.Module("__global__ void k(int *x, int n) { *x += n; }")["k"]
    kernel.specialize("n")
    x, before = gpuplex.zeros(1, np.int32), gpuplex.stats()
    kernel(x, 3, **ONE)
    kernel(x, 3, **ONE)
    assert x.numpy()[0] == 6
    assert gpuplex.stats()["variant_launches"] == before["variant_launches"] + 2
    with pytest.raises(ValueError, match="no parameter `m`; it has x, n"):
        kernel.specialize("m")


def test_what_a_kernel_says_of_itself(module):
    kernel = module["axpy"]
    info = kernel.info()
    assert [(p.name, p.size) for p in info.parameters] == [("a", 4), ("x", 8), ("y", 8), ("n", 4)]
    assert 0 < kernel.suggest_block() <= info.max_block_threads
    assert kernel.resident_blocks(32) > 0


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("__global__ void k(void);", []),
        ("__global__ void k(int, unsigned int, const T)", [None, None, None]),
        ("__global__ void __launch_bounds__(8, 2)\nk(a<b, c> d, int e = f(1, 2)) {}", ["d", "e"]),
        (
            "__global__ void k(float (*rows)[4], /* int x, */ std::size_t, S é[])",
            ["rows", None, "é"],
        ),
        ("// __global__ void k(int a)\n__global__ void ok(int b) { k(c); }", None),
    ],
)
def test_reading_declarations(source, expected):
    found = _declarations.find(_declarations.strip_comments(source), "k")
    assert ([item.name for item in found[0]] if found else None) == expected


def test_threads_share_kernels_and_arrays(module):
    ones, results = gpuplex.full(8, 1), {}

    def work(index):
        with gpuplex.Stream():
            y = gpuplex.zeros(8)
            for _ in range(200):
                module["axpy"](index, ones, y, 8, grid=1, block=8)
            results[index] = y.numpy()[0]

    threads = [threading.Thread(target=work, args=[index]) for index in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {index: 200 * index for index in range(4)}


def test_random_work_on_several_streams_runs_as_if_in_order(module):
    rng = random.Random(18)
    streams = [None, gpuplex.Stream(), gpuplex.Stream()]
    arrays, model = [gpuplex.full(1, i) for i in range(4)], list(range(4))
    for step in range(150):
        i, j = rng.sample(range(4), 2)
        stream, choice = rng.choice(streams), rng.random()
        if choice < 0.6:
            module["slow_copy"](arrays[i], arrays[j], 1, int(choice < 0.2), **ONE, stream=stream)
            model[j] = model[i]
        elif choice < 0.75:
            arrays[i].fill(step, stream=stream)
            model[i] = step
        elif choice < 0.9:
            arrays[i], model[i] = gpuplex.full(1, step, stream=stream), step
        else:
            assert arrays[i].numpy(stream=stream)[0] == model[i]
    assert [array.numpy()[0] for array in arrays] == model


@pytest.mark.parametrize("zeros", [np.zeros, gpuplex.zeros], ids=["numpy", "gpuplex"])
def test_launches_keep_no_references(module, host, zeros):
    array = zeros(4, np.float32)
    for _ in range(2):
        module["scale"](array, 1, 4, grid=1, block=4)
    reference = weakref.ref(array)
    del array
    assert reference() is None
