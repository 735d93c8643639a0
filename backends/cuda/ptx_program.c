#include "backends/cuda/ptx_program.h"

#include <stdlib.h>

#include "backends/cuda/constants.h"
#include "backends/cuda/ptx.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_UNSUPPORTED, __VA_ARGS__)

static bool is_definition(const ptx_item *item) {
  return item->kind == PTX_VARIABLE ? !ptx_is(item->linkage, ".extern") : item->has_body;
}

static void note_directive(ptx_unit *unit, const ptx_item *item) {
  ptx_span words = item->body, word;
  if (ptx_is(item->name, ".target"))
    while (!ptx_is_empty(word = ptx_next(&words))) unit->is_debug |= ptx_is(word, "debug");
  if (!ptx_is(item->name, ".version")) return;
  word = ptx_next(&words);
  const char *dot = memchr(word.begin, '.', ptx_length(word));
  uint64_t major, minor;
  if (dot && ptx_number((ptx_span){word.begin, dot}, &major) &&
      ptx_number((ptx_span){dot + 1, word.end}, &minor))
    unit->version = (uint32_t)(major * 100 + minor);
}

static gpx_status read_unit(ptx_program *program, ptx_unit *unit) {
  gpx_image image = {unit->text.data, unit->text.size};
  if (!image.size) return GPX_OK;
  GPXI_TRY(ptx_arch(image, &unit->arch)); /* which also checks its form */
  ptx_span text = ptx_text(image);
  for (ptx_item item; !ptx_is_empty(ptx_peek(text)) && ptx_next_item(&text, &item);) {
    if (item.kind == PTX_DIRECTIVE) {
      note_directive(unit, &item);
      continue;
    }
    GPXI_TRY(gpxi_reserve(&program->symbols, &program->symbol_capacity, program->symbol_count + 1,
                          sizeof *program->symbols));
    program->symbols[program->symbol_count++] = (ptx_symbol){.item = item, .unit = unit};
  }
  return GPX_OK;
}

/* The linker's order: a strong definition, a weak one, a declaration. */
static int strength(const ptx_symbol *symbol) {
  const ptx_item *item = &symbol->item;
  if (!is_definition(item)) return 0;
  return ptx_is(item->linkage, ".weak") || ptx_is(item->linkage, ".common") ? 1 : 2;
}

static ptx_symbol *named(const gpxi_map *map, ptx_span name) {
  return gpxi_map_get(map, name.begin, ptx_length(name));
}

static gpx_status enter(gpxi_map *map, ptx_symbol *symbol) {
  ptx_span name = symbol->item.name;
  const ptx_symbol *rival = named(map, name);
  if (rival && strength(rival) >= strength(symbol)) return GPX_OK;
  return gpxi_map_put(map, name.begin, ptx_length(name), symbol);
}

ptx_symbol *ptx_program_resolve(const ptx_program *program, const ptx_unit *unit, ptx_span name) {
  ptx_symbol *own = named(&unit->names, name);
  return own && !ptx_is_empty(own->item.linkage) ? named(&program->exported, name) : own;
}

/* How many different things of this name the linked program has. */
static size_t count_namesakes(const ptx_program *program, ptx_span name, ptx_symbol **found) {
  *found = named(&program->exported, name);
  size_t count = *found != NULL;
  for (size_t i = 0; i < program->unit_count; i++) {
    ptx_symbol *own = named(&program->units[i].names, name);
    if (!own || !ptx_is_empty(own->item.linkage)) continue;
    *found = own;
    count++;
  }
  return count;
}

static void need(ptx_program *program, ptx_symbol *symbol) {
  if (symbol->is_needed) return;
  symbol->is_needed = true;
  if (program->last_needed) program->last_needed->next_needed = symbol;
  program->last_needed = symbol;
}

/* Code has another address in the variant, so none may be taken or followed. */
static gpx_status need_operands(ptx_program *program, const ptx_unit *unit, ptx_span operands,
                                bool is_call) {
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&operands));) {
    ptx_symbol *symbol = ptx_program_resolve(program, unit, word);
    if (!symbol) continue;
    if (symbol->item.kind == PTX_KERNEL || (symbol->item.kind == PTX_FUNCTION && !is_call))
      return REFUSE("it takes the address of the function %.*s", PTX_SPAN_ARGS(word));
    if (ptx_is(ptx_peek(operands), "["))
      return REFUSE("it indexes %.*s in a way that is not understood", PTX_SPAN_ARGS(word));
    need(program, symbol);
  }
  return GPX_OK;
}

static bool mentions(ptx_span text, const char *part) {
  return memmem(text.begin, ptx_length(text), part, strlen(part)) != NULL;
}

static gpx_status check_statement(const ptx_program *program, const ptx_statement *statement) {
  ptx_span opcode = statement->opcode;
  if (ptx_is(opcode, ".callprototype") || ptx_is(opcode, ".calltargets"))
    return REFUSE("it makes an indirect or virtual call");
  if (ptx_is(opcode, ".global") || ptx_is(opcode, ".const"))
    return REFUSE("it declares a variable inside a function's assembly");
  if (ptx_starts_with(opcode, "isspacep") && ptx_has_part(opcode, ".const", NULL))
    return REFUSE("it asks whether an address is in constant memory");
  /* It counts on the registers that the kernel starts with, which a variant's bounds change. */
  if (ptx_starts_with(opcode, "setmaxnreg")) return REFUSE("it changes its number of registers");
  /* A cluster's size can be an attribute of the loaded function, which a variant would lack. */
  bool uses_clusters = mentions(statement->operands, "%cluster") ||
                       mentions(statement->operands, "%ncluster") ||
                       mentions(statement->operands, "%is_explicit_cluster") ||
                       ptx_has_part(opcode, ".cluster", NULL) || ptx_starts_with(opcode, "mapa");
  if (uses_clusters && !mentions(program->kernel->item.tuning, ".reqnctapercluster"))
    return REFUSE("it uses clusters whose size is set at run time");
  return GPX_OK;
}

