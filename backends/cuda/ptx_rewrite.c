/* The variant still receives every argument, so a load that is left as it is stays right. */
#include "backends/cuda/ptx_rewrite.h"

#include <inttypes.h>

#include "backends/cuda/cubin.h"
#include "backends/cuda/ptx_divide.h"
#include "backends/cuda/ptx_unroll.h"

enum { FIRST_OVERLAP_VERSION = 708, FIRST_OVERLAP_ARCH = 90 };

typedef struct writer {
  ptx_program *program;
  const gpx_variant_request *request;
  gpxi_buffer *out;
  const ptx_symbol *current;
  ptx_values values;
} writer;

static void write_span(const writer *w, ptx_span span) {
  gpxi_buffer_add(w->out, span.begin, ptx_length(span));
}

static void write_slot_name(const writer *w, const ptx_symbol *variable) {
  gpxi_buffer_printf(w->out, ADDRESS_SLOT "%" PRIu64 "_%.*s", variable->item.data.size,
                     PTX_SPAN_ARGS(variable->item.name));
}

/* A borrowed variable's name becomes the register that holds its address. */
static void write_word(const writer *w, ptx_span word) {
  uint64_t dimension;
  if (ptx_known_dimension(w->request, word, &dimension)) {
    gpxi_buffer_printf(w->out, "%" PRIu64, dimension);
    return;
  }
  const ptx_symbol *symbol = ptx_program_resolve(w->program, w->current->unit, word);
  bool needed = symbol && symbol->is_needed;
  if (needed && symbol->is_borrowed) gpxi_buffer_add_text(w->out, "%gpx_at_");
  write_span(w, word);
  if (needed && !symbol->is_borrowed && ptx_is_empty(symbol->item.linkage) &&
      symbol->unit != w->program->kernel->unit)
    gpxi_buffer_printf(w->out, "$file%td", symbol->unit - w->program->units);
}

static void write_words(const writer *w, ptx_span text) {
  for (const char *last = text.begin;;) {
    ptx_span word = ptx_next(&text);
    if (ptx_is_empty(word)) return;
    if (word.begin != last) gpxi_buffer_add_text(w->out, " ");
    write_word(w, word);
    last = word.end;
  }
}

/* The bytes of a register that the current function declares, alone or as in "%r<19>"; or 0. */
static uint32_t register_size(const writer *w, ptx_span name) {
  ptx_span stem = name, body = w->current->item.body;
  while (!ptx_is_empty(stem) && stem.end[-1] >= '0' && stem.end[-1] <= '9') stem.end--;
  for (ptx_statement statement; ptx_next_statement(&body, &statement);) {
    if (!ptx_is(statement.opcode, ".reg")) continue;
    ptx_span rest = statement.operands, type = ptx_next(&rest);
    for (ptx_span word; !ptx_is_empty(word = ptx_next(&rest));)
      if (ptx_equal(word, ptx_is(ptx_peek(rest), "<") ? stem : name)) return ptx_type_size(type);
  }
  return 0;
}

static bool write_folded_load(const writer *w, const ptx_statement *statement) {
  ptx_load load;
  if (!ptx_known_load(&w->values, statement, &load)) return false;
  uint32_t widths[PTX_MAX_OPERANDS];
  for (size_t i = 0; i < load.lanes; i++) {
    widths[i] = 8 * register_size(w, load.targets[i]);
    if (widths[i] < 16 || widths[i] > 64) return false;
  }
  for (size_t i = 0; i < load.lanes; i++)
    gpxi_buffer_printf(w->out, "mov.b%u %.*s, 0x%" PRIx64 ";\n", widths[i],
                       PTX_SPAN_ARGS(load.targets[i]),
                       load.bits[i] & UINT64_MAX >> (64 - widths[i]));
  return true;
}

