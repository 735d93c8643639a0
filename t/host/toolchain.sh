#!/bin/sh
# The host backend with compilers that misbehave or change, and with awkward paths.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

echo '__global__ void k() {}' >"$T_TEMP/k.cu"

# fails_with SCRIPT TEXT...: with that script as the compiler, compiling fails and says so.
fails_with() {
  printf '#!/bin/sh\n%s\n' "$1" >"$T_TEMP/my c++" && chmod +x "$T_TEMP/my c++" && shift &&
    expect 1 env GPUPLEX_CACHE_SIZE=0 GPUPLEX_HOST_CXX="$T_TEMP/my c++" \
      "$GPUPLEX" compile "$T_TEMP/k.cu" --target host -o "$T_TEMP/k.out" && said "$@"
}
check "a compiler that is killed" fails_with 'kill -9 $$' "was killed"
check "a program that is no compiler" fails_with 'exit 0' "does not compile C++" GPUPLEX_HOST_CXX

missing() {
  expect 1 env GPUPLEX_HOST_CXX=no-such-c++ "$GPUPLEX" compile "$T_TEMP/k.cu" --target host \
    -o "$T_TEMP/k.out" && said '"no-such-c++" was not found' GPUPLEX_HOST_CXX
}
check "a missing compiler" missing

# A script whose compiler changes, while the script itself does not.
behind_a_wrapper() {
  printf '%s\n' '#!/bin/sh' "exec c++ \$FLAG \"\$@\"" >"$T_TEMP/wrapper" && chmod +x "$T_TEMP/wrapper" &&
    set -- env GPUPLEX_STATS=1 GPUPLEX_CACHE_DIR="$T_TEMP/cache" GPUPLEX_HOST_CXX="$T_TEMP/wrapper" \
      "$GPUPLEX" compile "$T_TEMP/k.cu" --target host &&
    expect 0 env FLAG=-DONE "$@" && said compiles=1 &&
    (cd / && expect 0 env FLAG=-DONE "$@" && said disk_hits=1) &&
    expect 0 env FLAG=-DTWO "$@" && said compiles=1
}
check "a change behind a wrapper is a miss" behind_a_wrapper

for_this_processor() {
  set -- env GPUPLEX_STATS=1 "$GPUPLEX" compile "$T_TEMP/k.cu" --target host --option -march=native
  expect 0 "$@" && expect 0 "$@" && said compiles=1
}
check "code for -march=native is not shared" for_this_processor

check "a compiler that finds no space" fails_with \
  'echo "error writing to x.o: No space left on device" >&2; exit 1' "no space" TMPDIR

warns() {
  printf '__device__ int f(int *x) { *x = 1; }\n__global__ void k(int *x) { f(x); }\n' >"$T_TEMP/w.cu" &&
    expect 0 "$GPUPLEX" compile "$T_TEMP/w.cu" --target host && said w.cu:1: warning &&
    ! grep -q "search" "$T_TEMP/said"
}
check "the compiler's warnings are passed on" warns

# The compiler finds the header by itself, as it would in /usr/local/include.
own_folder() {
  mkdir "$T_TEMP/own" && echo '#include <gain.h>' | cat - "$T_TEMP/k.cu" >"$T_TEMP/g.cu" &&
    printf '#!/bin/sh\nexec c++ -isystem "%s" "$@"\n' "$T_TEMP/own" >"$T_TEMP/finder" &&
    chmod +x "$T_TEMP/finder" && echo '// fine' >"$T_TEMP/own/gain.h" &&
    set -- env GPUPLEX_CACHE_DIR="$T_TEMP/cache" GPUPLEX_HOST_CXX="$T_TEMP/finder" \
      "$GPUPLEX" compile "$T_TEMP/g.cu" --target host &&
    expect 0 "$@" && expect 0 env GPUPLEX_STATS=1 "$@" && said disk_hits=1 &&
    echo '#error edited' >"$T_TEMP/own/gain.h" && expect 1 "$@" && said edited
}
check "an edit to a header in the compiler's own folders is seen" own_folder

# odd_paths COMPILER
odd_paths() {
  odd="$T_TEMP/$1 \"a\" b\\c 'd' \$e,%f=é"
  mkdir -p "$odd/tmp" && echo '#define VALUE 1' >"$odd/value.h" &&
    printf '#include "value.h"\n__global__ void k(int *x) { assert(*x == VALUE); }\n' >"$odd/\"k\".cu" &&
    expect 0 env TMPDIR="$odd/tmp" GPUPLEX_CACHE_SIZE=0 GPUPLEX_HOST_CXX="$1" \
      "$GPUPLEX" compile "$odd/\"k\".cu" --line-info --target host -o "$odd/k.out" &&
    rmdir "$odd/tmp"
}
check "odd characters in paths" odd_paths c++
if command -v clang++ >/dev/null; then check "odd characters in paths, for clang++" odd_paths clang++; fi
done_testing
