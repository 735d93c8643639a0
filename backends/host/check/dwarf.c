#include "backends/host/check/dwarf.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/rewrite/tokens.h"

/* The standard's numbers, without their prefix DW_. */
enum { TAG_COMPILE_UNIT = 0x11, TAG_INLINED_SUBROUTINE = 0x1d };
enum {
  AT_STMT_LIST = 0x10,
  AT_LOW_PC = 0x11,
  AT_HIGH_PC = 0x12,
  AT_RANGES = 0x55,
  AT_CALL_COLUMN = 0x57,
  AT_CALL_FILE = 0x58,
  AT_CALL_LINE = 0x59,
  AT_COUNT
};
enum {
  FORM_ADDR = 1,
  FORM_BLOCK2 = 3,
  FORM_BLOCK4 = 4,
  FORM_STRING = 8,
  FORM_BLOCK = 9,
  FORM_BLOCK1 = 10,
  FORM_SDATA = 13,
  FORM_UDATA = 15,
  FORM_REF_UDATA = 21,
  FORM_EXPRLOC = 24,
  FORM_FLAG_PRESENT = 25
};
enum {
  LNS_EXTENDED,
  LNS_COPY,
  LNS_ADVANCE_PC,
  LNS_ADVANCE_LINE,
  LNS_SET_FILE,
  LNS_SET_COLUMN,
  LNS_CONST_ADD_PC = 8,
  LNS_FIXED_ADVANCE_PC
};
enum { LNE_END_SEQUENCE = 1, LNE_SET_ADDRESS = 2 };

enum { DWARF_VERSION = 4, MAX_ABBREVIATIONS = 4096 };

static uint64_t read_fixed(gpxi_reader *in, size_t bytes) {
  uint64_t value = 0;
  const void *data = gpxi_read_bytes(in, bytes);
  if (data) memcpy(&value, data, bytes);
  return value;
}

