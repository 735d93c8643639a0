/* Runs the passes, and then writes the steps. */
#include "frontends/tensor/lower/lower.h"

#include <string.h>
#include <strings.h>

#include "frontends/tensor/lower/region.h"
#include "frontends/tensor/passes/query.h"

/* JAX sends a program of at most this many operations for one that the user runs eagerly. */
enum { MAX_SMALL_PROGRAM = 12 };

/* What kernels are shaped for without a device. */
enum { TYPICAL_MULTIPROCESSORS = 128 };

/* The value has been checked, but is spelled as the user gave it. */
static bool setting_has(const char *name, const char *word) {
  for (size_t i = 0; i < gpx_setting_count(); i++) {
    gpx_setting_info info = {.struct_size = sizeof info};
    if (gpx_setting_get_info(i, &info) == GPX_OK && !strcmp(info.name, name))
      return info.value && !info.problem && strcasestr(info.value, word);
  }
  return false;
}

static bool is_small(const ir_region *body) {
  size_t count = 0;
  for (const ir_op *op = body->first; op; op = op->next)
    if (has_blocks(op) || (op->opcode != IR_CONSTANT && ++count > MAX_SMALL_PROGRAM)) return false;
  return true;
}

static bool is_cpu_device(const gpx_device_info *info) {
  return info && info->capabilities & GPX_IS_CPU;
}

static steps_target choose_target(const ir_module *module, const gpx_device *device) {
  const gpx_device_info *info = gpx_device_get_info(device);
  bool on_cpu = is_cpu_device(info);
  bool is_cpu = setting_has("GPUPLEX_TENSOR_KERNELS", "cpu") ||
                (on_cpu && !setting_has("GPUPLEX_TENSOR_KERNELS", "gpu"));
  bool is_known = info && info->multiprocessors && is_cpu == on_cpu;
  return (steps_target){.is_cpu = is_cpu,
                        .multiprocessors =
                            is_known ? info->multiprocessors : TYPICAL_MULTIPROCESSORS,
                        .sizes_are_parameters = is_small(&module->body)};
}

/* A repeat needs no condition, which on a GPU costs several small kernels' time. But its call
 * returns only once the last round is queued, so a device that can branch runs a loop by itself if
 * it would fill the queue. */
static round_limits choose_round_limits(const gpx_device *device) {
  const gpx_device_info *info = gpx_device_get_info(device);
  if (info && !(info->capabilities & GPX_CAN_BRANCH)) return (round_limits){INT64_MAX, INT64_MAX};
  int64_t queued = !info ? INT64_MAX : is_cpu_device(info) ? 64 : 1 << 18;
  return (round_limits){queued, 64};
}

static bool has_control_flow(const ir_region *body) {
  for (const ir_op *op = body->first; op; op = op->next)
    if (has_blocks(op)) return true;
  return false;
}

static const loop_kernel *run_passes(ir_module *module, const gpx_device *device,
                                     const steps_target *target, bool optimize) {
  passes_rewrite(module, target, optimize);
  /* A carry may prove invariant only now that its loop's body is simpler. */
  if (optimize && has_control_flow(&module->body)) passes_rewrite(module, target, optimize);
  if (optimize) passes_count_loops(module, choose_round_limits(device));
  passes_drop_dead_code(module);
  if (module->status) return NULL;
  if (optimize) {
    passes_delay_updates(module);
    passes_fuse(module, target);
  } else {
    passes_store_everything(module);
  }
  return passes_form_kernels(module, optimize);
}

gpx_status lower_module(ir_module *module, const gpx_tensor_options *options,
                        gpx_executable **executable) {
  steps_target target = choose_target(module, options->device);
  bool optimize =
      !(options->flags & GPX_TENSOR_NO_FUSION) && !setting_has("GPUPLEX_TENSOR_FUSION", "0");
  const loop_kernel *kernels = run_passes(module, options->device, &target, optimize);
  GPXI_TRY(module->status);
  steps *s = steps_create(module, &target, options->flags & GPX_TENSOR_DONATE);
  if (!s) return GPX_ERROR_OUT_OF_MEMORY;
  if (steps_status(s) == GPX_OK) lower_body(s, module, kernels);
  gpx_status status = steps_finish(s, executable);
  steps_free(s);
  return status;
}
