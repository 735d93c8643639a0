#!/bin/sh
# The runtime API and BLAS behave as NVIDIA's do, on the device that GPUPLEX_BACKEND names.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/../cc/support.sh"

sources=$T_SOURCE_DIR/t/cudart
: "${GPUPLEX_BACKEND:=host}"
export GPUPLEX_BACKEND
target=${GPUPLEX_BACKEND%%:*}${AMDSIM_PROCESSOR:+:$AMDSIM_PROCESSOR}
[ "$target" != host ] || target=host:portable${GPUPLEX_CHECK:+:checked}
toolkit=$(dirname "$(make_variable NVCC)")/..
cd "$T_TEMP" || exit 1

# build FILE ARGUMENT...: makes a program that is named after the file.
build() {
  file=$1
  shift
  gpuplex_cc --target "$target" "$sources/$file" "$@" -o "${file%.*}"
}

# Each program checks itself, and needs no compiler to do so.
passes() { expect 0 env PATH=/nonexistent "$@" && said "0 failures"; }
builds_and_passes() { build "$@" && passes "./${1%.*}"; }

check "devices, memory, streams and launches" builds_and_passes runtime.cu
check "stream capture and graphs" builds_and_passes graphs.cu --default-stream per-thread
check "cuBLAS" builds_and_passes blas.cu -lcublas
check "HIP's spelling, and the headers in C" builds_and_passes hip.hip "$sources/plain.c" -lhipblas

# shellcheck disable=SC2046 # the compiler and its flags are words
with_a_c_compiler() {
  $(make_variable CC) $(make_variable CFLAGS) -DALONE -I"$T_SOURCE_DIR/frontends/cuda/include" \
    "$sources/plain.c" -L"$T_BUILD_DIR/.libs" -Wl,-rpath,"$T_BUILD_DIR/.libs" -lgpuplex-cudart \
    -o plain && ./plain
}
check "without gpuplex-cc, the kernels of BLAS are compiled at run time" with_a_c_compiler

build process.cu
if [ -z "$AMDSIM_PROCESSOR" ]; then
  check "a kernel's fault is the result of later calls" passes ./process fault
else
  skip "a kernel's fault is the result of later calls" "the simulator ends the process"
fi
check "a child can use the device only if its parent had not" passes ./process forks
frees_at_the_end() { passes ./process calls_at_exit && said ", cudaSuccess"; }
check "the runtime can be called until the process ends" frees_at_the_end
check "a process can end with work queued" passes ./process work_at_exit

without_a_device() {
  expect 1 env GPUPLEX_BACKEND=host:7 ./runtime devices && said "gave cudaErrorNoDevice"
}
check "without a device, calls say so" without_a_device

beside_nvidia() {
  cases=each_gets_its_own
  [ "${GPUPLEX_BACKEND%%:*}" != cuda ] || cases=
  cc -I"$toolkit/include" -fPIC -shared "$sources/neighbour.c" -o libneighbour.so \
    -L"$toolkit/lib64" -Wl,-rpath,"$toolkit/lib64" -lcudart &&
    build beside.cu -L. -lneighbour && LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH passes ./beside $cases
}
name="NVIDIA's runtime can be in the same process"
if [ -e "$toolkit/lib64/libcudart.so" ]; then
  check "$name" beside_nvidia
else
  skip "$name" "there is no CUDA toolkit"
fi

done_testing
