#!/bin/sh
# The MPI examples: eight ranks on one cache folder, and a program that gpuplex-cc builds.
# shellcheck source=t/harness/tap.sh
. "$(dirname "$0")/../harness/tap.sh"
# shellcheck source=t/cc/support.sh
. "$T_SOURCE_DIR/t/cc/support.sh"

heat=$T_BUILD_DIR/examples/mpi/heat
backend=${GPUPLEX_BACKEND:-host}

# mpi_run RANKS BACKEND COMMAND...
# Ranks append their errors to a file, since mpirun may cut one line into another.
# Open MPI is told to stay on this machine, to share its cores and to accept root.
mpi_run() {
  ranks=$1 selector=$2
  shift 2
  rm -f "$T_TEMP/stderr"
  # shellcheck disable=SC2016 # the inner shell's arguments
  expect 0 env GPUPLEX_BACKEND="$selector" GPUPLEX_CACHE_DIR="$T_TEMP/cache" \
    GPUPLEX_CACHE_SIZE= GPUPLEX_STATS=1 GPUPLEX_HOST_THREADS=1 \
    ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" \
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated \
    OMPI_MCA_ras=^slurm,tm,lsf,gridengine OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader \
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo \
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none \
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 \
    MPIEXEC_TIMEOUT=300 mpirun -n "$ranks" sh -c 'exec "$@" 2>>"$0"' "$T_TEMP/stderr" \
    "$@" </dev/null
  ended=$?
  tee -a "$T_TEMP/said" <"$T_TEMP/stderr"
  [ "$ended" -eq 0 ]
}

run_ranks() {
  mpi_run "$1" "${backend%%:*}:local" "$heat" "$T_SOURCE_DIR/examples/mpi/heat.cu" &&
    said "$1 ranks, total heat $(initial_heat): 0 cells differ"
}

initial_heat() {
  awk 'BEGIN { for (y = 0; y < 203; y++) for (x = 0; x < 160; x++) sum += (x * 7 + y * 13) % 101; print sum }'
}

# ranks_with TEXT COUNT
ranks_with() { [ "$(grep -c "^gpuplex: $1 " "$T_TEMP/said")" -eq "$2" ]; }

one_rank_compiles() {
  run_ranks 8 && ranks_with "compiles=1 disk_hits=0" 1 && ranks_with "compiles=0 disk_hits=1" 7
}

next_job_compiles_nothing() { run_ranks 3 && ranks_with "compiles=0 disk_hits=1" 3; }

# The layer plugin shows the host as several devices.
ranks_spread_over_devices() {
  export GPUPLEX_PLUGIN_PATH="$T_BUILD_DIR/t/plugins/.libs" T_LAYER_DEVICES=3
  backend=layer
  run_ranks 5 && said "rank 0 is on layer:0" "rank 1 is on layer:1" "rank 2 is on layer:2" \
    "rank 3 is on layer:0" "rank 4 is on layer:1"
}

whole_program_runs() {
  OMPI_CXX=${cc_linker:-c++} gpuplex_cc -O3 -ccbin mpicxx --target "${backend%%:*}" \
    "$T_SOURCE_DIR/examples/mpi/ring.cu" -o "$T_TEMP/ring" &&
    mpi_run 3 "$backend" "$T_TEMP/ring" && said "3 ranks: 0 of 6000 cells are wrong"
}

# The program has code for the host backend, so the layer plugin goes by that name.
its_ranks_get_a_device_each() {
  ln -s "$T_BUILD_DIR/t/plugins/.libs/gpuplex-layer.so" "$T_TEMP/gpuplex-host.so"
  export GPUPLEX_PLUGIN_PATH="$T_TEMP" T_LAYER_DEVICES=3 GPUPLEX_PROFILE=1
  mpi_run 3 host "$T_TEMP/ring" && said "3 ranks: 0 of 6000 cells are wrong" &&
    said "time on host:0" "time on host:1" "time on host:2" "rank 2 is on device 2"
}

library_has_no_mpi() { expect 0 ldd "$T_BUILD_DIR/.libs/libgpuplex.so" && ! said libmpi; }

if grep -q '^MPICC = *$' "$T_BUILD_DIR/Makefile" || ! command -v mpirun >/dev/null; then
  skip "the MPI example" "mpicc or mpirun is missing"
else
  check "eight ranks agree with one, and one of them compiles" one_rank_compiles
  check "the next job compiles nothing" next_job_compiles_nothing
  check "ranks spread over the devices of their node" ranks_spread_over_devices
  check "the library does not link MPI" library_has_no_mpi
  if cc_can_run; then
    check "a program that gpuplex-cc built runs under mpirun" whole_program_runs
    [ "${backend%%:*}" != host ] || check "its ranks get a device each" its_ranks_get_a_device_each
  else
    skip "a program that gpuplex-cc built runs under mpirun" "gpuplex-cc cannot run"
  fi
fi
done_testing
