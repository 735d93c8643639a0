/* The pass manager: takes a copy of each entry through the passes, and makes the executable. */
#include "core/program/lower.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/process.h"
#include "core/base/trace.h"
#include "core/program/text/print.h"
#include "core/runtime/executable/executable.h"

typedef struct pass {
  const char *name;
  gpx_status (*run)(gpxi_lowering *lowering);
  bool optimizes; /* left out by GPX_LOWER_UNOPTIMIZED */
  bool rewrites;  /* so the verifier follows it */
} pass;

static const pass passes[] = {
    {"verify", gpxi_pass_verify, false, false},
    {"legalize", gpxi_pass_legalize, false, true},
    {"drop-dead-work", gpxi_pass_drop_dead_work, true, true},
    {"fold-epilogues", gpxi_pass_fold_epilogues, true, true},
    {"fuse-maps", gpxi_pass_fuse_maps, true, false},
    {"emit-kernels", gpxi_pass_emit_kernels, false, false},
    {"zero-temporaries", gpxi_pass_zero_temporaries, false, false},
    {"pack-temporaries", gpxi_pass_pack_temporaries, false, false},
    {"set-entry-point", gpxi_pass_set_entry_point, false, false},
};

const char *gpx_pass_name(size_t index) {
  return index < GPXI_COUNT(passes) ? passes[index].name : NULL;
}

static void print_entry_point(gpxi_buffer *out, gpxi_lowering *lowering) {
  const gpx_entry_desc *desc = &lowering->desc;
  gpxi_buffer_printf(out, "# entry point %s, with an arena of %" PRIu64 " bytes\n", desc->name,
                     lowering->arena_bytes);
  for (size_t i = 0; i < lowering->entry.symbol_count; i++) {
    const gpxi_ir_symbol *buffer = lowering->entry.symbols[i];
    if (buffer->kind != GPXI_SYMBOL_ARGUMENT) continue;
    gpxi_algebra *algebra = &lowering->algebra;
    const gpxi_integer *bytes = gpxi_integer_combine(
        algebra, GPX_EXPR_MULTIPLY, gpxi_view_of(lowering, buffer->node)->count,
        gpxi_integer_constant(algebra, (int64_t)gpx_type_size(buffer->type)));
    gpxi_buffer_printf(out, "#   %s: %s bytes\n", buffer->name, gpxi_say_integer(lowering, bytes));
  }
}

static void print_ir(gpxi_buffer *out, gpxi_lowering *lowering) {
  gpxi_print_modules(out, lowering->program);
  if (lowering->desc.name) print_entry_point(out, lowering);
  gpxi_print_entry(out, &lowering->entry);
}

static gpx_status dump(gpxi_lowering *lowering, const gpx_lower_options *options) {
  gpxi_buffer text = {0};
  print_ir(&text, lowering);
  gpx_status status = gpxi_buffer_status(&text);
  if (status == GPX_OK)
    options->dump(lowering->pass, lowering->entry.name, text.data, options->user);
  gpxi_buffer_free(&text);
  return status;
}

/* NULL if there is no memory for it. Leaves the detail of the failure as it is. */
static gpx_pass_failure *describe_failure(gpxi_lowering *lowering) {
  gpxi_buffer block = {0};
  gpxi_buffer_extend(&block, sizeof(gpx_pass_failure));
  gpxi_buffer_add(&block, lowering->entry.name, strlen(lowering->entry.name) + 1);
  size_t ir_at = block.size;
  print_ir(&block, lowering);
  if (block.failed) {
    gpxi_buffer_free(&block);
    return NULL;
  }
  gpx_pass_failure *failure = (gpx_pass_failure *)block.data;
  *failure = (gpx_pass_failure){
      .struct_size = sizeof *failure,
      .pass = lowering->pass,
      .entry = block.data + sizeof *failure,
      .ir = block.data + ir_at,
      .line = lowering->failed_at.line,
      .column = gpxi_source_column(&lowering->program->source, lowering->failed_at)};
  return failure;
}

static gpx_status run_pass(gpxi_lowering *lowering, const pass *next) {
  uint64_t began = gpxi_trace_begin();
  lowering->pass = next->name;
  lowering->op = NULL;
  gpx_status status = next->run(lowering);
  if (status == GPX_OK && next->rewrites) {
    gpxi_entry_sweep(&lowering->entry);
    status = gpxi_pass_verify(lowering);
  }
  gpxi_trace_end(began, "program", next->name);
  return lowering->algebra.failed ? gpxi_no_memory() : status;
}

gpx_status gpxi_lower_entry(gpxi_lowering *lowering, const gpxi_ir_entry *entry,
                            const gpx_lower_options *options, gpx_pass_failure **failure) {
  GPXI_TRY(gpxi_entry_copy(entry, &lowering->entry));
  for (const pass *next = passes; next < passes + GPXI_COUNT(passes); next++) {
    if (next->optimizes && (options->flags & GPX_LOWER_UNOPTIMIZED)) continue;
    gpx_status status = run_pass(lowering, next);
    if (status != GPX_OK && status != GPX_ERROR_OUT_OF_MEMORY && failure) {
      *failure = describe_failure(lowering);
      if (!*failure) return gpxi_no_memory();
    }
    GPXI_TRY(status);
    if (options->dump) GPXI_TRY(dump(lowering, options));
  }
  return GPX_OK;
}

