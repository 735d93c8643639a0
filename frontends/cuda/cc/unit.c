#include "frontends/cuda/cc/unit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/host_code.h"
#include "frontends/cuda/cc/relocatable.h"
#include "frontends/cuda/cc/report.h"
#include "frontends/cuda/cc/targets.h"

enum { MOST_THREADS = 16 };

/* A header of HIP's stops the compiler with this name unless the source is known to be HIP's. */
static const char hip_sign[] = "__gpx_source_is_in_hip_spelling";

typedef struct device_pass {
  cc_pass pass;
  gpx_status status;
} device_pass;

typedef struct unit {
  cc_pass host;
  device_pass *devices;
  size_t device_count;
  atomic_size_t next_device;
} unit;

/* A failure's detail belongs to the thread, so it goes into the log. */
static gpx_status log_failure(cc_pass *pass, gpx_status status) {
  if (status == GPX_OK || (status == GPX_ERROR_COMPILE && pass->log.size)) return status;
  gpxi_buffer_printf(&pass->log, "gpuplex-cc: error: %s\n", gpx_last_error());
  return GPX_ERROR_COMPILE;
}

static void *run_device_passes(void *shared) {
  unit *u = shared;
  for (size_t i; (i = u->next_device++) < u->device_count;) {
    cc_pass *pass = &u->devices[i].pass;
    u->devices[i].status = log_failure(pass, pass->target->backend->compile(pass));
  }
  return NULL;
}

/* The device passes start at once, and are dropped if the host code fails or has no use for them.
 */
static gpx_status run_passes(unit *u, gpxi_buffer *assembly) {
  pthread_t threads[MOST_THREADS];
  size_t wanted = GPXI_MIN(GPXI_MIN(gpxi_cpu_count() - 1, u->device_count), MOST_THREADS),
         count = 0;
  while (count < wanted &&
         gpxi_thread_start(&threads[count], "pass", run_device_passes, u) == GPX_OK)
    count++;
  gpx_status status = log_failure(&u->host, cc_host_code_compile(&u->host, assembly));
  bool are_needed = status == GPX_OK && cc_host_code_needs_bundle(assembly);
  if (are_needed) run_device_passes(u);
  for (size_t i = 0; i < u->device_count && !are_needed; i++) cc_cancel(&u->devices[i].pass.runner);
  while (count) pthread_join(threads[--count], NULL);
  return status;
}

/* The passes mostly fail alike, so only the first that failed is heard. */
static gpx_status check_device_passes(unit *u) {
  gpxi_buffer failed = {0};
  size_t failures = 0;
  for (const device_pass *each = u->devices; each < u->devices + u->device_count; each++) {
    if (each->status == GPX_OK) continue;
    if (!failures) gpxi_buffer_add_text(&u->host.log, gpxi_buffer_text(&each->pass.log));
    gpxi_buffer_printf(&failed, "%s%s", failures++ ? ", " : "", each->pass.target->name);
  }
  if (failures && failures < u->device_count)
    gpxi_buffer_printf(&u->host.log,
                       "gpuplex-cc: note: %s fails only for %s; --target chooses the targets.\n",
                       u->host.source.word, gpxi_buffer_text(&failed));
  gpxi_buffer_free(&failed);
  return failures ? GPX_ERROR_COMPILE : GPX_OK;
}

/* Adds rules that are not there yet. make and ninja both join those of one target. */
static gpx_status add_dependencies(const cc_pass *pass, gpxi_buffer *all) {
  if (!pass->dependencies) return GPX_OK;
  gpxi_buffer own = {0};
  gpx_status status = gpxi_file_read(pass->dependencies, SIZE_MAX, &own);
  if (!strstr(gpxi_buffer_text(all), gpxi_buffer_text(&own))) gpxi_buffer_add_text(all, own.data);
  gpxi_buffer_free(&own);
  return status;
}

