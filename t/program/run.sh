#!/bin/sh
# `gpuplex run`, on programs and on what `gpuplex compile` makes of them. NumPy wrote arrays/.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
arrays=$T_SOURCE_DIR/t/program/arrays
handlers=$T_BUILD_DIR/t/program/.libs/handlers.so
cd "$T_TEMP" || exit
mkdir "my programs"
program="my programs/twice é.gpx"

# As an editor on Windows might save them.
printf '\357\273\277// Verdoppelung \303\244\r\n__global__ void twice(float *x) {\r\n\tx[threadIdx.x] *= 2;\r\n}\r\n' \
  >"my programs/my kernels.cu"
{ printf '\357\273\277# W\303\244rme\r\n' && awk '{ printf "%s\r\n", $0 }'; } >"$program" <<'END'
module k = "my kernels.cu"
entry scale(in x: f32[n<=4,3,4], in by: f32, out y: f32[n,3,4]) {
	temp half: f32[n,3,4]
	map half = x * 0.5
	map y = 2 * half * by
}
entry twice(inout x: f32[2,3,4]) { launch k.twice grid(1) block(24) (x) }
entry pair(in a: f32[n,3,4], in b: f32[2,n,4], out y: u8[m], out z: u8[1]) { fill y = 1; fill z = 2 }
END
scale() { "$GPUPLEX" run "$program" --entry scale "$@"; }
doubles() { rm -f y.npy && expect 0 "$@" y=y.npy && cmp y.npy "$arrays/doubled.npy"; }

reads_every_form() {
  for form in plain version2_fortran version3_big_endian; do
    doubles scale x="$arrays/$form.npy" by=2 || return
  done
  doubles scale x="$arrays/plain.npy" by="$arrays/scalar.npy" &&
    doubles scale x="$arrays/plain.npy" by=+0.2e1 --no-optimize --lowering calls
}
check "reads .npy files in each form, and writes them as NumPy does" reads_every_form

rewrites_inout() {
  cp "$arrays/version2_fortran.npy" x.npy && chmod 640 x.npy && ln -s x.npy link.npy &&
    expect 0 "$GPUPLEX" run --entry=twice "$program" x=link.npy &&
    cmp x.npy "$arrays/doubled.npy" && test -L link.npy && test "$(stat -c %a x.npy)" = 640
}
check "rewrites an inout file, keeping its mode and links" rewrites_inout

names_what_was_expected() {
  head -c 200 "$arrays/plain.npy" >short.npy
  LC_ALL=C sed "1s/}             /'shape': (24,)}/; 1s/ \$//" "$arrays/plain.npy" >two_shapes.npy
  expect 1 scale x="$arrays/float64.npy" by=2 y=y.npy &&
    said "x: expected f32[n,3,4]" "float64 of shape (2, 3, 4)" "astype(numpy.float32)" &&
    expect 1 scale x="$arrays/scalar.npy" by=2 y=y.npy && said "f32[n,3,4]" "shape ()" &&
    expect 1 scale x="$arrays/records.npy" by=2 y=y.npy && said "records" &&
    expect 1 scale x=short.npy by=2 y=y.npy && said "short.npy" "cut short" &&
    expect 1 scale x=two_shapes.npy by=2 y=y.npy && said "damaged header" &&
    expect 1 scale x="$program" by=2 y=y.npy && said "not an .npy file" &&
    expect 1 scale x=absent.npy by=2 y=y.npy && said "x: cannot open absent.npy" &&
    expect 1 scale x="$arrays/plain.npy" by=1,5 y=y.npy && said "by: expected one f32" "a point" &&
    expect 1 scale x="$arrays/plain.npy" by=1e39 y=y.npy && said "cannot hold 1e39" &&
    expect 1 scale x="$arrays/plain.npy" by=2 n=5 y=y.npy && said "from 0 to 4" &&
    expect 1 scale x="$arrays/plain.npy" by=2 y=absent/y.npy && said "y: cannot write absent/y.npy"
}
check "a wrong input is named with what was expected" names_what_was_expected

binds_dimensions() {
  set -- "$GPUPLEX" run "$program" --entry pair a="$arrays/plain.npy" b="$arrays/plain.npy"
  expect 1 "$@" y=y.npy z=z.npy && said "give m=NUMBER" &&
    expect 1 "$@" m=3 y=y.npy z=z.npy && said "b: expected f32[2,n,4]" "n = 2" "(2, 3, 4)" &&
    echo 'entry e(out y: u8[m]) { fill y = 65 }' >count.gpx &&
    expect 0 "$GPUPLEX" run count.gpx m=3 y=y.npy && test "$(tail -n 1 y.npy)" = AAA
}
check "dimensions come from the inputs or the command line" binds_dimensions

