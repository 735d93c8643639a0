/* Blocks are written in order, each with the merged states of the branches that reach it. A block
 * that none reaches is dropped. PTX's registers may be assigned many times, so a copy of a loop's
 * body needs only new labels. A loop is first written round after round, on trial. If that does not
 * end soon enough, it stays a loop, with all that it changes taken as unknown. If its rounds can
 * still be counted, that loop does several of them between two tests of its end. */
#include "backends/cuda/ptx_unroll.h"

#include <stdlib.h>

#include "backends/cuda/ptx_flow.h"

enum {
  /* In instructions whose results are not constants: for one loop, and for the whole kernel. */
  MOST_LOOP_COST = 2500,
  MOST_COST = 20000,
  MOST_ROUNDS = 256,
  /* For the rounds that share one test, and for the text that is written to count a loop's. */
  MOST_GROUP_COST = 640,
  MOST_GROUP_ROUNDS = 16,
  MOST_COUNTING_BYTES = 1 << 20,
  /* For a loop that may end early, or that is marked "nounroll", as the compilers mark the loops
   * that finish what their own unrolling has left over. */
  MOST_DOUBTFUL_ROUNDS = 8,
  MOST_STATE_VALUES = 1 << 23 /* registers times blocks, which bounds the time and the memory */
};

/* What has been tried in vain for a loop, and is not tried again for another copy of it. */
typedef struct failures {
  bool unrolling, counting;
} failures;

typedef struct walker {
  ptx_values *values;
  ptx_write_fn write;
  const void *user;
  gpxi_buffer *out;
  ptx_flow flow;
  size_t *copies;   /* for each block, the number in the label of its next copy */
  failures *failed; /* for each header */
  size_t cost, rolled_loops;
  size_t unrolled; /* the loop whose round is being written; none inside a loop that stays */
  size_t closed;   /* a loop that no thread leaves in the round that is being written */
} walker;

/* For each block, the state in which its next copy starts, or NULL while no branch leads there. */
typedef ptx_value **arrivals;

static void write_label(const walker *w, size_t block) {
  gpxi_buffer_printf(w->out, "$gpx_%zu_%zu", block, w->copies[block]);
}

static void begin_copy(const walker *w, size_t block) {
  write_label(w, block);
  gpxi_buffer_add_text(w->out, ":\n");
}

static void arrive(const walker *w, arrivals at, size_t block, const ptx_value *state) {
  if (at[block]) ptx_state_merge(w->values, at[block], state);
  else if (!(at[block] = ptx_state_new(w->values, state))) w->out->failed = true;
}

static ptx_value *take(arrivals at, size_t block) {
  ptx_value *state = at[block];
  at[block] = NULL;
  return state;
}

static void write_branch(const walker *w, arrivals at, ptx_span prefix, size_t to) {
  if (to == PTX_NO_BLOCK) {
    gpxi_buffer_add_text(w->out, "ret;\n");
    return;
  }
  gpxi_buffer_printf(w->out, "%.*s ", PTX_SPAN_ARGS(prefix));
  write_label(w, to);
  gpxi_buffer_add_text(w->out, ";\n");
  arrive(w, at, to, w->values->now);
}

static bool is_declaration(const ptx_step *step) {
  ptx_span opcode = step->statement.opcode;
  return !step->is_nested && ptx_starts_with(opcode, ".") && !ptx_is(opcode, ".pragma");
}

static void write_step(walker *w, const ptx_step *step, bool is_unrolled) {
  const ptx_statement *statement = &step->statement;
  ptx_value *state = w->values->now;
  if (step->is_nested) {
    w->values->now = NULL; /* its registers may hide others of the same name */
    w->write(w->user, statement);
    w->values->now = state;
    ptx_forget_written(w->values, statement);
    w->cost += !ptx_is_empty(statement->opcode) && *statement->opcode.begin != '.';
  } else if (ptx_is(statement->opcode, ".pragma")) {
    if (!is_unrolled) w->write(w->user, statement);
  } else if (!is_declaration(step) && ptx_guard_of(w->values, statement).high) {
    w->write(w->user, statement);
    w->cost += !ptx_execute(w->values, statement);
  }
}