void gpxi_lowering_clear(gpxi_lowering *lowering) {
  for (size_t i = 0; i < lowering->thunk_count; i++) gpx_thunk_release(lowering->thunks[i]);
  free(lowering->thunks);
  gpxi_kernel_set_free(&lowering->kernels);
  free(lowering->facts);
  gpxi_strings_free(&lowering->phrases);
  gpxi_algebra_free(&lowering->algebra);
  gpxi_entry_clear(&lowering->entry);
}

static gpx_status lower_entries(gpx_program *program, gpxi_ir_entry *const *entries, size_t count,
                                const gpx_lower_options *options, gpx_executable **executable,
                                gpx_pass_failure **failure) {
  gpxi_lowering *lowerings = calloc(count, sizeof *lowerings);
  const gpx_entry_desc **descs = calloc(count, sizeof(gpx_entry_desc *));
  gpx_status status = lowerings && descs ? GPX_OK : gpxi_no_memory();
  size_t begun = 0;
  for (; status == GPX_OK && begun < count; begun++) {
    lowerings[begun] = (gpxi_lowering){.program = program, .flags = options->flags};
    descs[begun] = &lowerings[begun].desc;
    status = gpxi_lower_entry(&lowerings[begun], entries[begun], options, failure);
  }
  if (status == GPX_OK) status = gpx_executable_create(descs, count, executable);
  for (size_t i = 0; i < begun; i++) gpxi_lowering_clear(&lowerings[i]);
  free(descs);
  free(lowerings);
  return status;
}

static gpx_status refuse_entry(const gpx_program *program, const char *name) {
  enum { MOST_LISTED = 20 };
  gpxi_buffer known = {0};
  for (size_t i = 0; i < GPXI_MIN(program->entry_count, MOST_LISTED); i++)
    gpxi_buffer_printf(&known, "%s%s", i ? ", " : "", program->entries[i]->name);
  gpx_fail(GPX_ERROR_PRECONDITION, "%s has no entry named \"%s\"; it has %s%s",
           program->source.name, name, gpxi_buffer_text(&known),
           program->entry_count > MOST_LISTED ? ", ..." : "");
  gpxi_buffer_free(&known);
  return GPX_ERROR_PRECONDITION;
}

static gpx_status lower_to_thunks(gpx_program *program, const gpx_lower_options *options,
                                  gpx_executable **executable, gpx_pass_failure **failure) {
  if (!program->entry_count)
    return gpx_fail(GPX_ERROR_PRECONDITION, "%s has no entry: write `entry NAME(...) { ... }`",
                    program->source.name);
  if (!options->entry && program->entry_count > GPXI_MAX_ENTRIES)
    return gpx_fail(GPX_ERROR_LIMIT,
                    "%s has %zu entries, past the limit of %d in an executable: name one to lower",
                    program->source.name, program->entry_count, GPXI_MAX_ENTRIES);
  if (!options->entry)
    return lower_entries(program, program->entries, program->entry_count, options, executable,
                         failure);
  gpxi_ir_entry *entry =
      gpxi_map_get(&program->entries_by_name, options->entry, strlen(options->entry));
  return entry ? lower_entries(program, &entry, 1, options, executable, failure)
               : refuse_entry(program, options->entry);
}

gpx_status gpx_program_lower(gpx_program *program, const gpx_lower_options *options,
                             gpx_executable **executable, gpx_pass_failure **failure) {
  enum { KNOWN_FLAGS = GPX_LOWER_UNOPTIMIZED | GPX_LOWER_TO_CALLS | GPX_LOWER_LATE_HANDLERS };
  if (failure) *failure = NULL;
  GPXI_REQUIRE(executable);
  *executable = NULL;
  GPXI_TRY(gpxi_process_check());
  if (!program)
    return gpx_fail(GPX_ERROR_PRECONDITION,
                    "there is no program to lower: parse or build one first");
  gpx_lower_options ours;
  GPXI_TRY(gpxi_struct_in(&ours, sizeof ours, options, GPXI_SIZE_THROUGH(gpx_lower_options, user),
                          "gpx_lower_options"));
  if (ours.flags & ~(uint64_t)KNOWN_FLAGS)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "gpx_lower_options.flags needs a newer gpuplex");

  if (!(ours.flags & GPX_LOWER_TO_CALLS))
    return lower_to_thunks(program, &ours, executable, failure);
  gpx_executable *thunks = NULL;
  GPXI_TRY(lower_to_thunks(program, &ours, &thunks, failure));
  gpx_status status = gpx_executable_to_calls(thunks, executable);
  gpx_executable_release(thunks);
  return status;
}
