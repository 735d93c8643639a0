#!/bin/sh
# Prints what NVIDIA's compute-sanitizer says of each kernel in bugs/, for the table in
# docs/checking.md. Run it in a build folder on a machine with an NVIDIA GPU, after
# `make t/check/bugs.t`. A line gives the first of its tools that has found something, or "missed".
# T_VERBOSE=1 adds what the tool said.
set -eu
export GPUPLEX_BACKEND=cuda

# verdict NUMBER TOOL FILE KERNEL HAS_BUG: "found", "missed", or "none" if it crashes or hangs.
verdict() {
  more=
  if [ "$2" = initcheck ] && compute-sanitizer --help | grep -q initcheck-address-space; then
    more="--initcheck-address-space all"
  fi
  output=$(mktemp)
  # shellcheck disable=SC2086 # `more` is words
  timeout -s KILL 20 ./libtool --mode=execute compute-sanitizer --tool "$2" $more \
    --report-api-errors no --show-backtrace no --port $((40000 + 16 * $1)) --max-connections 8 \
    t/check/bugs.t "$3" "$4" "$5" >"$output" 2>&1 || true
  case $(cat "$output") in
  *"ERROR SUMMARY: 0 errors"* | *"RACECHECK SUMMARY: 0 hazards"*) echo missed ;;
  *"SUMMARY: "*) echo found ;;
  *) echo none ;;
  esac
  [ -z "${T_VERBOSE:-}" ] || head -n 8 "$output" | sed "s/^/# $4 $2: /" >&2
  rm "$output"
}

# judge NUMBER FILE KERNEL HAS_BUG TOOL...
judge() {
  number=$1 file=$2 kernel=$3 has_bug=$4 result=missed
  shift 4
  for tool; do
    case $(verdict "$number" "$tool" "$file" "$kernel" "$has_bug") in
    found) result=$tool && break ;;
    none) result="$result, but $tool gave no verdict" ;;
    esac
  done
  echo "$file $kernel bug=$has_bug $result"
}

# cases FILE TOOL...: the likeliest tool comes first.
cases() {
  file=$1
  shift
  t/check/bugs.t "$file" all 0 >/dev/null
  t/check/bugs.t "$file" | sed -n "s/^kernel \(.*\)/$file \1 1 $*/p"
  echo "$file all 0 $*"
}

if [ $# -gt 0 ]; then
  judge "$@"
  exit
fi
{
  cases sync.cu synccheck memcheck racecheck initcheck
  cases bounds.cu memcheck initcheck racecheck synccheck
  cases races.cu racecheck memcheck initcheck synccheck
  cases uninitialised.cu initcheck memcheck racecheck synccheck
} | nl | xargs -L 1 -P "$(nproc)" "$0"