/* The assembler does not know the ranges of values, which may be what decides a comparison. */
static bool write_decided_comparison(const writer *w, const ptx_statement *statement) {
  if (!ptx_starts_with(statement->opcode, "setp.") || !ptx_is_empty(statement->guard)) return false;
  ptx_value result = ptx_result_of(&w->values, statement);
  if (result.low != result.high) return false;
  gpxi_buffer_printf(w->out, "mov.pred %.*s, %d;\n", PTX_SPAN_ARGS(ptx_peek(statement->operands)),
                     result.low ? -1 : 0);
  return true;
}

static bool write_known_quotient(const writer *w, const ptx_statement *statement) {
  ptx_span opcode = statement->opcode, type = ptx_type_of(opcode);
  if (!(ptx_starts_with(opcode, "div.rn.") || ptx_starts_with(opcode, "rcp.rn.")) ||
      !ptx_is_empty(statement->guard))
    return false;
  ptx_value result = ptx_result_of(&w->values, statement);
  if (result.low != result.high) return false;
  gpxi_buffer_printf(w->out, "mov.b%u %.*s, 0x%" PRIx64 ";\n", 8 * ptx_type_size(type),
                     PTX_SPAN_ARGS(ptx_peek(statement->operands)), (uint64_t)result.low);
  return true;
}

static bool is_indirect(const writer *w, ptx_span name) {
  ptx_span params = w->program->kernel->item.params;
  ptx_data param;
  for (uint64_t left = w->request->indirect; left && ptx_next_param(&params, &param); left >>= 1)
    if (ptx_equal(param.name, name)) return left & 1;
  return false;
}

static void write_indirect_reads(const writer *w) {
  ptx_span params = w->program->kernel->item.params;
  ptx_data param;
  for (uint64_t left = w->request->indirect; left && ptx_next_param(&params, &param); left >>= 1) {
    if (!(left & 1)) continue;
    ptx_span name = param.name;
    gpxi_buffer_printf(w->out, ".reg .b64 %%gpx_%.*s;\n", PTX_SPAN_ARGS(name));
    gpxi_buffer_printf(w->out, "ld.param.u64 %%gpx_%.*s, [%.*s];\n", PTX_SPAN_ARGS(name),
                       PTX_SPAN_ARGS(name));
    gpxi_buffer_printf(w->out, "ld.global.u64 %%gpx_%.*s, [%%gpx_%.*s];\n", PTX_SPAN_ARGS(name),
                       PTX_SPAN_ARGS(name));
  }
}

/* Whether the statement loads the whole of an indirect parameter, and if so which and where to. */
static bool is_indirect_load(const writer *w, const ptx_statement *statement, ptx_span *target,
                             ptx_span *param) {
  ptx_span rest = statement->operands;
  if (!ptx_starts_with(statement->opcode, "ld.param") || !ptx_is_empty(statement->guard) ||
      ptx_type_size(ptx_type_of(statement->opcode)) != sizeof(void *))
    return false;
  *target = ptx_next(&rest);
  bool is_plain = ptx_is(ptx_next(&rest), ",") && ptx_is(ptx_next(&rest), "[");
  *param = ptx_next(&rest);
  return is_plain && ptx_is(ptx_next(&rest), "]") && is_indirect(w, *param);
}

static bool write_indirect_load(const writer *w, const ptx_statement *statement) {
  ptx_span target, param;
  if (!is_indirect_load(w, statement, &target, &param)) return false;
  gpxi_buffer_printf(w->out, "mov.b64 %.*s, %%gpx_%.*s;\n", PTX_SPAN_ARGS(target),
                     PTX_SPAN_ARGS(param));
  return true;
}

/* Unlike a constant, an indirect argument is wrong wherever it is left as it is. */
static gpx_status check_indirect_uses(const writer *w) {
  ptx_span body = w->program->kernel->item.body, target, word;
  for (ptx_statement statement; w->request->indirect && ptx_next_statement(&body, &statement);) {
    if (is_indirect_load(w, &statement, &target, &word)) continue;
    while (!ptx_is_empty(word = ptx_next(&statement.operands)))
      if (is_indirect(w, word))
        return gpx_fail(GPX_ERROR_UNSUPPORTED, "it does more with %.*s than load it",
                        PTX_SPAN_ARGS(word));
  }
  return GPX_OK;
}

