"""`gpuplex run` and `gpuplex compile` on what jax.export writes."""

import ctypes
import inspect
import os
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax._src.interpreters import mlir
from jax.sharding import AbstractMesh, NamedSharding, PartitionSpec
from jaxlib import _jax

X = np.arange(6, dtype=np.float32).reshape(2, 3)
SQUARE = np.array([[4, 2], [2, 10]], np.float32)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def gpuplex(*words, status=0, **options):
    done = subprocess.run([os.environ["GPUPLEX"], *words], capture_output=True, **options)
    said = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == status, said
    return said


def export(function, *args, platforms=("gpuplex",), **options):
    exported = jax.export.export(jax.jit(function, **options), platforms=platforms)(*args)
    Path("model.mlirbc").write_bytes(exported.mlir_module_serialized)
    return exported


def convert(text, version="1.13.0"):
    Path("model.mlirbc").write_bytes(_jax.mlir.serialize_portable_artifact(text, version, True))


def listing():
    return gpuplex("run", "model.mlirbc", "--dump-ir")


def refusal():
    return gpuplex("run", "model.mlirbc", "--dump-ir", status=1)


def result(file, *args, **options):
    for i, arg in enumerate(args):
        np.save(f"{i}.npy", arg)
    gpuplex("run", file, *(f"arg{i}={i}.npy" for i in range(len(args))), "result0=y.npy", **options)
    return np.load("y.npy")


def test_every_kind_of_file_runs():
    exported = export(lax.linalg.cholesky, SQUARE, platforms=["cpu", "gpuplex"])
    Path("whole").write_bytes(exported.serialize())
    gpuplex("compile", "whole", "-o", "model.gpxe")
    for file in ("model.mlirbc", "whole", "model.gpxe"):
        np.testing.assert_allclose(result(file, SQUARE), [[2, 0], [1, 3]], rtol=1e-6)
    piped = result("/dev/stdin", SQUARE, input=bytes(exported.serialize()))
    np.testing.assert_allclose(piped, [[2, 0], [1, 3]], rtol=1e-6)


def test_a_module_that_is_opened_as_an_executable_names_the_command():
    Path("whole").write_bytes(export(jnp.sin, X).serialize())
    core = ctypes.CDLL(Path(os.environ["T_BUILD_DIR"], ".libs", "libgpuplex.so"))
    core.gpx_last_error.restype = ctypes.c_char_p
    for file in (b"model.mlirbc", b"whole"):
        assert core.gpx_executable_from_file(file, ctypes.byref(ctypes.c_void_p())) != 0
        assert b"`gpuplex compile" in core.gpx_last_error()


def test_a_running_sum_that_was_exported_for_cuda():
    x = np.ones((2, 3000), np.float16)
    export(lambda x: jnp.cumsum(x, 1) + jnp.cumsum(x[0])[-1], x, platforms=["cuda"])
    np.testing.assert_array_equal(
        result("model.mlirbc", x), x.cumsum(1, float).astype(x.dtype) + np.float16(3000)
    )


def test_a_composite_with_regions_is_its_decomposition():
    text = """func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %y = stablehlo.composite "my.square" %x ({
        ^bb0(%a: tensor<f32>): stablehlo.return %a : tensor<f32>
      }) {decomposition = @square} : (tensor<2x3xf32>) -> tensor<2x3xf32>
      return %y : tensor<2x3xf32> }
    func.func private @square(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
      %y = stablehlo.multiply %x, %x : tensor<2x3xf32>
      return %y : tensor<2x3xf32> }"""
    convert(text, "1.14.0")
    np.testing.assert_array_equal(result("model.mlirbc", X), X**2)


def test_arguments_are_the_leaves_that_are_used():
    def function(weights, unused, scale, mask):
        return jnp.where(mask, weights["b"] - weights["a"] * scale, 0), scale

    export(function, {"b": X, "a": X}, X, np.float32(0), X > 0, donate_argnums=2)
    for name, array in [("a", X), ("b", X**2), ("mask", X != 4)]:
        np.save(name, array)
    words = "arg0=a.npy arg1=b.npy arg2=0.5 arg3=mask.npy result0=y.npy result1=s.npy".split()
    gpuplex("run", "model.mlirbc", *words)
    np.testing.assert_array_equal(np.load("y.npy"), np.where(X != 4, X**2 - X / 2, 0))
    np.testing.assert_array_equal(np.load("a.npy"), X)
    assert np.load("s.npy").shape == () and np.load("s.npy") == 0.5
    assert "arg3=FILE.npy  (in bool[2,3])" in gpuplex("run", "model.mlirbc", status=2)


def test_the_whole_export_takes_the_branch_for_gpuplex():
    def function(x):
        return lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos)

    Path("model.mlirbc").write_bytes(export(function, X, platforms=["cpu", "gpuplex"]).serialize())
    assert "cosine" in listing() and "= sine" not in listing()


