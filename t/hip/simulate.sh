#!/bin/sh
# What `./dev simulate` refuses before it builds or fetches anything.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

# The build folder has no makefile, so a mistake that is let through ends with an error of make's.
simulate() { "$T_SOURCE_DIR/build-aux/simulate.sh" "$T_TEMP" "$@"; }

needs_a_program() { expect 2 simulate gfx942 && said "usage: ./dev simulate PROCESSOR PROGRAM"; }

needs_a_known_processor() { expect 1 simulate gfx1030 true && said "gfx1030 is not" gfx1201; }

needs_one_to_eight_devices() {
  for count in 0 9 10 two; do
    export AMDSIM_DEVICES=$count
    expect 1 simulate gfx942 true && said "AMDSIM_DEVICES is \"$count\"" || return
  done
}

check "without a program, the usage is printed" needs_a_program
check "an unknown processor is refused, and the known ones are named" needs_a_known_processor
check "a number of devices outside 1 to 8 is refused" needs_one_to_eight_devices
done_testing
