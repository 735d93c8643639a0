#!/bin/sh
# The runtime API and BLAS behave as documented, on the device that GPUPLEX_BACKEND names.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$(dirname "$0")/../cc/support.sh"

sources=$T_SOURCE_DIR/t/cudart
: "${GPUPLEX_BACKEND:=host}"
export GPUPLEX_BACKEND
target=${GPUPLEX_BACKEND%%:*}${AMDSIM_PROCESSOR:+:$AMDSIM_PROCESSOR}
[ "$target" != host ] || target=host:portable
cd "$T_TEMP" || exit 1

# passes ARGUMENT...: the program that these build checks itself.
passes() {
  gpuplex_cc --target "$target" "$@" -o program && expect 0 ./program && said " 0 failures"
}
check "the runtime API" passes "$sources/runtime.cu"
check "stream capture and graphs" passes "$sources/graphs.cu"
check "cuBLAS" passes "$sources/blas.cu" -lcublas
check "HIP's spelling, and the headers in C" passes "$sources/hip.hip" "$sources/plain.c" -lhipblas

done_testing
