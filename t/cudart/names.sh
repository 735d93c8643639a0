#!/bin/sh
# The names in the headers of libgpuplex-cudart, and its symbols.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/../cc/support.sh"

export LC_ALL=C
headers=$T_SOURCE_DIR/frontends/cuda/include
toolkit=$(dirname "$(make_variable NVCC)")/..
cd "$T_TEMP" || exit 1

nm -D --defined-only "$T_BUILD_DIR/.libs/libgpuplex-cudart.so" |
  awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort >exported
preprocess() { echo '#include <hipblas/hipblas.h>' | cc -E -P -I"$headers" "$@" -x c -; }

has_private_symbols() { grep -q gpuplex_cudaMalloc exported && ! grep -Ev '^(gpuplex|gpx_cc)_' exported; }
check "no symbol is named as a vendor's is" has_private_symbols

defines_what_is_declared() {
  { preprocess && preprocess -DCUDA_API_PER_THREAD_DEFAULT_STREAM; } | tr -d '" ' |
    grep -oE 'gpuplex_\w+' | sort -u >declared
  grep -E '^gpuplex_' exported | grep -v '^gpuplex_blas_' | diff declared -
}
check "the headers declare exactly what the library defines" defines_what_is_declared

hip_names_exist() {
  preprocess -dD >all
  sed -En 's/^#define (hip|HIP)\w+ (cu\w+|CU\w+)$/\2/p' all | sort -u >wanted
  { grep -Ev '^#define (hip|HIP)' all && cat "$headers/gpuplex/cudart/overloads.h"; } |
    grep -oE '\w+' | sort -u >known
  [ "$(wc -l <wanted)" -gt 300 ] && ! comm -23 wanted known | grep .
}
check "each of HIP's names stands for one that exists" hip_names_exist

# The one constant that CUDA 13 has dropped is left out.
has_nvidias_numbers() {
  echo '#include <cublas_v2.h>' >numbers.c
  preprocess | grep -oE '\b(cuda|CUDA_|CUBLAS_)\w+ = -?[0-9]+' |
    grep -v CooperativeMultiDeviceLaunch |
    sed -E 's/(\w+) = (.*)/_Static_assert(\1 == \2, "\1");/' >>numbers.c
  [ "$(wc -l <numbers.c)" -gt 300 ] && cc -fsyntax-only -I"$toolkit/include" numbers.c
}
name="every enumerator has NVIDIA's number"
if [ -e "$toolkit/include/cublas_v2.h" ]; then
  check "$name" has_nvidias_numbers
else
  skip "$name" "there is no CUDA toolkit"
fi

# The library compiles these at run time for a program that gpuplex-cc did not link.
nvrtc_takes_the_kernels() {
  mkdir -p own/gpuplex && cp -r "$headers/gpuplex/cudart" own/gpuplex &&
    "$GPUPLEX" compile own/gpuplex/cudart/blas_kernels.cu --target cuda:sm_90 -DGPX_OWN_HEADERS \
      -Iown -o kernels.gpxm
}
name="the kernels of BLAS use no name that NVRTC lacks"
if [ -e "$toolkit/lib64/libnvrtc.so" ]; then
  check "$name" nvrtc_takes_the_kernels
else
  skip "$name" "there is no CUDA toolkit"
fi

# refuses FILE LINE NAME...: a file with that line does not build, and the errors have the names.
refuses() {
  file=$1
  printf '%s\n' '#include <cublas_v2.h>' "$2" >"$file"
  shift 2
  expect 1 gpuplex_cc --target host:portable "$file" -o lacking && said "$@" && [ ! -e lacking ]
}
check "a function that is lacking fails the build, by name" refuses lacking.cu \
  'int main() { cudaMallocArray(0, 0, 1); cudaCreateTextureObject(0, 0, 0, 0); cublasStrsm(0); }' \
  cudaMallocArray cudaCreateTextureObject cublasStrsm
check "in C too" refuses lacking.c 'int main(void) { return cudaIpcGetMemHandle(0, 0); }' \
  cudaIpcGetMemHandle

done_testing
