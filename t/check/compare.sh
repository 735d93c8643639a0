#!/bin/sh
# Prints what NVIDIA's compute-sanitizer says of each kernel in bugs/, for the table in
# docs/checking.md. Run it in a build folder on a machine with an NVIDIA GPU, after
# `make t/check/bugs.t`. A verdict is "found", "missed", or "hangs" after 20 seconds.
set -eu
export GPUPLEX_BACKEND=cuda

# verdict NUMBER FILE TOOL KERNEL HAS_BUG
verdict() {
  more=
  if [ "$3" = initcheck ] && compute-sanitizer --help | grep -q initcheck-address-space; then
    more="--initcheck-address-space all"
  fi
  # shellcheck disable=SC2086 # `more` is words
  said=$(timeout -s KILL 20 ./libtool --mode=execute compute-sanitizer --tool "$3" $more \
    --port $((20000 + 16 * $1)) --max-connections 8 t/check/bugs.t "$2" "$4" "$5" 2>&1) || true
  case $said in
  *"ERROR SUMMARY: 0 errors"* | *"RACECHECK SUMMARY: 0 hazards"*) result=missed ;;
  *"SUMMARY: "*) result=found ;;
  *) result=hangs ;;
  esac
  echo "$2 $4 bug=$5 $3 $result"
  [ -z "${T_VERBOSE:-}" ] || printf '%s\n' "$said" | head -n 12 | sed "s/^/# $4: /" >&2
}

if [ $# -gt 0 ]; then
  verdict "$@"
  exit
fi
for pair in bounds.cu:memcheck races.cu:racecheck uninitialised.cu:initcheck sync.cu:synccheck; do
  file=${pair%:*} tool=${pair#*:}
  echo "$file $tool all 0"
  t/check/bugs.t "$file" | sed -n "s/^kernel \(.*\)/$file $tool \1 1/p"
done | nl | xargs -L 1 -P "$(nproc)" "$0" | sort
