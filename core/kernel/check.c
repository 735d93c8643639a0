/* What a launch must satisfy before the driver sees it. Every launch comes through here, so each
 * check is a quick test with a cold function that finds the words. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/process.h"
#include "core/base/types.h"
#include "core/kernel/demangle.h"
#include "core/kernel/kernel.h"

static const char *kind_name(uint32_t kind) {
  switch (kind) {
  case GPX_ARG_POINTER: return "pointer";
  case GPX_ARG_INTEGER: return "integer";
  case GPX_ARG_FLOAT: return "float";
  case GPX_ARG_POINTER_OR_INTEGER: return "pointer or integer";
  case GPX_ARG_NUMBER: return "number";
  default: return "value";
  }
}

static const char *article(uint32_t size) { return size == 8 || size / 10 == 8 ? "an" : "a"; }

GPXI_COLD static gpx_status fail_argument(const char *kernel_name, size_t index, gpx_param param,
                                          gpx_arg arg) {
  bool both_floats = arg.kind == GPX_ARG_FLOAT && param.kind == GPX_ARG_FLOAT;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "%s: parameter %zu (from 0) takes %s %u-byte %s but is given %s %u-byte %s: %s",
                  kernel_name, index, article(param.size), param.size, kind_name(param.kind),
                  article(arg.size), arg.size, kind_name(arg.kind),
                  both_floats ? "2.0f is a float and 2.0 a double"
                              : "arguments are not converted, so check their order or cast it");
}

GPXI_COLD static gpx_status fail_count(const char *kernel_name, const gpx_param *params,
                                       size_t param_count, size_t arg_count) {
  if (arg_count > param_count)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s takes %zu arguments but is given %zu",
                    kernel_name, param_count, arg_count);
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "%s takes %zu arguments but is given %zu: there is none for parameter %zu (from "
                  "0), %s %u-byte %s",
                  kernel_name, param_count, arg_count, arg_count, article(params[arg_count].size),
                  params[arg_count].size, kind_name(params[arg_count].kind));
}

gpx_status gpxi_check_args(const char *kernel_name, const gpx_param *params, size_t param_count,
                           const gpx_arg *args, size_t arg_count) {
  if (GPXI_UNLIKELY(arg_count != param_count))
    return fail_count(kernel_name, params, param_count, arg_count);
  for (size_t i = 0; i < arg_count; i++) {
    bool kinds_agree = (args[i].kind & params[i].kind) || !args[i].kind || !params[i].kind;
    if (GPXI_UNLIKELY(args[i].size != params[i].size || !kinds_agree))
      return fail_argument(kernel_name, i, params[i], args[i]);
  }
  return GPX_OK;
}

gpx_status gpxi_check_pointee(const char *name, const gpxi_symbol *kernel, size_t param,
                              uint32_t type) {
  if (param >= kernel->param_count || type >= GPXI_TYPE_COUNT ||
      !(kernel->unfit_buffer_types[param] >> type & 1))
    return GPX_OK;
  gpxi_demangled demangled;
  GPXI_TRY(gpxi_demangle(kernel->symbol, &demangled));
  gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
           "%s%s: parameter %zu (from 0) is given a buffer of %s, but points to another type: "
           "declare the buffer with that type, or the parameter as void *",
           name, demangled.params, param, gpx_type_name(type));
  free(demangled.text);
  return GPX_ERROR_INVALID_ARGUMENT;
}

GPXI_COLD static gpx_status fail_axis(const gpxi_function *function, const gpx_dims *dims,
                                      int axis) {
  const gpx_device_info *device = &function->device->info;
  const char *name = function->info.name;
  uint64_t grid = dims->grid[axis];
  uint32_t block = dims->block[axis];
  if (!block || (!grid && dims->grid[0]))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s: %s[%d] is 0; an axis that is not used is 1",
                    name, block ? "grid" : "block", axis);
  if (block > device->max_block[axis])
    return gpx_fail(GPX_ERROR_LIMIT, "%s: block[%d] is %u; the limit on %s is %u", name, axis,
                    block, device->name, device->max_block[axis]);
  if (grid > device->max_grid[axis])
    return gpx_fail(GPX_ERROR_LIMIT,
                    "%s: grid[%d] is %" PRIu64 "; the limit on %s is %" PRIu64
                    ": let each thread loop over several elements",
                    name, axis, grid, device->name, device->max_grid[axis]);
  return gpx_fail(GPX_ERROR_LIMIT,
                  "%s: grid[%d] times block[%d] is %" PRIu64 " threads; the limit on %s is %" PRIu64
                  ": let each thread loop over several elements",
                  name, axis, axis, grid * block, device->name, device->max_grid_threads[axis]);
}

GPXI_COLD static gpx_status fail_threads(const gpxi_function *function, uint64_t threads) {
  const gpx_device_info *device = &function->device->info;
  uint32_t limit = function->info.max_block_threads;
  return gpx_fail(GPX_ERROR_LIMIT, "%s: the block has %" PRIu64 " threads; the limit on %s is %u%s",
                  function->info.name, threads, device->name, limit,
                  limit < device->max_block_threads
                      ? " for this kernel, because of its __launch_bounds__ or its registers"
                      : "");
}

GPXI_COLD static gpx_status fail_shared(const gpxi_function *function, uint32_t dynamic) {
  const gpx_device_info *device = &function->device->info;
  uint32_t fixed = function->info.static_shared_bytes;
  return gpx_fail(GPX_ERROR_LIMIT,
                  "%s: the block needs %" PRIu64 " bytes of shared memory (%u static and %u "
                  "dynamic); the limit on %s is %u",
                  function->info.name, (uint64_t)fixed + dynamic, fixed, dynamic, device->name,
                  device->max_shared_bytes);
}

gpx_status gpxi_check_block(const gpxi_function *function, uint64_t threads,
                            uint32_t shared_bytes) {
  if (GPXI_UNLIKELY(threads > function->info.max_block_threads))
    return fail_threads(function, threads);
  if (GPXI_UNLIKELY((uint64_t)function->info.static_shared_bytes + shared_bytes >
                    function->device->info.max_shared_bytes))
    return fail_shared(function, shared_bytes);
  return GPX_OK;
}

/* Blocks that wait for one that cannot start would hang the device. */
static gpx_status check_cooperative(const gpxi_function *function, const gpx_dims *dims,
                                    uint32_t threads) {
  const gpx_device_info *device = &function->device->info;
  if (!(device->capabilities & GPX_CAN_LAUNCH_COOPERATIVE))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "%s: %s has no cooperative launch", function->info.name,
                    device->name);
  uint64_t resident, blocks;
  GPXI_TRY(gpxi_resident_blocks(function, threads, dims->shared_bytes, &resident));
  if (!__builtin_mul_overflow(dims->grid[0] * dims->grid[1], dims->grid[2], &blocks) &&
      blocks <= resident)
    return GPX_OK;
  return gpx_fail(GPX_ERROR_LIMIT,
                  "%s: a cooperative launch has %" PRIu64 " blocks, but %s runs only %" PRIu64
                  " of them at once: size the grid with gpx_kernel_resident_blocks()",
                  function->info.name, blocks, device->name, resident);
}

