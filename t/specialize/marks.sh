#!/bin/sh
# annotate("jit", ...) in a program that gpuplex-cc builds.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$T_SOURCE_DIR/t/cc/support.sh"
unset GPUPLEX_SPECIALIZE GPUPLEX_LOG
source=$T_SOURCE_DIR/t/specialize/marks.cu
cd "$T_TEMP" || exit 1

# marked SYMBOL MASK: the bundle's entry is the symbol, the size 8, and the mask.
marked() {
  perl -0777 -ne 'BEGIN { ($symbol, $mask) = splice @ARGV, 1 }
    exit(index($_, pack "Z* Q Q", $symbol, 8, $mask) < 0)' marks "$1" "$2" || ! echo "$1 lacks $2"
}

marks_are_embedded() {
  expect 0 gpuplex_cc -g --target cuda --target host "$source" -o marks && marked plain 6 &&
    said 'marks.cu:14: warning: annotate("jit") marks argument 1, a pointer' &&
    marked _Z6divideIiLi3EEvPiT_S1_ 4 && marked _Z6divideIfLi2EEvPiT_S1_ 2 && marked _ZL5blockPi 0
}

# The assembler may fuse only operations that name no rounding.
nothing_is_left_to_fuse() { grep -aq 'mul\.rn\.f32' marks && ! grep -aq 'mul\.f32' marks; }

runs_quietly_on_host() {
  [ "$(GPUPLEX_BACKEND=host ./marks 2>&1)" = "the sum is 2355" ]
}

runs_variants() {
  expect 0 env GPUPLEX_BACKEND=cuda GPUPLEX_STATS=1 ./marks &&
    said "the sum is 2355" "variants=4 variant_launches=6"
}

# refused ARGUMENTS MESSAGE
refused() {
  expect 1 gpuplex_cc --target cuda -c "-DBAD=$1" "$source" &&
    said "marks.cu:28: error: annotate(\"jit\") $2" && [ "$(grep -c error: said)" -eq 1 ] &&
    [ ! -e marks.o ]
}

bad_marks_are_refused() {
  refused 0 "counts arguments from 1" && refused 3 "marks argument 3, but the kernel has only 2" &&
    refused '"value"' "takes only the numbers"
}

if [ -z "$(make_variable CUDA_ROOT)" ]; then
  skip "marks in the source" "the cuda target needs NVIDIA's toolkit"
else
  check "marks are embedded, for each instance of a template" marks_are_embedded
  check "a variant cannot fuse other operations than its kernel" nothing_is_left_to_fuse
  check "marks change nothing on the host backend" runs_quietly_on_host
  check "bad marks are refused, once and at their line" bad_marks_are_refused
  if nvidia-smi -L >/dev/null 2>&1; then
    check "NVIDIA runs variants" runs_variants
  else
    skip "NVIDIA runs variants" "no NVIDIA GPU"
  fi
fi
done_testing
