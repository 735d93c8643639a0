#!/bin/sh
# Builds the host backend for AArch64, and runs its tests and the checker's under qemu-user.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
machine=aarch64-linux-gnu

if [ "${T_LONG:-}" != 1 ] || [ "$(uname -m)" = aarch64 ]; then
  skip "AArch64 under qemu-user" "only with T_LONG=1, on another processor"
  done_testing
  exit
fi

unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS GPUPLEX_CHECK GPUPLEX_CHECK_EXIT T_LONG
folder=$T_BUILD_DIR/t/cache/aarch64
mkdir -p "$folder/include" && cd "$folder" || exit

# xxHash is only a header, so this machine's will do.
builds() {
  cp -p /usr/include/xxhash.h include &&
    { [ -f Makefile ] || "$T_SOURCE_DIR/configure" --quiet --host=$machine --without-cuda \
      --without-hip CFLAGS=-O1 CPPFLAGS="-I$folder/include"; } &&
    echo "sources: \$(BUILT_SOURCES)" | make -s -f Makefile -f - sources &&
    make -s -j"$(nproc)" gpuplex-host.la t/check/bugs.t t/check/streams.t t/host/scheduling.t
}
check "it builds" builds

# The kernel may not know how to start a program for AArch64, so there are no helper processes.
# passes PROGRAM COMPILER [SETTING...]
passes() {
  program=$1 compiler=$2
  shift 2
  expect 0 env GPUPLEX_COMPILE_JOBS=0 GPUPLEX_HOST_CXX="$compiler" GPUPLEX_BACKEND=host \
    GPUPLEX_PLUGIN_PATH="$folder/.libs" "$@" qemu-aarch64 -L /usr/$machine \
    -E LD_LIBRARY_PATH="$folder/.libs" "t/${program%/*}/.libs/${program#*/}.t"
}
printf '#!/bin/sh\nexec clang++-19 --target=%s "$@"\n' $machine >clang++ && chmod +x clang++
check "the bugs, with g++" passes check/bugs $machine-g++
check "the bugs, with clang++" passes check/bugs "$folder/clang++"
check "streams, copies and GEMMs" passes check/streams $machine-g++
check "the scheduler, unchecked" passes host/scheduling $machine-g++

done_testing
