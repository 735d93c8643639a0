#include "frontends/cuda/cc/targets.h"

#include <stdlib.h>
#include <string.h>

#include "gpuplex/device.h"

static const cc_backend *const backends[] = {&cc_cuda_backend, &cc_hip_backend, &cc_host_backend};

/* What follows "BACKEND:" in a target of that backend, or NULL for another's. */
static const char *architecture_in(const char *target, const cc_backend *backend) {
  size_t length = strcspn(target, ":");
  if (length != strlen(backend->name) || !gpxi_starts_with(target, backend->name)) return NULL;
  return target + length + (target[length] == ':');
}

/* NULL on a machine with no such device. */
static const char *native_architecture(const cc_backend *backend) {
  gpx_device *device;
  if (gpx_device_open(backend->name, &device) != GPX_OK) return NULL;
  const char *target = gpx_device_get_info(device)->target;
  gpx_device_release(device);
  return cc_text("%.*s", (int)strcspn(target, ":"), target);
}

static gpx_status add_target(cc_build *build, const cc_backend *backend, const char *architecture) {
  GPXI_TRY(backend->check_architecture(&build->tools, architecture));
  const char *name = cc_text("%s%s%s", backend->name, *architecture ? ":" : "", architecture);
  for (size_t i = 0; i < build->target_count; i++)
    if (strcmp(build->targets[i].name, name) == 0) return GPX_OK;
  GPXI_TRY(gpxi_reserve(&build->targets, &build->target_capacity, build->target_count + 1,
                        sizeof *build->targets));
  build->targets[build->target_count++] =
      (cc_target){backend, architecture_in(name, backend), name, false};
  return GPX_OK;
}

static gpx_status leave_out(gpx_status status, const char *name) {
  if (status != GPX_ERROR_UNAVAILABLE) return status;
  gpxi_print_error("gpuplex-cc: note: leaving out %s: %s\n", name, gpx_last_error());
  return GPX_OK;
}

/* Those whose tools are too old share one note. */
static gpx_status add_usual(cc_build *build, const cc_backend *backend) {
  const char *left_out = "";
  for (const char *rest = backend->usual_architectures; *rest; rest += *rest == ' ') {
    const char *architecture = cc_text("%.*s", (int)strcspn(rest, " "), rest);
    gpx_status status = add_target(build, backend, architecture);
    if (status != GPX_ERROR_UNAVAILABLE) GPXI_TRY(status);
    else
      left_out = cc_text("%s%s%s:%s", left_out, *left_out ? ", " : "", backend->name, architecture);
    rest += strlen(architecture);
  }
  return *left_out ? leave_out(GPX_ERROR_UNAVAILABLE, left_out) : GPX_OK;
}

/* GPUPLEX_CHECK needs code of its own, since the program will have no compiler to make it. */
static gpx_status add_host(cc_build *build) {
  GPXI_TRY(add_target(build, &cc_host_backend, ""));
  size_t before = build->target_count;
  GPXI_TRY(add_target(build, &cc_host_backend, "checked"));
  if (build->target_count > before) build->targets[before].is_optional = true;
  return GPX_OK;
}

/* Those of -arch or --offload-arch, or else the backend's usual ones. */
static gpx_status add_backend(cc_build *build, const cc_backend *backend) {
  const gpxi_strings *given = &build->options.architectures;
  size_t before = build->target_count;
  bool has_chosen = false;
  for (size_t i = 0; i < given->count; i++) {
    const char *architecture = architecture_in(given->items[i], backend);
    if (architecture && strcmp(architecture, "native") == 0)
      architecture = native_architecture(backend);
    if (!architecture) continue;
    GPXI_TRY(leave_out(add_target(build, backend, architecture), given->items[i]));
    /* The code for sm_90a runs on no later GPU. */
    if (backend == &cc_cuda_backend && strcmp(architecture, "sm_90a") == 0)
      GPXI_TRY(add_target(build, backend, "sm_90"));
    has_chosen |= build->target_count > before;
  }
  if (has_chosen) return GPX_OK;
  return backend->usual_architectures ? add_usual(build, backend) : add_host(build);
}

static gpx_status add_named(cc_build *build, const char *name) {
  for (size_t i = 0; i < GPXI_COUNT(backends); i++) {
    const char *architecture = architecture_in(name, backends[i]);
    if (!architecture) continue;
    gpx_status status = backends[i]->find_tools(&build->tools, &build->options);
    if (status == GPX_OK)
      status = *architecture ? add_target(build, backends[i], architecture)
                             : add_backend(build, backends[i]);
    return status == GPX_OK ? status : gpx_fail(status, "target %s: %s", name, gpx_last_error());
  }
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "\"%s\" is not a target: write cuda, hip or host, or one such as cuda:sm_90 or "
                  "hip:gfx942",
                  name);
}

/* A misspelt -arch is an error even on a machine that leaves that target out. */
static gpx_status check_nvidia_architectures(const cc_build *build) {
  const gpxi_strings *given = &build->options.architectures;
  for (size_t i = 0; i < given->count; i++) {
    const char *architecture = architecture_in(given->items[i], &cc_cuda_backend);
    if (architecture && strcmp(architecture, "native") != 0)
      GPXI_TRY(cc_cuda_backend.check_architecture(&build->tools, architecture));
  }
  return GPX_OK;
}

gpx_status cc_choose_targets(cc_build *build) {
  if (build->target_count) return GPX_OK;
  gpxi_strings *named = &build->options.targets;
  const char *setting = getenv("GPUPLEX_CC_TARGETS");
  if (!named->count && setting) gpxi_strings_split(named, setting, ',');
  GPXI_TRY(gpxi_strings_status(named));
  GPXI_TRY(check_nvidia_architectures(build));
  for (size_t i = 0; i < named->count; i++) GPXI_TRY(add_named(build, named->items[i]));
  for (size_t i = 0; i < GPXI_COUNT(backends) && !named->count; i++) {
    gpx_status status = backends[i]->find_tools(&build->tools, &build->options);
    GPXI_TRY(status == GPX_OK ? add_backend(build, backends[i])
                              : leave_out(status, backends[i]->name));
  }
  return build->target_count ? GPX_OK : gpx_fail(GPX_ERROR_UNAVAILABLE, "no target is left");
}
