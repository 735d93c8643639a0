#include "core/gemm/strategy.h"

#include <stdio.h>
#include <string.h>

enum { NUMBER_COUNT = offsetof(gpxi_strategy, algorithm) / sizeof(uint32_t) };

bool gpxi_strategy_equal(const gpxi_strategy *a, const gpxi_strategy *b) {
  return memcmp(a, b, offsetof(gpxi_strategy, algorithm)) == 0 &&
         strcmp(a->algorithm, b->algorithm) == 0;
}

bool gpxi_strategies_contain(const gpxi_strategies *list, const gpxi_strategy *strategy) {
  for (size_t i = 0; i < list->count; i++)
    if (gpxi_strategy_equal(&list->items[i], strategy)) return true;
  return false;
}

void gpxi_strategies_add(gpxi_strategies *list, const gpxi_strategy *strategy) {
  if (gpxi_strategies_contain(list, strategy)) return;
  if (gpxi_reserve(&list->items, &list->capacity, list->count + 1, sizeof *strategy) == GPX_OK)
    list->items[list->count++] = *strategy;
  else list->failed = true;
}

GPX_PRINTF(3, 4)
static void append_if(bool wanted, char name[GPXI_STRATEGY_NAME_SIZE], const char *format, ...) {
  if (!wanted) return;
  size_t length = strlen(name);
  va_list args;
  va_start(args, format);
  vsnprintf(name + length, GPXI_STRATEGY_NAME_SIZE - length, format, args);
  va_end(args);
}

static void name_tiling(const gpxi_tiling *t, char name[GPXI_STRATEGY_NAME_SIZE]) {
  append_if(true, name, " tile=%ux%u %s=%ux%ux%u unroll=%u", t->tile[GPXI_M], t->tile[GPXI_N],
            t->matrix_unit ? "mma-warps" : "threads", t->lanes[GPXI_M], t->lanes[GPXI_N],
            t->lanes[GPXI_K], t->unroll);
  append_if(t->batch_lanes > 1, name, " batch=%u", t->batch_lanes);
  append_if(t->stages, name, " stages=%u", t->stages);
  append_if(t->split > 1, name, " %s=%u", t->cluster ? "cluster" : "split", t->split);
  append_if(t->prefetch, name, " prefetch");
}

static void name_packing(const gpxi_packing *w, char name[GPXI_STRATEGY_NAME_SIZE]) {
  const char *operands = gpx_type_name((gpx_type)w->operand_type);
  const char *product = gpx_type_name((gpx_type)w->product_type);
  append_if(w->copy[0] || w->copy[1], name, " copy=%s%s", w->copy[0] ? "A" : "",
            w->copy[1] ? "B" : "");
  if (operands) append_if(true, name, ":%s", operands);
  append_if(w->pad[0] || w->pad[1] || w->pad[2], name, " pad=%s%s%s", w->pad[GPXI_M] ? "m" : "",
            w->pad[GPXI_N] ? "n" : "", w->pad[GPXI_K] ? "k" : "");
  if (product) append_if(true, name, " via=%s", product);
  append_if(w->panel_kib, name, " panel=%uK", w->panel_kib);
  append_if(w->own_epilogue, name, " +epilogue");
}

void gpxi_strategy_name(const gpxi_strategy *strategy, char name[GPXI_STRATEGY_NAME_SIZE]) {
  static const char *const kinds[] = {"vendor", "generated", "general", "no product"};
  snprintf(name, GPXI_STRATEGY_NAME_SIZE, "%s",
           strategy->kind < GPXI_COUNT(kinds) ? kinds[strategy->kind] : "unknown");
  if (strategy->kind == GPXI_STRATEGY_GENERATED) name_tiling(&strategy->tiling, name);
  append_if(*strategy->algorithm, name, " algorithm=%s", strategy->algorithm);
  name_packing(&strategy->packing, name);
}

void gpxi_strategy_write(gpxi_buffer *out, const gpxi_strategy *strategy) {
  uint32_t numbers[NUMBER_COUNT];
  memcpy(numbers, strategy, sizeof numbers);
  gpxi_write_u64(out, NUMBER_COUNT);
  for (size_t i = 0; i < NUMBER_COUNT; i++) gpxi_write_u32(out, numbers[i]);
  gpxi_write_string(out, strategy->algorithm);
}

/* One from a release with other parameters reads as the vendor's default. */
void gpxi_strategy_read(gpxi_reader *in, gpxi_strategy *strategy) {
  uint32_t numbers[NUMBER_COUNT] = {0};
  size_t count = gpxi_read_count(in, sizeof *numbers);
  for (size_t i = 0; i < count; i++) numbers[i % NUMBER_COUNT] = gpxi_read_u32(in);
  const char *algorithm = gpxi_read_string(in);
  *strategy = (gpxi_strategy){0};
  if (count != NUMBER_COUNT) return;
  memcpy(strategy, numbers, sizeof numbers);
  snprintf(strategy->algorithm, sizeof strategy->algorithm, "%s", algorithm);
}