static gpx_status visit_function(ptx_program *program, const ptx_symbol *function) {
  const ptx_item *item = &function->item;
  if (!item->has_body) {
    static const char *const from_driver[] = {"vprintf", "malloc", "free", "__assertfail"};
    for (size_t i = 0; i < GPXI_COUNT(from_driver); i++)
      if (ptx_is(item->name, from_driver[i])) return GPX_OK;
    return REFUSE("it calls %.*s, for which there is no PTX", PTX_SPAN_ARGS(item->name));
  }
  if (function->unit->is_debug) return REFUSE("it was compiled for debugging");
  if (!ptx_equal(function->unit->options, program->kernel->unit->options))
    return REFUSE("it calls %.*s, which was compiled with other options",
                  PTX_SPAN_ARGS(item->name));
  ptx_span body = item->body;
  for (ptx_statement statement; ptx_next_statement(&body, &statement);) {
    GPXI_TRY(check_statement(program, &statement));
    if (ptx_starts_with(statement.opcode, ".")) continue;
    GPXI_TRY(need_operands(program, function->unit, statement.operands,
                           ptx_starts_with(statement.opcode, "call")));
  }
  return GPX_OK;
}

static gpx_status visit_variable(ptx_program *program, ptx_symbol *variable) {
  const ptx_item *item = &variable->item;
  ptx_span name = item->name, space = item->data.space, initialiser = item->body;
  if (ptx_is(space, ".shared")) return GPX_OK;
  if (!(ptx_is(space, ".global") || ptx_is(space, ".const")) || mentions(item->data.type, "ref") ||
      !is_definition(item) || ptx_is(ptx_peek(initialiser), ","))
    return REFUSE("its variable %.*s cannot be shared", PTX_SPAN_ARGS(name));

  if (symbol_is_compiler_constant(name.begin, ptx_length(name), item->data.size)) {
    /* One that points to others is shared like a variable; the rest are simply repeated. */
    ptx_span word;
    do word = ptx_next(&initialiser);
    while (!ptx_is_empty(word) && !ptx_program_resolve(program, variable->unit, word));
    if (ptx_is_empty(word)) return GPX_OK;
  }
  ptx_symbol *namesake;
  variable->is_borrowed = true;
  if (count_namesakes(program, name, &namesake) == 1) return GPX_OK;
  return REFUSE("several files have a variable named %.*s", PTX_SPAN_ARGS(name));
}

/* A variant takes its dimensions from the launch, so a directive that gives them another meaning
 * would make it wrong. Only those that are known not to are accepted. */
static gpx_status check_directives(const ptx_item *kernel) {
  static const char *const harmless[] = {
      ".maxnreg", ".maxntid",         ".reqntid",           ".minnctapersm",  ".maxnctapersm",
      ".pragma",  ".explicitcluster", ".reqnctapercluster", ".maxclusterrank"};
  ptx_span tuning = kernel->tuning;
  if (mentions(tuning, ".blocksareclusters"))
    return REFUSE("it has __block_size__, so its launches count clusters and not blocks");
  if (mentions(tuning, ".explicitcluster") && !mentions(tuning, ".reqnctapercluster"))
    return REFUSE("it uses clusters whose size is set at run time");
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&tuning));) {
    bool is_harmless = *word.begin != '.';
    for (size_t i = 0; i < GPXI_COUNT(harmless); i++) is_harmless |= ptx_is(word, harmless[i]);
    if (!is_harmless) return REFUSE("its directive %.*s is not understood", PTX_SPAN_ARGS(word));
  }
  return GPX_OK;
}

gpx_status ptx_program_link(ptx_program *program, const char *kernel) {
  for (size_t i = 0; i < program->unit_count; i++) GPXI_TRY(read_unit(program, &program->units[i]));
  for (size_t i = 0; i < program->symbol_count; i++) {
    ptx_symbol *symbol = &program->symbols[i];
    GPXI_TRY(enter(&symbol->unit->names, symbol));
    if (!ptx_is_empty(symbol->item.linkage)) GPXI_TRY(enter(&program->exported, symbol));
  }
  size_t count = count_namesakes(program, ptx_span_of(kernel), &program->kernel);
  if (count > 1) return REFUSE("several files have a kernel of its name");
  if (!count || program->kernel->item.kind != PTX_KERNEL || !program->kernel->item.has_body)
    return REFUSE("there is no PTX for it");

  GPXI_TRY(check_directives(&program->kernel->item));
  need(program, program->kernel);
  for (ptx_symbol *symbol = program->kernel; symbol; symbol = symbol->next_needed)
    GPXI_TRY(symbol->item.kind == PTX_VARIABLE ? visit_variable(program, symbol)
                                               : visit_function(program, symbol));
  return GPX_OK;
}

void ptx_program_free(ptx_program *program) {
  for (size_t i = 0; i < program->unit_count; i++) {
    gpxi_buffer_free(&program->units[i].text);
    gpxi_map_clear(&program->units[i].names, NULL);
  }
  gpxi_map_clear(&program->exported, NULL);
  free(program->units);
  free(program->symbols);
}
