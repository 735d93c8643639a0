#!/bin/sh
# Objects from plain nvcc, linked with gpuplex-intercept. T_NVCC names another nvcc to try.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
unset GPUPLEX_SPECIALIZE GPUPLEX_TUNE GPUPLEX_LOG
nvcc=${T_NVCC:-$(sed -n 's/^NVCC = //p' "$T_BUILD_DIR/Makefile")}
app=$T_SOURCE_DIR/t/specialize/app

# nvcc splits its options at blanks, so everything is named from here.
cd "$T_TEMP" && ln -s "$T_BUILD_DIR" build && ln -s "$T_SOURCE_DIR" source || exit 1
libs="-Lbuild -Lbuild/.libs -lgpuplex-intercept -lgpuplex -ldl -Xlinker @source/intercept/link-flags"
libs="$libs $(nvcc_sanitizer_flags)"
toolkit=$(dirname "$nvcc")/..
export LD_LIBRARY_PATH="$T_BUILD_DIR/.libs:$toolkit/lib64:$toolkit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export TMPDIR=.

arch=
case ${GPUPLEX_BACKEND:-cuda} in cuda* | auto)
  arch=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed -n '1s/\.//p') ;;
esac
native=-arch=sm_${arch:-90}

# build NAME OPTION...
build() {
  name=$1
  shift
  # shellcheck disable=SC2086 # several words
  "$nvcc" "$@" -Isource/include "$app/main.cu" "$app/other.cu" $libs -o "$name"
}

registers() {
  build "$@" && expect 0 "./$1" list &&
    said "function _Z6gatherPii" "function _Z6affineIxEvPT_4Linei" "variable weights 16"
}

registers_parts() {
  registers "$@" && said "variable far_away 4" && [ "$(grep -c '^linked' "$T_TEMP/said")" -ge 2 ]
}

fails_as_before() {
  expect 3 env CUDA_VISIBLE_DEVICES= GPUPLEX_SPECIALIZE=store:1,wait ./static &&
    said "no device: cudaError"
}

warns_of_a_bad_setting() {
  expect 3 env CUDA_VISIBLE_DEVICES= GPUPLEX_SPECIALIZE=atuo ./static && said "atuo" "auto"
}

runs() {
  expect 0 "$@" && said "the near string 7" "indirect or virtual call" \
    "arguments of a captured launch" "the device has been reset"
}

# The program captures streams, and resets the device before its last launch.
is_profiled() {
  runs env GPUPLEX_PROFILE=1 ./static && said "gpuplex: time on cuda:" && ! said "left out" &&
    grep -E '% +[0-9]+ .*  await_ticket\(' "$T_TEMP/said"
}

builds_and_runs() { build "$@" && runs "./$1"; }
runs_parts() { runs ./parts && said "the far string 7"; }

runs_with_libraries() {
  for own in 1 2; do
    # shellcheck disable=SC2086 # several words
    "$nvcc" "$native" -shared -cudart shared -Xcompiler -fPIC -DOWN=$own "$app/library.cu" $libs \
      -o own$own.so || return
  done
  build shared "$native" -cudart shared --default-stream per-thread &&
    runs ./shared ./own1.so ./own2.so
}

says_what_is_missing() {
  build bare -gencode "arch=compute_$arch,code=sm_$arch" && expect 1 ./bare &&
    said "has no PTX for compute_$arch" && ! grep -F "result(4 * i" "$T_TEMP/said"
}

# The grids exceed what a GPU holds at once, so variants serve whatever their occupancy.
example_gives_the_same() {
  cp "$T_SOURCE_DIR"/examples/relink/* . &&
    make -j3 NVCC="$nvcc" ARCH="$native" GPUPLEX_LIBS="$libs" || return
  [ -n "$arch" ] || return 0
  ./denoise 200 1000 >plain &&
    GPUPLEX_SPECIALIZE="filter:2,3,wait;diffusion_step:2,3,4,5,block,wait" GPUPLEX_STATS=1 \
      ./denoise-relinked 200 1000 >relinked 2>stats &&
    cat stats && cmp plain relinked && grep "variant_launches=400" stats &&
    GPUPLEX_SPECIALIZE=auto GPUPLEX_STATS=1 ./denoise-relinked 200 1000 >relinked && cmp plain relinked
}

on_gpu() {
  if [ -n "$arch" ]; then check "$@"; else skip "$1" "no NVIDIA GPU"; fi
}

check "objects register themselves, and load no driver" registers static "$native"
check "so do the parts of an -rdc program" registers_parts parts "$native" -rdc=true
check "without a device the runtime reports its own error" fails_as_before
check "a bad GPUPLEX_SPECIALIZE is reported" warns_of_a_bad_setting
on_gpu "static runtime" runs ./static
on_gpu "its kernels are timed" is_profiled
on_gpu "-rdc" runs_parts
on_gpu "-rdc that the driver links from PTX" builds_and_runs older -arch=sm_75 -rdc=true
on_gpu "shared runtime, per-thread streams and unloaded libraries" runs_with_libraries
on_gpu "without PTX the log says so" says_what_is_missing
check "the example links, and on a GPU gives the same output" example_gives_the_same
done_testing
