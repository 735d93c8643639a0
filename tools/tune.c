/* gpuplex tune */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/shapes.h"

static const uint64_t LOG_INTERVAL_NS = 3000000000;

typedef struct session {
  const char *path;
  bool verbose, on_terminal;
  uint64_t shown_at_ns;
  shape_list shapes;
  gpx_device *device;
  gpx_gemm_plan **plans;
  size_t current, compared;
  int width; /* of the longest shape */
  double log_gains;
} session;

/* A terminal gets one line that is rewritten. A log gets a line every few seconds. */
static void show_progress(const gpx_gemm_trial *trial, void *user) {
  session *s = user;
  if (s->verbose && trial->problem) {
    gpxi_print_error("  %12s  %s: %s\n", "dropped", trial->strategy, trial->problem);
  } else if (s->verbose) {
    fprintf(stderr, "  %9.2f us  %s\n", trial->seconds * 1e6, trial->strategy);
  } else if (s->on_terminal) {
    fprintf(stderr, "shape %zu of %zu: candidate %zu of %zu\033[K\r", s->current + 1,
            s->shapes.count, trial->index + 1, trial->count);
  } else if (gpxi_now_ns() - s->shown_at_ns >= LOG_INTERVAL_NS) {
    fprintf(stderr, "  candidate %zu of %zu\n", trial->index + 1, trial->count);
    s->shown_at_ns = gpxi_now_ns();
  }
}

static gpx_status at_line(const session *s, size_t index, gpx_status status) {
  if (status == GPX_OK) return GPX_OK;
  return gpx_fail(status, "%s:%zu: %s", s->path, s->shapes.items[index].line, gpx_last_error());
}

/* All of them first, so that a bad line is found before minutes have gone into the others. */
static gpx_status make_plans(session *s) {
  s->plans = calloc(s->shapes.count, sizeof *s->plans);
  if (!s->plans) return gpxi_no_memory();
  for (size_t i = 0; i < s->shapes.count; i++) {
    GPXI_TRY(
        at_line(s, i, gpx_gemm_plan_create(s->device, &s->shapes.items[i].desc, &s->plans[i])));
    s->width = GPXI_MAX(s->width, (int)strlen(s->shapes.items[i].text));
  }
  return GPX_OK;
}

static gpx_status tune_shape(session *s) {
  gpx_gemm_plan *plan = s->plans[s->current];
  const char *text = s->shapes.items[s->current].text;
  gpx_gemm_tune_options options = {sizeof options, show_progress, s};
  gpx_gemm_tuning result = {.struct_size = sizeof result};
  if (s->verbose || !s->on_terminal)
    fprintf(stderr, "shape %zu of %zu: %s\n", s->current + 1, s->shapes.count, text);
  else fprintf(stderr, "shape %zu of %zu\033[K\r", s->current + 1, s->shapes.count);
  s->shown_at_ns = gpxi_now_ns();
  gpx_status status = gpx_gemm_plan_tune(plan, &options, &result);
  if (s->on_terminal) fputs("\033[K", stderr);
  GPXI_TRY(status);
  double gain = result.seconds > 0 ? result.default_seconds / result.seconds : 1;
  printf("%-*s %12.2f %12.2f %6.2fx  %s\n", s->width, text, result.default_seconds * 1e6,
         result.seconds * 1e6, gain, gpx_gemm_plan_strategy(plan));
  fflush(stdout);
  s->log_gains += log(gain);
  s->compared++;
  if (result.stored || result.seconds == 0) return GPX_OK;
  return gpx_fail(GPX_ERROR_IO,
                  "the choice could not be stored: check GPUPLEX_CACHE_DIR and GPUPLEX_CACHE_SIZE");
}

/* A shape that is too large for the device does not hold up the rest. */
static int tune_shapes(session *s) {
  int exit_status = EXIT_SUCCESS;
  printf("%s\n%-*s %12s %12s %7s  %s\n", gpx_device_get_info(s->device)->name, s->width, "shape",
         "default, us", "tuned, us", "gain", "strategy");
  for (s->current = 0; s->current < s->shapes.count; s->current++) {
    gpx_status status = tune_shape(s);
    if (status == GPX_OK) continue;
    exit_status = command_finish(at_line(s, s->current, status));
    if (status != GPX_ERROR_OUT_OF_MEMORY) return exit_status;
  }
  if (s->compared > 1)
    printf("geometric mean of the gains: %.2fx\n", exp(s->log_gains / (double)s->compared));
  return exit_status;
}

/* Under `wait`, making the plans would tune them once already, and show nothing. */
static gpx_status prepare(session *s) {
  GPXI_TRY(shapes_read(s->path, &s->shapes));
  for (size_t i = 0; i < gpx_setting_count(); i++) {
    gpx_setting_info info = {.struct_size = sizeof info};
    GPXI_TRY(gpx_setting_get_info(i, &info));
    if (strcmp(info.name, "GPUPLEX_TUNE") == 0 && info.value && !info.problem &&
        !strcasestr(info.value, "off"))
      GPXI_TRY(gpx_setting_set(info.name, "stored"));
  }
  GPXI_TRY(gpx_device_open(NULL, &s->device));
  return make_plans(s);
}

static int run(int argc, char **argv) {
  session s = {.on_terminal = isatty(STDERR_FILENO), .width = (int)strlen("shape")};
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "--verbose") == 0) s.verbose = true;
    else if (argv[i][0] == '-' && argv[i][1])
      return command_misused("\"%s\" is not an option", argv[i]);
    else if (s.path) return command_misused("give one file of shapes");
    else s.path = argv[i];
  }
  if (!s.path) return command_misused("name a file of shapes, or - for standard input");
  gpx_status status = prepare(&s);
  int exit_status = status == GPX_OK ? tune_shapes(&s) : command_finish(status);
  for (size_t i = 0; s.plans && i < s.shapes.count; i++) gpx_gemm_plan_release(s.plans[i]);
  gpx_device_release(s.device);
  free(s.plans);
  free(s.shapes.items);
  return exit_status;
}

const command command_tune = {
    .name = "tune",
    .arguments = "SHAPES [--verbose]",
    .summary = "tune GEMMs ahead of time",
    .help =
        "Times the strategies for each shape on GPUPLEX_BACKEND, and stores the best in the disk\n"
        "cache, where later processes find it. Progress goes to standard error, and --verbose "
        "shows\n"
        "every candidate.\n"
        "\n"
        "SHAPES is a file, or - for standard input. # starts a comment, and each line is\n"
        "  TYPE OP_A OP_B M N K       such as: bf16 T N 4096 8 14336\n"
        "An op is N, T, C (conjugate transpose) or R (conjugate). Matrices are column-major and\n"
        "tightly packed unless more words follow:\n"
        "  order=row  c_type=TYPE  bias=row|column  activation=relu|gelu\n"
        "  lda=N ldb=N ldc=N ldd=N\n"
        "  batch=N stride_a=N stride_b=N stride_c=N stride_d=N stride_bias=N  pointers=N\n"
        "  allow_tf32  allow_reduced_sum  aligned_pointers\n",
    .run = run,
};
