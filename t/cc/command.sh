#!/bin/sh
# gpuplex-cc as a command: its options, its messages and the files that it leaves.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/support.sh"

mkdir "$T_TEMP/tmp" "$T_TEMP/work" && cd "$T_TEMP/work" || exit 1
export TMPDIR="$T_TEMP/tmp" GPUPLEX_CC_TARGETS=host:portable
echo '__global__ void k(float *x) { x[0] = x[1] * x[2] + __sinf(x[3]) / x[4]; }' >k.cu
echo 'static_assert(sizeof(long double) == 16, "as on the host");' >>k.cu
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
    refuses "-odir is not supported" -odir . k.cu && refuses '"sm80" is not' -arch=sm80 k.cu &&
    refuses "one layout" -Xcompiler -mlong-double-64 k.cu && refuses "give its source" k.ptx &&
    refuses "template kernels static" -static-global-template-stub=true k.cu &&
    refuses "libdevice was not found" --target cuda --cuda-path . k.cu &&
    GPUPLEX_CC_CLANG=true refuses "not clang 19 or later" k.cu
}
check "a bad command is refused by name" refuses_bad_commands

passes_options_on() {
  mkdir 'in c' && echo 'seen A B C __cplusplus CUDA_API_PER_THREAD_DEFAULT_STREAM' >'in c/h.h' &&
    echo '#include <h.h>' >plain.cpp && printf '\357\273\277-I "in c"\r\n-DC=3\r\n' >options &&
    expect 0 "$GPUPLEX_CC" -E plain.cpp -D 'A=f(1,2)' -Xcompiler=-Wall,-fno-gnu-unique,-DB=2 --options-file options \
      -std c++20 --default-stream per-thread --extended-lambda --expt-relaxed-constexpr -lineinfo \
      -gencode 'arch=compute_70,code="sm_70"' -Werror all-warnings && said "seen f(1,2) 2 3 202002L 1"
}
check "options reach the compiler in each of their forms" passes_options_on

# expands FILE TEXT OPTION...
expands() {
  file=$1 text=$2
  shift 2
  echo 'seen A B C;' >"$file" && expect 0 "$GPUPLEX_CC" -E "$file" "$@" && said "seen $text;"
}
reads_lists() {
  mkdir one two && echo '#define A 1' >one/a.h && echo '#define B 2' >two/b.h &&
    expands list.cu '64 1 C' -DA=64,B && expands list.hip '64,x B C' -DA=64,x &&
    expands list.c '1 1 3' -DA,B,C=3 && expands list.c 'A B 1' -DA -DB -DC -UA,B &&
    expands list.cu '1,x "a,b" t<u,v>' '-DA=1\,x,B="a,b",C=t<u,v>' &&
    expands list.c '1,2 x,y C' -DA=1,2 -Xcompiler -DB=x,y &&
    expands list.c '1 2 C' -Ione,two -include a.h,b.h &&
    NVCC_PREPEND_FLAGS='-DA=0 -DB=0' NVCC_APPEND_FLAGS=-DB=2 HIPCC_COMPILE_FLAGS_APPEND=-DC=3 \
      expands list.c 'A 2 3' -UA -UB &&
    refuses "several macros to nvcc" -E list.c -DA=64,B
}
check "lists with commas, and options in the environment, are read as nvcc and hipcc do" reads_lists

takes_language_and_linker_options() {
  printf '#ifdef __CUDACC__\nas CUDA\n#endif\n' >either.cpp && echo 'int f;' >f.c &&
    expect 0 "$GPUPLEX_CC" -E either.cpp -x cu && said "as CUDA" &&
    expect 0 "$GPUPLEX_CC" -E either.cpp && ! said "as CUDA" &&
    "$GPUPLEX_CC" -shared f.c -Xlinker -soname,libf.so.1 -Xlinker '-rpath=/a b' -o f.so &&
    expect 0 readelf -d f.so && said "[libf.so.1]" "[/a b:"
}
check "-x and -Xlinker work as under nvcc" takes_language_and_linker_options

leaves_out_targets() {
  printf '#include "a.h"\n#include "k.cu"\n#ifdef __CUDA_ARCH__\n#include "b.h"\n#endif\n' >d.cu &&
    : >a.h && : >b.h &&
    expect 0 env GPUPLEX_CC_TARGETS= "$GPUPLEX_CC" -arch=sm_60 --cuda-path . --rocm-path . -c d.cu -MMD -MP &&
    said "leaving out cuda: NVIDIA's libdevice" "leaving out hip: ROCm's" &&
    grep -q '^d.o: d.cu' d.d && grep -qx 'a.h:' d.d && grep -qx 'b.h:' d.d && [ -s d.o ] && is_tidy
}
check "without a vendor's tools it says so and builds the rest, with dependencies" leaves_out_targets

