#!/bin/sh
# gpuplex compile and gpuplex cache, with the real compilers.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

cd "$T_TEMP" || exit 1
unset GPUPLEX_CACHE_SIZE GPUPLEX_CHECK GPUPLEX_COMPILE_JOBS GPUPLEX_LOG
export GPUPLEX_CACHE_DIR="$T_TEMP/the cache" GPUPLEX_STATS=1 GPUPLEX_BACKEND=host
mkdir include
echo '#define OFFSET 1' >include/offset.h
cat >scale.cu <<'EOF'
#include <offset.h>
template <typename T> __global__ void scale(T *x) { x[0] = x[0] * FACTOR + OFFSET; }
EOF
echo '__global__ void broken() { no_such_name; }' >broken.cu

scale() { "$GPUPLEX" compile scale.cu -DFACTOR=2 -I include -std=c++17 --instance 'scale<float>' "$@"; }

compiles_once() {
  expect 0 scale "$@" && said "compiles=1 disk_hits=0" &&
    expect 0 scale "$@" -o scale.bin && said "compiles=0 disk_hits=1" &&
    grep -q GPXMODUL scale.bin && grep -q _Z5scaleIfEvPT_ scale.bin
}

# No device is needed to see which header a compiler took.
follows_the_search_order() {
  mkdir -p order/library && cd order || return
  echo '#include "library/outer.h"' >main.cu
  echo '#include "inner.h"' >library/outer.h
  echo '#error not beside its includer' >inner.h
  echo '__global__ void first_name() {}' >library/inner.h
  expect 0 "$GPUPLEX" compile main.cu "$@" -o main.bin && grep -q first_name main.bin &&
    echo '__global__ void other_name() {}' >library/inner.h &&
    expect 0 "$GPUPLEX" compile main.cu "$@" -o main.bin && grep -q other_name main.bin
}

counts_entries() {
  expect 0 "$GPUPLEX" cache stats && said "folder  $GPUPLEX_CACHE_DIR" "code    1 entry" "1.0 GiB" &&
    expect 0 "$GPUPLEX" cache stats --json && said '"code_entries": 1,' '"capacity": 1073741824,'
}

compiles_a_program() {
  printf 'entry %s(out y: f32[4]) {\n  fill y = 1\n}\n' wanted unwanted >two.gpx
  expect 0 "$GPUPLEX" compile two.gpx --entry wanted --target host -o two.bin &&
    ! grep -q unwanted two.bin && expect 0 "$GPUPLEX" run two.bin y=y.npy && [ -s y.npy ] &&
    expect 1 "$GPUPLEX" compile two.gpx --load ./missing.so && said missing.so &&
    expect 2 "$GPUPLEX" compile two.gpx -DN=1 && said "is a program" &&
    expect 2 scale --entry wanted && said "for .gpx files"
}

failure_keeps_output() {
  echo earlier >kept.bin
  expect 1 "$GPUPLEX" compile broken.cu -o kept.bin && said broken.cu no_such_name &&
    [ "$(cat kept.bin)" = earlier ]
}

one_failure_stops_no_other() {
  expect 1 scale missing.cu --target host && said missing.cu "disk_hits=1"
}

refuses_bad_targets() {
  expect 1 scale --target nonesuch:1 && said nonesuch && expect 1 scale --target ../x && said cuda:sm_90
}

refuses_misuse() {
  expect 2 "$GPUPLEX" compile && said "a file to compile is missing" &&
    expect 2 scale --target && said "--target needs a value" &&
    expect 2 scale --frobnicate && said "no option --frobnicate" &&
    expect 2 scale -shared && said "no option -shared" &&
    expect 2 scale broken.cu -o both.bin && said "one file only" &&
    expect 2 scale -o ./scale.cu && said "overwrite the input" &&
    expect 2 "$GPUPLEX" cache && expect 2 "$GPUPLEX" cache purge &&
    expect 2 "$GPUPLEX" cache clear --json && said usage:
}

# hiprtc aborts its process on some of these.
unknown_architecture_is_an_error() {
  expect 1 scale --target hip:gfx9999 && said gfx9999
}

default_folder() {
  unset GPUPLEX_CACHE_DIR XDG_CACHE_HOME
  expect 0 env HOME=/home/me "$GPUPLEX" cache stats && said "/home/me/.cache/gpuplex" &&
    expect 0 env XDG_CACHE_HOME="$T_TEMP/x" "$GPUPLEX" cache stats && said "$T_TEMP/x/gpuplex" &&
    [ ! -e x ] && expect 1 env -u HOME "$GPUPLEX" cache clear && said GPUPLEX_CACHE_DIR
}

clears_its_own() {
  echo mine >"$GPUPLEX_CACHE_DIR/notes.txt"
  expect 0 "$GPUPLEX" cache clear && [ "$(ls -A "$GPUPLEX_CACHE_DIR")" = notes.txt ]
}

# check_with BACKEND LIBRARY NAME COMMAND...
check_with() {
  if [ -f "$T_BUILD_DIR/.libs/gpuplex-$1.so" ] && "$GPUPLEX" info 2>&1 | grep -q "/$2\.so"; then
    shift 2
    check "$@"
  else
    skip "$3" "the $1 backend has no compiler here"
  fi
}

check "compiles once for the default device" compiles_once
check "stats counts the entry" counts_entries
check_with cuda libnvrtc "compiles once for cuda" compiles_once --target cuda:sm_80
check_with hip 'lib\(hiprtc\|amdhip64\)' "compiles once for hip" compiles_once --target=hip:gfx90a
check_with cuda libnvrtc "follows headers for cuda" follows_the_search_order --target cuda:sm_80
check_with hip 'lib\(hiprtc\|amdhip64\)' "follows headers for hip" \
  follows_the_search_order --target hip:gfx90a
check_with hip 'lib\(hiprtc\|amdhip64\)' "an unknown architecture is an error" \
  unknown_architecture_is_an_error
check "compiles a program that then runs" compiles_a_program
check "a failure shows the log and keeps the old output" failure_keeps_output
check "one file's failure stops no other" one_failure_stops_no_other
check "refuses bad targets" refuses_bad_targets
check "refuses misuse" refuses_misuse
check "finds the default folder" default_folder
check "clear deletes only its own files" clears_its_own
done_testing
