#include "core/runtime/graph/replay.h"

#include <stdlib.h>

#include "core/base/log.h"
#include "core/runtime/graph/graph.h"
#include "core/runtime/op/walk.h"

enum {
  /* Past these, further batches are queued one operation at a time. */
  MAX_GRAPHS = 4096,
  MAX_OPS_IN_GRAPHS = 1 << 18
};

struct gpxi_replay {
  gpxi_sink sink;
  gpxi_graph_context context;
  bool available;
  gpxi_batch pending;
  size_t thunk_capacity, word_at_capacity, word_capacity;
  gpxi_map graphs; /* by their thunks */
  size_t ops_in_graphs;

  size_t pieces;         /* graphs and lone operations of this run so far */
  gpxi_graph *latest;    /* of those; NULL for a lone operation */
  gpxi_graph *whole_run; /* the latest run's only piece, if the variables are still the same */
};

static gpx_status queue_each(gpxi_frame *frame, const gpxi_batch *batch) {
  for (size_t i = 0; i < batch->count; i++)
    GPXI_TRY(gpxi_in_order.take(&gpxi_in_order, frame, gpxi_batch_op(batch, i)));
  return GPX_OK;
}

static gpx_status launch(gpxi_frame *frame, gpxi_graph *graph) {
  bool queued = false;
  GPXI_TRY(gpxi_graph_launch(graph, frame, &queued));
  return queued ? GPX_OK : queue_each(frame, &graph->batch);
}

/* Puts out the graph of the pending operations, brought up to them, or NULL. */
static gpx_status find_graph(gpxi_replay *replay, gpxi_graph **graph) {
  const gpxi_batch *batch = &replay->pending;
  size_t key_size = batch->count * sizeof *batch->thunks;
  *graph = batch->count < GPXI_MIN_GRAPH_OPS
               ? NULL
               : gpxi_map_get(&replay->graphs, batch->thunks, key_size);
  if (*graph) gpxi_graph_set_words(*graph, batch->words);
  if (*graph || batch->count < GPXI_MIN_GRAPH_OPS || replay->graphs.count == MAX_GRAPHS ||
      replay->ops_in_graphs > MAX_OPS_IN_GRAPHS)
    return GPX_OK;
  GPXI_TRY(gpxi_graph_create(batch, &replay->context, graph));
  gpx_status status = gpxi_map_put(&replay->graphs, batch->thunks, key_size, *graph);
  if (status == GPX_OK) replay->ops_in_graphs += batch->count;
  else gpxi_graph_release(*graph);
  return status;
}

static gpx_status cut(gpxi_sink *sink, gpxi_frame *frame) {
  gpxi_replay *replay = (gpxi_replay *)sink;
  if (!replay->pending.count) return GPX_OK;
  replay->pieces++;
  GPXI_TRY(find_graph(replay, &replay->latest));
  GPXI_TRY(replay->latest ? launch(frame, replay->latest) : queue_each(frame, &replay->pending));
  replay->pending.count = replay->pending.word_count = 0;
  return GPX_OK;
}

static gpx_status append(gpxi_replay *replay, gpxi_op op) {
  gpxi_batch *b = &replay->pending;
  size_t words = op.thunk->word_count;
  GPXI_TRY(gpxi_reserve(&b->thunks, &replay->thunk_capacity, b->count + 1, sizeof *b->thunks));
  GPXI_TRY(gpxi_reserve(&b->word_at, &replay->word_at_capacity, b->count + 1, sizeof *b->word_at));
  GPXI_TRY(
      gpxi_reserve(&b->words, &replay->word_capacity, b->word_count + words + 1, sizeof *b->words));
  memcpy(&b->words[b->word_count], op.words, words * sizeof *op.words);
  b->thunks[b->count] = op.thunk;
  b->word_at[b->count++] = (uint32_t)b->word_count;
  b->word_count += words;
  return GPX_OK;
}

static gpx_status take(gpxi_sink *sink, gpxi_frame *frame, gpxi_op op) {
  gpxi_replay *replay = (gpxi_replay *)sink;
  bool splits =
      op.thunk->info.kind == GPX_THUNK_CALL &&
      !(gpxi_thunk_ready(op.thunk, frame->device)->handler->flags & GPX_HANDLER_CAPTURABLE);
  if (splits || replay->pending.count == GPXI_MAX_BATCH) GPXI_TRY(cut(sink, frame));
  if (!splits) return append(replay, op);
  replay->pieces++;
  replay->latest = NULL;
  return gpxi_in_order.take(&gpxi_in_order, frame, op);
}

static gpx_status create(const gpxi_frame *frame, gpxi_replay **replay) {
  gpxi_replay *r = *replay = calloc(1, sizeof **replay);
  if (!r) return gpxi_no_memory();
  r->sink = (gpxi_sink){take, cut};
  r->context.device = frame->device;
  r->context.allocation_count = frame->allocation_count;
  r->available = gpxi_graphs_find(frame->device, &r->context.graphs) == GPX_OK;
  if (!r->available) gpxi_log(GPX_LOG_INFO, "programs run without graphs: %s", gpx_last_error());
  return GPX_OK;
}

gpx_status gpxi_replay_run(gpxi_replay **replay, gpxi_frame *frame) {
  if (!*replay) GPXI_TRY(create(frame, replay));
  gpxi_replay *r = *replay;
  if (!r->available) return gpxi_walk(frame, &gpxi_in_order);
  if (r->whole_run) return launch(frame, r->whole_run);
  r->pieces = r->pending.count = r->pending.word_count = 0;
  GPXI_TRY(gpxi_walk(frame, &r->sink));
  if (r->pieces == 1) r->whole_run = r->latest;
  return GPX_OK;
}

void gpxi_replay_forget_run(gpxi_replay *replay) {
  if (replay) replay->whole_run = NULL;
}

static void release_graph(void *graph) { gpxi_graph_release(graph); }

void gpxi_replay_release(gpxi_replay *replay) {
  if (!replay) return;
  gpxi_map_clear(&replay->graphs, release_graph);
  gpx_stream_release(replay->context.recording);
  free(replay->pending.thunks);
  free(replay->pending.word_at);
  free(replay->pending.words);
  free(replay);
}
