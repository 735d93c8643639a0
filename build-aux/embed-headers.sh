#!/bin/sh
# Usage: embed-headers.sh SOURCE_FOLDER ENTRY...
# Prints the initialiser of an array of gpx_header, which ends with a NULL name. An entry is one of:
#   dialect/include/NAME      a file that kernels include as <NAME>
#   backends/X/dialect/NAME   a file that they include as <gpuplex/X/NAME>
#   NAME=TARGET               a header <NAME> that only includes <TARGET>
set -eu
cd "$1"
shift
for entry; do
  case $entry in
  *=*)
    printf '{"%s", "#include <%s>\\n"},\n' "${entry%%=*}" "${entry#*=}"
    continue
    ;;
  backends/*)
    name=${entry#backends/}
    name=gpuplex/${name%%/*}/${name#*/dialect/}
    ;;
  *) name=${entry#dialect/include/} ;;
  esac
  printf '{"%s", ""\n' "$name"
  sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$entry"
  echo '},'
done
echo '{NULL, NULL}'
