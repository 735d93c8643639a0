#!/bin/sh
# Builds the self-checking programs with nvcc and runs them on NVIDIA's runtime, which defines what
# they should expect. Every mismatch is printed.
sources=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d) || exit 1
trap 'rm -rf "$folder"' EXIT

status=0
for name in runtime graphs blas; do
  echo "== $name"
  "${NVCC:-nvcc}" -std=c++17 -arch=native "$sources/$name.cu" -lcublas -o "$folder/$name" &&
    "$folder/$name" || status=1
done
exit $status