static gpx_status gather(unit *u, gpxi_buffer *entries, gpxi_buffer *dependencies) {
  GPXI_TRY(check_device_passes(u));
  for (size_t i = 0; i < u->device_count; i++) {
    const cc_pass *pass = &u->devices[i].pass;
    gpxi_buffer_add_text(&u->host.log, gpxi_buffer_text(&pass->log));
    GPXI_TRY(gpxi_buffer_status(&pass->entries));
    gpxi_buffer_add(entries, pass->entries.data, pass->entries.size);
    GPXI_TRY(add_dependencies(pass, dependencies));
  }
  return GPX_OK;
}

static gpx_status compile_with_kernels(unit *u, const char *path, gpxi_buffer *dependencies) {
  const cc_build *build = u->host.build;
  u->devices = calloc(build->target_count, sizeof *u->devices);
  if (!u->devices) return gpxi_no_memory();
  for (; u->device_count < build->target_count; u->device_count++) {
    u->devices[u->device_count].pass = u->host;
    u->devices[u->device_count].pass.target = &build->targets[u->device_count];
  }
  gpxi_buffer assembly = {0}, entries = {0};
  gpx_status status = run_passes(u, &assembly);
  if (status == GPX_OK && cc_host_code_needs_bundle(&assembly))
    status = gather(u, &entries, dependencies);
  if (status == GPX_OK && entries.size && build->options.relocatable)
    status = cc_check_relocatable(&u->host);
  if (status == GPX_OK) status = cc_host_code_finish(&u->host, &assembly, &entries, path);
  gpxi_buffer_free(&entries);
  gpxi_buffer_free(&assembly);
  return status;
}

static void free_unit(unit *u) {
  for (size_t i = 0; i < u->device_count; i++) {
    gpxi_buffer_free(&u->devices[i].pass.log);
    gpxi_buffer_free(&u->devices[i].pass.entries);
  }
  free(u->devices);
  gpxi_buffer_free(&u->host.log);
}

static gpx_status attempt(unit *u, const char *path, gpxi_buffer *dependencies) {
  cc_goal goal = u->host.build->options.goal;
  bool is_compiled = goal != CC_PREPROCESS && goal != CC_LIST_DEPENDENCIES;
  gpx_status status = u->host.source.language < CC_CUDA ? cc_plain_compile(&u->host, path)
                      : is_compiled ? compile_with_kernels(u, path, dependencies)
                                    : cc_host_code_preprocess(&u->host, path);
  if (status == GPX_OK) status = add_dependencies(&u->host, dependencies);
  return log_failure(&u->host, status);
}

/* Changes how the source is compiled if its errors call for that. */
static bool learn(cc_pass *how, const char *log) {
  if (how->source.language != CC_HIP && strstr(log, hip_sign)) {
    how->source.language = CC_HIP;
    return true;
  }
  unsigned before = how->leniency;
  if (strstr(log, " __host__ function") && strstr(log, "/c++/"))
    how->leniency |= CC_DEVICE_TEMPLATES;
  if (strstr(log, "alignas")) how->leniency |= CC_LOOSE_ALIGNAS;
  return how->source.language >= CC_CUDA && how->leniency != before;
}

gpx_status cc_compile(cc_build *build, cc_input source, const char *name, const char *path,
                      gpxi_buffer *dependencies) {
  cc_goal goal = build->options.goal;
  for (cc_pass how = {.build = build, .source = source, .object = name};;) {
    if (how.source.language >= CC_CUDA && goal != CC_PREPROCESS && goal != CC_LIST_DEPENDENCIES)
      GPXI_TRY(cc_choose_targets(build));
    unit u = {.host = how};
    gpx_status status = attempt(&u, path, dependencies);
    bool is_final = status == GPX_OK || !learn(&how, gpxi_buffer_text(&u.host.log));
    if (is_final) cc_report(gpxi_buffer_text(&u.host.log));
    free_unit(&u);
    if (is_final) return status;
  }
}
