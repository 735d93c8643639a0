#!/bin/sh
# gpuplex-cc's host target: what docs/host.md promises of modules holds in whole programs.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$T_SOURCE_DIR/t/cc/support.sh"
export GPUPLEX_BACKEND=host
cd "$T_TEMP" || exit

# Runs a program as on a machine that has no compiler.
alone() { GPUPLEX_HOST_CXX=/no/compiler "$@"; }

device_code_among_host_code() {
  export CPLUS_INCLUDE_PATH="$T_SOURCE_DIR/t/cc/system"
  gpuplex_cc --target host:portable "$T_SOURCE_DIR/t/cc/host_code.cu" -o host_code &&
    expect 0 alone ./host_code && printf 'constructed\n31 expectations\n' | cmp - said
}
check "kernels, lambdas and variables among host code" device_code_among_host_code

runs_anywhere() {
  gpuplex_cc --target host -lineinfo "$T_SOURCE_DIR/t/cc/host_behaviour.cu" -o behaviour &&
    grep -aq "$(uname -m | tr _ -):warp32" behaviour && grep -aEq '(v3|v8.1):warp32' behaviour
}
check "the default has code for any processor, and for the usual ones" runs_anywhere

# does WHAT STATUS TEXT...
does() {
  expect "$2" alone ./behaviour "$1" && shift 2 && said "$@"
}
check "printf" does prints 0 "thread 0 of 2 has 0.5" "thread 1 of 2 has 0.5" cudaSuccess
check "assert" does asserts 1 "kernel asserts(int) failed" "host_behaviour.cu:7" "threadIdx.x < n" \
  cudaErrorAssert
check "a stack overflow" does recurses 1 cudaError
check "kernels are cut at their barriers" does is_cut 0 "cudaSuccess, 64"

is_checked() {
  export GPUPLEX_CHECK=all
  expect 1 alone ./behaviour overruns && said "host_behaviour.cu:10"
}
check "GPUPLEX_CHECK needs neither a compiler nor another build" is_checked

names_the_width() {
  export GPUPLEX_HOST_WARP_SIZE=64
  does prints 0 "--target host:warp64"
}
check "a device with warps of 64 lanes names its own target" names_the_width

refuses_what_a_gpu_would() {
  echo '__global__ void k(int *x) { __shared__ int s[20000]; s[*x] = 1; *x = s[x[1]]; }' >large.cu &&
    expect 1 gpuplex_cc --target host:portable -c large.cu && said "large.cu: error: kernel k(int*) has"
}
check "too much shared memory is refused, by the kernel's name" refuses_what_a_gpu_would

refuses_assembly() {
  cat >assembly.cu <<'END'
__device__ void unused() { asm("exit;"); }
__global__ void k() {
  asm volatile("membar.gl;");
}
END
  mkdir scratch && export TMPDIR="$T_TEMP/scratch" &&
    expect 1 gpuplex_cc --target host -c assembly.cu && said "assembly.cu:3" "inline assembly" &&
    [ ! -e assembly.o ] && rmdir scratch
}
check "inline assembly is refused at its line" refuses_assembly

calls_templates() {
  gpuplex_cc --target host:native "$T_SOURCE_DIR/t/cc/host_templates.cu" -o templates &&
    expect 0 ./templates && said "63 threads"
}
[ "${T_LONG:-}" != 1 ] || check "templates without a qualifier" calls_templates

done_testing
