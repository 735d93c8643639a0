#!/bin/sh
# Usage: simulate.sh BUILD_FOLDER PROCESSOR COMMAND...
#
# Runs COMMAND, in the working directory, with a simulated AMD GPU as its hip backend: see
# docs/amd.md. AMDSIM_DEVICES sets the number of GPUs.
set -eu

[ $# -ge 3 ] || { echo "usage: ./dev simulate PROCESSOR PROGRAM [ARGUMENT...]" >&2 && exit 2; }
source_dir=$(cd "$(dirname "$0")/.." && pwd)
started_in=$PWD processor=$2
cd "$1"
shift 2
# shellcheck source=t/hip/sim/setup.sh
. "$source_dir/t/hip/sim/setup.sh"

# Mistakes are refused before the build and the download, which take minutes.
is_known=
for each in $all_processors; do [ "$each" != "$processor" ] || is_known=yes; done
[ -n "$is_known" ] || die "$processor is not one of the simulated processors: $all_processors"
count=${AMDSIM_DEVICES:-1}
case $count in
[1-8]) ;;
*) die "AMDSIM_DEVICES is \"$count\", not a number from 1 to 8" ;;
esac

prepare_simulator
cd "$started_in"
export ROCM_PATH="$rocm"
simulate "$processor" "$count" "$@"
