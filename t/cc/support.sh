# shellcheck shell=sh
# What the tests of gpuplex-cc share. Source it after tap.sh.

GPUPLEX_CC=$T_BUILD_DIR/frontends/cuda/gpuplex-cc

# A program links the sanitizers' runtimes that the library was built with, by the same compiler.
cc_sanitizers=$(make_variable CFLAGS | sed -n 's/.*\(-fsanitize=[^ ]*\).*/\1/p')
[ -z "$cc_sanitizers" ] || cc_linker=$(make_variable CXX | sed 's/.* //')

cc_can_run() { [ -n "$(make_variable T_CAN_RUN_CC)" ]; }

gpuplex_cc() {
  if [ -z "$cc_sanitizers" ]; then
    "$GPUPLEX_CC" "$@"
  else
    "$GPUPLEX_CC" -ccbin "$cc_linker" --link-option "$cc_sanitizers" "$@"
  fi
}

# check_for_cuda NAME COMMAND...: a case that needs libdevice, which is wherever nvcc is.
check_for_cuda() {
  if [ -n "$(make_variable NVCC)" ]; then check "$@"; else skip "$1" "it needs the CUDA toolkit"; fi
}

# Programs run on the host unless GPUPLEX_BACKEND says otherwise. `target` is the least they need.
choose_device() {
  export GPUPLEX_BACKEND="${GPUPLEX_BACKEND:-host}"
  target=${GPUPLEX_BACKEND%%:*}${AMDSIM_PROCESSOR:+:$AMDSIM_PROCESSOR}
  [ "$target" != host ] || target=host:portable${GPUPLEX_CHECK:+:checked}
}
