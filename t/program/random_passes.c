/* The passes keep the meaning of seeded random programs. Nothing is compiled, so this tries far
 * more seeds than random.c can. */
#include <inttypes.h>
#include <string.h>

#include "core/program/lower.h"
#include "t/program/generator.h"
#include "t/program/interpreter.h"
#include "t/program/support.h"

static void clear_lowering(void *lowering) { gpxi_lowering_clear(lowering); }

static gpxi_lowering *begin_lowering(gpx_program *program, uint64_t flags) {
  gpxi_lowering *lowering = t_malloc(sizeof *lowering);
  *lowering = (gpxi_lowering){.program = program, .flags = flags | GPX_LOWER_LATE_HANDLERS};
  return t_defer(clear_lowering, lowering);
}

static void check_seed(uint64_t seed) {
  t_generator g = {
      .seed = seed, .operations = 4 + seed % 24, .rows = 7, .has_maps = true, .text_only = true};
  t_generate(&g);
  gpx_program *program = t_program(g.text.data);
  gpxi_lowering *written = begin_lowering(program, 0);
  OK(gpxi_entry_copy(program->entries[0], &written->entry));
  OK(gpxi_pass_verify(written));
  /* The first variables are n and rounds. */
  int64_t *variables = t_malloc(written->entry.variable_count * sizeof *variables);
  variables[0] = (int64_t)g.rows;
  variables[1] = (int64_t)(seed / 2 % 3);
  uint64_t wanted = t_interpret(written, variables, false);

  gpxi_lowering *lowered = begin_lowering(program, seed % 7 ? 0 : GPX_LOWER_UNOPTIMIZED);
  gpx_lower_options options = {.flags = lowered->flags};
  gpx_status status = gpxi_lower_entry(lowered, program->entries[0], &options, NULL);
  if (!CHECKF(status == GPX_OK && t_interpret(lowered, variables, seed % 2) == wanted,
              "seed %" PRIu64 ", with %" PRId64 " rounds: %s\n%s", seed, variables[1],
              status == GPX_OK ? "the results differ" : gpx_last_error(), g.text.data))
    t_end_case();
}

/* What a case allocates lasts until it ends, so each takes a share of the seeds. */
static void lowering_keeps_the_meaning(const t_fixture *t) {
  (void)t;
  static uint64_t latest;
  for (int i = 0; i < 250; i++) check_seed(++latest);
}

int main(void) {
  static const t_case cases[] = {T_CASE(lowering_keeps_the_meaning)};
  for (int share = 0; share < (t_long() ? 200 : 8); share++) t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
