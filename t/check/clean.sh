#!/bin/sh
# Correct kernels raise no false alarm: other tests of the suite pass under GPUPLEX_CHECK=all.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
export GPUPLEX_BACKEND=host GPUPLEX_CHECK=all GPUPLEX_CHECK_EXIT=9

# The dialect's synchronisation and libraries, streams, and generated maps.
tests="t/core/launch.t t/core/memory.t t/core/stream.t t/dialect/cub.t t/dialect/groups.t
  t/dialect/threads.t t/dialect/warps.t t/host/idioms.t t/program/operations.t"
if [ "${T_LONG:-}" = 1 ]; then
  tests=$(make_variable C_TESTS | tr ' ' '\n' | grep -v '^t/check/')
  unset T_LONG
fi
for test in $tests; do check "$test" "$T_BUILD_DIR/$test"; done
check "a generated GEMM kernel" env T_ONLY=general "$T_BUILD_DIR/t/gemm/strategies.t"

done_testing
