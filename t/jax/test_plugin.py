"""What JAX's users see of the plugin: arrays, calls, donation, callbacks and errors."""

import gc
import inspect
import os
import re
import subprocess
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import comparison
import custom_calls
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from comparison import compare
from jax import lax
from jax.errors import JaxRuntimeError
from jax.experimental import checkify, io_callback

TYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
    complex64 complex128""".split()
X = np.arange(8, dtype=np.float32)

# Tests share these, since each new kernel takes a while to compile.
double = jax.jit(lambda x: x + x)
double_in_place = jax.jit(lambda x: x + x, donate_argnums=0)


def device():
    return jax.devices()[0]


def same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def test_there_is_one_device_and_it_follows_gpuplex_backend():
    assert jax.default_backend() == "gpuplex"
    assert [d.id for d in jax.devices()] == [0]
    assert os.environ.get("GPUPLEX_BACKEND", "auto").split(":")[0] in ("auto", device().backend)
    assert device().device_kind and device().target


@pytest.mark.parametrize("dtype", TYPES)
def test_arrays_arrive_whatever_their_strides(dtype):
    base = (np.arange(120).reshape(4, 5, 6) % 7).astype(jnp.dtype(dtype))
    views = [base, base.T, base[::-1, 1::2], base[:, :, 2], base[1, 2, 3, ...], base[:, :0]]
    views += [base[:, None, :1], np.broadcast_to(base[0, 0], (3, 6))]
    with jax.enable_x64():
        for view in views:
            same(jax.device_put(view), view)


@pytest.mark.parametrize("count", [5, 1 << 20])
def test_a_large_or_small_array_is_a_copy_of_its_source(count):
    source = np.arange(count, dtype=np.int32)
    x = jax.device_put(source).block_until_ready()
    source[:] = 0
    same(x, np.arange(count, dtype=np.int32))


def test_any_byte_but_zero_is_true():
    same(np.asarray(jax.device_put(np.uint8([0, 1, 2]).view(bool))).view("u1"), np.uint8([0, 1, 1]))


def test_arrays_move_to_and_from_the_cpu_backend():
    on_cpu = jax.device_put(jax.device_put(X), jax.devices("cpu")[0])
    back = jax.device_put(on_cpu, device())
    copy = jax.device_put(back, may_alias=False)
    assert [x.device.platform for x in (on_cpu, back, copy)] == ["cpu", "gpuplex", "gpuplex"]
    assert copy.unsafe_buffer_pointer() != back.unsafe_buffer_pointer()
    back.delete()
    same(copy, X)


def test_jit_grad_and_vmap():
    def loss(w, x):
        return jnp.sum(jnp.tanh(w @ x) ** 2)

    rng = np.random.default_rng(0)
    w, xs = rng.normal(size=(3, 4)).astype("f"), rng.normal(size=(5, 4)).astype("f")
    compare(jax.vmap(jax.value_and_grad(loss), (None, 0)), w, xs, ulps=8, normwise=True)


def test_eager_operations():
    x = jnp.asarray(X)
    assert x.device == device()
    assert float((x * x).sum()) == 140


def test_64_bit_mode():
    with jax.enable_x64():
        x, n = compare(lambda x, n: (x + 1, n + 1), np.float64(2**-40), np.int64(2**40))
    assert (x, n) == (1 + 2**-40, 2**40 + 1)


def test_results_can_be_arguments_constants_empty_or_absent():
    compare(lambda x, unused: (x, x, X, jnp.zeros((0, 3))), X, X)
    assert jax.jit(lambda x: None)(X) is None


def test_a_call_returns_before_its_work_is_done():
    x = double(X).block_until_ready()
    with custom_calls.stalled(x) as y:
        z = double(y)
        z.copy_to_host_async()
        assert x.is_ready() and not y.is_ready() and not z.is_ready()
    same(z, X * 4)
    assert y.block_until_ready().is_ready()


def test_threads_share_the_device():
    def work(seed):
        x = jax.device_put(X + np.float32(seed))
        for i in range(1, 100):
            x = (double_in_place if i % 2 else double)(x)
            if i % 8 == seed:
                same(x, (X + seed) * np.float32(2**i))
        return x

    with ThreadPoolExecutor(4) as pool:
        for seed, x in enumerate(pool.map(work, range(4))):
            same(x, (X + seed) * np.float32(2**99))


def test_a_donated_argument_gives_its_memory_to_the_result():
    x = jax.device_put(X)
    address = x.unsafe_buffer_pointer()
    y = double_in_place(x)
    assert x.is_deleted() and y.unsafe_buffer_pointer() == address
    same(y, X * 2)
    with pytest.raises((RuntimeError, ValueError), match="deleted"):
        double(x)


def test_donation_spares_an_array_that_is_also_being_read():
    x = jax.device_put(X)
    same(jax.jit(lambda a, b: a + b[::-1], donate_argnums=0)(x, x), X + X[::-1])
    assert x.is_deleted()


def test_memory_is_counted_and_given_back():
    gc.collect()
    before = device().memory_stats()
    x = jax.device_put(np.zeros(1 << 18, np.float32))
    during = device().memory_stats()
    x.delete()
    assert during["bytes_in_use"] == before["bytes_in_use"] + (1 << 20)
    assert during["bytes_limit"] > during["peak_bytes_in_use"] >= during["bytes_in_use"]
    assert during["num_allocs"] == before["num_allocs"] + 1
    assert device().memory_stats()["bytes_in_use"] == before["bytes_in_use"]


def test_a_compiled_function_tells_its_memory():
    memory = double_in_place.lower(X).compile().memory_analysis()
    assert memory.argument_size_in_bytes == memory.alias_size_in_bytes == X.nbytes
    assert memory.temp_size_in_bytes == 0
    assert jax.profiler.device_memory_profile()


@pytest.mark.parametrize("where", ["result", "temporary"])
def test_work_goes_on_after_running_out_of_memory(where):
    def greedy(x):
        huge = jnp.broadcast_to(x[0], (1 << 22, 1 << 22))
        return x, huge if where == "result" else lax.optimization_barrier(huge)[0, 0]

    x = jax.device_put(X)
    gc.collect()
    before = device().memory_stats()["bytes_in_use"]
    with pytest.raises(JaxRuntimeError, match="RESOURCE_EXHAUSTED"):
        jax.block_until_ready(jax.jit(greedy, donate_argnums=0)(x))
    assert device().memory_stats()["bytes_in_use"] == before
    same(double(x), X * 2)


@pytest.mark.parametrize("ordered", [False, True])
def test_debug_print_in_loops_and_branches(capsys, ordered):
    def say(text, x):
        jax.debug.print(text + " {}", x, ordered=ordered)

    def body(i):
        lax.cond(i % 2 == 1, lambda: say("odd", i), lambda: say("even", i))
        return i + 1

    @jax.jit
    def count(n):
        say("start", n)
        say("end", lax.while_loop(lambda i: i < n, body, 0))

    count(2)
    count(0)
    jax.effects_barrier()
    lines = capsys.readouterr().out.splitlines()
    expected = ["start 2", "even 0", "odd 1", "end 2", "start 0", "end 0"]
    assert lines == expected if ordered else sorted(lines) == sorted(expected)


def test_callbacks_take_and_give_any_arrays():
    args = (X, np.zeros((0, 2), np.int8), np.array([True, False]), X.astype(jnp.bfloat16))
    compare(lambda *a: jax.pure_callback(lambda *b: b[::-1], a[::-1], *a), *args)


def test_callbacks_take_random_keys_and_tangents_of_integers():
    def function(key, x):
        tangent = np.zeros(3, jax.dtypes.float0)
        types = (jax.typeof(tangent), jax.random.key_data(key), x)
        return jax.pure_callback(lambda _, *rest: (tangent, *rest), types, tangent, key, x)[1:]

    key = jax.random.wrap_key_data(np.uint32([1, 2]))
    comparison.assert_same(comparison.run("gpuplex", function, key, X), [np.uint32([1, 2]), X])


def test_io_callbacks_run_in_order_every_time():
    seen = []

    def note(x):
        seen.append(int(x[1]))
        return x * 3

    twice = jax.jit(
        lambda x: io_callback(note, x, io_callback(note, x, x, ordered=True), ordered=True)
    )
    same(twice(twice(X)), X * 81)
    assert seen == [1, 3, 9, 27]


def test_a_callback_can_use_the_device_and_wait_for_a_thread_that_does():
    x = jax.device_put(X, device())

    def nested(_):
        results = [double(x)]
        thread = threading.Thread(target=lambda: results.append(np.asarray(double(x))))
        thread.start()
        thread.join()
        assert results[0].device == device()
        return np.asarray(results[0]) + results[1]

    same(jax.jit(lambda y: jax.pure_callback(nested, y, y))(X), X * 4)


def test_a_callback_lives_as_long_as_its_function():
    def negate(x):
        return -np.asarray(x)

    alive = weakref.ref(negate)
    compiled = jax.jit(lambda x, f=negate: jax.pure_callback(f, x, x)).lower(X).compile()
    del negate
    jax.clear_caches()
    gc.collect()
    same(compiled(X), -X)
    del compiled
    jax.clear_caches()
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize(
    "callback, message",
    [
        (lambda x: 1 / 0, "ZeroDivisionError"),
        (lambda x: np.zeros(3, "f"), r"result 0 is float32\[3\], not float32\[8\]"),
        (lambda x: np.zeros(8, "i"), r"result 0 is int32\[8\], not float32\[8\]"),
    ],
)
def test_a_failing_callback_is_an_exception(callback, message):
    with pytest.raises((JaxRuntimeError, ValueError), match=message):
        jax.jit(lambda x: jax.pure_callback(callback, x, x))(X).block_until_ready()
    same(double(X), X * 2)


def test_checkify():
    def checked(x):
        checkify.check(x[0] >= 0, "{} is negative", x[0])
        checkify.debug_check(x[0] >= 0, "never reported")

    run = jax.jit(checkify.checkify(checked))
    assert run(X)[0].get() is None
    assert "-1.0 is negative" in run(X - 1)[0].get()


def test_an_unknown_custom_call_is_named_with_its_line():
    line = inspect.currentframe().f_lineno + 2
    with pytest.raises(JaxRuntimeError) as raised:
        jax.jit(lambda x: jax.ffi.ffi_call("no_such_call", jax.typeof(x))(x))(X)
    assert "no_such_call" in str(raised.value) and f"test_plugin.py:{line}" in str(raised.value)


def test_types_that_are_not_supported_are_named():
    with pytest.raises(JaxRuntimeError, match="UNIMPLEMENTED.*int4"):
        jax.device_put(np.zeros(2, jnp.int4))
    with pytest.raises(JaxRuntimeError, match=r"(?s)UNIMPLEMENTED.*(?i:f8e4m3fn|float8_e4m3fn)"):
        jax.jit(lambda x: x.astype(jnp.float8_e4m3fn))(X)


def test_dlpack_is_refused_and_the_package_is_the_way_out():
    import gpuplex

    x = double(X)
    with pytest.raises((JaxRuntimeError, BufferError), match="(?i)dlpack"):
        np.from_dlpack(x)
    with pytest.raises(JaxRuntimeError, match="DLPack"):
        x.__dlpack__()
    same(gpuplex.asarray(x), X * 2)
    back = jnp.asarray(gpuplex.asarray(x).numpy())
    assert back.devices() == {device()}
    same(back, X * 2)


def test_a_compiled_function_has_formats_without_layouts():
    compiled = double.lower(X).compile()
    assert compiled.output_formats == compiled.input_formats[0][0]
    assert compiled.output_formats.layout is None
    same(compiled(jax.device_put(X, compiled.output_formats)), X * 2)
    on_cpu = double.lower(jax.device_put(X, jax.devices("cpu")[0])).compile()
    assert on_cpu.output_formats.layout.major_to_minor == (0,)


def test_operations_that_are_not_supported_are_named():
    from jax.experimental.sparse.linalg import spsolve

    with pytest.raises(NotImplementedError, match="eig"):
        jax.jit(jnp.linalg.eig)(np.eye(2, dtype="f"))
    with pytest.raises(NotImplementedError, match="spsolve"):
        spsolve(X, np.arange(8, dtype="i"), np.arange(9, dtype="i"), X)
    with pytest.raises(JaxRuntimeError, match=r"(?s)UNIMPLEMENTED.*rng"):
        lax.rng_uniform(X[0], X[1], (2,))


def test_a_function_that_the_plugin_lacks_is_named():
    with pytest.raises(JaxRuntimeError, match="UNIMPLEMENTED.*PJRT_Client_TopologyDescription"):
        jax._src.lib.xla_client.get_topology_for_devices(jax.devices())


def test_compiler_options():
    def temporaries(**options):
        lowered = jax.jit(lambda x: (x + x)[::-1] + x).lower(X)
        return lowered.compile(options).memory_analysis().temp_size_in_bytes

    assert temporaries(gpuplex_fusion=False) > temporaries(xla_gpu_autotune_level=0) == 0
    with pytest.raises(JaxRuntimeError, match="bad compiler option `fusion`"):
        temporaries(fusion=False)


def test_an_exported_function_runs_here_again():
    exported = jax.export.export(double)(X)
    assert exported.platforms == ("gpuplex",)
    same(jax.export.deserialize(exported.serialize()).call(X), X * 2)


@pytest.mark.parametrize(
    "actual, options",
    [
        (np.float32([1, -0.0]), {}),
        (np.float32([1, np.nan]), {"ulps": 4}),
        (np.float32([1 + 1e-6, 0]), {"ulps": 4}),
        (np.float32([1, 1e-8]), {"ulps": 4}),
        (np.float32([1, 1e-6]), {"ulps": 4, "normwise": True}),
        (np.float32([1 + 1e-6, 0]), {"ulps": 4, "precise": lambda: np.float64([1, 0])}),
        (np.float32([1 + 1e-7, 0]), {"precise": lambda: np.float64([1, 0])}),
        (np.float32([1.01, 0]), {"ulps": 4, "precise": lambda: np.float64([1, 1e-9])}),
        (np.float64([1, 0]), {}),
    ],
)
def test_the_comparison_notices_differences(actual, options):
    assert comparison.difference(actual, np.float32([1, 0]), **options)


def layout_program(header):
    """Prints the offset and size of every field, and every constant, that the plugin declares."""
    folder = Path(os.environ["T_SOURCE_DIR"], "frontends/pjrt")
    text = re.sub(r"(?s)/\*.*?\*/", "", (folder / "api.h").read_text())
    functions = (folder / "api.def").read_text()
    structs = re.findall(r"(?s)typedef struct (PJRT_\w+) \{(.*?)\} \1;", text)
    for name, fields in re.findall(r"(?s)\nPJRT_FUNCTION\(\d+, (\w+),\s+\w+,(.*?)\)", functions):
        structs.append((f"PJRT_{name}_Args", fields))
    values = re.findall(r"\b(PJRT_(?!API|FUNCTION)\w+) = \d+", text)
    for name, body in structs:
        for pointer, plain in re.findall(r"\(\*(\w+)\)\(.*;|\b(?!PJRT_)(\w+);", body):
            field = pointer or plain
            values += [f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})"]
    lines = [f'printf("{value} %zu\\n", (size_t){value});' for value in values]
    for slot, name in re.findall(r"\nPJRT_\w+\((\d+), (\w+)", functions):
        field = f"functions[{slot}]" if header == folder / "api.h" else f"PJRT_{name}"
        lines.append(f'printf("{name} %zu\\n", offsetof(PJRT_Api, {field}));')
    return f'#include <stdio.h>\n#include "{header}"\nint main(void) {{\n' + "\n".join(lines) + "}"


@pytest.mark.skipif("T_PJRT_HEADER" not in os.environ, reason="T_PJRT_HEADER is not set")
def test_our_declarations_agree_with_the_real_header(tmp_path):
    source = Path(os.environ["T_SOURCE_DIR"])
    layouts = []
    for header in [source / "frontends/pjrt/api.h", Path(os.environ["T_PJRT_HEADER"])]:
        (tmp_path / "layout.c").write_text(layout_program(header))
        subprocess.run(["cc", "-I", source, "layout.c", "-o", "layout"], cwd=tmp_path, check=True)
        layouts.append(subprocess.check_output(tmp_path / "layout", text=True).splitlines())
    assert len(layouts[0]) > 600 and layouts[0] == layouts[1]
