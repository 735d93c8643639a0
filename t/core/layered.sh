#!/bin/sh
# The core's conformance cases on a plugin from another folder that shows two devices.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

export GPUPLEX_PLUGIN_PATH="$T_BUILD_DIR/t/plugins/.libs:$T_BUILD_DIR/.libs"
export GPUPLEX_BACKEND=layer:1 T_LAYER_DEVICES=2

passes_whole() { expect 0 "$T_BUILD_DIR/t/core/$1.t" && said "ok 1 - " && ! said "only one"; }
for suite in memory launch reach; do check "$suite on two devices" passes_whole "$suite"; done

fails_instead_of_skipping() {
  T_LAYER_DEVICES=0 expect 1 "$T_BUILD_DIR/t/core/stream.t" && said "not ok 1 - layer:1: is usable"
}
check "a backend that was asked for and is unusable fails the suite" fails_instead_of_skipping
done_testing
