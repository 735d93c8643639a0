#include "frontends/cuda/cc/unit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/host_code.h"
#include "frontends/cuda/cc/lambdas.h"
#include "frontends/cuda/cc/leniency.h"
#include "frontends/cuda/cc/mends.h"
#include "frontends/cuda/cc/relocatable.h"
#include "frontends/cuda/cc/report.h"
#include "frontends/cuda/cc/targets.h"

enum { MOST_THREADS = 16, MOST_ATTEMPTS = 64 };

typedef struct device_pass {
  cc_pass pass;
  gpx_status status;
} device_pass;

typedef struct unit {
  cc_pass host;
  gpxi_buffer assembly; /* of the host code */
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

static bool only_lists(const cc_pass *pass) { return cc_only_preprocesses(&pass->build->options); }

/* The host's passes come last among the targets and take longest, so they start first. */
static void *run_device_passes(void *shared) {
  unit *u = shared;
  for (size_t i; (i = u->next_device++) < u->device_count;) {
    device_pass *each = &u->devices[u->device_count - 1 - i];
    cc_pass *pass = &each->pass;
    each->status = log_failure(pass, only_lists(pass) ? cc_pass_list_dependencies(pass)
                                                      : pass->target->backend->compile(pass));
  }
  return NULL;
}

static bool needs_device_passes(const unit *u) {
  return only_lists(&u->host) || cc_host_code_needs_bundle(&u->assembly);
}

/* The device passes start at once, and are dropped if the host code fails or has no use for them.
 */
static gpx_status run_passes(unit *u, const char *path) {
  pthread_t threads[MOST_THREADS];
  size_t wanted = GPXI_MIN(GPXI_MIN(gpxi_cpu_count() - 1, u->device_count), MOST_THREADS),
         count = 0;
  while (count < wanted &&
         gpxi_thread_start(&threads[count], "pass", run_device_passes, u) == GPX_OK)
    count++;
  gpx_status status = only_lists(&u->host) ? cc_host_code_preprocess(&u->host, path)
                                           : cc_host_code_compile(&u->host, &u->assembly);
  status = log_failure(&u->host, status);
  bool are_needed = status == GPX_OK && needs_device_passes(u);
  if (are_needed) run_device_passes(u);
  for (size_t i = 0; i < u->device_count && !are_needed; i++) cc_cancel(&u->devices[i].pass.runner);
  while (count) pthread_join(threads[--count], NULL);
  return status;
}

/* The passes mostly fail alike, so only the first that failed is heard. */
static gpx_status check_device_passes(unit *u) {
  gpxi_buffer failed = {0};
  size_t failures = 0, required = 0;
  for (const device_pass *each = u->devices; each < u->devices + u->device_count; each++) {
    if (each->pass.target->is_optional) continue;
    required++;
    if (each->status == GPX_OK) continue;
    if (!failures) gpxi_buffer_add_text(&u->host.log, gpxi_buffer_text(&each->pass.log));
    gpxi_buffer_printf(&failed, "%s%s", failures++ ? ", " : "", each->pass.target->name);
  }
  if (failures && failures < required)
    gpxi_buffer_printf(&u->host.log,
                       "gpuplex-cc: note: %s fails only for %s; --target chooses the targets.\n",
                       u->host.source.word, gpxi_buffer_text(&failed));
  gpxi_buffer_free(&failed);
  return failures ? GPX_ERROR_COMPILE : GPX_OK;
}

static void add_once(gpxi_buffer *all, const gpxi_buffer *own) {
  if (!strstr(gpxi_buffer_text(all), gpxi_buffer_text(own))) gpxi_buffer_add_text(all, own->data);
}

/* Each pass gives a rule of its own. make and ninja both join those of one target. */
static gpx_status add_dependencies(const cc_pass *pass, gpxi_buffer *all) {
  if (!pass->dependencies) return GPX_OK;
  gpxi_buffer own = {0};
  gpx_status status = gpxi_file_read(pass->dependencies, SIZE_MAX, &own);
  add_once(all, &own);
  gpxi_buffer_free(&own);
  return status;
}

static gpx_status gather(unit *u, gpxi_buffer *entries, gpxi_buffer *dependencies) {
  GPXI_TRY(check_device_passes(u));
  if (u->host.leniency & CC_SHORT_LONG_DOUBLE)
    gpxi_buffer_printf(&u->host.log,
                       "%s: warning: device code computes with long double, so on GPUs that is an "
                       "8-byte double in this file. Pass no type that holds one to its kernels.\n",
                       u->host.source.word);
  for (size_t i = 0; i < u->device_count; i++) {
    const cc_pass *pass = &u->devices[i].pass;
    if (u->devices[i].status != GPX_OK) {
      gpxi_buffer_printf(&u->host.log,
                         "gpuplex-cc: warning: GPUPLEX_CHECK will not be able to check the kernels "
                         "of %s; --target %s shows why.\n",
                         pass->source.word, pass->target->name);
      continue;
    }
    add_once(&u->host.log, &pass->log);
    GPXI_TRY(gpxi_buffer_status(&pass->entries));
    GPXI_TRY(cc_check_lambdas(pass, gpxi_buffer_text(&u->assembly)));
    gpxi_buffer_add(entries, pass->entries.data, pass->entries.size);
    GPXI_TRY(add_dependencies(pass, dependencies));
  }
  return GPX_OK;
}

static gpx_status compile_with_kernels(unit *u, const char *path, gpxi_buffer *dependencies) {
  const cc_build *build = u->host.build;
  u->devices = calloc(build->target_count + 1, sizeof *u->devices);
  if (!u->devices) return gpxi_no_memory();
  for (; u->device_count < build->target_count; u->device_count++) {
    u->devices[u->device_count].pass = u->host;
    u->devices[u->device_count].pass.target = &build->targets[u->device_count];
  }
  GPXI_TRY(run_passes(u, path));
  GPXI_TRY(add_dependencies(&u->host, dependencies));
  gpxi_buffer entries = {0};
  gpx_status status = needs_device_passes(u) ? gather(u, &entries, dependencies) : GPX_OK;
  if (status == GPX_OK && entries.size && build->options.relocatable)
    status = cc_check_relocatable(&u->host);
  if (status == GPX_OK && !only_lists(&u->host))
    status = cc_host_code_finish(&u->host, &u->assembly, &entries, path);
  gpxi_buffer_free(&entries);
  return status;
}

static void free_unit(unit *u) {
  for (size_t i = 0; i < u->device_count; i++) {
    gpxi_buffer_free(&u->devices[i].pass.log);
    gpxi_buffer_free(&u->devices[i].pass.entries);
  }
  free(u->devices);
  gpxi_buffer_free(&u->assembly);
  gpxi_buffer_free(&u->host.log);
}

static gpx_status attempt(unit *u, const char *path, gpxi_buffer *dependencies) {
  if (u->host.source.language >= CC_CUDA) return compile_with_kernels(u, path, dependencies);
  GPXI_TRY(cc_plain_compile(&u->host, path));
  return add_dependencies(&u->host, dependencies);
}

/* Whether the errors have shown another way to compile the source. */
static bool may_do_better(cc_pass *how, gpxi_strings *mends, const char *log) {
  bool has_mended = how->source.language >= CC_CUDA && cc_mend(mends, log);
  return has_mended || cc_learn(how, log);
}

gpx_status cc_compile(cc_build *build, cc_input source, const char *name, const char *path,
                      gpxi_buffer *dependencies) {
  bool needs_targets = !cc_only_preprocesses(&build->options) || build->options.dependencies;
  gpxi_strings mends = {0};
  cc_pass how = {.build = build, .source = source, .object = name, .mends = &mends};
  gpx_status status = GPX_OK;
  for (int left = MOST_ATTEMPTS; left--;) {
    if (how.source.language >= CC_CUDA && needs_targets &&
        (status = cc_choose_targets(build)) != GPX_OK)
      break;
    unit u = {.host = how};
    status = log_failure(&u.host, attempt(&u, path, dependencies));
    const char *log = gpxi_buffer_text(&u.host.log);
    if (status == GPX_OK || !may_do_better(&how, &mends, log)) left = 0;
    if (!left) cc_report(log);
    free_unit(&u);
  }
  gpxi_strings_free(&mends);
  return status;
}
