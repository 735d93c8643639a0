/* Gives each temporary that reaches memory its room in one arena. Those whose lives do not overlap
 * share room. */
#include <stdlib.h>

#include "core/codegen/arena.h"
#include "core/program/passes/lowering.h"

enum { ALIGNMENT = 256 };

/* Of a buffer, in indices of operations. */
typedef struct life {
  bool is_used;
  size_t first, last;
  /* While `is_fresh`, it has been used only in the block in which it was first overwritten, so no
   * round of a loop around that block needs it from the round before. */
  bool is_fresh;
  size_t block_depth, block_end;
  size_t first_with_loops; /* the start of the outermost loop around its first use */
  struct life *leader;     /* a union-find forest of the buffers that are swapped together */
  gpxi_ir_op *declaration;
  struct life *next_born, *next_ended;
} life;

typedef struct moment {
  life *born, *ended;
} moment;

typedef struct packer {
  gpxi_lowering *lowering;
  life *lives;     /* by symbol id */
  moment *moments; /* by operation, and one for the end */
  const gpxi_ir_op *loops[GPXI_MAX_LOOP_DEPTH];
  size_t depth;
} packer;

static void note_use(packer *p, const gpxi_ir_op *op, const gpxi_use *use) {
  const gpxi_ir_op *ops = p->lowering->entry.ops;
  life *of = &p->lives[use->view->buffer->id];
  size_t at = (size_t)(op - ops);
  if (!of->is_used) {
    of->is_used = true;
    of->is_fresh = use->overwrites;
    of->first = at;
    of->first_with_loops = p->depth ? (size_t)(p->loops[0] - ops) : at;
    of->block_depth = p->depth;
    of->block_end = p->depth ? p->loops[p->depth - 1]->partner : SIZE_MAX;
  }
  of->is_fresh &= at < of->block_end && op->kind != GPXI_OP_SWAP;
  if (!of->is_fresh) of->first = of->first_with_loops;
  size_t outermost = of->is_fresh ? of->block_depth : 0;
  of->last = p->depth > outermost ? p->loops[outermost]->partner : at;
}

static life *leader_of(life *member) {
  for (; member->leader; member = member->leader)
    if (member->leader->leader) member->leader = member->leader->leader;
  return member;
}

static void find_lives(packer *p) {
  gpxi_ir_entry *entry = &p->lowering->entry;
  for (gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++) {
    if (op->kind == GPXI_OP_TEMP) p->lives[op->target->symbol->id].declaration = op;
    for (const gpxi_zeroing *z = op->zeroes; z; z = z->next)
      note_use(p, op, &(gpxi_use){.view = gpxi_view_of(p->lowering, z->temporary->node)});
    if (op->kind == GPXI_OP_REPEAT) p->loops[p->depth++] = op;
    if (op->kind == GPXI_OP_END && p->depth) p->depth--;
    for (size_t i = 0; i < op->use_count; i++) note_use(p, op, &op->uses[i]);
    if (op->kind != GPXI_OP_SWAP) continue;
    life *first = leader_of(&p->lives[op->target->symbol->id]);
    life *second = leader_of(&p->lives[op->value->symbol->id]);
    if (first != second) second->leader = first;
  }
}

/* Swapped buffers stand for each other's memory, so all of it lives while any of them does. An
 * argument's contents are needed at the end. */
static void join_swapped_lives(packer *p) {
  const gpxi_ir_entry *entry = &p->lowering->entry;
  for (size_t id = 0; id < entry->symbol_count; id++) {
    life *member = &p->lives[id], *leader = leader_of(member);
    bool is_argument = entry->symbols[id]->kind == GPXI_SYMBOL_ARGUMENT;
    leader->first = GPXI_MIN(leader->first, member->first);
    leader->last = GPXI_MAX(leader->last, is_argument ? entry->op_count : member->last);
  }
}

static void place_temporaries(packer *p) {
  gpxi_lowering *lowering = p->lowering;
  for (size_t id = lowering->entry.symbol_count; id-- > 0;) {
    life *temp = &p->lives[id];
    if (!temp->is_used || !temp->declaration) continue;
    moment *first = &p->moments[leader_of(temp)->first], *last = &p->moments[leader_of(temp)->last];
    temp->next_born = first->born;
    temp->next_ended = last->ended;
    first->born = last->ended = temp;
  }
  gpxi_arena arena = {0};
  bool shares = !(lowering->flags & GPX_LOWER_UNOPTIMIZED);
  for (const moment *now = p->moments; now <= p->moments + lowering->entry.op_count; now++) {
    for (life *temp = now->born; temp; temp = temp->next_born) {
      gpxi_ir_op *op = temp->declaration;
      const gpxi_view *view = gpxi_view_of(lowering, op->target);
      uint64_t bytes = (uint64_t)GPXI_MAX(view->count->high, 0) * gpx_type_size(view->buffer->type);
      op->placed = true;
      op->room.bytes = gpxi_round_up(bytes, ALIGNMENT);
      op->room.offset = gpxi_arena_take(&arena, op->room.bytes);
    }
    for (const life *temp = now->ended; shares && temp; temp = temp->next_ended)
      gpxi_arena_give_back(
          &arena, (gpxi_range){temp->declaration->room.offset, temp->declaration->room.bytes});
  }
  lowering->arena_bytes = arena.size;
}

gpx_status gpxi_pass_pack_temporaries(gpxi_lowering *lowering) {
  life *lives = calloc(lowering->entry.symbol_count + 1, sizeof *lives);
  moment *moments = calloc(lowering->entry.op_count + 1, sizeof *moments);
  packer p = {.lowering = lowering, .lives = lives, .moments = moments};
  bool ready = lives && moments;
  if (ready) {
    find_lives(&p);
    join_swapped_lives(&p);
    place_temporaries(&p);
  }
  free(lives);
  free(moments);
  return ready ? GPX_OK : gpxi_no_memory();
}
