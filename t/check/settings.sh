#!/bin/sh
# What GPUPLEX_CHECK and GPUPLEX_CHECK_EXIT do to a whole process, and the checker under each compiler.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
unset GPUPLEX_CHECK GPUPLEX_CHECK_EXIT
export GPUPLEX_BACKEND=host
bugs=$T_BUILD_DIR/t/check/bugs.t

# run STATUS CHECKS FILE KERNEL [HAS_BUG]: the program exits with 1 if its wait fails.
run() { expect "$1" env GPUPLEX_CHECK="$2" "$bugs" "$3.cu" "$4" "${5:-1}"; }
is_silent() { ! grep -q '^gpuplex:' "$T_TEMP/said"; }

# only_finds KIND OTHERS KERNEL: the kind's file has that kernel.
only_finds() { run 1 "$1" "$1" "$3" && said " in $3(" && run 0 "$2" "$1" "$3" && is_silent; }
check "bounds by itself" only_finds bounds races,uninitialised,sync loop_one_too_far
check "races by itself" only_finds races bounds,uninitialised,sync broadcast
check "uninitialised by itself" only_finds uninitialised bounds,races,sync bins_not_cleared
check "sync by itself" only_finds sync "bounds, races, uninitialized" barrier_in_a_branch

refuses() { run 1 "$1" sync uneven_loop 0 && said GPUPLEX_CHECK "bounds, races"; }
check "an unknown check is refused" refuses all,leaks
check "continue alone is refused" refuses continue

counts_repeats() {
  run 0 all,continue bounds missing_guard && said "made 1 finding" "256 x out-of-bounds access in" &&
    [ "$(grep -c "written by thread" "$T_TEMP/said")" -eq 1 ]
}
check "with continue a wait succeeds, and repeats are counted" counts_repeats

replaces_success() {
  export GPUPLEX_CHECK_EXIT=9
  run 9 all,continue races broadcast && said "1..1" && run 1 all races broadcast &&
    run 0 all races broadcast 0 && GPUPLEX_LOG=off run 9 all,continue races broadcast && is_silent
}
check "GPUPLEX_CHECK_EXIT replaces only a success, after a finding" replaces_success

never_a_signal() {
  for kernel in null_pointer write_to_literal misaligned_vector local_array_overrun double_free; do
    run 1 races,continue bounds "$kernel" && said "the kernel was stopped" || return
  done
}
check "what would end the process stops the kernel, whichever checks are on" never_a_signal
check "without bounds, ordinary memory may be used" run 0 races,uninitialised bounds host_pointer

# The machine that checks needs no compiler, and does not pass what it could not check.
images() {
  image=$T_TEMP/sync.bin source=$T_SOURCE_DIR/t/check/bugs/sync.cu
  "$GPUPLEX" compile "$source" --target host:portable -o "$image.plain" &&
    "$GPUPLEX" compile "$source" --target host:portable --target host:portable:checked -o "$image" &&
    export T_IMAGE="$image" GPUPLEX_HOST_CXX=/no/compiler GPUPLEX_CHECK_EXIT=9 &&
    run 1 all sync uneven_loop && said "divergent barrier" sync.cu: &&
    run 0 off sync uneven_loop && is_silent && mv "$image.plain" "$image" &&
    run 9 all sync uneven_loop 0 && said "is NOT checked" "1 kernel ran without being checked"
}
check "images that were compiled ahead of time" images

# passes PROGRAM SETTING...
passes() {
  program=$1
  shift
  expect 0 env "$@" "$T_BUILD_DIR/t/check/$program.t"
}
check "the same findings on one thread" passes bugs GPUPLEX_HOST_THREADS=1
check "the same findings on many threads" passes bugs GPUPLEX_HOST_THREADS=12
check "the same findings when no kernel is cut" passes bugs T_OPTION=-DGPX_HOST_UNCUT
for compiler in g++ clang++; do
  if command -v "$compiler" >/dev/null; then
    check "the same findings with $compiler" passes bugs GPUPLEX_HOST_CXX="$compiler"
    [ "${T_LONG:-}" != 1 ] || check "streams with $compiler" passes streams GPUPLEX_HOST_CXX="$compiler"
  else
    skip "the same findings with $compiler" "it is not installed"
  fi
done

done_testing
