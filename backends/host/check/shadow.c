#include "backends/host/check/shadow.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/check/order.h"

_Static_assert(RECORD_SITE_SHIFT + SITE_BITS == RECORD_THREAD_SHIFT, "a site must fit its field");

/* Another worker may still be reading the coarser cells, so they last as long as the line. */
typedef struct cell_array {
  struct cell_array *coarser;
  shadow_cell cells[];
} cell_array;

static cell_array *array_of(shadow_line *line) {
  shadow_cell *cells = PEEK(line->cells);
  if (!cells || cells == &line->whole) return NULL;
  return (cell_array *)((char *)cells - offsetof(cell_array, cells));
}

static size_t cell_count(const shadow_line *line, unsigned shift) {
  return ((line->bytes - (size_t)1) >> shift) + 1;
}

unsigned record_block_shift(const uint32_t grid[3]) {
  enum { LEAST_BLOCK_BITS = 4, MOST_BLOCK_BITS = 28 };
  uint64_t last = (uint64_t)grid[0] * grid[1] * grid[2] - 1;
  unsigned bits = LEAST_BLOCK_BITS;
  while (bits < MOST_BLOCK_BITS && last >> bits) bits++;
  return 64 - bits;
}

static void publish_view(shadow_line *line) {
  uint64_t size = line->unordered ? 0 : (line->cell_shift + UINT64_C(1)) << VIEW_SIZE_SHIFT;
  uint64_t view = line->operations[line->slot - 1] << VIEW_ID_SHIFT | size | line->slot;
  atomic_store_explicit(&line->view, view, memory_order_release);
}

void shadow_line_begin(shadow_line *line, size_t bytes, record write) {
  line->bytes = (uint16_t)GPXI_MIN(bytes, SHADOW_LINE_BYTES);
  line->cell_shift = SHADOW_LINE_SHIFT;
  line->slot = 1;
  POKE(line->whole.write, write);
  POKE(line->cells, &line->whole);
}

static unsigned slots_that_wrote(shadow_line *line) {
  shadow_cell *cells = PEEK(line->cells);
  unsigned slots = 0;
  for (size_t i = cell_count(line, line->cell_shift); i--;)
    slots |= 1u << record_slot(PEEK(cells[i].write));
  return slots;
}

static void forget_slots(shadow_line *line, unsigned slots) {
  shadow_cell *cells = PEEK(line->cells);
  for (size_t i = cell_count(line, line->cell_shift); i--;) {
    if (slots >> record_slot(PEEK(cells[i].write)) & 1) POKE(cells[i].write, WRITTEN_LONG_AGO);
    if (slots >> record_slot(PEEK(cells[i].reads[0])) & 1) POKE(cells[i].reads[0], 0);
    if (slots >> record_slot(PEEK(cells[i].reads[1])) & 1) POKE(cells[i].reads[1], 0);
  }
  for (unsigned slot = 1; slot < SLOTS; slot++)
    if (slots >> slot & 1) line->operations[slot - 1] = 0;
  line->unordered &= (uint8_t)~slots;
}

/* A race with a forgotten operation is missed. So those go first that this one comes after, and of
 * them those whose writes have all been replaced. */
static unsigned make_room(shadow_line *line) {
  unsigned others = ((1u << SLOTS) - 2) & ~(1u << line->slot);
  unsigned earlier = others & ~(unsigned)line->unordered;
  unsigned slots = earlier & ~slots_that_wrote(line);
  if (!slots) slots = earlier ? earlier : 1u << (line->slot % (SLOTS - 1) + 1);
  forget_slots(line, slots);
  return (unsigned)__builtin_ctz(slots);
}

void shadow_line_adopt(shadow_line *line, const check_operation *operation) {
  if (PEEK(line->view) >> VIEW_ID_SHIFT == operation->id) return;
  unsigned own = 0, vacant = 0;
  line->unordered = 0;
  for (unsigned slot = 1; slot < SLOTS; slot++) {
    uint64_t id = line->operations[slot - 1];
    if (!id) vacant = slot;
    else if (id == operation->id) own = slot;
    else if (!check_operation_follows(operation, id)) line->unordered |= (uint8_t)(1u << slot);
  }
  line->slot = (uint8_t)(own ? own : vacant ? vacant : make_room(line));
  line->operations[line->slot - 1] = operation->id;
  publish_view(line);
}

bool shadow_line_refine(shadow_line *line, unsigned shift) {
  if (shift >= line->cell_shift) return true;
  size_t count = cell_count(line, shift);
  cell_array *finer = malloc(sizeof *finer + count * sizeof(shadow_cell));
  if (!finer) return false;
  const shadow_cell *cells = PEEK(line->cells);
  for (size_t i = 0; i < count; i++)
    memcpy(&finer->cells[i], &cells[i >> (line->cell_shift - shift)], sizeof *cells);
  finer->coarser = array_of(line);
  atomic_store_explicit(&line->cells, finer->cells, memory_order_release);
  line->cell_shift = (uint8_t)shift;
  publish_view(line);
  return true;
}

void shadow_line_clear(shadow_line *line) {
  memset(PEEK(line->cells), 0, cell_count(line, line->cell_shift) * sizeof(shadow_cell));
}

void shadow_free(shadow_line *lines, size_t bytes) {
  for (size_t i = 0; lines && i < gpxi_ceil_div(bytes, SHADOW_LINE_BYTES); i++)
    for (cell_array *array = array_of(&lines[i]), *coarser; array; array = coarser) {
      coarser = array->coarser;
      free(array);
    }
  free(lines);
}