static ptx_range is_branch_taken(const walker *w, const ptx_block *block) {
  if (!block->branch.opcode.begin) return ptx_exactly(0);
  if (w->closed != PTX_NO_BLOCK && block->next != PTX_NO_BLOCK) {
    if (!ptx_loop_contains(&w->flow, w->closed, block->target)) return ptx_exactly(0);
    if (!ptx_loop_contains(&w->flow, w->closed, block->next)) return ptx_exactly(1);
  }
  return ptx_guard_of(w->values, &block->branch);
}

/* Takes `state`. */
static void write_block(walker *w, arrivals at, size_t number, ptx_value *state) {
  const ptx_block *block = &w->flow.blocks[number];
  const ptx_statement *branch = &block->branch;
  bool is_unrolled = block->loop != PTX_NO_BLOCK && block->loop == w->unrolled;
  w->values->now = state;
  for (size_t i = block->first; i < block->end; i++) write_step(w, &w->flow.steps[i], is_unrolled);
  ptx_range is_taken = is_branch_taken(w, block);
  if (!ptx_is_exact(is_taken))
    write_branch(w, at, (ptx_span){branch->guard.begin, branch->opcode.end}, block->target);
  write_branch(w, at, ptx_span_of("bra"), is_taken.low ? block->target : block->next);
  w->values->now = NULL;
  free(state);
}

static void write_loop(walker *w, arrivals at, size_t header);

/* Writes what can be reached of the blocks after `first` that are in `loop`. */
static void write_rest(walker *w, arrivals at, size_t loop, size_t first) {
  for (size_t i = w->flow.blocks[first].place + 1; i < w->flow.order_count; i++) {
    size_t number = w->flow.order[i];
    const ptx_block *block = &w->flow.blocks[number];
    if (!at[number]) continue;
    if (block->loop == number && block->outer == loop) {
      write_loop(w, at, number);
    } else if (block->loop == loop) {
      begin_copy(w, number);
      w->copies[number]++;
      write_block(w, at, number, take(at, number));
    }
  }
}

static bool is_doubtful(const walker *w, arrivals at, size_t header) {
  for (size_t number = 0; number < w->flow.block_count; number++)
    if (at[number] && number != header) return true;
  const ptx_block *block = &w->flow.blocks[header];
  for (size_t i = block->first; i < block->end; i++)
    if (ptx_is(w->flow.steps[i].statement.opcode, ".pragma")) return true;
  return false;
}

static void write_round(walker *w, arrivals at, size_t header) {
  w->unrolled = header;
  begin_copy(w, header);
  w->copies[header]++;
  write_block(w, at, header, take(at, header));
  write_rest(w, at, header, header);
}

/* Returns whether the loop ended. Repeating a loop that stays inside it would gain nothing. */
static bool write_rounds(walker *w, arrivals at, size_t header) {
  size_t limit = GPXI_MIN(w->cost + MOST_LOOP_COST, MOST_COST), rolled_loops = w->rolled_loops;
  for (size_t round = 0; at[header]; round++) {
    if (round && (w->cost > limit || w->rolled_loops != rolled_loops || round == MOST_ROUNDS ||
                  (round >= MOST_DOUBTFUL_ROUNDS && is_doubtful(w, at, header))))
      return false;
    write_round(w, at, header);
  }
  return true;
}

/* The loop's exits are passed on to `at` only if it succeeds. Otherwise it leaves nothing. */
static bool try_unrolling(walker *w, arrivals at, size_t header, const ptx_value *state) {
  arrivals own = calloc(w->flow.block_count, sizeof *own);
  if (!own) return w->out->failed = true;
  const walker before = *w;
  size_t size = w->out->size;
  arrive(w, own, header, state);
  bool has_ended = write_rounds(w, own, header);
  for (size_t number = 0; number < w->flow.block_count; number++) {
    if (own[number] && has_ended) arrive(w, at, number, own[number]);
    free(own[number]);
  }
  free(own);
  if (has_ended) return true;
  *w = before;
  gpxi_buffer_truncate(w->out, size);
  return false;
}

/* How many rounds may share one test. That divides the number of rounds, and is 1 unless every
 * thread that enters in `state` and leaves does so in the last round. Nothing stays written. */