gpx_status gpxi_check_dims(const gpxi_function *function, const gpx_dims *dims, uint32_t flags) {
  const gpx_device_info *device = &function->device->info;
  uint64_t threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    uint64_t grid = dims->grid[axis], most_threads = device->max_grid_threads[axis];
    uint32_t block = dims->block[axis];
    if (GPXI_UNLIKELY(!block || block > device->max_block[axis] || (!grid && dims->grid[0]) ||
                      grid > device->max_grid[axis] ||
                      (most_threads && grid * block > most_threads)))
      return fail_axis(function, dims, axis);
    threads *= block;
  }
  GPXI_TRY(gpxi_check_block(function, threads, dims->shared_bytes));
  return GPXI_UNLIKELY(flags & GPX_LAUNCH_COOPERATIVE)
             ? check_cooperative(function, dims, (uint32_t)threads)
             : GPX_OK;
}

gpx_status gpxi_check_launch(gpx_stream *stream, gpx_kernel *kernel, const gpx_dims *dims,
                             uint32_t flags, const gpx_arg *args, size_t arg_count,
                             const gpxi_function **function) {
  if (GPXI_UNLIKELY(!stream || !kernel || (arg_count && !args)))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "gpx_launch: `%s` is NULL",
                    !stream   ? "stream"
                    : !kernel ? "kernel"
                              : "args");
  GPXI_TRY(gpxi_process_check());
  GPXI_TRY(gpxi_kernel_resolve(kernel, stream->device, function));
  const gpx_kernel_info *info = &(*function)->info;
  GPXI_TRY(gpxi_check_args(info->name, info->params, info->param_count, args, arg_count));
  for (size_t i = 0; i < arg_count; i++)
    if (GPXI_UNLIKELY(!args[i].value))
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                      "%s: the value of argument %zu is NULL; it must be the argument's address",
                      info->name, i);
  return gpxi_check_dims(*function, dims, flags);
}
