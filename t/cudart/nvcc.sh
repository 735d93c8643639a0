#!/bin/sh
# Builds the self-checking programs with nvcc and runs them on NVIDIA's runtime, which defines what
# they should expect. Every mismatch is printed.
sources=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d) || exit 1
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit 1

build() {
  name=$1
  shift
  "${NVCC:-nvcc}" -std=c++17 -arch=native "$sources/$name.cu" "$@" -o "$name"
}
build runtime &
build graphs --default-stream per-thread &
build blas -lcublas &
build process &
wait

status=0
run() {
  echo "== $*"
  "$@" || status=1
}
for name in runtime graphs blas; do run "./$name"; done
for name in fault forks calls_at_exit work_at_exit; do run ./process "$name"; done
exit $status