wrong_usage() {
  expect 2 "$GPUPLEX" run && said "usage: gpuplex run" &&
    expect 2 scale --fast && said "--fast" &&
    expect 2 scale --lowering jit && said "binaries or calls" &&
    expect 2 scale x=a y=b && said "by is missing" "x=FILE.npy  (in f32[n,3,4])" "by=NUMBER" &&
    expect 2 scale x=a x=a && said "x is given twice" &&
    expect 2 scale z=a && said "z is not an argument" &&
    expect 2 scale x.npy && said "x.npy is not NAME=VALUE" &&
    expect 2 scale x=a by=1 y="$program" && said "would overwrite the program" &&
    expect 2 "$GPUPLEX" run "$program" --entry pair a=a b=b y=new.npy z=./new.npy &&
    said "z=./new.npy would overwrite y" &&
    expect 1 "$GPUPLEX" run "$program" && said "scale" "twice" "--entry" &&
    expect 1 "$GPUPLEX" run "$program" --entry other && said '"other"' "scale, twice, pair" &&
    expect 1 "$GPUPLEX" run absent.gpx && said "absent.gpx"
}
check "wrong usage exits with 2, and a missing program or entry with 1" wrong_usage

shows_its_work() {
  expect 0 scale --dump-ir && said "after verify" "after fuse-maps" "# fused" "x: 48 * n bytes" &&
    expect 0 scale --dump-ir --no-optimize && ! said "fuse" &&
    expect 0 scale --print-calls && said "call gpuplex_launch(" &&
    doubles scale x="$arrays/plain.npy" by=2 --profile && said "twice é.gpx:6: map y" &&
    printf 'entry e(in x: f32[2]) {\n  fill x = 0\n}\n' >bad.gpx && expect 1 "$GPUPLEX" run bad.gpx &&
    said "bad.gpx:2:8: verify: x is an" "2 |   fill x = 0" "The IR when pass verify failed"
}
check "dumps the IR, prints the calls, profiles and explains a failed pass" shows_its_work

loads_handlers() {
  for fail in true false; do
    echo "entry $fail(inout x: f32[2,3,4]) { call clear_or_fail(x) fail=$fail }"
  done >calls.gpx
  cp "$arrays/plain.npy" kept.npy
  expect 1 "$GPUPLEX" run calls.gpx --entry false x=kept.npy && said "calls.gpx:2" "clear_or_fail" &&
    expect 1 "$GPUPLEX" run calls.gpx --entry true --load "$handlers" x=kept.npy &&
    said "asked to fail" && cmp kept.npy "$arrays/plain.npy" &&
    expect 0 "$GPUPLEX" compile calls.gpx -o calls.bin &&
    expect 0 "$GPUPLEX" run calls.bin --entry false --load "$handlers" x=kept.npy &&
    test "$(tail -c 96 kept.npy | tr -d '\0' | wc -c)" = 0
}
check "loads handlers, and a failed run leaves its files as they were" loads_handlers

writes_all_or_nothing() {
  echo 'entry e(inout x: f32[2,3,4], out y: u8[1], out z: u8[1]) { fill x = 0; fill y = 1; fill z = 2 }' >all.gpx
  mkdir all && cp "$arrays/plain.npy" all/x.npy &&
    expect 1 "$GPUPLEX" run all.gpx x=all/x.npy y=all/y.npy z=/dev/full && said "/dev/full" &&
    cmp all/x.npy "$arrays/plain.npy" && test "$(ls all)" = x.npy || return
  ! "$GPUPLEX" run all.gpx --profile x=all/x.npy y=all/y.npy z=all/z.npy >/dev/full &&
    cmp all/x.npy "$arrays/plain.npy" && test "$(ls all)" = x.npy
}
check "a result that cannot be written leaves every file as it was" writes_all_or_nothing

writes_where_a_path_leads() {
  echo 'entry e(out y: u8[1], out z: u8[1]) { fill y = 65; fill z = 66 }' >two.gpx
  long=$(printf '%0251d' 0).npy
  mkdir links && ln -s second links/first && ln -s ../fresh.npy links/second && ln -s loop loop &&
    expect 2 "$GPUPLEX" run two.gpx y=fresh.npy z=links/first && said "would overwrite y" &&
    expect 1 "$GPUPLEX" run two.gpx y=fresh.npy z=loop && said "z: cannot write loop" &&
    expect 1 "$GPUPLEX" run two.gpx y=fresh.npy z="0$long" && ! test -e fresh.npy &&
    expect 0 "$GPUPLEX" run two.gpx y=links/first z="$long" && test -L links/first &&
    test "$(tail -n 1 fresh.npy)" = A && test "$(tail -n 1 "$long")" = B
}
check "a result follows a link to a new file, and may have the longest name" writes_where_a_path_leads

