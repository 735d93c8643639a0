#!/bin/sh
# Builds the wheel from the sdist as docs/install.md says, and uses it in a new virtual environment.
# With T_LONG=1 pip also installs the sdist and a git URL. It downloads packages, so `make check`
# leaves it to `./dev check-wheel`.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

python=${T_PYTHON:-python3}
unset CUDA_HOME CUDA_PATH LD_LIBRARY_PATH LIBRARY_PATH PYTHONPATH GPUPLEX_PLUGIN_PATH JAX_PLATFORMS
unset MAKEFLAGS MFLAGS MAKELEVEL
dist=$T_BUILD_DIR/dist
rm -rf "$dist"
cd "$T_TEMP" || exit 1
awk '/^```/ && inside { exit } inside; /^```python$/ { inside = 1 }' "$T_SOURCE_DIR/README.md" >readme.py

# install FOLDER REQUIREMENT...
install() {
  folder=$1
  shift
  "$python" -m venv --without-pip "$folder" &&
    "$python" -m pip --python "$folder/bin/python" install --quiet --no-compile --no-warn-script-location "$@"
}

runs_the_readme() {
  expect 0 env GPUPLEX_STATS=1 "$1/bin/python" readme.py && said 3200.0 &&
    grep -E ' launches=[1-9]' "$T_TEMP/said"
}

builds() {
  "$python" -m build --outdir "$dist" -C configure=--with-hip "$T_SOURCE_DIR" &&
    set -- "$dist"/gpuplex-*-cp311-abi3-manylinux_*.whl && install env "$1[cuda,jax]" pytest
}
check "the sdist builds a wheel, which installs with its extras" builds
[ -x env/bin/gpuplex ] || { done_testing; exit; }
prefix=$(env/bin/gpuplex --prefix)

check "the README's example runs" runs_the_readme env

has_every_backend() {
  expect 0 env/bin/gpuplex info && for backend in cuda hip host; do
    said "$prefix/lib/gpuplex/gpuplex-$backend.so" || return
  done && test -x "$prefix/lib/gpuplex/gpuplex-helper"
}
check "the command has all three backends" has_every_backend

compiles_with_nvidias_wheels() {
  # The latest libcu++ must go with the dialect's own headers.
  cat >half.cu <<'TEXT'
#include <cuda/std/array>
#include <cuda_fp16.h>
#include <mma.h>
#include <cuda/std/chrono>
#include <time.h>
#include <tuple>
__global__ void bind(int *x) { const auto [a, b] = std::make_pair(x[0], x[1]); x[2] = a + b; }
__global__ void twice(cuda::std::array<__half, 2> *x) { (*x)[0] = (*x)[1] + (*x)[1]; }
TEXT
  expect 0 "$1/bin/gpuplex" info && grep -E "compiler +$2.*/nvidia/.*/libnvrtc" "$T_TEMP/said" &&
    grep -E "blas +$2.*/nvidia/.*/libcublas" "$T_TEMP/said" &&
    expect 0 env GPUPLEX_CACHE_DIR="$T_TEMP/cache" "$1/bin/gpuplex" compile half.cu \
      --target cuda:sm_80 -o half.gpxm
}
check "NVIDIA's wheels are found with no variable set" compiles_with_nvidias_wheels env 13

is_clean() {
  ! grep -rlIF -e "$T_SOURCE_DIR" "$prefix" || return
  find "$prefix" -type f \( -name '*.so.*' -o -perm -u+x \) | while read -r file; do
    echo "$file"
    ! grep -aoE "($T_SOURCE_DIR|${TMPDIR:-/tmp}/(gpuplex-|build-env)[^X%])[[:print:]]*" "$file" &&
      ! readelf --sections "$file" | grep -E '\.(symtab|debug_)' &&
      ! readelf --dynamic "$file" | grep -E 'PATH.*[[:]/' &&
      ! readelf --dynamic "$file" | grep NEEDED | grep -vE '\[(lib(c|m|gpuplex.*)|ld-linux.*)\.so' ||
      exit 1
  done
}
check "its binaries are stripped, name no path of the build and need only glibc" is_clean

serves_c() {
  export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
  eval "set -- $(pkg-config --cflags --libs gpuplex)"
  cc "$T_SOURCE_DIR/examples/quickstart.c" "$@" -o quickstart && expect 0 ./quickstart &&
    said "axpy of"
}
check "a C program builds against it" serves_c

serves_pytest() {
  echo 'def test(pytestconfig): assert pytestconfig.pluginmanager.has_plugin("gpuplex")' >test_it.py
  env/bin/python -m pytest -q test_it.py
}
check "pytest finds its plugin" serves_pytest

serves_jax() {
  program='import jax; x = jax.numpy.arange(4.0) * 2; print(x, "on", x.device.client.platform)'
  expect 0 env JAX_PLATFORMS=gpuplex env/bin/python -c "$program" && said "[0. 2. 4. 6.] on gpuplex" &&
    expect 0 env/bin/python -c "$program" && said "[0. 2. 4. 6.] on cpu"
}
check "JAX runs on it when asked to, and only then" serves_jax

# works_if_built_with VERSION: the extension, built with that Python's headers, in this older one.
works_if_built_with() {
  headers=$T_BUILD_DIR/python-$1
  [ -d "$headers" ] ||
    micromamba create --yes --quiet --no-deps --prefix "$headers" --channel conda-forge "python=$1" || return
  mkdir "with$1" && cp -R "$prefix" "with$1" &&
    cc -shared -fPIC -D_GNU_SOURCE -DPy_LIMITED_API=0x030B0000 -I"$headers/include/python$1" \
      -I"$T_SOURCE_DIR" -I"$T_SOURCE_DIR/include" -I"$prefix/include" "$T_SOURCE_DIR"/python/src/*.c \
      "$prefix"/lib/libgpuplex.so.? -lstdc++ -Wl,-rpath,"$prefix/lib" -o "with$1/gpuplex/_core.abi3.so" &&
    PYTHONPATH=with$1 env/bin/python -c "import gpuplex, sys
assert 'with$1' in gpuplex._core.__file__
x, before = gpuplex.zeros(4), sys.getrefcount(None)
for _ in range(1000): x.fill(1)
assert sys.getrefcount(None) > before - 500"
}
for version in 3.12 3.14; do
  name="built with the headers of Python $version, it works in this one"
  if command -v micromamba >/dev/null; then
    check "$name" works_if_built_with "$version"
  else
    skip "$name" "it needs micromamba"
  fi
done

names_what_is_missing() {
  mkdir nothing && python=$("$python" -c 'import sys; print(sys.executable)') &&
    expect 1 env -u CC -u CXX PATH=nothing PYTHONPATH="$T_SOURCE_DIR/build-aux" "$python" -Bc \
      'import wheel_backend; wheel_backend.build_wheel("dist")' && said "install: gcc g++ make"
}
check "a source build names the tools that are missing" names_what_is_missing

from() {
  install "$1" "$2" && runs_the_readme "$1" && expect 0 "$1/bin/gpuplex" info && said gpuplex-cuda.so
}
with_cuda12() { install env12 "$1[cuda12]" && compiles_with_nvidias_wheels env12 12; }
if [ "${T_LONG:-}" = 1 ]; then
  check "pip installs the sdist" from sdist "$dist"/gpuplex-*.tar.gz
  check "pip installs a git URL" from git "git+file://$T_SOURCE_DIR"
  check "CUDA 12's wheels are found too" with_cuda12 "$dist"/*.whl
fi

done_testing
