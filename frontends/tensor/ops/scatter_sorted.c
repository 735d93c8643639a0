/* A scatter whose updates are sorted by the element that they go to. One thread then applies each
 * run of equal keys, for one lane. If the body is associative, aligned groups of RADIX updates,
 * groups of those and so on are combined beforehand, so that even the longest run takes few steps.
 */
#include "frontends/tensor/ops/scatter.h"

enum { RADIX_BITS = 4, RADIX = 1 << RADIX_BITS };

typedef enum grouping { UNGROUPED, BY_BODY, BY_SUM } grouping;

typedef struct runs {
  scatter_axes lanes;
  int64_t count;
  array keys;    /* positions in the operand, or its size for an update that is dropped */
  array sources; /* positions in the updates */
  array groups;  /* level by level, each lane of each group; unwritten unless it has one key */
  grouping grouping;
} runs;

static grouping grouping_of(const scatter *z) {
  const ir_region *body = z->op->regions;
  ir_opcode operation = ops_operation_of(body);
  if (z->sum_type || operation == IR_SUBTRACT) return BY_SUM;
  bool replaces = body->result_count == 1 && body->results[0] == body->args[1];
  return replaces || operation != IR_OPCODE_COUNT ? BY_BODY : UNGROUPED;
}

static const char *dropped_key(kernel *k, const scatter *z) {
  return scatter_size(k, z, ir_element_count(z->op->results[0]->type));
}

static void sort_updates(const scatter *z, runs *r) {
  scatter_axes items = scatter_select(z, SCATTER_BATCH | SCATTER_INDEX, SCATTER_OVERLAP);
  array arrays[4];
  for (size_t i = 0; i < 4; i++) arrays[i] = steps_scratch(z->s, z->position, items.size);
  kernel *k = kernel_begin(z->s);
  kernel_name(k, "scatter_keys");
  const char *i = kernel_index_text(k, kernel_for_each(k, items.size));
  scatter_place at = scatter_step(k, z, SCATTER_ORIGIN, &items, i);
  const char *inside = scatter_follow(k, z, &at), *dropped = dropped_key(k, z);
  kernel_line(k, "%s[%s] = %s ? %s : %s;", kernel_array(k, arrays[0], GPX_ACCESS_WRITE), i, inside,
              at.in[IN_OPERAND], dropped);
  kernel_line(k, "%s[%s] = %s;", kernel_array(k, arrays[1], GPX_ACCESS_WRITE), i,
              at.in[IN_UPDATES]);
  kernel_launch_each(k);
  ops_sort(z->s, &(sorting){1, items.size, items.size, 2, arrays, arrays + 2, NULL});
  r->count = items.size;
  r->keys = arrays[2];
  r->sources = arrays[3];
}

/* Opens a loop over `count` items and the lanes. It defines `item`, `lane` and `lanes`. */
static scatter_place for_each_lane(kernel *k, const scatter *z, const runs *r, int64_t count) {
  const char *t = kernel_type(k, z->position);
  const char *i = kernel_index_text(k, kernel_for_each(k, count * r->lanes.size));
  kernel_line(k, "const %s lanes = %s;", t,
              r->lanes.size > 1 ? scatter_size(k, z, r->lanes.size) : "1");
  kernel_line(k, "const %s item = (%s)%s / lanes, lane = (%s)%s %% lanes;", t, t, i, t, i);
  return scatter_step(k, z, SCATTER_ORIGIN, &r->lanes, "lane");
}

static const char *sorted_update(kernel *k, const scatter *z, const runs *r, size_t which,
                                 scatter_place lane, const char *item) {
  const char *at =
      kernel_variable(k, z->position, "%s[%s] + %s", kernel_array(k, r->sources, GPX_ACCESS_READ),
                      item, lane.in[IN_UPDATES]);
  return scatter_read(k, z, 1 + which, at);
}

