#!/bin/sh
# One plugin binary on each ROCm: which libraries, symbols and layouts it picks. The libraries here
# are stubs; check-hip.sh runs real ones.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"

# required LIST...: a weak definition of each function that those lists of symbols require.
required() {
  (cd "$T_SOURCE_DIR/backends/hip" && cat "$@") |
    sed -n 's/^SYMBOL(.*, \(.*\), false)/__attribute__((weak)) int \1(void) { return 0; }/p
            s/^ *{"\(amd_comgr_[a-z_]*\)".*/int \1(void) { return 0; }/p'
}

# stub FOLDER NAME MAJOR[.MINOR] LIST...
stub() {
  folder=$T_TEMP/$1/lib name=$2 major=${3%.*} minor=1
  case $3 in *.*) minor=${3#*.} ;; esac
  shift 3
  mkdir -p "$folder" && required "$@" >"$T_TEMP/required.c" &&
    ${CC:-cc} -shared -fPIC -Wl,-soname,"$name" -DMAJOR="$major" -DMINOR="$minor" \
      -o "$folder/$name" "$T_TEMP/required.c" "$T_SOURCE_DIR/t/hip/release_stub.c"
}

build_stubs() {
  stub 5 libamdhip64.so.5 5 driver.def rtc.def && stub 5 libamd_comgr.so.2 5 comgr.c &&
    stub 6 libamdhip64.so.6 6 driver.def rtc.def && stub 6 libhiprtc.so.6 6 rtc.def &&
    stub 6 libamd_comgr.so.2 6 comgr.c &&
    stub 7 libamdhip64.so.7 7 driver.def && stub 7 libhiprtc.so.7 7 rtc.def &&
    stub 7 libamd_comgr.so.3 7 comgr.c &&
    stub 10.0 libamdhip64.so.7 7.15 driver.def && stub 10.2 libamdhip64.so.7 7.17 driver.def &&
    stub 8 libamdhip64.so.8 8 comgr.c && stub 4 libamdhip64.so.4 4 driver.def &&
    stub renamed libamdhip64.so.7 9 driver.def && stub gutted libamdhip64.so.6 6 rtc.def &&
    mkdir -p "$T_TEMP/all/lib" && for major in 5 6 7; do cp "$T_TEMP/$major"/lib/* "$T_TEMP/all/lib"; done
}

# info FOLDER [NAME=VALUE]...: what the command says with ROCM_PATH there. It may report a failure.
info() {
  rocm=$T_TEMP/$1
  shift
  env ROCM_PATH="$rocm" GPUPLEX_BACKEND=hip "$@" "$GPUPLEX" info >"$T_TEMP/said" 2>&1
  status=$?
  cat "$T_TEMP/said"
  [ $status -le 1 ]
}

rocm_5() { info 5 && said 5/lib/libamdhip64.so.5 5.1.23 gfx905 && ! said libhiprtc; }
rocm_6() { info 6 && said 6/lib/libamdhip64.so.6 6/lib/libhiprtc.so.6 6.1.23 gfx906:xnack-; }
rocm_7() { info 7 && said 7/lib/libamdhip64.so.7 7/lib/libhiprtc.so.7 7.1.23 gfx907:xnack+; }

rocm_10() {
  info 10.0 && said 7.15.23 gfx1250-strict priorities &&
    info 10.2 && said 7.17.23 gfx1250-strict && ! said priorities
}

newest_wins() { info all && said libamdhip64.so.7 libhiprtc.so.7 gfx907; }

# The stub needs no sanitizer, so it may be loaded before one.
loaded_copy_wins() {
  info all LD_LIBRARY_PATH="$T_TEMP/6/lib" LD_PRELOAD="$LD_PRELOAD libamdhip64.so.6" \
    ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" &&
    said 6/lib/libamdhip64.so.6 6/lib/libhiprtc.so.6 gfx906 && ! said libhiprtc.so.7
}

unknown_is_refused() {
  info 8 && said "is HIP 8.1.23" "HIP 5, 6 and 7 only" "Update gpuplex" &&
    info renamed && said "is HIP 9.1.23" && ! said gfx907 &&
    info 4 && said "is HIP 4.1.23" "Install ROCm 5.2"
}

missing_symbol_is_named() { info gutted && said "lacks hipDeviceSynchronize"; }

no_device_is_explained() {
  info 5 STUB_HAS_NO_DEVICE=1 && said "no usable device" "(101)" &&
    info 7 STUB_HAS_NO_DEVICE=1 && said "no usable device" "(100)"
}

check "the stubs build" build_stubs
check "ROCm 5: hiprtc inside the runtime, the old properties" rocm_5
check "ROCm 6: libhiprtc, the R0600 properties" rocm_6
check "ROCm 7: libhiprtc only, the R0600 properties" rocm_7
check "ROCm 10: HIP 7.15 and later, a strict target, no priorities from 7.17" rocm_10
check "the newest of several is taken" newest_wins
check "a runtime that the program has loaded is taken, with its own compiler" loaded_copy_wins
check "an unknown major version is refused, whatever its file's name" unknown_is_refused
check "a missing symbol is named" missing_symbol_is_named
check "having no device is explained" no_device_is_explained
done_testing