lists_dependencies() {
  expect 0 "$GPUPLEX_CC" -MM d.cu -MT goal && said "goal: d.cu" a.h b.h && ! said stdio.h &&
    expect 0 "$GPUPLEX_CC" -M plain.cpp -I 'in c' -MF rules && grep -qF 'in\ c/h.h' rules
}
check "-M lists the headers of host code and of device code" lists_dependencies

odd="it's \"a\" \$HOME \\ é,"
takes_any_path() {
  mkdir "$odd" "$TMPDIR/$odd" && cp k.cu "$odd/$odd.cu" && echo 'int main() {}' >>"$odd/$odd.cu" &&
    TMPDIR="$TMPDIR/$odd" gpuplex_cc -g "$odd/$odd.cu" -MD -o "$odd/$odd" && "$odd/$odd" &&
    [ -s "$odd/$odd.d" ] && rmdir "$TMPDIR/$odd"
}
check "a path may have blanks, quotes and backslashes" takes_any_path

leaves_out_libraries() {
  echo 'int main(void) { return 0; }' >unused.c &&
    echo 'int cufftDestroy(int); int main(void) { return cufftDestroy(0); }' >used.c &&
    gpuplex_cc unused.c -lcublasLt,nvidia-ml -l cudnn_static -lcufft -o program && cp program before &&
    refuses "-lcufft was left out" used.c -lcufft -o program && said cufftDestroy && cmp before program
}
check "a library that gpuplex lacks may be listed, but its use fails by name" leaves_out_libraries

said_once() { [ "$(grep -c -e "$1" "$T_TEMP/said")" -eq 1 ]; }
reports_once() {
  cat >bad.cu <<'END'
#include <cufft.h>
__global__ void k(int *x) { *x = nameless; }
#include <thrust/sort.h>
#include <cudnn.h>
__global__ void t(float *x, cudaTextureObject_t texture) { *x = tex2D<float>(texture, 0, 0); }
END
  echo old >bad.o && expect 1 env GPUPLEX_CC_TARGETS= "$GPUPLEX_CC" -c bad.cu -MD &&
    said "bad.cu:2:" "has no cuFFT" "has no Thrust" "has no cuDNN" "has no textures" &&
    said_once 'error.*nameless' && [ "$(cat bad.o)" = old ] && [ ! -e bad.d ] && is_tidy
}
check "an error is shown once, at the user's line, and the old object stays" reports_once

reports_device_errors_once() {
  printf 'int host_only();\n__global__ void k(int *x) {\n#ifdef __CUDA_ARCH__\n' >device.cu &&
    printf '  *x = host_only();\n#endif\n}\n' >>device.cu &&
    expect 1 env GPUPLEX_CC_TARGETS= "$GPUPLEX_CC" -c device.cu && said_once 'device.cu:4:.*error' &&
    is_tidy
}
check "so is one that only the device passes see" reports_device_errors_once

has_implicit_headers() {
  cat >implicit.cu <<'END'
#include <cooperative_groups.h>
#include <cub/cub.cuh>
__half zero;
double zeta = std::riemann_zeta(2.0);
void show() { std::cout << std::chrono::steady_clock::now().time_since_epoch().count(); }
END
  "$GPUPLEX_CC" -c implicit.cu
}
check "as under nvcc, a source may rely on what NVIDIA's headers include" has_implicit_headers

refuses_device_links() {
  printf '__device__ int far(int);\n__global__ void k(int *x) { *x = far(1); }\n' >far.cu &&
    refuses "far(int)" -dc far.cu && said "with -rdc too"
}
check "device code that another file defines is refused by name" refuses_device_links

refuses_launches_from_kernels() {
  printf '__global__ void child() {}\n__global__ void k() { child<<<1, 1>>>(); }\n' >parent.cu &&
    refuses "cannot launch another" -c parent.cu && said_once "parent.cu:2: error" &&
    [ "$(wc -l <"$T_TEMP/said")" -eq 1 ]
}
check "a launch from a kernel is refused in one line" refuses_launches_from_kernels

refuses_shifted_lambdas() {
  cat >shifted.cu <<'END'
template <class F> __global__ void run(F f) { f(); }
void launch(int *x) {
#if defined __CUDA_ARCH__ == ON_DEVICE
  [] {}();
#endif
  run<<<1, 1>>>([=] __device__ { *x = 1; });
  run<<<1, 1>>>([=] __device__ { *x = 2; });
}
END
  refuses "must have the same lambdas" -c shifted.cu -DON_DEVICE=0 && said "launch(int*)" &&
    refuses "must have the same lambdas" -c shifted.cu -DON_DEVICE=1
}
check "a lambda that only one side sees cannot make a launch run another" refuses_shifted_lambdas