def test_an_export_that_is_cut_short_is_called_so():
    whole = export(jnp.sin, X, platforms=["cpu", "gpuplex"]).serialize()
    for kept in (12, len(whole) // 2, len(whole) - 8):
        Path("model").write_bytes(whole[:kept])
        for command in ("run", "compile"):
            assert "cut short" in gpuplex(command, "model", status=1)


@pytest.mark.parametrize(
    "dtype, right, wrong",
    [
        (bool, {"true": True, "False": False, "1": True, "0": False}, ["2", "yes"]),
        (np.complex64, {"1": 1, "-2j": -2j, "1.5-2j": 1.5 - 2j}, ["1+j", "1,2", "()", "1e39j"]),
        (np.complex128, {"(-1e-3+1e+300j)": -1e-3 + 1e300j, "1e-2j": 0.01j}, ["1+2i", "j"]),
    ],
)
def test_bool_and_complex_arguments_may_be_written_out(dtype, right, wrong):
    with jax.enable_x64():
        export(lambda x: x, dtype(0))
    for text, value in right.items():
        gpuplex("run", "model.mlirbc", f"arg0={text}", "result0=y.npy")
        assert np.load("y.npy") == value
    for text in wrong:
        said = gpuplex("run", "model.mlirbc", f"arg0={text}", "result0=y.npy", status=1)
        assert f"cannot hold {text}: write" in said


def test_a_model_is_not_overwritten():
    before = export(jnp.sin, X).mlir_module_serialized
    Path("other").write_bytes(before)
    assert "overwrite" in gpuplex("compile", "other", "-o", "model.mlirbc", status=2)
    assert "overwrite" in gpuplex("run", "other", "arg0=x", "result0=model.mlirbc", status=2)
    assert Path("model.mlirbc").read_bytes() == before


def test_the_line_that_converts_text_works():
    Path("model.mlir").write_text(jax.jit(lax.erf).lower(X).as_text())
    said = gpuplex("compile", "model.mlir", status=1)
    assert "MLIR's text" in said
    exec(said.splitlines()[-1].strip(), {})
    assert "erf %0" in listing()


def test_bytecode_that_is_not_portable_is_told_apart():
    module = jax.jit(jnp.sin).lower(X).compiler_ir()
    Path("model.mlirbc").write_bytes(mlir.module_to_bytecode(module))
    assert "not StableHLO's portable kind" in refusal()


def test_an_error_names_the_operation_and_the_line():
    def function(x):
        return jnp.linalg.cholesky(x + 1)

    line = inspect.getsourcelines(function)[1] + 1
    export(function, SQUARE, platforms=["cpu"])
    said = refusal()
    assert f"test_export.py:{line}: custom_call" in said
    assert "lapack_spotrf" in said and 'platforms=["gpuplex"]' in said


SHARDED = NamedSharding(AbstractMesh((2,), ("x",)), PartitionSpec("x"))


@pytest.mark.parametrize(
    "function, arg, words",
    [
        (jnp.sin, jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 3"), "f"), "dynamic shapes"),
        (jnp.sin, jax.ShapeDtypeStruct((4,), "f", sharding=SHARDED), "several devices"),
        (lambda x: x.astype(jnp.int4).astype("f"), X, "sub-byte type int4"),
        (lambda x: x.astype(jnp.float8_e5m2), X, "float8_e5m2"),
        (lambda x: lax.rng_uniform(x, x, (3,)), np.float32(1), "jax.random"),
        (lambda x: lax.exp(x, accuracy=lax.Tolerance(ulps=1)), X, "tolerance"),
        (jnp.sin, jax.ShapeDtypeStruct((1,) * 33, "f"), "33 axes"),
        (jnp.sin, jax.ShapeDtypeStruct((2**25, 2**25), "f"), "2^48 elements"),
    ],
)
def test_what_is_not_supported_is_named(function, arg, words):
    export(function, arg)
    assert words in refusal()


def main_with(body, type_="tensor<f32>"):
    return f"func.func @main(%x: {type_}) -> {type_} {{\n{body}\nreturn %y : {type_}\n}}\n"


def calling(name, callee, times):
    calls = f"%y = call @{callee}(%x) : (tensor<f32>) -> tensor<f32>\n"
    calls += f"%z = call @{callee}(%y) : (tensor<f32>) -> tensor<f32>\n" * (times - 1)
    return main_with(calls).replace("@main", f"@{name}", 1)


def chain(length, times):
    names = ["main", *(f"f{i}" for i in range(length))]
    last = main_with("%y = stablehlo.negate %x : tensor<f32>").replace("main", names[-1])
    return "".join(calling(a, b, times) for a, b in zip(names, names[1:], strict=False)) + last


QUANTISED = "tensor<!quant.uniform<i8:f32, 0.5>>"


@pytest.mark.parametrize(
    "text, words",
    [
        (main_with(f"%y = stablehlo.abs %x : {QUANTISED}", QUANTISED), "a quantised type"),
        (
            main_with("%y = stablehlo.custom_call @mine(%x) : (tensor<f32>) -> tensor<f32>"),
            "mine",
        ),
        (
            main_with(
                '%y = stablehlo.unary_einsum %x, config = "->" : (tensor<f32>) -> tensor<f32>'
            ),
            "vhlo.unary_einsum_v1 is not supported",
        ),
        (calling("main", "main", 1), "recursion"),
        (chain(60, 2), "more than 2000000 operations"),
        (chain(201, 1), "more than 200 deep"),
    ],
    ids=["quantised", "custom call", "operation", "recursion", "size", "depth"],
)
def test_other_modules_are_refused_by_name(text, words):
    convert(text)
    assert words in refusal()


def test_calls_may_be_as_deep_as_the_limit():
    convert(chain(199, 1))
    assert listing().count("negate") == 1


@pytest.mark.parametrize(
    "precision, words",
    [
        (None, ""),
        ("highest", ""),
        ("tensorfloat32", " tf32"),
        ("TF32_TF32_F32", " tf32 operands=f32 accumulator=f32"),
        ("BF16_BF16_F32", " operands=bf16 accumulator=f32"),
        ("BF16_BF16_F32_X6", " operands=f32 accumulator=f32"),
    ],
)
def test_precision_is_traded_only_when_asked(precision, words):
    export(lambda x: lax.dot(x, x, precision=precision), SQUARE)
    assert f"right_contracting=[0]{words}  #" in listing()


def test_a_custom_call_keeps_its_attributes_and_layouts():
    x = np.zeros((2, 3, 4), np.float32)
    order = (1, 2, 0)  # JAX lists the axes from the slowest to the fastest.
    call = jax.ffi.ffi_call("mine", x, input_layouts=[order], output_layouts=order)
    allowed = [jax.export.DisabledSafetyCheck.custom_call("mine")]
    function = jax.jit(lambda x: call(x, n=np.int8(-3), rate=np.float32(0.5), word="a", yes=True))
    exported = jax.export.export(function, platforms=["gpuplex"], disabled_checks=allowed)(x)
    Path("model.mlirbc").write_bytes(exported.mlir_module_serialized)
    said = refusal()
    assert "f32[3,4,2] = transpose %0 axes=[1,2,0]" in said
    assert 'f32[3,4,2] = custom_call %1 "mine" n=-3 rate=0.5 word="a" yes=1' in said
    assert "f32[2,3,4] = transpose %2 axes=[2,0,1]" in said


def test_arrays_may_have_as_many_axes_as_the_limit():
    x = np.arange(12, dtype=np.float32).reshape(2, *[1] * 29, 3, 2)
    export(lambda x: x.cumsum(0).T, x)
    np.testing.assert_array_equal(result("model.mlirbc", x.ravel()), x.cumsum(0).T.ravel())


def test_constants_of_bools_are_unpacked():
    masks = [np.arange(n) % 3 == 0 for n in (2, 8, 9)] + [
        np.full(n, v) for n in (1, 9) for v in (0, 1)
    ]
    export(lambda: [jnp.asarray(mask, bool) for mask in masks])
    gpuplex("run", "model.mlirbc", *(f"result{i}={i}.npy" for i in range(len(masks))))
    for i, mask in enumerate(masks):
        np.testing.assert_array_equal(np.load(f"{i}.npy"), mask.astype(bool), strict=True)


def test_the_example_conserves_energy():
    train = f"{os.environ['T_SOURCE_DIR']}/examples/export/train.py"
    subprocess.run([sys.executable, train], env={**os.environ, "JAX_PLATFORMS": "cpu"}, check=True)
    for name in ("energy", "gradient"):
        gpuplex("compile", f"{name}.mlirbc", "-o", f"{name}.gpxe")
    program = f"{os.environ['T_BUILD_DIR']}/examples/export/simulate"
    without_compiler = {
        **os.environ,
        "GPUPLEX_HOST_CXX": "/bin/false",
        "GPUPLEX_CACHE_DIR": "empty",
    }
    said = subprocess.check_output(
        [program, "energy.gpxe", "gradient.gpxe"], env=without_compiler, text=True
    )
    assert "the energy is conserved" in said
    x, y = np.sin(np.arange(512)).reshape(-1, 2).T
    first, *later = (line.split() for line in said.splitlines()[:-1])
    assert float(first[3]) == pytest.approx(((x**2 - 1) ** 2 + y**2).sum(), rel=0.03)
    assert all(float(words[5]) > 10 for words in later)
