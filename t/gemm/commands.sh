#!/bin/sh
# gpuplex tune, and GEMMs across processes and settings.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

DIGEST=$T_BUILD_DIR/t/gemm/digest
SHAPES=$T_TEMP/shapes.txt
TUNED=$T_TEMP/tuned

tunes_and_stores() {
  printf '\357\273\277# a comment\r\n\r\n  f32 t  N 16 4 20000 # another\r\nf32 N N 0 4 4' >"$SHAPES"
  GPUPLEX_CACHE_DIR=$TUNED expect 0 "$GPUPLEX" tune --verbose "$SHAPES" &&
    said "shape 1 of 2: f32 t N 16 4 20000" " us  generated tile=" "default, us" "geometric mean" || return 1
  chosen=$(sed -n 's/^f32 t N 16 4 20000 .*x  //p' "$T_TEMP/said")
  GPUPLEX_CACHE_DIR=$TUNED expect 0 "$GPUPLEX" cache stats && said "tuning  1 entry" &&
    GPUPLEX_CACHE_DIR=$TUNED GPUPLEX_STATS=1 expect 0 "$DIGEST" && said "by $chosen" "gemm_tunings=0"
}
check "tune shows progress and gains, and a later process uses its choice" tunes_and_stores

takes_every_field() {
  echo "cf32 C R 3 2 4 order=row bias=column lda=5 batch=3 stride_b=0 stride_bias=2" |
    GPUPLEX_CACHE_DIR=$TUNED expect 0 "$GPUPLEX" tune - && said "stride_bias=2 "
}
check "tune reads layouts, batches and epilogues from standard input" takes_every_field

reads_line_ends() {
  printf '# a comment%bf32 N N 4 4 0%b%bf32 N N 4 x 0%b' "$1" "$1" "$1" "$1" >"$SHAPES"
  expect 1 "$GPUPLEX" tune "$SHAPES" && said 'shapes.txt:4: "x" is not a size' || return 1
  printf '# a comment%bf32 N N 4 4 0%bf32 N N 5 5 0' "$1" "$1" >"$SHAPES"
  expect 0 "$GPUPLEX" tune "$SHAPES" && said "shape 1 of 2: f32 N N 4 4 0" "shape 2 of 2: f32 N N 5 5 0"
}
check "lines may end in CR, and progress is shown without a terminal" reads_line_ends '\r'
check "lines may end in CR LF" reads_line_ends '\r\n'

refuses() {
  printf 'f32 N N 4 4 0\n%s\n' "$1" >"$SHAPES"
  expect 1 "$GPUPLEX" tune "$SHAPES" && said "shapes.txt:2: " "$2" && ! said "default, us"
}
check "a short line is refused" refuses "f32 N N 4 4" "TYPE OP_A OP_B M N K"
check "an unknown type is refused" refuses "float N N 4 4 4" '"float" is not a type'
check "an unknown op is refused" refuses "f32 X N 4 4 4" '"X" is none of N, T, R, C'
check "a negative size is refused" refuses "f32 N N -4 4 4" '"-4" is not a size'
check "an unknown field is refused" refuses "f32 N N 4 4 4 ldx=4" '"ldx" is not a field'
check "a bad descriptor is refused before any tuning" refuses "f32 N N 4 4 4 lda=2" "lda is 2"

misuses() {
  : >"$SHAPES"
  expect 2 "$GPUPLEX" tune && expect 2 "$GPUPLEX" tune --fast "$SHAPES" &&
    expect 1 "$GPUPLEX" tune "$SHAPES" && said "has no shapes" &&
    expect 1 "$GPUPLEX" tune "$T_TEMP/missing" && said "missing" &&
    echo "f32 N N 4 4 4" | GPUPLEX_TUNE=off expect 1 "$GPUPLEX" tune - && said "GPUPLEX_TUNE=off" &&
    echo "f32 N N 10000000 10000000 64" | expect 1 "$GPUPLEX" tune - && said "scratch memory"
}
check "tune says what is wrong with its usage, its file, its setting or a size" misuses

# One of them has the tuned choice in its cache, and must ignore it.
cold_processes_agree() {
  for run in 1 2 3 4 5; do
    cache=$T_TEMP/cold$run
    [ "$run" = 3 ] && cache=$TUNED
    GPUPLEX_TUNE=off GPUPLEX_CACHE_DIR=$cache GPUPLEX_HOST_THREADS=$run OPENBLAS_NUM_THREADS=$run \
      "$DIGEST" >"$T_TEMP/digest$run" || return 1
    grep -q " by " "$T_TEMP/digest$run" && diff "$T_TEMP/digest1" "$T_TEMP/digest$run" || return 1
  done
}
check "with GPUPLEX_TUNE=off, cold processes agree bit for bit on any number of threads" cold_processes_agree

at_warp_width_64() {
  GPUPLEX_BACKEND=host GPUPLEX_HOST_WARP_SIZE=64 T_ONLY="kernel" \
    expect 0 "$T_BUILD_DIR/t/gemm/strategies.t" && said "ok 1 - host: generated kernels"
}
check "the generated kernels are right at warp width 64" at_warp_width_64
done_testing
