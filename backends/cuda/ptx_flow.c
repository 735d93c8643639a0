#include "backends/cuda/ptx_flow.h"

#include <stdlib.h>

#include "core/base/map.h"

enum { MOST_BLOCKS = 4096 };

static gpx_status add_block(ptx_flow *flow) {
  if (flow->block_count == MOST_BLOCKS) return GPX_ERROR_UNSUPPORTED;
  GPXI_TRY(gpxi_reserve(&flow->blocks, &flow->block_capacity, flow->block_count + 1,
                        sizeof *flow->blocks));
  flow->blocks[flow->block_count++] = (ptx_block){.first = flow->step_count,
                                                  .end = flow->step_count,
                                                  .target = PTX_NO_BLOCK,
                                                  .next = PTX_NO_BLOCK,
                                                  .place = PTX_NO_BLOCK,
                                                  .loop = PTX_NO_BLOCK,
                                                  .outer = PTX_NO_BLOCK};
  return GPX_OK;
}

static gpx_status end_block(ptx_flow *flow, bool goes_on) {
  if (goes_on) flow->blocks[flow->block_count - 1].next = flow->block_count;
  return add_block(flow);
}

static gpx_status add_step(ptx_flow *flow, const ptx_statement *statement, bool is_nested) {
  GPXI_TRY(
      gpxi_reserve(&flow->steps, &flow->step_capacity, flow->step_count + 1, sizeof *flow->steps));
  flow->steps[flow->step_count++] = (ptx_step){*statement, is_nested};
  flow->blocks[flow->block_count - 1].end = flow->step_count;
  return GPX_OK;
}

static bool is_instruction(const ptx_statement *statement, const char *name) {
  ptx_span opcode = statement->opcode;
  return ptx_starts_with(opcode, name) &&
         (ptx_length(opcode) == strlen(name) || opcode.begin[strlen(name)] == '.');
}

/* `labels` gives the block that each label starts, which is never the first. */
static gpx_status add_outer_statement(ptx_flow *flow, const ptx_statement *statement,
                                      gpxi_map *labels) {
  bool is_guarded = !ptx_is_empty(statement->guard);
  if (ptx_is_empty(statement->opcode)) {
    ptx_span label = ptx_peek(statement->whole);
    GPXI_TRY(end_block(flow, true));
    return gpxi_map_put(labels, label.begin, ptx_length(label),
                        (void *)(uintptr_t)(flow->block_count - 1));
  }
  if (is_instruction(statement, "bra")) {
    flow->blocks[flow->block_count - 1].branch = *statement;
    return end_block(flow, is_guarded);
  }
  GPXI_TRY(add_step(flow, statement, false));
  bool is_last = is_instruction(statement, "ret") || is_instruction(statement, "exit");
  return is_last && !is_guarded ? end_block(flow, false) : GPX_OK;
}

static gpx_status read_blocks(ptx_span body, ptx_flow *flow, gpxi_map *labels) {
  GPXI_TRY(add_block(flow));
  size_t depth = 0;
  for (ptx_statement statement; ptx_next_statement(&body, &statement);) {
    bool closes = ptx_is(statement.whole, "}");
    if (is_instruction(&statement, "brx") || ptx_is(statement.opcode, ".branchtargets") ||
        (closes && !depth))
      return GPX_ERROR_UNSUPPORTED;
    depth += ptx_is(statement.whole, "{");
    GPXI_TRY(depth ? add_step(flow, &statement, true)
                   : add_outer_statement(flow, &statement, labels));
    depth -= closes;
  }
  return GPX_OK;
}

static size_t block_of(const gpxi_map *labels, const ptx_statement *branch) {
  ptx_span label = ptx_peek(branch->operands);
  return (uintptr_t)gpxi_map_get(labels, label.begin, ptx_length(label));
}