/* Writes the level whose groups have `span` updates, from the one below if that is not empty. */
static void combine_groups(const scatter *z, const runs *r, int64_t span, array below,
                           array level) {
  kernel *k = kernel_begin(z->s);
  kernel_name(k, "scatter_groups");
  scatter_place lane = for_each_lane(k, z, r, r->count / span);
  const char *keys = kernel_array(k, r->keys, GPX_ACCESS_READ), *size = kernel_parameter(k, span);
  const char *sum = kernel_variable(k, level.type, "%s()", kernel_type(k, level.type));
  kernel_line(k, "if (%s[item * %s] != %s[(item + 1) * %s - 1]) continue;", keys, size, keys, size);
  kernel_open(k, "for (u32 part = 0; part < %d; part++)", RADIX);
  const char *at = kernel_variable(k, z->position, "item * %d + part", RADIX);
  const char *x = below.count ? kernel_variable(k, level.type, "%s[%s * lanes + lane]",
                                                kernel_array(k, below, GPX_ACCESS_READ), at)
                              : sorted_update(k, z, r, 0, lane, at);
  x = kernel_format(k, "to<%s>(%s)", kernel_type(k, level.type), x);
  const char *next = kernel_format(k, "op_add(%s, %s)", sum, x);
  if (r->grouping == BY_BODY) kernel_apply(k, z->op->regions, (const char *[]){sum, x}, &next);
  kernel_line(k, "%s = part ? %s : %s;", sum, next, x);
  kernel_close(k);
  kernel_line(k, "%s[item * lanes + lane] = %s;", kernel_array(k, level, GPX_ACCESS_READ_WRITE),
              sum);
  kernel_launch_each(k);
}

static void combine_levels(const scatter *z, runs *r) {
  int64_t total = 0;
  for (int64_t groups = r->count / RADIX; groups; groups /= RADIX) total += groups;
  gpx_type type = z->sum_type ? z->sum_type : z->op->results[0]->type.element;
  r->groups = steps_scratch(z->s, type, total * r->lanes.size);
  array below = array_part(r->groups, 0, 0);
  for (int64_t span = RADIX; span <= r->count; span *= RADIX) {
    array level = array_part(below, below.count, r->count / span * r->lanes.size);
    combine_groups(z, r, span, below, level);
    below = level;
  }
}

/* Applies the largest group that starts at `next` and lies in the run, if there is one. */
static void apply_group(kernel *k, const scatter *z, const runs *r, const char *keys) {
  const char *t = kernel_type(k, z->position);
  kernel_line(k, "%s level = 0, bits = 0;", t);
  kernel_open(k,
              "for (u64 span = %d; !(next & (span - 1)) && span <= count - next &&"
              " %s[next + span - 1] == key; span *= %d)",
              RADIX, keys, RADIX);
  kernel_line(k, "level += bits ? count >> bits : 0;");
  kernel_line(k, "bits += %d;", RADIX_BITS);
  kernel_close(k);
  kernel_open(k, "if (bits)");
  z->texts[1] = kernel_variable(k, r->groups.type, "%s[(level + (next >> bits)) * lanes + lane]",
                                kernel_array(k, r->groups, GPX_ACCESS_READ));
  scatter_combine(k, z);
  kernel_line(k, "next += ((%s)1 << bits) - 1;", t);
  kernel_line(k, "continue;");
  kernel_close(k);
}

static void apply_runs(const scatter *z, const runs *r) {
  kernel *k = kernel_begin(z->s);
  kernel_name(k, "scatter_runs");
  scatter_place lane = for_each_lane(k, z, r, r->count);
  const char *t = kernel_type(k, z->position), *keys = kernel_array(k, r->keys, GPX_ACCESS_READ);
  kernel_line(k, "const %s count = %s, key = %s[item];", t, scatter_size(k, z, r->count), keys);
  kernel_line(k, "if (key == %s || (item && %s[item - 1] == key)) continue;", dropped_key(k, z),
              keys);
  const char *target = kernel_variable(k, z->position, "key + %s", lane.in[IN_OPERAND]);
  scatter_load(k, z, target);
  kernel_open(k, "for (%s next = item; next < count && %s[next] == key; next++)", t, keys);
  if (r->grouping != UNGROUPED) apply_group(k, z, r, keys);
  for (size_t i = 0; i < z->count; i++)
    z->texts[z->count + i] = sorted_update(k, z, r, i, lane, "next");
  scatter_combine(k, z);
  kernel_close(k);
  scatter_store(k, z, target);
  kernel_launch_each(k);
}

void scatter_by_sorting(const scatter *z) {
  runs r = {.lanes = scatter_select(z, SCATTER_LANE, 0), .grouping = grouping_of(z)};
  sort_updates(z, &r);
  if (r.grouping != UNGROUPED) combine_levels(z, &r);
  apply_runs(z, &r);
}
