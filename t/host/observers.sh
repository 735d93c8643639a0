#!/bin/sh
# The real gdb and perf, on a program that asks for no line information and on one from gpuplex-cc.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$T_SOURCE_DIR/t/cc/support.sh"
export GPUPLEX_BACKEND=host DEBUGINFOD_URLS='' ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"
export LD_LIBRARY_PATH="$T_BUILD_DIR/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
gpuplex=$T_BUILD_DIR/tools/.libs/gpuplex
cd "$T_TEMP" || exit 1

cat >churn.cu <<'END'
__global__ void churn(unsigned *out, int rounds) {
  unsigned x = threadIdx.x;
  for (int i = 0; i < rounds; i++) x = x * x + i;
  out[threadIdx.x] = x;
}
END
cat >churn.gpx <<'END'
module k = "churn.cu"
entry main(out y: u32[2], in rounds: i32) {
  launch k.churn grid(1) block(2) (out y, rounds)
}
END

cat churn.cu - >whole.cu <<'END'
int main() {
  unsigned *out;
  cudaMalloc(&out, 2 * sizeof *out);
  churn<<<1, 2>>>(out, 100000000);
  return cudaDeviceSynchronize();
}
END

# gdb_stops FILE:LINE COMMAND...
gdb_stops() {
  line=$1
  shift
  expect 0 gdb -nx -batch -ex 'set breakpoint pending on' -ex "break $line" -ex run \
    -ex 'backtrace 1' -ex kill --args "$@" && grep "^#0 .*churn.* at .*$line" "$T_TEMP/said"
}

gdb_picks_a_thread() {
  gpuplex_cc -G --target host:portable whole.cu -o slow &&
    expect 0 gdb -nx -batch -ex 'set breakpoint pending on' \
      -ex "break whole.cu:3 if 'gpx.threadIdx'.x == 1" -ex run -ex 'info locals' -ex kill ./slow &&
    said "rounds=100000000) at " whole.cu:3 'x = 1'
}

# HOME is where perf keeps its copies of programs.
own_perf() { HOME=$T_TEMP perf "$@"; }

# perf_finds FILE:LINE COMMAND...
perf_finds() {
  line=$1
  shift
  expect 0 own_perf record -o perf.data -e cpu-clock:u -F 200 "$@" &&
    expect 0 own_perf report -i perf.data --stdio --comms gpx-stream,gpx-worker --sort symbol,srcline &&
    grep "churn.* $line" "$T_TEMP/said"
}

# with_tool NAME WORKS CHECK
with_tool() {
  if [ "$2" != yes ]; then
    skip "$1 shows kernels" "$1 is missing, or may not watch programs here"
    return
  fi
  check "$1 shows a kernel that is compiled at run time" \
    "$3" churn.cu:3 "$gpuplex" run churn.gpx y=y.npy rounds=100000000
  if cc_can_run; then
    check "$1 shows one that gpuplex-cc built" "$3" whole.cu:3 ./whole
  else
    skip "$1 shows one that gpuplex-cc built" "gpuplex-cc cannot run"
  fi
}

if cc_can_run; then check "gpuplex-cc takes -lineinfo" gpuplex_cc -lineinfo --target host whole.cu -o whole; fi
gdb_works=$(gdb -nx -batch -ex run --args true 2>&1 | grep -q 'exited normally' && echo yes)
with_tool gdb "$gdb_works" gdb_stops
if [ "$gdb_works" = yes ] && cc_can_run; then
  check "with -G, gdb stops in one thread and has its variables" gdb_picks_a_thread
fi
with_tool perf "$(own_perf record -o perf.data -e cpu-clock:u true >/dev/null 2>&1 && echo yes)" perf_finds
done_testing