static gpx_status find_targets(ptx_flow *flow, const gpxi_map *labels) {
  for (ptx_block *block = flow->blocks; block < flow->blocks + flow->block_count; block++)
    if (block->branch.opcode.begin && !(block->target = block_of(labels, &block->branch)))
      return GPX_ERROR_UNSUPPORTED;
  for (const ptx_step *step = flow->steps; step < flow->steps + flow->step_count; step++)
    if (is_instruction(&step->statement, "bra") && block_of(labels, &step->statement))
      return GPX_ERROR_UNSUPPORTED; /* it leaves its braces */
  return GPX_OK;
}

/* Adds the blocks in post-order. The branch comes first, so that the reverse follows the text. */
static void visit(ptx_flow *flow, size_t number) {
  if (number == PTX_NO_BLOCK || flow->blocks[number].place != PTX_NO_BLOCK) return;
  flow->blocks[number].place = 0;
  visit(flow, flow->blocks[number].target);
  visit(flow, flow->blocks[number].next);
  flow->order[flow->order_count++] = number;
}

static void put_in_order(ptx_flow *flow) {
  visit(flow, 0);
  for (size_t low = 0, high = flow->order_count - 1; low < high; low++, high--) {
    size_t number = flow->order[low];
    flow->order[low] = flow->order[high];
    flow->order[high] = number;
  }
  for (size_t i = 0; i < flow->order_count; i++) flow->blocks[flow->order[i]].place = i;
}

static bool is_in(const ptx_flow *flow, size_t number, size_t loop) {
  return number != PTX_NO_BLOCK && flow->blocks[number].loop == loop;
}

/* A loop is its header and the later blocks that lead back to that. Outer loops are marked first.
 */
static gpx_status mark_loop(ptx_flow *flow, size_t header) {
  ptx_block *first = &flow->blocks[header];
  first->outer = first->loop;
  first->loop = header;
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = flow->order_count; --i > first->place;) {
      ptx_block *block = &flow->blocks[flow->order[i]];
      if (block->loop == header ||
          !(is_in(flow, block->target, header) || is_in(flow, block->next, header)))
        continue;
      if (block->loop != first->outer) return GPX_ERROR_UNSUPPORTED;
      block->loop = header;
      grew = true;
    }
  }
  for (size_t i = 0; i < first->place; i++) {
    const ptx_block *block = &flow->blocks[flow->order[i]];
    if ((block->target != header && is_in(flow, block->target, header)) ||
        (block->next != header && is_in(flow, block->next, header)))
      return GPX_ERROR_UNSUPPORTED;
  }
  return GPX_OK;
}

static gpx_status find_loops(ptx_flow *flow) {
  for (size_t i = 0; i < flow->order_count; i++) {
    size_t number = flow->order[i];
    bool is_header = false;
    for (size_t later = i; later < flow->order_count; later++) {
      const ptx_block *block = &flow->blocks[flow->order[later]];
      is_header |= block->target == number || block->next == number;
    }
    if (is_header) GPXI_TRY(mark_loop(flow, number));
  }
  return GPX_OK;
}

gpx_status ptx_flow_read(ptx_span body, ptx_flow *flow) {
  gpxi_map labels = {0};
  gpx_status status = read_blocks(body, flow, &labels);
  if (status == GPX_OK) status = find_targets(flow, &labels);
  gpxi_map_clear(&labels, NULL);
  GPXI_TRY(status);
  flow->order = calloc(flow->block_count, sizeof *flow->order);
  if (!flow->order) return gpxi_no_memory();
  put_in_order(flow);
  return find_loops(flow);
}

void ptx_flow_free(ptx_flow *flow) {
  free(flow->steps);
  free(flow->blocks);
  free(flow->order);
}

bool ptx_loop_contains(const ptx_flow *flow, size_t loop, size_t block) {
  size_t around = flow->blocks[block].loop;
  while (around != PTX_NO_BLOCK && around != loop) around = flow->blocks[around].outer;
  return around == loop;
}
