#include "core/specialize/dispatch.h"

#include <string.h>

#include "core/base/log.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/kernel/timeline.h"
#include "core/specialize/idle.h"
#include "core/specialize/pace.h"
#include "core/specialize/trial.h"
#include "core/specialize/watch.h"

void gpxi_launch_by_runtime(const gpx_device *device, void *stream, const char *symbol,
                            gpx_host_fn generic, void *user) {
  uint64_t began = device ? gpxi_trace_begin() : 0;
  gpxi_span *span = began ? gpxi_span_begin(device, stream, symbol) : NULL;
  generic(user);
  const char *name = gpxi_span_name(span, symbol);
  gpxi_span_end(span, true);
  gpxi_trace_end(began, "launch", name);
}

gpx_status gpxi_launch_as(const gpxi_launch *launch, void *native) {
  const gpxi_function *function = launch->function;
  if (native && gpxi_queue(function, native, launch->stream, launch->dims, launch->flags,
                           launch->args) == GPX_OK) {
    gpxi_count(GPXI_STAT_VARIANT_LAUNCHES);
    return GPX_OK;
  }
  /* If the variant was refused, the generic kernel reports the error as the caller expects it. */
  if (!launch->generic)
    return gpxi_queue(function, NULL, launch->stream, launch->dims, launch->flags, launch->args);
  gpxi_launch_by_runtime(function->device, launch->stream, function->info.symbol, launch->generic,
                         launch->user);
  return GPX_OK;
}

GPXI_COLD static void warn_of_marks(gpxi_site *site, uint64_t bad) {
  if (atomic_fetch_or(&site->notes, GPXI_NOTE_MARKS) & GPXI_NOTE_MARKS) return;
  const gpx_kernel_info *info = &site->generic->info;
  for (uint32_t i = 0; i < GPXI_MAX_MARKED_ARGS; i++)
    if (bad >> i & 1)
      gpxi_log(GPX_LOG_WARNING, "%s: argument %u (from 0) is marked but is not folded: %s",
               info->name, i,
               i >= info->param_count                    ? "the kernel has no such argument"
               : info->params[i].kind == GPX_ARG_POINTER ? "it is a pointer"
                                                         : "it is too large");
}

static bool is_captured(const gpx_device *device, void *stream) {
  if (!device->vtable->stream_is_capturing ||
      !device->vtable->stream_is_capturing(device->handle, stream))
    return false;
  if (gpxi_is_automatic()) gpxi_idle_saw_capture(device);
  return true;
}

static bool is_barred(gpxi_site *site, const gpxi_launch *launch, gpxi_marks marks) {
  gpx_log_level level = gpxi_marks_fold(marks) ? GPX_LOG_WARNING : GPX_LOG_INFO;
  const atomic_bool *has_twins = site->generic->kernel->has_twins;
  const gpx_device *device = site->generic->device;
  if (launch->flags & GPX_LAUNCH_COOPERATIVE)
    gpxi_site_note(site, GPXI_NOTE_COOPERATIVE, level,
                   "a cooperative grid is sized for that kernel's occupancy");
  else if (has_twins && *has_twins)
    gpxi_site_note(site, GPXI_NOTE_TWINS, level,
                   "several files instantiate it, and it is not known whose code runs");
  else if (gpxi_was_reset(site->generic))
    gpxi_site_note(site, GPXI_NOTE_RESET, level, "the device has been reset");
  else if (!(marks.flags & GPX_FOLD_IN_GRAPHS) && is_captured(device, launch->stream))
    gpxi_site_note(site, GPXI_NOTE_CAPTURE, level,
                   "the arguments of a captured launch can be changed later. If they are not, mark "
                   "it with GPX_FOLD_IN_GRAPHS or the word `graphs`");
  else return false;
  return true;
}

/* The grid of a captured launch could be changed to a larger one. */
static gpxi_variant_kind kind_for(gpxi_marks marks, const gpx_dims *dims) {
  if ((marks.flags & (GPX_FOLD_BLOCK | GPX_FOLD_GRID | GPX_FOLD_IN_GRAPHS)) == GPX_FOLD_BLOCK &&
      gpxi_is_small_grid(dims))
    marks.flags |= GPXI_FOLD_SMALL_GRID;
  return (gpxi_variant_kind){.folded = marks};
}

