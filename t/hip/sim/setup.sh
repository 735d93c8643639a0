# shellcheck shell=sh
# What check-hip.sh and simulate.sh share. They set source_dir, and source this in the build folder.
build_dir=$PWD
rocm=${CHECK_HIP_ROCM:-$build_dir/rocm-6.3.3}
all_processors="gfx90a gfx942 gfx1100 gfx1201"
jobs=${JOBS:-$(nproc)}

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

build() { make -s --no-print-directory -j"$jobs" LIBTOOLFLAGS=--silent V=0 "$@" >/dev/null; }

fetch_runtime() {
  [ ! -e "$rocm/lib/libamdhip64.so" ] || return 0
  [ -z "${CHECK_HIP_ROCM:-}" ] || die "$rocm/lib has no libamdhip64.so"
  command -v micromamba >/dev/null ||
    die "micromamba is needed to fetch ROCm 6.3.3 (450 MB) from conda-forge. Install it, or name" \
      "an installed ROCm in CHECK_HIP_ROCM."
  echo "Fetching ROCm 6.3.3 into $rocm" >&2
  rm -rf "$rocm"
  micromamba create --yes --quiet --prefix "$rocm" --override-channels --channel conda-forge \
    hip-runtime-amd=6.3.3 >&2 || { rm -rf "$rocm" && die "ROCm could not be fetched"; }
}

# gpuplex-cc needs these for the processors that Debian's do not know. conda-forge has none of 6.3.
fetch_device_libraries() {
  [ -z "${CHECK_HIP_ROCM:-}" ] && [ ! -e "$rocm/lib/amdgcn/bitcode/ocml.bc" ] || return 0
  micromamba install --yes --quiet --prefix "$rocm" --override-channels --channel conda-forge \
    --no-deps rocm-device-libs=6.4.3 >&2 || die "ROCm's device libraries could not be fetched"
}

# Under the names of ROCm 5, 6 and 7, with the files that tell the plugin it has kernels.
install_stand_in() {
  mkdir -p t/hip/rocblas/rocblas/library
  for each in $all_processors; do
    : >"t/hip/rocblas/rocblas/library/TensileLibrary_lazy_$each.dat"
  done
  for major in 0 4 5; do ln -sf .libs/stand_in.so "t/hip/rocblas/librocblas.so.$major"; done
}

prepare_simulator() {
  build all
  build hip-simulator
  fetch_runtime
  fetch_device_libraries
  install_stand_in
}

# simulate PROCESSOR COUNT COMMAND...: runs it on the hip backend, with the stand-in rocBLAS.
simulate() {
  GPUPLEX_BACKEND=hip OPENBLAS_NUM_THREADS=1 AMDSIM_LIBRARY=$build_dir/t/hip/.libs/libamdsim.so \
    LD_LIBRARY_PATH=$build_dir/t/hip/rocblas${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    "${source_dir:?}/t/hip/sim/run.sh" "$@"
}