static size_t find_group(walker *w, size_t header, const ptx_value *state) {
  arrivals own = calloc(w->flow.block_count, sizeof *own);
  if (!own) return 1;
  const walker before = *w;
  size_t size = w->out->size, rounds = 0;
  arrive(w, own, header, state);
  for (; own[header] && !is_doubtful(w, own, header) && w->rolled_loops == before.rolled_loops &&
         !w->out->failed && w->out->size - size < MOST_COUNTING_BYTES;
       rounds++)
    write_round(w, own, header);
  size_t group = own[header] || w->rolled_loops != before.rolled_loops ? 1 : MOST_GROUP_ROUNDS;
  size_t room = before.cost < MOST_COST ? MOST_GROUP_COST : 0;
  while (group > 1 && (rounds % group || (w->cost - before.cost) * group > room * rounds)) group--;
  for (size_t number = 0; number < w->flow.block_count; number++) free(own[number]);
  free(own);
  *w = before;
  gpxi_buffer_truncate(w->out, size);
  return group;
}

static void forget_loops_writes(const walker *w, size_t header, ptx_value *state) {
  w->values->now = state;
  for (size_t number = 0; number < w->flow.block_count; number++) {
    const ptx_block *block = &w->flow.blocks[number];
    if (!ptx_loop_contains(&w->flow, header, number)) continue;
    for (size_t i = block->first; i < block->end; i++)
      ptx_forget_written(w->values, &w->flow.steps[i].statement);
  }
}

/* Takes `state`. The last round of the group branches back to the label of the first. */
static void write_rolled(walker *w, arrivals at, size_t header, ptx_value *state, size_t group) {
  size_t top = w->copies[header], around = w->closed;
  w->rolled_loops++;
  forget_loops_writes(w, header, state);
  at[header] = state;
  w->closed = header;
  while (--group && at[header]) write_round(w, at, header);
  w->closed = around;
  if (!at[header]) return;
  begin_copy(w, header);
  size_t last = w->copies[header];
  w->copies[header] = top;
  w->unrolled = PTX_NO_BLOCK;
  write_block(w, at, header, take(at, header));
  write_rest(w, at, header, header);
  w->copies[header] = last + 1;
  free(take(at, header));
}

static void write_loop(walker *w, arrivals at, size_t header) {
  size_t around = w->unrolled;
  failures *failed = &w->failed[header];
  ptx_value *state = take(at, header);
  begin_copy(w, header);
  w->copies[header]++;
  failed->unrolling = failed->unrolling || !try_unrolling(w, at, header, state);
  if (failed->unrolling) {
    size_t group = failed->counting ? 1 : find_group(w, header, state);
    failed->counting = group == 1;
    write_rolled(w, at, header, state, group);
  } else {
    free(state);
  }
  w->unrolled = around;
}

static void write_all(walker *w) {
  size_t count = w->flow.block_count;
  arrivals at = calloc(count, sizeof *at);
  ptx_value *state = ptx_state_new(w->values, NULL);
  w->copies = calloc(count, sizeof *w->copies);
  w->failed = calloc(count, sizeof *w->failed);
  if (at && state && w->copies && w->failed) {
    for (const ptx_step *step = w->flow.steps; step < w->flow.steps + w->flow.step_count; step++)
      if (is_declaration(step)) w->write(w->user, &step->statement);
    write_block(w, at, 0, state);
    write_rest(w, at, PTX_NO_BLOCK, 0);
  } else {
    w->out->failed = true;
    free(state);
  }
  free(at);
  free(w->copies);
  free(w->failed);
}

bool ptx_unroll(ptx_values *values, ptx_write_fn write, const void *user, gpxi_buffer *out) {
  walker w = {.values = values, .write = write, .user = user, .out = out};
  w.unrolled = w.closed = PTX_NO_BLOCK;
  gpx_status status = ptx_flow_read(values->kernel->body, &w.flow);
  bool is_understood =
      status == GPX_OK && values->numbers.count * w.flow.block_count <= MOST_STATE_VALUES;
  if (is_understood) write_all(&w);
  out->failed |= status == GPX_ERROR_OUT_OF_MEMORY;
  ptx_flow_free(&w.flow);
  return is_understood;
}
