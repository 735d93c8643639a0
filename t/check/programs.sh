#!/bin/sh
# GPUPLEX_CHECK on programs from gpuplex-cc, starting with the one in docs/guide/checking.md.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$T_SOURCE_DIR/t/cc/support.sh"
unset GPUPLEX_BACKEND GPUPLEX_CHECK GPUPLEX_CHECK_EXIT
export GPUPLEX_CC_TARGETS=host GPUPLEX_HOST_CXX=/no/compiler
cd "$T_TEMP" || exit

# from_guide LANGUAGE: the text of its blocks in that language.
from_guide() { sed -n "/^\`\`\`$1/,/^\`\`\`\$/{/^\`\`\`/!p;}" "$T_SOURCE_DIR/docs/guide/checking.md"; }

# In a pipe, a program's output comes after its findings, so the order of lines is not compared.
guide_is_true() {
  from_guide cuda >scale.cu
  from_guide console | sort >expected
  from_guide console | sed -n 's/^\$ //p' | while read -r command; do
    printf '$ %s\n' "$command"
    eval "$(printf '%s\n' "$command" | sed 's/^gpuplex-cc/gpuplex_cc/')" 2>&1 </dev/null
  done | sort | diff expected -
}
check "the guide's commands print what it shows" guide_is_true

# The job's settings and last step pass with the mended kernel, and fail when the barrier is gone.
job_catches_it() {
  # shellcheck disable=SC2046 # the settings are words
  set -- env $(from_guide yaml | sed -n 's/^ *\(GPUPLEX_[A-Z_]*\): /\1=/p') ./scale
  expect 0 "$@" && from_guide cuda >scale.cu &&
    gpuplex_cc --target host:checked scale.cu -o scale && expect 9 "$@" && said scale.cu:7
}
check "the guide's CI job catches the bug" job_catches_it

# finds_bugs CASE FILE
finds_bugs() {
  gpuplex_cc --target host:checked -c "$T_SOURCE_DIR/t/check/bugs/$2" -o "$2.o" &&
    expect 0 env T_PREBUILT="$T_TEMP" T_ONLY="$1" "$T_BUILD_DIR/t/check/bugs.t" && said "ok 1"
}
check "the bugs of bounds" finds_bugs bounds bounds.cu
if [ "${T_LONG:-}" = 1 ]; then
  check "the races" finds_bugs races races.cu
  check "the uninitialised reads" finds_bugs uninitialised uninitialised.cu
  check "the bugs of synchronisation" finds_bugs synchronisation sync.cu
fi

done_testing
