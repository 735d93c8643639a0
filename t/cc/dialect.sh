#!/bin/sh
# The dialect's own tests pass with their kernels built by gpuplex-cc, on the device that
# GPUPLEX_BACKEND names. t/cc/prebuilt.h says how.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/support.sh"

if [ -n "$cc_sanitizers" ] && [ "${T_LONG:-}" != 1 ]; then
  skip "the dialect" "sanitizers do not see the kernels that it tests"
  done_testing
  exit
fi

choose_device
[ "${target%%:*}" != host ] || target=host:native${GPUPLEX_CHECK:+:checked}
# shellcheck disable=SC2016 # the tests' own shell expands these
export T_PREBUILT="${T_PREBUILT:-$T_TEMP}" T_COMMAND="$GPUPLEX_CC" T_CC='"$T_COMMAND" --target '"$target"

# passes TEST [CASES]
passes() { expect 0 env T_ONLY="${2:-}" T_LONG= "$T_BUILD_DIR/t/$1.t" && said "ok 1"; }

check "warps" passes dialect/warps shuffles
[ "$GPUPLEX_BACKEND" != host ] || check "lock step, and what C++ leaves undefined" passes host/idioms

if [ "${T_LONG:-}" = 1 ]; then
  for name in language threads warps numbers groups cub wmma sources expressions; do
    check "all of $name" passes "dialect/$name"
  done
  # The system's library has <bit> and <span> only in C++20.
  T_CC="$T_CC -std=c++20" check "all of library" passes dialect/library
  [ "$GPUPLEX_BACKEND" != host ] || check "scheduling and faults" passes host/scheduling
fi

done_testing
