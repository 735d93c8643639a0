#include "backends/host/check/operands.h"

#include "backends/host/check/access.h"
#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"

/* From its first byte to its last. A site's number is its kind of access where there is no code. */
static check_access whole_of(check_worker *w, const check_operand *operand) {
  const gpxi_region *rows = &operand->rows;
  unsigned kind = operand->kind & ~(unsigned)OPERAND_MAY_BE_HOSTS;
  check_access whole = {(uintptr_t)rows->start, rows->run_bytes, kind, kind, NULL};
  for (size_t i = 0; i < GPXI_COUNT(rows->axes); i++)
    whole.bytes += (rows->axes[i].count - 1) * rows->axes[i].pitch;
  check_settle(w);
  whole.region = check_worker_find_region(w, whole.address);
  w->operand = operand->name;
  w->operand_bytes = whole.bytes;
  return whole;
}

static bool is_inside(const check_access *whole) {
  return whole->region && check_region_holds(whole->region, whole->address, whole->bytes) &&
         !PEEK(whole->region->is_freed);
}

static bool is_in_bounds(check_worker *w, const check_operand *operand) {
  check_access whole = whole_of(w, operand);
  if (is_inside(&whole)) return true;
  bool is_hosts = !whole.region || whole.region->kind == REGION_REGISTERED;
  if (is_hosts && (operand->kind & OPERAND_MAY_BE_HOSTS)) {
    if (check_is_mapped(whole.address, whole.bytes)) return true;
    whole.region = NULL;
    if (check_is_mapped(whole.address, 1)) whole.address += whole.bytes - 1;
  }
  findings_note_stray(w, &whole, false);
  return false;
}

static void trace_rows(check_worker *w, const check_operand *operand) {
  check_access whole = whole_of(w, operand), row = whole;
  if (!is_inside(&whole) || !whole.region->lines) return;
  gpxi_region rows = operand->rows;
  for (size_t i = 0; i < GPXI_COUNT(rows.axes); i++) {
    if (rows.axes[i].pitch == rows.run_bytes) rows.run_bytes *= rows.axes[i].count;
    else if (rows.axes[i].pitch) continue;
    rows.axes[i].count = 1;
  }
  row.bytes = rows.run_bytes;
  unwritten_part unwritten = {0};
  for (size_t j = 0; j < rows.axes[1].count; j++)
    for (size_t i = 0; i < rows.axes[0].count; i++) {
      row.address = whole.address + i * rows.axes[0].pitch + j * rows.axes[1].pitch;
      check_trace_access(w, &row, &unwritten);
    }
  check_judge_read(w, &whole, unwritten);
}

bool check_operands(check_worker *w, const check_operand *operands, size_t count) {
  for (size_t i = 0; (check_kinds & GPXI_CHECK_BOUNDS) && i < count; i++)
    if (!is_in_bounds(w, &operands[i])) return false;
  for (size_t i = 0; i < count; i++) trace_rows(w, &operands[i]);
  return true;
}