keeps_sources() {
  kernels="my programs/my kernels.cu"
  expect 2 scale x="$arrays/plain.npy" by=2 y="$kernels" && said "would overwrite a source file" &&
    expect 2 "$GPUPLEX" compile "$program" -o "$kernels" && said "would overwrite a source file" &&
    expect 2 "$GPUPLEX" compile "$kernels" -o "$program" && said "would overwrite a source file" &&
    grep -q __global__ "$kernels" && grep -q entry "$program" &&
    cp "$arrays/plain.npy" result.c && expect 0 scale x="$arrays/plain.npy" by=2 y=result.c
}
check "no result replaces a source file" keeps_sources

reads_only_arrays_whole() {
  truncate -s 1T huge.npy && expect 1 scale x=huge.npy by=2 y=y.npy && said "not an .npy file" &&
    expect 1 scale x=. by=2 y=y.npy && said "cannot read ." &&
    tail -c +1 "$arrays/plain.npy" | doubles scale x=/dev/stdin by=2
}
check "an input that is no array is refused unread, and an array may come from a pipe" reads_only_arrays_whole

passes_as() {
  echo "entry e(in s: $1, out y: i64[1]) { fill y = s }" >number.gpx &&
    expect 0 "$GPUPLEX" run number.gpx s="$2" y=y.npy &&
    test "$(tail -c 8 y.npy | od -An -td8 | tr -d ' ')" = "$3"
}

negates_as_in_arithmetic() {
  passes_as i64 -0xffffffff -4294967295 && passes_as i64 -5ul -5 &&
    passes_as i64 -0x8000000000000000 -9223372036854775808 &&
    expect 1 "$GPUPLEX" run number.gpx s=-0xffffffffffffffff y=y.npy && said "too large" &&
    passes_as i32 -0x80000000 -2147483648 &&
    expect 1 "$GPUPLEX" run number.gpx s=-0xffffffff y=y.npy && said "cannot hold -0xffffffff" &&
    echo 'entry e() { call f() by=-0xffffffff }' >attribute.gpx &&
    expect 0 "$GPUPLEX" compile attribute.gpx -o attribute.bin &&
    expect 0 "$GPUPLEX" run attribute.bin --print-calls && said "by=-4294967295"
}
check "a negative number on the command line or in an attribute keeps its value" negates_as_in_arithmetic

# Each entry is wrong too, which only lowering it would show.
checks_limits_first() {
  awk 'BEGIN { for (i = 0; i <= 4096; i++) print "entry e" i "(in x: f32[1]) { fill x = 0 }" }' >many.gpx &&
    expect 1 "$GPUPLEX" compile many.gpx -o many.bin && said "4097 entries" "limit of 4096" &&
    awk 'BEGIN { for (i = 0; i < 200000; i++) print "entry e" i "() {}" }' >many.gpx &&
    expect 1 "$GPUPLEX" run many.gpx && said "many.gpx:65537:" "limit of 65536 entries" &&
    truncate -s 1G huge.gpx && expect 1 "$GPUPLEX" run huge.gpx && said "limit of 67108864 bytes" &&
    echo 'entry e(out y: u8[1]) { fill y = 65 }' | "$GPUPLEX" run /dev/stdin y=y.npy &&
    test "$(tail -n 1 y.npy)" = A
}
check "limits are checked before the work, and a program may come from a pipe" checks_limits_first

runs_without_source() {
  expect 0 "$GPUPLEX" compile "$program" -o compiled && mv "my programs" elsewhere || return
  cp "$arrays/plain.npy" again.npy
  export GPUPLEX_CACHE_SIZE=0 GPUPLEX_STATS=1 GPUPLEX_HOST_CXX=/no/compiler
  doubles "$GPUPLEX" run compiled --entry scale x="$arrays/plain.npy" by=2 && said "compiles=0" &&
    expect 0 "$GPUPLEX" run compiled --entry twice --lowering calls x=again.npy &&
    said "compiles=0" && cmp again.npy "$arrays/doubled.npy" &&
    head -c 100 compiled >damaged && expect 1 "$GPUPLEX" run damaged && said "damaged"
}
check "a compiled program runs with neither source nor compiler" runs_without_source

done_testing