/* A module's constant bank is its own, so the variant reads the generic kernel's as the global
 * memory that it is. A load marked .nc could be moved above the wait of an overlapping launch. */
static void write_opcode(const writer *w, ptx_span opcode) {
  bool overlaps = w->request->flags & GPX_VARIANT_OVERLAP;
  ptx_span part = {opcode.end, opcode.end};
  const char *instead = "";
  if (ptx_has_part(opcode, ".const", &part))
    instead = ptx_starts_with(opcode, "ld.const") && !overlaps ? ".global.nc" : ".global";
  else if (overlaps) ptx_has_part(opcode, ".nc", &part);
  write_span(w, (ptx_span){opcode.begin, part.begin});
  gpxi_buffer_add_text(w->out, instead);
  write_span(w, (ptx_span){part.end, opcode.end});
}

static void write_statement(const void *user, const ptx_statement *statement) {
  const writer *w = user;
  if (ptx_is(statement->opcode, ".loc")) return;
  if (w->current == w->program->kernel &&
      (write_folded_load(w, statement) || write_indirect_load(w, statement) ||
       write_decided_comparison(w, statement) || write_known_quotient(w, statement) ||
       ptx_write_division(&w->values, statement, w->out)))
    return;
  if (ptx_is_empty(statement->opcode)) {
    write_words(w, statement->whole);
    gpxi_buffer_add_text(w->out, "\n");
    return;
  }
  write_words(w, statement->guard);
  if (!ptx_is_empty(statement->guard)) gpxi_buffer_add_text(w->out, " ");
  write_opcode(w, statement->opcode);
  write_words(w, statement->operands);
  gpxi_buffer_add_text(w->out, ";\n");
}

static void write_address_loads(const writer *w) {
  ptx_span body = w->current->item.body;
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&body));) {
    ptx_symbol *variable = ptx_program_resolve(w->program, w->current->unit, word);
    if (!variable || !variable->is_borrowed || variable->loaded_in == w->current) continue;
    variable->loaded_in = w->current;
    gpxi_buffer_printf(w->out, ".reg .b64 %%gpx_at_%.*s;\nld.const.u64 %%gpx_at_%.*s, [",
                       PTX_SPAN_ARGS(word), PTX_SPAN_ARGS(word));
    write_slot_name(w, variable);
    gpxi_buffer_add_text(w->out, "];\n");
  }
}

static void write_body(writer *w) {
  gpxi_buffer_add_text(w->out, "\n{\n");
  if (w->current == w->program->kernel) write_indirect_reads(w);
  if (w->current == w->program->kernel && (w->request->flags & GPX_VARIANT_OVERLAP))
    gpxi_buffer_add_text(w->out, "griddepcontrol.wait;\ngriddepcontrol.launch_dependents;\n");
  write_address_loads(w);
  /* Where nothing new is known, the compiler's choices stand. */
  bool may_gain = w->current == w->program->kernel && ptx_uses_known_values(&w->values);
  if (!may_gain || !ptx_unroll(&w->values, write_statement, w, w->out)) {
    ptx_span body = w->current->item.body;
    for (ptx_statement statement; ptx_next_statement(&body, &statement);)
      write_statement(w, &statement);
  }
  gpxi_buffer_add_text(w->out, "}\n");
}

/* The directive with its numbers, or an empty span at the end of `tuning`. */
static ptx_span find_directive(ptx_span tuning, const char *name) {
  ptx_span found;
  do found = ptx_next(&tuning);
  while (!ptx_is_empty(found) && !ptx_is(found, name));
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&tuning)) && *word.begin != '.';)
    found.end = word.end;
  return found;
}