refuses_shared_definitions() {
  printf 'inline __device__ int &one() { static int n; return n; }\n' >one.cu &&
    echo '__global__ void k() { one()++; }' >>one.cu && refuses "one()::n" -rdc=true -c one.cu
}
check "under -rdc, a variable that files would have to share is refused" refuses_shared_definitions

# survives_signal NAME STATUS. The compiler waits for a header that never comes, so the signal finds
# it at work. A shell would have a command in the background ignore SIGINT.
survives_signal() {
  mkfifo "$1.h" && echo "#include \"$1.h\"" >slow.cu || return 1
  env --default-signal=INT "$GPUPLEX_CC" -c slow.cu &
  command=$!
  exec 3>"$1.h"
  kill -s "$1" "$command"
  wait "$command"
  [ $? -eq "$2" ] && is_tidy && [ ! -e slow.o ] && ! (echo unread >&3)
}
check "Ctrl-C ends the compilers and leaves no file" survives_signal INT 130
check "so does SIGTERM" survives_signal TERM 143

# ptx OPTION...: the object's text holds its PTX.
ptx() { "$GPUPLEX_CC" --target cuda -c "$odd/$odd.cu" -o k.o "$@" && strings k.o >"$T_TEMP/said"; }
follows_arithmetic_options() {
  ptx -arch=sm_60 -MMD && said ".target sm_60" div.rn.f32 fma.rn.f32 && ! grep stdio.h k.d &&
    ptx -gencode arch=compute_90a,code=sm_90a --use_fast_math --fmad=false &&
    said ".target sm_90a" div.approx.ftz.f32 mul.rn.ftz.f32 && grep -qx '.target sm_90' "$T_TEMP/said" &&
    ptx --prec-div=true --use_fast_math --ftz=false -lineinfo && said div.rn.f32 ".loc"
}
check_for_cuda "the cuda target follows the options for architecture and arithmetic" \
  follows_arithmetic_options

# converts TYPE EXPRESSION: shows the PTX that stores it, in which x is a float and y a double.
converts() {
  printf '__global__ void k(%s *out, float x, double y) { *out = %s; }\n' "$1" "$2" >cast.cu &&
    "$GPUPLEX_CC" --target cuda -c cast.cu && strings cast.o >"$T_TEMP/said"
}
# The instructions are those that nvcc emits.
converts_as_nvcc() {
  converts int 'int(1e30f) / 2 + short(70000.0) + (unsigned char)-3.f' && said ", 1073746287;" &&
    converts short 'short(x) + (unsigned char)y + int(__builtin_nan(""))' &&
    said cvt.rzi.s32.f32 cvt.rzi.u32.f64 cvt.rzi.s32.f64 &&
    converts long '(unsigned long)x + long(y) + " @llvm.fptosi.sat.i32.f32("[*out]' &&
    said cvt.rzi.u64.f32 cvt.rzi.s64.f64 "{32, 64, 108, 108, 118, 109, 46"
}
check_for_cuda "the cuda target converts floats to integers as nvcc does" converts_as_nvcc

takes_inline_ptx_as_nvcc() {
  cat >ptx.cu <<'END'
static __device__ unsigned carry(unsigned a, unsigned b) {
  asm("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  asm("addc.u32 %0, 0, 0;" : "=r"(a));
  return a;
}
__global__ void k(unsigned *x) {
  __shared__ int s;
  asm("mov.u32 %0, %laneid; mov.u32 %1, %%smid;" : "=r"(x[0]), "=r"(x[1]));
  x[2] = carry(x[2], 1) + 2 * carry(x[3], 2) + __cvta_generic_to_shared(&s);
}
END
  "$GPUPLEX_CC" --target cuda -c ptx.cu && strings ptx.o >"$T_TEMP/said" && said ", %laneid;" ", %smid;" &&
    [ "$(grep -c -e add.cc.u32 -e addc.u32 "$T_TEMP/said")" -eq 4 ]
}
check_for_cuda "inline PTX may name registers with one %, and keeps its carries" takes_inline_ptx_as_nvcc

refuses_wide_shifts() {
  echo '__global__ void k(unsigned *x) { *x = SOME ? (1u << warpSize) - 1 : 0; }' >shift.cu &&
    refuses "nvcc gives 0" --target cuda -c shift.cu -DSOME=1 && said shift.cu:1 &&
    "$GPUPLEX_CC" --target cuda -c shift.cu -DSOME=0
}
check_for_cuda "a constant that is shifted by its whole width is refused" refuses_wide_shifts

warns_of_long_double() {
  printf 'typedef unsigned long long uint64_t;\n' >long.cu &&
    printf '__global__ void k(double *x) { *x = *x * 2.7L; }\n' >>long.cu &&
    expect 0 "$GPUPLEX_CC" --target cuda -c long.cu && said "computes with long double"
}
check_for_cuda "as under nvcc, a source may define uint64_t and compute with long double" \
  warns_of_long_double

done_testing
