#!/bin/sh
# Usage: run.sh PROCESSOR COUNT COMMAND...
# Runs COMMAND on a machine with COUNT simulated GPUs. AMDSIM_LIBRARY names the simulator, which by
# default is the one built under the working directory.
set -eu

# The runtime of ROCm 5.2 finds the processor from the PCI id; later ones from the version.
choose() {
  case $1 in
  gfx90a) set -- 90010 29711 141 64 4 8 1 ;;
  gfx942) set -- 90402 29857 141 64 4 8 1 ;;
  gfx1100) set -- 110000 29772 145 32 2 16 0 ;;
  gfx1201) set -- 120001 30032 152 32 2 16 0 ;;
  *) echo "$0: $1 is not simulated; gfx90a, gfx942, gfx1100 and gfx1201 are" >&2 && exit 2 ;;
  esac
  version=$1 pci_id=$2 family=$3 width=$4 simds=$5 waves=$6
  # Doorbells of 64 bits, shared virtual memory, and ECC in the SRAM where the processor has it.
  capability=$((0x08002280 | $7 << 26))
}

# put FILE NAME VALUE...
put() {
  file=$topology/$1
  shift
  mkdir -p "${file%/*}"
  printf '%s %s\n' "$@" >"$file"
}

add_cpu() {
  put nodes/0/properties cpu_cores_count 2 simd_count 0 mem_banks_count 1 caches_count 0 \
    io_links_count "$1" p2p_links_count 0 cpu_core_id_base 0 simd_id_base 0 \
    max_engine_clk_ccompute 3000
  put nodes/0/mem_banks/0/properties heap_type 0 size_in_bytes $((64 << 30)) flags 0 width 64 \
    mem_clk_max 3000
  echo 0 >"$topology/nodes/0/gpu_id"
}

# add_gpu NODE: four compute units and 16 GiB.
add_gpu() {
  first_simd=$((0x80001000 + $1 * 256))
  put "nodes/$1/properties" cpu_cores_count 0 mem_banks_count 1 caches_count 2 io_links_count 1 \
    p2p_links_count 0 cpu_core_id_base 0 simd_id_base $first_simd lds_size_in_kb 64 \
    gds_size_in_kb 0 num_gws 64 array_count 2 simd_arrays_per_engine 2 cu_per_simd_array 2 \
    max_slots_scratch_cu 32 vendor_id 4098 location_id $((768 + $1 * 256)) domain 0 \
    drm_render_minor $((127 + $1)) hive_id 0 num_sdma_engines 2 num_sdma_xgmi_engines 0 \
    num_sdma_queues_per_engine 6 num_cp_queues 8 max_engine_clk_fcompute 2000 local_mem_size 0 \
    fw_version 2140 sdma_fw_version 20 unique_id "$1" num_xcc 1 gfx_target_version "$version" \
    device_id "$pci_id" wave_front_size "$width" simd_per_cu "$simds" simd_count $((4 * simds)) \
    max_waves_per_simd "$waves" capability "$capability"
  put "nodes/$1/mem_banks/0/properties" heap_type 1 size_in_bytes $((16 << 30)) flags 0 width 384 \
    mem_clk_max 1000
  put "nodes/$1/caches/0/properties" processor_id_low $first_simd level 1 size 32 \
    cache_line_size 128 type 9
  put "nodes/$1/caches/1/properties" processor_id_low $first_simd level 2 size 4096 \
    cache_line_size 128 type 9
  put "nodes/$1/io_links/0/properties" type 2 node_from "$1" node_to 0 weight 20 flags 1
  put "nodes/0/io_links/$(($1 - 1))/properties" type 2 node_from 0 node_to "$1" weight 20 flags 1
  echo $((1 + $1)) >"$topology/nodes/$1/gpu_id"
}

if [ $# -lt 3 ]; then
  echo "usage: $0 PROCESSOR COUNT COMMAND..." >&2
  exit 2
fi
library=${AMDSIM_LIBRARY:-$PWD/t/hip/.libs/libamdsim.so}
if [ ! -f "$library" ]; then
  echo "$0: $library is missing: run this from a build folder after \`make hip-simulator\`" >&2
  exit 1
fi

topology=$(mktemp -d)
trap 'rm -rf "$topology"' EXIT
processor=$1
choose "$processor"
count=$2
shift 2
for node in $(seq "$count"); do add_gpu "$node"; done
add_cpu "$count"
put system_properties platform_oem 0 platform_id 0 platform_rev 0
echo 1 >"$topology/generation_id"

# The loader splits LD_PRELOAD at blanks, which the build folder's name may hold. There are no DMA
# engines, so the runtime must copy with kernels. Without its fragment allocator it asks the driver
# for each allocation, which can then be checked.
ln -s "$library" "$topology/libamdsim.so"
preloaded=$topology/libamdsim.so

# A C++ program would load the system's libstdc++ first, which may be too old for this ROCm.
if [ -f "${ROCM_PATH:-}/lib/libstdc++.so.6" ] && [ -n "${ROCM_PATH:-}" ]; then
  ln -s "$(realpath "$ROCM_PATH/lib/libstdc++.so.6")" "$topology/libstdc++.so.6"
  preloaded="$preloaded $topology/libstdc++.so.6"
fi
AMDSIM_TOPOLOGY=$topology AMDSIM_PROCESSOR=$processor AMDSIM_DEVICES=$count AMDSIM_FAMILY=$family \
  HSA_ENABLE_SDMA=0 HSA_DISABLE_FRAGMENT_ALLOCATOR=1 \
  LD_PRELOAD="${LD_PRELOAD:+$LD_PRELOAD }$preloaded" "$@"