static uint64_t read_leb128(gpxi_reader *in, bool is_signed) {
  uint64_t value = 0, byte = 0x80;
  unsigned shift = 0;
  for (; byte & 0x80; shift += 7) {
    byte = read_fixed(in, 1);
    if (shift < 64) value |= (byte & 0x7f) << shift;
  }
  return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t read_unsigned(gpxi_reader *in) { return read_leb128(in, false); }

static const char *read_text(gpxi_reader *in) {
  const char *text = gpxi_read_bytes(in, in->failed ? 1 : strnlen(in->next, in->left) + 1);
  return text ? text : "";
}

static gpxi_reader read_part(gpxi_reader *in, uint64_t bytes) {
  const char *part = gpxi_read_bytes(in, bytes);
  return part ? (gpxi_reader){part, bytes, false} : (gpxi_reader){.failed = true};
}

static bool has_more(const gpxi_reader *in) { return in->left && !in->failed; }

static gpxi_reader open_section(const elf_file *file, const char *name, uint64_t offset) {
  elf_section section;
  if (!elf_find_section(file, name, &section) || offset >= section.contents.size)
    return (gpxi_reader){.failed = true};
  return (gpxi_reader){(const char *)section.contents.data + offset, section.contents.size - offset,
                       false};
}

static gpx_status add_span(dwarf_table *table, dwarf_span span) {
  if (span.begin >= span.end || !span.line) return GPX_OK;
  GPXI_TRY(gpxi_reserve(&table->spans, &table->capacity, table->count + 1, sizeof span));
  table->spans[table->count++] = span;
  return GPX_OK;
}

/* How the opcodes of a line table are to be read. */
typedef struct line_header {
  uint64_t instruction_bytes, line_range, opcode_base;
  int64_t line_base;
  const uint8_t *operand_counts;
} line_header;

static gpx_status read_files(gpxi_reader *in, gpxi_strings *files) {
  gpxi_strings folders = {0};
  for (const char *folder; *(folder = read_text(in));) gpxi_strings_add(&folders, folder);
  for (const char *name; *(name = read_text(in));) {
    uint64_t folder = read_unsigned(in) - 1;
    read_unsigned(in);
    read_unsigned(in);
    if (folder < folders.count && *name != '/' && strcmp(folders.items[folder], ".") != 0)
      gpxi_strings_addf(files, "%s/%s", folders.items[folder], name);
    else gpxi_strings_add(files, name);
  }
  files->failed |= folders.failed;
  gpxi_strings_free(&folders);
  return gpxi_strings_status(files);
}

typedef enum row_effect { NO_ROW, NEW_ROW, END_OF_SEQUENCE } row_effect;

static row_effect run_extended_opcode(gpxi_reader *in, dwarf_span *row) {
  gpxi_reader operands = read_part(in, read_unsigned(in));
  uint64_t opcode = read_fixed(&operands, 1);
  if (opcode == LNE_SET_ADDRESS) row->begin = read_fixed(&operands, sizeof(uint64_t));
  return opcode == LNE_END_SEQUENCE ? END_OF_SEQUENCE : NO_ROW;
}

static row_effect run_opcode(gpxi_reader *in, const line_header *h, dwarf_span *row) {
  uint64_t opcode = read_fixed(in, 1);
  if (opcode >= h->opcode_base) {
    row->begin += (opcode - h->opcode_base) / h->line_range * h->instruction_bytes;
    row->line += (uint32_t)(h->line_base + (int64_t)((opcode - h->opcode_base) % h->line_range));
    return NEW_ROW;
  }
  switch (opcode) {
  case LNS_EXTENDED: return run_extended_opcode(in, row);
  case LNS_COPY: return NEW_ROW;
  case LNS_ADVANCE_PC: row->begin += read_unsigned(in) * h->instruction_bytes; break;
  case LNS_ADVANCE_LINE: row->line += (uint32_t)read_leb128(in, true); break;
  case LNS_SET_FILE: row->file = (uint32_t)read_unsigned(in); break;
  case LNS_SET_COLUMN: row->column = (uint32_t)read_unsigned(in); break;
  case LNS_CONST_ADD_PC:
    row->begin += (UINT8_MAX - h->opcode_base) / h->line_range * h->instruction_bytes;
    break;
  case LNS_FIXED_ADVANCE_PC: row->begin += read_fixed(in, 2); break;
  default:
    for (unsigned i = 0; i < h->operand_counts[opcode - 1]; i++) read_unsigned(in);
  }
  return NO_ROW;
}

/* clang gives line 0 to code that it has merged, which is then counted to the row before it. */
static gpx_status read_rows(gpxi_reader *in, const line_header *h, dwarf_table *table) {
  const dwarf_span first = {.file = 1, .line = 1, .depth = UINT32_MAX};
  dwarf_span row = first, previous = {0};
  while (has_more(in)) {
    row_effect effect = run_opcode(in, h, &row);
    if (effect == NO_ROW || (effect == NEW_ROW && !row.line)) continue;
    previous.end = row.begin;
    GPXI_TRY(add_span(table, previous));
    previous = effect == NEW_ROW ? row : (dwarf_span){0};
    if (effect == END_OF_SEQUENCE) row = first;
  }
  return GPX_OK;
}

static gpx_status read_line_table(gpxi_reader section, dwarf_table *table) {
  gpxi_reader in = read_part(&section, gpxi_read_u32(&section));
  uint64_t version = read_fixed(&in, 2);
  gpxi_reader head = read_part(&in, gpxi_read_u32(&in));
  line_header h = {.instruction_bytes = read_fixed(&head, 1)};
  gpxi_read_bytes(&head, version == DWARF_VERSION ? 2 : 1);
  h.line_base = (int64_t)(read_fixed(&head, 1) ^ 0x80) - 0x80;
  h.line_range = read_fixed(&head, 1);
  h.opcode_base = read_fixed(&head, 1);
  h.operand_counts = gpxi_read_bytes(&head, h.opcode_base - 1);
  if (version > DWARF_VERSION || !h.line_range || !h.operand_counts) return GPX_OK;
  GPXI_TRY(read_files(&head, &table->files));
  return read_rows(&in, &h, table);
}

/* A number, or 0 for a form that holds anything else. */
static uint64_t read_form(gpxi_reader *in, uint64_t form) {
  static const uint8_t sizes[] = {
      [FORM_ADDR] = 8, [5] = 2,  [6] = 4,  [7] = 8,  [11] = 1, [12] = 1, [14] = 4,
      [16] = 4,        [17] = 1, [18] = 2, [19] = 4, [20] = 8, [23] = 4, [32] = 8};
  if (form < GPXI_COUNT(sizes) && sizes[form]) return read_fixed(in, sizes[form]);
  switch (form) {
  case FORM_SDATA:
  case FORM_UDATA:
  case FORM_REF_UDATA: return read_leb128(in, form == FORM_SDATA);
  case FORM_STRING: read_text(in); break;
  case FORM_BLOCK1: read_part(in, read_fixed(in, 1)); break;
  case FORM_BLOCK2: read_part(in, read_fixed(in, 2)); break;
  case FORM_BLOCK4: read_part(in, read_fixed(in, 4)); break;
  case FORM_BLOCK:
  case FORM_EXPRLOC: read_part(in, read_unsigned(in)); break;
  case FORM_FLAG_PRESENT: break;
  default: in->failed = true;
  }
  return 0;
}

typedef struct entry {
  uint64_t tag, values[AT_COUNT];
  bool has_children, has_ranges;
} entry;

/* `in` may be NULL, which only skips the abbreviation. */
static entry read_entry(gpxi_reader *abbreviation, gpxi_reader *in) {
  entry e = {.tag = read_unsigned(abbreviation)};
  e.has_children = read_fixed(abbreviation, 1);
  for (;;) {
    uint64_t name = read_unsigned(abbreviation), form = read_unsigned(abbreviation);
    if (!name) return e;
    uint64_t value = in ? read_form(in, form) : 0;
    if (name == AT_HIGH_PC && form != FORM_ADDR) value += e.values[AT_LOW_PC];
    if (name < AT_COUNT) e.values[name] = value;
    e.has_ranges |= name == AT_RANGES;
  }
}

static gpx_status add_call(const elf_file *file, const entry *e, uint64_t base, uint32_t depth,
                           dwarf_table *table) {
  dwarf_span span = {e->values[AT_LOW_PC],
                     e->values[AT_HIGH_PC],
                     (uint32_t)e->values[AT_CALL_FILE],
                     (uint32_t)e->values[AT_CALL_LINE],
                     (uint32_t)e->values[AT_CALL_COLUMN],
                     depth};
  if (!e->has_ranges) return add_span(table, span);
  for (gpxi_reader in = open_section(file, ".debug_ranges", e->values[AT_RANGES]);;) {
    uint64_t begin = gpxi_read_u64(&in), end = gpxi_read_u64(&in);
    if (!begin && !end) return GPX_OK;
    span.begin = base + begin;
    span.end = base + end;
    if (begin == UINT64_MAX) base = end;
    else GPXI_TRY(add_span(table, span));
  }
}

static gpx_status read_entries(const elf_file *file, gpxi_reader *in,
                               const gpxi_reader *abbreviations, dwarf_table *table) {
  uint64_t base = 0;
  for (uint32_t depth = 0; has_more(in);) {
    uint64_t code = read_unsigned(in);
    if (code >= MAX_ABBREVIATIONS) break;
    if (!code) {
      depth--;
      continue;
    }
    gpxi_reader abbreviation = abbreviations[code];
    entry e = read_entry(&abbreviation, in);
    if (e.tag == TAG_INLINED_SUBROUTINE) GPXI_TRY(add_call(file, &e, base, depth, table));
    if (e.tag == TAG_COMPILE_UNIT) {
      base = e.values[AT_LOW_PC];
      GPXI_TRY(read_line_table(open_section(file, ".debug_line", e.values[AT_STMT_LIST]), table));
    }
    depth += e.has_children;
  }
  return GPX_OK;
}

/* A module has one unit, beside which the assembler may describe the stubs of the hooks. */
static gpxi_reader largest_unit(const elf_file *file) {
  gpxi_reader largest = {.failed = true};
  for (gpxi_reader in = open_section(file, ".debug_info", 0); has_more(&in);) {
    gpxi_reader unit = read_part(&in, gpxi_read_u32(&in));
    if (read_fixed(&unit, 2) == DWARF_VERSION && unit.left > largest.left) largest = unit;
  }
  return largest;
}

gpx_status dwarf_read(const elf_file *file, dwarf_table *table) {
  gpxi_reader unit = largest_unit(file);
  gpxi_reader in = open_section(file, ".debug_abbrev", gpxi_read_u32(&unit));
  gpxi_read_bytes(&unit, 1); /* the size of an address */
  gpxi_reader *abbreviations = calloc(MAX_ABBREVIATIONS, sizeof *abbreviations);
  if (!abbreviations) return gpxi_no_memory();
  for (uint64_t code; (code = read_unsigned(&in)) && code < MAX_ABBREVIATIONS;) {
    abbreviations[code] = in;
    read_entry(&in, NULL);
  }
  gpx_status status = read_entries(file, &unit, abbreviations, table);
  free(abbreviations);
  return status;
}

void dwarf_free(dwarf_table *table) {
  gpxi_strings_free(&table->files);
  free(table->spans);
}

static bool is_users_file(const char *path) {
  return !strstr(path, DIALECT_FOLDER) && !strstr(path, "/include/c++/") &&
         !strstr(path, "/lib/clang/") && !gpxi_starts_with(path, "/usr/include/");
}

bool dwarf_find_users_place(const dwarf_table *table, uint64_t address, source_place *place) {
  const dwarf_span *users = NULL, *outermost = NULL;
  for (size_t i = 0; i < table->count; i++) {
    const dwarf_span *s = &table->spans[i];
    if (address - s->begin >= s->end - s->begin || s->file - 1 >= table->files.count) continue;
    if (!outermost || s->depth < outermost->depth) outermost = s;
    if ((!users || s->depth > users->depth) && is_users_file(table->files.items[s->file - 1]))
      users = s;
  }
  const dwarf_span *found = users ? users : outermost;
  *place = (source_place){0};
  if (found)
    *place = (source_place){table->files.items[found->file - 1], found->line, found->column};
  return users != NULL;
}
