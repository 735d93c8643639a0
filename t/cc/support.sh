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

# can_compile_for BACKEND: whether this machine has the tools. With those, only the source is wrong.
can_compile_for() {
  echo '#include "missing.h"' >"$T_TEMP/probe.cu"
  "$GPUPLEX_CC" --target "$1" -c "$T_TEMP/probe.cu" -o /dev/null 2>&1 | grep -q missing.h
}

# Programs run on the host unless GPUPLEX_BACKEND says otherwise. `target` is the least they need.
choose_device() {
  export GPUPLEX_BACKEND="${GPUPLEX_BACKEND:-host}"
  target=${GPUPLEX_BACKEND%%:*}${AMDSIM_PROCESSOR:+:$AMDSIM_PROCESSOR}
  [ "$target" != host ] || target=host:portable
}
