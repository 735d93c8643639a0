/* Works out which kernel a packet dispatches, and with what, and runs it. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>

#include "backends/hip/code_object.h"
#include "backends/hip/msgpack.h"
#include "t/hip/sim/internal.h"

static _Atomic amdsim_handler handlers[8];

void amdsim_add_handler(amdsim_handler handler) {
  static atomic_size_t count;
  size_t index = count++;
  if (index >= GPXI_COUNT(handlers)) sim_stop("too many handlers");
  handlers[index] = handler;
}

static hsa_ven_amd_loader_1_01_pfn_t loader;

static void find_loader(void) {
  __typeof__(hsa_system_get_major_extension_table) *get_table =
      sim_runtime_function("hsa_system_get_major_extension_table");
  if (get_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader))
    sim_stop("the HSA runtime's loader cannot be reached");
}

static void get_info(hsa_loaded_code_object_t object, int attribute, void *value) {
  if (loader.hsa_ven_amd_loader_loaded_code_object_get_info(object, attribute, value))
    sim_stop("the loader lacks attribute %d of a code object", attribute);
}

/* HIP makes an executable of each code object. */
static hsa_status_t take_object(hsa_executable_t executable, hsa_loaded_code_object_t object,
                                void *user) {
  amdsim_dispatch *dispatch = user;
  (void)executable;
#define INFO(name) HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##name
  get_info(object, INFO(CODE_OBJECT_STORAGE_MEMORY_BASE), &dispatch->code.data);
  get_info(object, INFO(CODE_OBJECT_STORAGE_MEMORY_SIZE), &dispatch->code.size);
  get_info(object, INFO(LOAD_DELTA), &dispatch->load_address);
  get_info(object, INFO(LOAD_SIZE), &dispatch->load_bytes);
  return HSA_STATUS_SUCCESS;
}

static void find_code(const void *descriptor, amdsim_dispatch *dispatch) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_loader);
  hsa_executable_t executable;
  if (loader.hsa_ven_amd_loader_query_executable(descriptor, &executable) ||
      loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(executable, take_object,
                                                                       dispatch))
    sim_stop("a kernel was dispatched that is not loaded");
}

static const char *function_at(const elf_file *elf, uint64_t address) {
  for (size_t i = 0; i < elf_symbol_count(elf); i++) {
    elf_symbol symbol = elf_symbol_at(elf, i);
    if (symbol.entry.st_value == address && ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC)
      return symbol.name;
  }
  sim_stop("a dispatched kernel has no symbol");
}

static uint64_t number_in(gpxi_reader map, const char *key) {
  map = msgpack_find(map, key);
  return msgpack_read_unsigned(&map);
}

static msgpack_text text_in(gpxi_reader map, const char *key) {
  map = msgpack_find(map, key);
  return msgpack_read_text(&map);
}

static void find_args(const elf_file *elf, const char *segment, amdsim_dispatch *dispatch) {
  gpxi_reader kernels = msgpack_find(code_object_find_metadata(elf), "amdhsa.kernels");
  size_t left = msgpack_read_array(&kernels);
  for (; left && !msgpack_text_is(text_in(kernels, ".name"), dispatch->kernel); left--)
    msgpack_skip(&kernels);
  if (!left) sim_stop("%s has no metadata", dispatch->kernel);
  gpxi_reader args = msgpack_find(kernels, ".args");
  for (left = msgpack_read_array(&args); left; left--, msgpack_skip(&args)) {
    if (msgpack_text_starts_with(text_in(args, ".value_kind"), "hidden_")) continue;
    if (dispatch->arg_count == AMDSIM_MAX_ARGS) sim_stop("%s has too many args", dispatch->kernel);
    dispatch->args[dispatch->arg_count++] =
        (amdsim_arg){segment + number_in(args, ".offset"), number_in(args, ".size")};
  }
}

static void execute(const hsa_kernel_dispatch_packet_t *packet, const void *queue,
                    const amdsim_dispatch *dispatch) {
  machine_run(
      &(machine_launch){.processor = getenv("AMDSIM_PROCESSOR"),
                        .kernel = dispatch->kernel,
                        .packet = packet,
                        .queue = queue,
                        .is_cooperative = dispatch->cooperative,
                        .code = dispatch->load_address,
                        .code_bytes = dispatch->load_bytes,
                        .code_digest = gpxi_hash128(dispatch->code.data, dispatch->code.size),
                        .device = dispatch->device,
                        .find_region = memory_find_region,
                        .withdrawals = &memory_withdrawals,
                        .interrupt = driver_interrupt});
}

void dispatch_run(const hsa_kernel_dispatch_packet_t *packet, const void *queue,
                  amdsim_dispatch *dispatch) {
  if (builtin_run_hsa(packet)) return;
  const machine_descriptor *descriptor = (const machine_descriptor *)packet->kernel_object;
  find_code(descriptor, dispatch);
  elf_file elf;
  if (elf_open(dispatch->code, &elf) != GPX_OK) sim_stop("a loaded code object has been freed");
  const char *entry = (const char *)descriptor + descriptor->code_offset;
  dispatch->kernel = function_at(&elf, (uint64_t)(entry - dispatch->load_address));
  find_args(&elf, packet->kernarg_address, dispatch);

  const uint32_t threads[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
  const uint32_t block[] = {packet->workgroup_size_x, packet->workgroup_size_y,
                            packet->workgroup_size_z};
  memcpy(dispatch->threads, threads, sizeof threads);
  memcpy(dispatch->block, block, sizeof block);
  dispatch->static_shared_bytes = descriptor->shared_bytes;
  dispatch->dynamic_shared_bytes = packet->group_segment_size - descriptor->shared_bytes;
  if (builtin_run_hip(dispatch)) return;
  if (!gpxi_starts_with(dispatch->kernel, RUNTIME_KERNEL_PREFIX)) {
    for (size_t i = 0; i < GPXI_COUNT(handlers) && handlers[i]; i++) handlers[i](dispatch);
  }
  execute(packet, queue, dispatch);
}
