#!/bin/sh
# The real gdb and perf on a program that asks for no line information.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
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

gdb_stops_at_a_line() {
  expect 0 gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break churn.cu:3' -ex run \
    -ex 'backtrace 1' -ex kill --args "$gpuplex" run churn.gpx y=y.npy rounds=3 &&
    grep '^#0 .*churn.* at .*churn.cu:3' "$T_TEMP/said"
}

# HOME is where perf keeps its copies of programs.
own_perf() { HOME=$T_TEMP perf "$@"; }

perf_names_kernel_and_line() {
  expect 0 own_perf record -e cpu-clock:u -F 200 "$gpuplex" run churn.gpx y=y.npy rounds=100000000 &&
    expect 0 own_perf report --stdio --comms gpx-stream,gpx-worker --sort symbol,srcline &&
    grep 'churn.* churn.cu:3' "$T_TEMP/said"
}

if gdb -nx -batch -ex run --args true 2>&1 | grep -q 'exited normally'; then
  check "gdb stops at a kernel's line" gdb_stops_at_a_line
else
  skip "gdb stops at a kernel's line" "gdb is missing or may not trace"
fi
if own_perf record -e cpu-clock:u true >/dev/null 2>&1; then
  check "perf names a kernel and its line" perf_names_kernel_and_line
else
  skip "perf names a kernel and its line" "perf is missing or may not sample"
fi
done_testing
