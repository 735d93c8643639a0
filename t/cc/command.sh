#!/bin/sh
# gpuplex-cc as a command: its options, its messages and the files that it leaves.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/support.sh"

mkdir "$T_TEMP/tmp" "$T_TEMP/work" && cd "$T_TEMP/work" || exit 1
export TMPDIR="$T_TEMP/tmp" GPUPLEX_CC_TARGETS=host:portable
echo '__global__ void k(float *x) { x[0] = x[1] * x[2] + __sinf(x[3]) / x[4]; }' >k.cu
is_tidy() { [ -z "$(ls -A "$TMPDIR")" ] && [ -z "$(find . -name '*.tmp')" ]; }

# refuses TEXT OPTION...
refuses() {
  text=$1
  shift
  expect 1 "$GPUPLEX_CC" "$@" && said "$text" && is_tidy
}
refuses_bad_commands() {
  echo @loop >loop
  refuses "unknown option --no-such" --no-such k.cu && refuses "-o needs a value" k.cu -o &&
    refuses "no input file" -O3 && refuses "cannot read gone.cu" gone.cu &&
    refuses "would replace the input k.cu" k.cu -o ./k.cu &&
    refuses "only one source" -c k.cu k.cu -o k.o && refuses "true or false" --fmad=no k.cu &&
    refuses "legacy or per-thread" --default-stream other k.cu &&
    refuses '"metal" is not a target' --target metal k.cu &&
    refuses "-ptx is not supported" -ptx k.cu && refuses "nest 16 deep" @loop &&
    refuses "gpuplex has no cufft" k.cu -lcufft && refuses "gpuplex has no cudnn" k.cu -l cudnn_static &&
    refuses "libdevice was not found" --target cuda --cuda-path . k.cu &&
    GPUPLEX_CC_CLANG=true refuses "not clang 19 or later" k.cu
}
check "a bad command is refused by name" refuses_bad_commands

passes_options_on() {
  mkdir 'in c' && echo 'seen A B C __cplusplus CUDA_API_PER_THREAD_DEFAULT_STREAM' >'in c/h.h' &&
    echo '#include <h.h>' >plain.cpp && printf '\357\273\277-I "in c"\r\n-DC=3\r\n' >options &&
    expect 0 "$GPUPLEX_CC" -E plain.cpp -D 'A=f(1,2)' -Xcompiler=-Wall,-DB=2 --options-file options \
      -std c++20 --default-stream per-thread --extended-lambda --expt-relaxed-constexpr -lineinfo \
      -gencode 'arch=compute_70,code="sm_70"' -Werror all-warnings && said "seen f(1,2) 2 3 202002L 1"
}
check "options reach the compiler in each of their forms" passes_options_on

leaves_out_targets() {
  printf '#include "a.h"\n#include "k.cu"\n' >d.cu && : >a.h &&
    expect 0 env GPUPLEX_CC_TARGETS= "$GPUPLEX_CC" -arch=sm_60 --cuda-path . --rocm-path . -c d.cu -MMD -MP &&
    said "leaving out the target cuda: NVIDIA's libdevice" "leaving out the target hip: ROCm's" &&
    grep -q '^d.o: d.cu' d.d && grep -qx 'a.h:' d.d && [ -s d.o ] && is_tidy
}
check "without a vendor's tools it says so and builds the rest, with dependencies" leaves_out_targets

reports_once() {
  printf '#include <cufft.h>\n__global__ void k(int *x) { *x = nameless; }\n' >bad.cu &&
    echo '#include <thrust/sort.h>' >>bad.cu && echo old >bad.o &&
    expect 1 env GPUPLEX_CC_TARGETS= "$GPUPLEX_CC" -c bad.cu -MD &&
    said "bad.cu:2:" "gpuplex has no cuFFT" "gpuplex has no Thrust" &&
    [ "$(grep -c 'error.*nameless' "$T_TEMP/said")" -eq 1 ] && [ "$(cat bad.o)" = old ] &&
    [ ! -e bad.d ] && is_tidy
}
check "an error is shown once, at the user's line, and the old object stays" reports_once

refuses_device_links() {
  printf '__device__ int far(int);\n__global__ void k(int *x) { *x = far(1); }\n' >far.cu &&
    refuses "far(int)" -dc far.cu && said "with -rdc too"
}
check "device code that another file defines is refused by name" refuses_device_links

refuses_shared_definitions() {
  printf 'inline __device__ int &one() { static int n; return n; }\n' >one.cu &&
    echo '__global__ void k() { one()++; }' >>one.cu && refuses "one()::n" -rdc=true -c one.cu
}
check "under -rdc, a variable that files would have to share is refused" refuses_shared_definitions

# The compiler waits for a header that never comes, so the signal finds it at work.
survives_signal() {
  mkfifo never.h && echo '#include "never.h"' >slow.cu || return 1
  "$GPUPLEX_CC" -c slow.cu &
  command=$!
  exec 3>never.h
  kill -TERM "$command"
  wait "$command"
  [ $? -eq 143 ] && is_tidy && [ ! -e slow.o ] && ! (echo unread >&3)
}
check "a signal ends the compilers and leaves no file" survives_signal

# ptx OPTION...: the object's text holds its PTX.
ptx() { "$GPUPLEX_CC" --target cuda -c k.cu "$@" && strings k.o >"$T_TEMP/said"; }
follows_arithmetic_options() {
  ptx -arch=sm_60 && said ".target sm_60" div.rn.f32 fma.rn.f32 &&
    ptx -gencode arch=compute_90a,code=sm_90a --use_fast_math --fmad=false &&
    said ".target sm_90a" div.approx.ftz.f32 mul.rn.ftz.f32 && grep -qx '.target sm_90' "$T_TEMP/said"
}
name="the cuda target follows the options for architecture and arithmetic"
if can_compile_for cuda; then
  check "$name" follows_arithmetic_options
else
  skip "$name" "there is no libdevice"
fi

done_testing
