/* Seeded random programs give exactly the reference's results: optimised and not, as thunks, as
 * calls and from a saved executable. T_SEEDS=FIRST:COUNT tries others. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "t/program/generator.h"
#include "t/program/support.h"

static gpx_status copy_first_half(const gpx_call *call) {
  const gpx_call_arg *from = &call->args[0];
  size_t count = (size_t)(from->shape[0] / 2 * from->shape[1]);
  return gpx_copy(call->stream, call->args[1].data, from->data, count * sizeof(float));
}

static gpx_buffer upload(const t_fixture *t, const t_array *array) {
  return t_buffer(t, array->initial, array->count * gpx_type_size(array->type));
}

static void run_and_compare(const t_fixture *t, gpx_entry *entry, const t_generator *g,
                            const char *way) {
  gpx_buffer buffers[T_RESULTS + 4] = {
      [T_RESULTS] = upload(t, &g->ga), upload(t, &g->gw), upload(t, &g->gb), upload(t, &g->gp)};
  for (size_t b = 0; b < T_RESULTS; b++) buffers[b] = upload(t, &g->buffers[b]);
  bool passed =
      CHECK_OK(t_run(t, entry, buffers, GPXI_COUNT(buffers), GPX_ARGS(g->rounds, g->gain)));
  for (size_t b = 0; passed && b < T_RESULTS; b++) {
    const t_array *want = &g->buffers[b];
    const void *got = t_contents(t, buffers[b]);
    size_t i = 0;
    while (i + 1 < want->count && t_same_number(t_element(got, want->type, i), want->values[i]))
      i++;
    long double value = t_element(got, want->type, i);
    passed = CHECKF(t_same_number(value, want->values[i]),
                    "element %zu of b%zu is %.20Lg, not %.20Lg", i, b, value, want->values[i]);
  }
  if (passed) return;
  t_note("seed %" PRIu64 ", %s, n = %zu, rounds = %d:\n%s", g->seed, way, g->rows, g->rounds,
         g->text.data);
  t_end_case();
}

/* The caller releases it. Each has graphs with workspaces, too large to keep until the case ends.
 */
static gpx_executable *lowered(gpx_program *program, uint64_t flags) {
  gpx_lower_options options = {.struct_size = sizeof options, .flags = flags};
  gpx_executable *executable;
  OK(gpx_program_lower(program, &options, &executable, NULL));
  return executable;
}

static gpx_executable *saved_and_loaded(const t_fixture *t, gpx_executable *executable) {
  const char *target = t_format("%s:%s", t->info->backend, t->info->target);
  void *data;
  size_t size;
  OK(gpx_executable_save(executable, &target, 1, &data, &size));
  t_defer(gpx_bytes_free, data);
  gpx_executable_release(executable);
  OK(gpx_executable_from_image(data, size, &executable));
  return executable;
}

static void check_seed(const t_fixture *t, t_generator pattern) {
  t_generator runs[] = {pattern, pattern, pattern};
  for (size_t i = 0; i < GPXI_COUNT(runs); i++) {
    runs[i].rows = (size_t[]){96, 7, 61}[i];
    runs[i].rounds = (int32_t[]){3, 0, 2}[i];
    t_generate(&runs[i]);
    REQUIRE(strcmp(runs[i].text.data, runs[0].text.data) == 0);
  }
  gpx_program *program = t_program(runs[0].text.data);
  const char *printed = t_program_text(program);
  gpx_program *reparsed = t_program(printed);
  CHECK(strcmp(t_program_text(reparsed), printed) == 0);

  const struct {
    const char *name;
    gpx_executable *executable;
  } ways[] = {
      {"optimised", lowered(program, 0)},
      {"unoptimised", lowered(program, GPX_LOWER_UNOPTIMIZED)},
      {"printed, optimised, as calls", lowered(reparsed, GPX_LOWER_TO_CALLS)},
      {"unoptimised, as calls", lowered(program, GPX_LOWER_UNOPTIMIZED | GPX_LOWER_TO_CALLS)},
      {"saved", pattern.seed % 8 == 1 ? saved_and_loaded(t, lowered(program, 0)) : NULL}};
  for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
    for (size_t i = 0; ways[way].executable && i < GPXI_COUNT(runs); i++)
      run_and_compare(t, t_only_entry(ways[way].executable), &runs[i], ways[way].name);
    gpx_executable_release(ways[way].executable);
  }
}

static void check_seeds(const t_fixture *t, t_generator pattern, uint64_t count) {
  char *asked = getenv("T_SEEDS");
  uint64_t first = asked ? strtoull(asked, &asked, 10) : 1;
  if (asked && *asked == ':') count = strtoull(asked + 1, NULL, 10);
  for (pattern.seed = first; pattern.seed < first + count; pattern.seed++) check_seed(t, pattern);
}

static void programs_with_maps(const t_fixture *t) {
  check_seeds(t, (t_generator){.operations = 20, .has_maps = true}, t_long() ? 40 : 3);
}

static void programs_that_move_data(const t_fixture *t) {
  check_seeds(t, (t_generator){.operations = 30}, t_long() ? 1000 : 40);
}

int main(void) {
  static const gpx_handler_param params[] = {{GPX_ACCESS_READ, GPX_F32, 2},
                                             {GPX_ACCESS_WRITE, GPX_F32, 2}};
  gpx_handler_desc handler = {.struct_size = sizeof handler,
                              .name = "copy_first_half",
                              .function = copy_first_half,
                              .params = params,
                              .param_count = GPXI_COUNT(params)};
  if (gpx_handler_register(&handler) != GPX_OK) return EXIT_FAILURE;
  static const t_case cases[] = {T_CASE(programs_with_maps), T_CASE(programs_that_move_data)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
