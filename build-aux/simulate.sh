#!/bin/sh
# Usage: simulate.sh BUILD_FOLDER PROCESSOR COMMAND...
#
# Runs COMMAND, in the working directory, with a simulated AMD GPU as its hip backend: see
# docs/amd.md. AMDSIM_DEVICES sets the number of GPUs.
set -eu

[ $# -ge 3 ] || { echo "usage: $0 BUILD_FOLDER PROCESSOR COMMAND..." >&2 && exit 2; }
source_dir=$(cd "$(dirname "$0")/.." && pwd)
started_in=$PWD processor=$2
cd "$1"
shift 2
# shellcheck source=t/hip/sim/setup.sh
. "$source_dir/t/hip/sim/setup.sh"
prepare_simulator
cd "$started_in"
export ROCM_PATH="$rocm"
simulate "$processor" "${AMDSIM_DEVICES:-1}" "$@"
