#!/bin/sh
# GPUPLEX_PROFILE, GPUPLEX_TRACE and GPUPLEX_SPECIALIZE=auto on a program that gpuplex-cc builds.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$T_SOURCE_DIR/t/cc/support.sh"
unset GPUPLEX_SPECIALIZE GPUPLEX_LOG GPUPLEX_TUNE
export GPUPLEX_BACKEND="${GPUPLEX_BACKEND:-host}"
backend=${GPUPLEX_BACKEND%%:*}
cd "$T_TEMP" || exit 1

has_a_table() {
  expect 0 env GPUPLEX_PROFILE=1 ./steady && said "time on $backend:" &&
    grep '%  *100 .*  stir(unsigned int\*, int, unsigned int)$' said &&
    grep '%  *40 .*  count<unsigned int>(unsigned int\*)$' said
}

has_a_trace() {
  expect 0 env GPUPLEX_TRACE=trace.json ./steady && grep -q ' stream 2"' trace.json &&
    [ "$(grep -o '"cat":"device","name":"stir(' trace.json | wc -l)" -eq 100 ] &&
    [ "$(grep -o '"cat":"launch","name":"stir(' trace.json | wc -l)" -eq 100 ] &&
    [ "$(grep -o '"cat":"device","name":"count<' trace.json | wc -l)" -eq 40 ]
}

still_finds_a_race() {
  expect 1 env GPUPLEX_CHECK=races GPUPLEX_PROFILE=1 ./steady race &&
    said "race in count<unsigned int>" "on another stream"
}

# The program goes on until the log has said what became of its variant.
has_a_verdict() {
  GPUPLEX_SPECIALIZE=auto GPUPLEX_LOG=info GPUPLEX_STATS=1 timeout 120 ./steady until judged 2>&1 |
    while read -r line; do
      echo "$line"
      case $line in *stir*" a variant"* | *stir*"runs its generic"*) : >judged ;; esac
    done >said
  cat said
  said "all is right" "$@"
}

set -- --target "$backend${AMDSIM_PROCESSOR:+:$AMDSIM_PROCESSOR}"
[ "$backend" != host ] || set -- "$@" --target host:checked
check "the program builds" gpuplex_cc -O2 "$@" "$T_SOURCE_DIR/t/specialize/steady.cu" -o steady
check "the table has its kernels, those of a graph too" has_a_table
check "the trace has their times on the device" has_a_trace
[ "$backend" != host ] || check "timing hides no race between streams" still_finds_a_race
if [ "$backend" = cuda ]; then
  check "auto gives a variant" has_a_verdict "has a new variant" "variants=1 "
else
  check "auto says why it gives no variant" has_a_verdict "has no source" "variants=0 "
fi
done_testing
