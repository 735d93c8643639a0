#!/bin/sh
# Usage: device_sanitizer.sh PORT PROGRAM
# Runs a test program under compute-sanitizer and prints its output. Expected errors of the API are
# part of the tests, so only faults in kernels and copies count.
#
# The tool (12.9, 13.0) now and then dies of SIGSEGV as it starts. The program then waits for it for
# ever, so the output goes to a file, not to a pipe that would never close, and the run is repeated.
set -u
port=$1 program=$2
limit_seconds=900
group=
output=$(mktemp) || exit 1

end_group() {
  [ -z "$group" ] || kill -s KILL -- "-$group" 2>/dev/null
  group=
}
trap 'end_group; rm -f "$output"' EXIT
trap 'exit 1' HUP INT TERM

run_once() {
  # timeout leads a process group of its own.
  timeout "$limit_seconds" compute-sanitizer --error-exitcode 1 --report-api-errors no \
    --port "$port" "$program" >"$output" 2>&1 &
  group=$!
  wait "$group"
  status=$?
  end_group
}

# When it is the program that dies, the tool says so.
tool_crashed_with_no_finding() {
  [ "$status" -eq 139 ] && [ "$(grep -c '^=========' "$output")" -le 1 ] &&
    ! grep -q '^not ok' "$output"
}

for attempt in 1 2 3 4 5; do
  run_once
  tool_crashed_with_no_finding || break
  echo "# compute-sanitizer itself crashed, in attempt $attempt of 5"
done
cat "$output"
if [ "$status" -eq 124 ]; then
  echo "# stopped after $limit_seconds seconds"
elif [ "$status" -eq 0 ] && ! grep -q '^========= ERROR SUMMARY: 0 errors' "$output"; then
  echo "# compute-sanitizer gave no verdict"
  status=1
fi
exit "$status"