static int count_constants(const gpxi_variant *variant) {
  return variant ? __builtin_popcountll(variant->key.kind.folded.args) : 0;
}

/* Of the variants that fit, the one that knows most. */
static gpxi_variant *find_automatic(gpxi_site *site, const gpxi_launch *launch) {
  gpxi_variant *best = NULL, *variant = atomic_load_explicit(&site->variants, memory_order_acquire);
  for (; variant; variant = variant->next)
    if ((variant->key.kind.folded.flags & GPXI_FOLD_AUTOMATIC) &&
        count_constants(variant) > count_constants(best) &&
        gpxi_variant_fits(variant, launch->dims, launch->args))
      best = variant;
  if (best) return best;
  gpxi_marks steady = gpxi_watch_launch(site, launch->dims, launch->args);
  if (!steady.args) return NULL;
  steady.flags |= GPXI_FOLD_AUTOMATIC;
  return gpxi_site_variant(site, kind_for(steady, launch->dims), launch->dims, launch->args,
                           GPX_LOG_INFO);
}

bool gpxi_is_automatic(void) {
  return gpxi_setting_number(GPXI_SETTING_SPECIALIZE) == GPXI_SPECIALIZE_AUTO &&
         strcmp(gpxi_setting_text(GPXI_SETTING_TUNE), "off") != 0;
}

/* Its variant takes over in a later launch, whenever it has been compiled and can be loaded. */
static gpxi_variant *choose_automatic(gpxi_site *site, const gpxi_launch *launch) {
  if (is_barred(site, launch, (gpxi_marks){0})) return NULL;
  gpxi_variant *variant = find_automatic(site, launch);
  if (variant && !variant->awaits_idle && gpxi_variant_poll(variant)) gpxi_idle_add(variant);
  gpxi_idle_try(site->generic->device);
  if (variant) gpxi_pace(variant, launch->stream);
  return variant;
}

/* The first launch with these values waits, so that all such launches give the same bits. */
static gpxi_variant *choose_marked(gpxi_site *site, const gpxi_launch *launch, gpxi_marks marks) {
  if (GPXI_UNLIKELY(marks.args & ~site->foldable))
    warn_of_marks(site, marks.args & ~site->foldable);
  if (is_barred(site, launch, marks)) return NULL;
  gpxi_variant *variant = gpxi_site_variant(site, kind_for(marks, launch->dims), launch->dims,
                                            launch->args, GPX_LOG_WARNING);
  if (variant) gpxi_variant_wait(variant);
  return variant;
}

static gpxi_variant *choose(gpxi_site *site, const gpxi_launch *launch, bool is_automatic) {
  const gpxi_function *function = launch->function;
  gpxi_marks marks = gpxi_marks_load(&function->kernel->marks);
  gpxi_marks listed = gpxi_marks_listed(&site->listing, function->info.name, function->info.symbol);
  marks = (gpxi_marks){marks.args | listed.args, marks.flags | listed.flags};
  if (gpxi_marks_fold(marks)) return choose_marked(site, launch, marks);
  return is_automatic ? choose_automatic(site, launch) : NULL;
}

gpx_status gpxi_dispatch(const gpxi_launch *launch) {
  bool is_automatic = gpxi_is_automatic();
  gpxi_site *site = gpxi_site_of(launch->function);
  gpxi_variant *variant = site ? choose(site, launch, is_automatic) : NULL;
  void *native = variant ? gpxi_variant_function(variant, launch->dims) : NULL;
  if (is_automatic) gpxi_idle_launch_begin();
  gpx_status status = native && atomic_load_explicit(&variant->is_on_trial, memory_order_relaxed)
                          ? gpxi_trial_launch(variant, launch)
                          : gpxi_launch_as(launch, native);
  if (is_automatic) gpxi_idle_launch_end();
  return status;
}