static void write_kernel(writer *w) {
  const ptx_item *item = &w->current->item;
  const uint32_t *block = w->request->block, threads = w->request->max_block_threads;
  ptx_span tuning = item->tuning, old_bound = find_directive(tuning, ".maxntid");
  gpxi_buffer_add_text(w->out, ".visible ");
  if (!threads || !ptx_is_empty(find_directive(tuning, ".reqntid")) ||
      !ptx_is_empty(find_directive(tuning, ".maxnreg"))) {
    write_words(w, (ptx_span){item->linkage.end, tuning.end});
  } else {
    write_words(w, (ptx_span){item->linkage.end, old_bound.begin});
    write_words(w, (ptx_span){old_bound.end, tuning.end});
    if (block[0]) gpxi_buffer_printf(w->out, " .reqntid %u, %u, %u", block[0], block[1], block[2]);
    else gpxi_buffer_printf(w->out, " .maxntid %u, 1, 1", threads);
  }
  write_body(w);
}

static void write_declaration(const writer *w) {
  const ptx_item *item = &w->current->item;
  if (w->current->is_borrowed) {
    gpxi_buffer_add_text(w->out, ".visible .const .align 8 .u64 ");
    write_slot_name(w, w->current);
    gpxi_buffer_add_text(w->out, " = 1;\n"); /* so that it has room in the cubin */
    return;
  }
  if (ptx_is(item->linkage, ".extern")) write_span(w, item->linkage);
  if (item->kind == PTX_VARIABLE) {
    gpxi_buffer_add_text(w->out, " ");
    write_opcode(w, item->data.space);
    write_words(w, (ptx_span){item->data.space.end, item->body.end});
  } else {
    write_words(w, (ptx_span){item->linkage.end, item->tuning.end});
  }
  gpxi_buffer_add_text(w->out, ";\n");
}

static void write_header(const writer *w) {
  bool overlaps = w->request->flags & GPX_VARIANT_OVERLAP;
  uint32_t version = overlaps ? FIRST_OVERLAP_VERSION : 0;
  cuda_arch arch = {.number = overlaps ? FIRST_OVERLAP_ARCH : 0};
  for (const ptx_symbol *symbol = w->program->kernel; symbol; symbol = symbol->next_needed) {
    const ptx_unit *unit = symbol->unit;
    version = GPXI_MAX(version, unit->version);
    if (unit->arch.number > arch.number || unit->arch.suffix[0]) arch = unit->arch;
  }
  gpxi_buffer_printf(w->out, ".version %u.%u\n.target " ARCH_FORMAT "\n.address_size 64\n",
                     version / 100, version % 100, ARCH_ARGS(arch));
}

gpx_status ptx_rewrite(ptx_program *program, const gpx_variant_request *request, gpxi_buffer *out) {
  /* A kernel that requires a block has that one, whatever its launch says. */
  gpx_variant_request known = *request;
  if (!ptx_is_empty(find_directive(program->kernel->item.tuning, ".reqntid"))) {
    memset(known.block, 0, sizeof known.block);
    known.flags &= ~(uint32_t)GPX_VARIANT_SMALL_GRID;
  }
  writer w = {program, &known, out, NULL, {.kernel = &program->kernel->item, .request = &known}};
  GPXI_TRY(check_indirect_uses(&w));
  out->failed |= ptx_values_find(&w.values) != GPX_OK;
  write_header(&w);
  /* In the order of the text, which decides the layout of shared memory. */
  for (size_t i = 0; i < program->symbol_count; i++) {
    w.current = &program->symbols[i];
    if (w.current->is_needed && w.current != program->kernel) write_declaration(&w);
  }
  for (w.current = program->kernel->next_needed; w.current; w.current = w.current->next_needed) {
    if (!w.current->item.has_body) continue;
    write_words(&w, (ptx_span){w.current->item.linkage.end, w.current->item.tuning.end});
    write_body(&w);
  }
  w.current = program->kernel;
  write_kernel(&w);
  ptx_values_free(&w.values);
  return gpxi_buffer_status(out);
}
