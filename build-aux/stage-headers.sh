#!/bin/sh
# Usage: stage-headers.sh SOURCE_FOLDER FOLDER ENTRY...
# Makes the folder of headers that gpuplex-cc gives to programs, from links to their sources. Entries
# are as for embed-headers.sh, and a later one takes the place of an earlier one. There are two more:
#   frontends/cuda/include/NAME   a file that programs include as <NAME>
#   NAME!LIBRARY                  a header that only says that gpuplex lacks that library
set -eu
source=$(cd "$1" && pwd)
folder=$2
shift 2
rm -rf "$folder"
for entry; do
  case $entry in
  *[=!]*) name=${entry%%[=!]*} ;;
  backends/*)
    name=${entry#backends/}
    name=gpuplex/${name%%/*}/${name#*/dialect/}
    ;;
  *) name=${entry#*/include/} ;;
  esac
  path=$folder/$name
  [ -d "${path%/*}" ] || mkdir -p "${path%/*}"
  [ ! -L "$path" ] || rm "$path"
  case $entry in
  *=*) echo "#include <${entry#*=}>" >"$path" ;;
  *!*) echo "#error \"gpuplex has no ${entry#*!}, so <$name> is not available\"" >"$path" ;;
  *) ln -sf "$source/$entry" "$path" ;;
  esac
done
