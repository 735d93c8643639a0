#!/bin/sh
# Usage: compare.sh [FILE...]
# Prints which of compute-sanitizer's tools report each kernel of those files in bugs/, for the table
# in docs/checking.md. Run it in a build folder on a machine with an NVIDIA GPU, after
# `make t/check/bugs.t`. T_VERBOSE=1 adds what the tools said.
set -eu
export GPUPLEX_BACKEND=cuda
tools="memcheck racecheck initcheck synccheck"

# sanitize NUMBER TOOL FILE KERNEL HAS_BUG: prints the kernels that the tool reports. With padding,
# memcheck also sees overruns that would land in the next allocation.
sanitize() {
  output=$(mktemp) padding=
  [ "$2" != memcheck ] || padding="--padding 4096"
  # shellcheck disable=SC2086 # `padding` is words
  timeout -s KILL 25 ./libtool --mode=execute compute-sanitizer --tool "$2" $padding \
    --report-api-errors no --print-limit 0 --show-backtrace device --port $((40000 + 16 * $1)) \
    --max-connections 8 t/check/bugs.t "$3" "$4" "$5" >"$output" 2>&1 || true
  if ! grep -q '^=========.* SUMMARY: ' "$output"; then
    echo "$3 $4 bug=$5: $2 gives no verdict"
  elif grep -q '^=========.* SUMMARY: 0 ' "$output"; then
    echo "$3 $4 bug=$5: $2 finds nothing"
  elif [ "$4" != all ]; then
    echo "$3 $4 bug=$5: $2 reports it"
  else
    sed -n "s/^=========.* \([a-z_]*\)(const int \*, int \*, int \*, int).*/$3 \1 bug=$5: $2 reports it/p" \
      "$output" | sort -u
  fi
  [ -z "${T_VERBOSE:-}" ] || uniq "$output" | head -n 100 | sed "s/^/# $3 $4 $5 $2: /" >&2
  rm "$output"
}

# A fault or a hang would hide the later kernels, so where they are likely each has its own run.
list_runs() {
  t/check/bugs.t "$1" all 0 >/dev/null
  case $1 in
  bounds.cu) t/check/bugs.t "$1" | sed -n "s/^kernel \(.*\)/memcheck $1 \1 1/p" ;;
  sync.cu) t/check/bugs.t "$1" | sed -n "s/^kernel \(.*\)/synccheck $1 \1 1/p" ;;
  *) for tool in $tools; do echo "$tool $1 all 1"; done ;;
  esac
  for tool in $tools; do echo "$tool $1 all 0"; done
}

if [ "${1:-}" = --one ]; then
  shift
  sanitize "$@"
  exit
fi
[ $# -gt 0 ] || set -- sync.cu races.cu uninitialised.cu bounds.cu
for file; do list_runs "$file"; done | nl | xargs -L 1 -P "$(nproc)" "$0" --one
