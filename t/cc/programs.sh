#!/bin/sh
# Programs that gpuplex-cc builds give the right results, on the device that GPUPLEX_BACKEND names.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/support.sh"

parts=$T_SOURCE_DIR/t/cc/parts
choose_device
cd "$T_TEMP" || exit 1

# This one is built for every target that has tools here.
follows_the_guide() {
  # shellcheck disable=SC2016 # these are Markdown's fences
  sed -n '/^```cuda/,/^```$/{/^```/!p;}' "$T_SOURCE_DIR/docs/guide/whole-programs.md" >squares.cu &&
    gpuplex_cc -O3 ${AMDSIM_PROCESSOR:+--offload-arch="$AMDSIM_PROCESSOR"} squares.cu -o squares &&
    expect 0 env PATH=/nonexistent ./squares && said 998001 &&
    expect 0 env PATH=/nonexistent GPUPLEX_BACKEND=host ./squares && said 998001
}
check "the guide's program runs here and on the host, and needs no compiler" follows_the_guide

has_the_language() {
  gpuplex_cc -O2 --target "$target" "$T_SOURCE_DIR/t/cc/language.cu" -o language &&
    expect 0 ./language && said "19 checks, 0 failed"
}
check "kernels have the language and the C++ library" has_the_language

has_one_layout() {
  gpuplex_cc --target "$target" "$T_SOURCE_DIR/t/cc/layouts.cu" -o layouts &&
    expect 0 ./layouts && said "cudaSuccess, sum 255, 0 of 34 types differ"
}
check "types have one layout" has_one_layout

has_nvccs_forms() {
  gpuplex_cc --target "$target" "$T_SOURCE_DIR/t/cc/nvcc_forms.cu" -o forms -MD &&
    expect 0 ./forms && said 1356 && ! grep mended forms.d
}
check "forms that only nvcc accepts mean what they do there" has_nvccs_forms

# The host's lowest level could not fuse in any case.
follows_hipcc() {
  gpuplex_cc --target "$(echo "$target" | sed s/portable/native/)" -O2 -ffp-contract=off -fgpu-rdc \
    -fno-gpu-rdc "$T_SOURCE_DIR/t/cc/in_hip.cpp" -lamdhip64 -o in_hip &&
    expect 0 ./in_hip && said "own warps, 108, rounded twice"
}
check "a program for hipcc, with threads, virtual calls and pointers to functions" follows_hipcc

# A Makefile for nvcc names GCC's library, which would not know of clang's threads.
has_openmp() {
  cat >threads.cu <<'END'
#include <omp.h>
__global__ void add(int *sum, int n) { atomicAdd(sum, n); }
int main() {
  int *sum;
  cudaMallocManaged(&sum, sizeof *sum);
  *sum = 0;
#pragma omp parallel num_threads(3)
  add<<<1, 1>>>(sum, 1 << omp_get_thread_num());
  return cudaDeviceSynchronize() || *sum != 7 || cudaFree(sum);
}
END
  gpuplex_cc --target "$target" -Xcompiler -fopenmp -c threads.cu &&
    gpuplex_cc threads.o -lgomp -o threads && ./threads
}
case $cc_sanitizers in
*thread*) skip "host code has OpenMP" "ThreadSanitizer cannot see how its threads wait" ;;
*) check "host code has OpenMP" has_openmp ;;
esac

# Each load of the plugin starts from its variable's first value. It is linked with no sanitizer,
# since ThreadSanitizer's atexit() would call a library's handlers after it has been closed.
links_parts() {
  gpuplex_cc --target "$target" -lib "$parts/scale.cu" -o libscale.a &&
    "$GPUPLEX_CC" --target "$target" -shared "$parts/plugin.cu" -o plugin.so &&
    gpuplex_cc -c "$parts/count.c" &&
    gpuplex_cc "$parts/main.cpp" count.o -L. -lscale -lcudart -ldl -rdynamic -o parts &&
    expect 0 ./parts ./plugin.so && said "10 10 21 cudaSuccess"
}
check "C, C++, an archive and a library that comes and goes work together" links_parts

has_private_names() {
  nm -g libscale.a >symbols && grep -q gpx_cc_add_binary symbols && ! grep -E ' _*(hip|cuda)' symbols
}
check "an object has none of a vendor's symbols" has_private_names

# The bundle names its images' targets, so renaming them makes a program that lacks this one.
patch() { LC_ALL=C sed "s/$1/$2/" parts >patched && chmod +x patched && ! cmp -s parts patched; }
refuses_damage() {
  patch 'parts\/scale\.cu\x00\x01' 'parts\/scale.cv\x00\x01' &&
    expect 1 ./patched && said "bundle of device code is damaged" "0 cudaError"
}
check "a damaged bundle is refused" refuses_damage

says_what_to_rebuild_with() {
  gpuplex_cc --target "$1" "$parts/main.cpp" "$parts/scale.cu" count.o -o other &&
    expect 1 ./other && said "scale.cu has no code that" "It was built for $1" \
    "gpuplex-cc --target ${GPUPLEX_BACKEND%%:*}" cudaErrorNoKernelImageForDevice &&
    [ "$(grep -c "has no code" said)" -eq 1 ]
}
name="on a device that it has no code for, a program says once what to rebuild with"
if [ "${target%%:*}" != host ]; then
  check "$name" says_what_to_rebuild_with host:portable
else
  check_for_cuda "$name" says_what_to_rebuild_with cuda:sm_80
fi

done_testing
