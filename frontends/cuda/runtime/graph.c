#include "frontends/cuda/runtime/graph.h"

#include <stdlib.h>

static rt_handles handles = RT_HANDLES(rt_graph);

static bool has(const rt_nodes *nodes, size_t place) {
  for (size_t i = 0; i < nodes->count; i++)
    if (nodes->items[i] == place) return true;
  return false;
}

cudaError_t rt_nodes_add(rt_nodes *nodes, size_t place) {
  if (has(nodes, place)) return cudaSuccess;
  RT_TRY(rt_error_of(
      gpxi_reserve(&nodes->items, &nodes->capacity, nodes->count + 1, sizeof *nodes->items)));
  nodes->items[nodes->count++] = place;
  return cudaSuccess;
}

cudaError_t rt_nodes_add_all(rt_nodes *nodes, const rt_nodes *more) {
  for (size_t i = 0; i < more->count; i++) RT_TRY(rt_nodes_add(nodes, more->items[i]));
  return cudaSuccess;
}

cudaError_t rt_graph_create(rt_graph **graph) {
  *graph = rt_handle_create(&handles);
  if (!*graph) return rt_no_memory();
  rt_handle_publish(&handles, *graph);
  return cudaSuccess;
}

static void destroy_node(rt_node *node) {
  rt_work_release(node->kept);
  free(node->after.items);
  free(node);
}

void rt_graph_destroy(rt_graph *graph) {
  for (size_t i = 0; i < graph->count; i++) destroy_node(graph->nodes[i]);
  free(graph->nodes);
  free(graph->order);
  rt_handle_destroy(&handles, graph);
}

cudaError_t rt_graph_check(const rt_graph *graph) {
  if (rt_handle_is_live(&handles, graph)) return cudaSuccess;
  return rt_fail(cudaErrorInvalidValue, "%p is not a graph, or it was destroyed",
                 (const void *)graph);
}

cudaError_t rt_graph_append(rt_graph *graph, const rt_nodes *after, rt_kept_work *kept) {
  static _Atomic uint64_t ids;
  rt_node *node = malloc(sizeof *node);
  if (!node) {
    rt_work_release(kept);
    return rt_no_memory();
  }
  *node = (rt_node){.graph = graph, .place = graph->count, .id = ++ids, .kept = kept};
  cudaError_t error = rt_nodes_add_all(&node->after, after);
  if (!error)
    error = rt_error_of(
        gpxi_reserve(&graph->nodes, &graph->capacity, graph->count + 1, sizeof(rt_node *)));
  if (error) destroy_node(node);
  else graph->nodes[graph->count++] = node;
  return error;
}

static cudaError_t places_of(const rt_graph *graph, const cudaGraphNode_t *nodes, size_t count,
                             rt_nodes *places) {
  RT_TRY(rt_graph_check(graph));
  RT_REQUIRE(nodes || !count);
  for (size_t i = 0; i < count; i++) {
    if (!nodes[i] || nodes[i]->graph != graph || has(places, nodes[i]->place))
      return rt_fail(cudaErrorInvalidValue, "dependency %zu is repeated, or not of this graph", i);
    RT_TRY(rt_nodes_add(places, nodes[i]->place));
  }
  return cudaSuccess;
}

cudaError_t rt_graph_add(cudaGraphNode_t *node, rt_graph *graph, const cudaGraphNode_t *after,
                         size_t count, rt_kept_work *kept) {
  rt_nodes places = {0};
  cudaError_t error = node ? places_of(graph, after, count, &places)
                           : rt_fail(cudaErrorInvalidValue, "the node's address is NULL");
  if (error) rt_work_release(kept);
  else error = rt_graph_append(graph, &places, kept);
  if (!error) *node = graph->nodes[graph->count - 1];
  free(places.items);
  return error;
}

cudaError_t rt_graph_add_work(cudaGraphNode_t *node, rt_graph *graph, const cudaGraphNode_t *after,
                              size_t count, const rt_work *work) {
  rt_kept_work *kept;
  RT_TRY(rt_work_keep(work, 0, &kept));
  return rt_graph_add(node, graph, after, count, kept);
}

static cudaError_t clone_graph(rt_graph **copy, const rt_graph *graph) {
  RT_REQUIRE(copy);
  RT_TRY(rt_graph_check(graph));
  RT_TRY(rt_graph_create(copy));
  for (size_t i = 0; i < graph->count; i++) {
    const rt_node *node = graph->nodes[i];
    cudaError_t error = rt_graph_append(*copy, &node->after, rt_work_retain(node->kept));
    if (error) {
      rt_graph_destroy(*copy);
      return error;
    }
    (*copy)->nodes[i]->id = node->id;
  }
  return cudaSuccess;
}

/* A depth-first search without recursion. The nodes on its path stand at the far end of `order`,
 * and `progress` counts the dependencies of each that it has looked at, from 1. */
static bool sort(rt_graph *graph, size_t *progress) {
  const size_t finished = SIZE_MAX;
  size_t *order = graph->order, sorted = 0, top = graph->count;
  for (size_t start = 0; start < graph->count; start++) {
    if (progress[start]) continue;
    progress[order[--top] = start] = 1;
    while (top < graph->count) {
      size_t place = order[top];
      const rt_nodes *after = &graph->nodes[place]->after;
      if (progress[place] > after->count) {
        top++;
        progress[order[sorted++] = place] = finished;
        continue;
      }
      size_t earlier = after->items[progress[place]++ - 1];
      if (!progress[earlier]) progress[order[--top] = earlier] = 1;
      else if (progress[earlier] != finished) return false;
    }
  }
  return true;
}

cudaError_t rt_graph_freeze(const rt_graph *graph, rt_graph **frozen) {
  RT_TRY(clone_graph(frozen, graph));
  size_t *progress = calloc(graph->count + 1, sizeof *progress);
  (*frozen)->order = calloc(graph->count + 1, sizeof *(*frozen)->order);
  cudaError_t error = progress && (*frozen)->order ? cudaSuccess : rt_no_memory();
  if (!error && !sort(*frozen, progress))
    error = rt_fail(cudaErrorInvalidValue, "the graph's dependencies form a cycle");
  free(progress);
  if (error) rt_graph_destroy(*frozen);
  return error;
}

static gpx_status queue_nodes(gpx_stream *stream, const void *payload) {
  const rt_graph *graph = *(rt_graph *const *)payload;
  for (size_t i = 0; i < graph->count; i++) {
    const rt_work *work = &graph->nodes[graph->order[i]]->kept->work;
    if (work->queue) GPXI_TRY(work->queue(stream, work->payload));
  }
  return GPX_OK;
}

cudaError_t rt_graph_as_work(rt_graph *const *frozen, rt_work *work) {
  *work = (rt_work){cudaGraphNodeTypeGraph, queue_nodes, frozen, sizeof(rt_graph *),
                    .can_be_recorded = true};
  for (size_t i = 0; i < (*frozen)->count; i++) {
    const rt_work *part = &(*frozen)->nodes[i]->kept->work;
    if (part->device && work->device && part->device != work->device)
      return rt_fail(cudaErrorNotSupported, "a graph's kernels must all be for one device");
    if (part->device) work->device = part->device;
    if (part->queue && !part->can_be_recorded) work->can_be_recorded = false;
  }
  return cudaSuccess;
}

static void release_child(const void *payload) { rt_graph_destroy(*(rt_graph *const *)payload); }

static cudaError_t add_child(cudaGraphNode_t *node, rt_graph *graph, const cudaGraphNode_t *after,
                             size_t count, const rt_graph *child) {
  rt_graph *frozen;
  rt_work work;
  rt_kept_work *kept;
  RT_TRY(rt_graph_freeze(child, &frozen));
  cudaError_t error = rt_graph_as_work(&frozen, &work);
  work.release = release_child;
  if (!error) error = rt_work_keep(&work, 0, &kept);
  if (!error) return rt_graph_add(node, graph, after, count, kept);
  rt_graph_destroy(frozen);
  return error;
}

static cudaError_t add_dependencies(rt_graph *graph, const cudaGraphNode_t *from,
                                    const cudaGraphNode_t *to, size_t count) {
  RT_TRY(rt_graph_check(graph));
  RT_REQUIRE(!count || (from && to));
  for (size_t i = 0; i < count; i++) {
    RT_REQUIRE(from[i] && to[i] && from[i]->graph == graph && to[i]->graph == graph);
    if (from[i] == to[i] || has(&to[i]->after, from[i]->place))
      return rt_fail(cudaErrorInvalidValue, "dependency %zu is there already, or is a loop", i);
  }
  for (size_t i = 0; i < count; i++) RT_TRY(rt_nodes_add(&to[i]->after, from[i]->place));
  return cudaSuccess;
}

/* A program asks for nodes with an array and its size, or with NULL to learn how many there are. */
typedef struct answer {
  cudaGraphNode_t *nodes;
  size_t room, found;
} answer;

static void answer_with(answer *a, rt_node *node) {
  if (a->nodes && a->found < a->room) a->nodes[a->found] = node;
  a->found++;
}

static size_t finish_answer(const answer *a) {
  for (size_t i = a->found; a->nodes && i < a->room; i++) a->nodes[i] = NULL;
  return a->nodes ? GPXI_MIN(a->room, a->found) : a->found;
}

static cudaError_t get_nodes(const rt_graph *graph, bool only_roots, cudaGraphNode_t *nodes,
                             size_t *count) {
  RT_TRY(rt_graph_check(graph));
  RT_REQUIRE(count);
  answer a = {nodes, nodes ? *count : 0, 0};
  for (size_t i = 0; i < graph->count; i++)
    if (!only_roots || !graph->nodes[i]->after.count) answer_with(&a, graph->nodes[i]);
  *count = finish_answer(&a);
  return cudaSuccess;
}

static cudaError_t get_dependencies(const rt_node *node, cudaGraphNode_t *nodes, size_t *count) {
  RT_REQUIRE(node && count);
  answer a = {nodes, nodes ? *count : 0, 0};
  for (size_t i = 0; i < node->after.count; i++)
    answer_with(&a, node->graph->nodes[node->after.items[i]]);
  *count = finish_answer(&a);
  return cudaSuccess;
}

static cudaError_t get_type(const rt_node *node, enum cudaGraphNodeType *type) {
  RT_REQUIRE(node && type);
  *type = node->kept->work.type;
  return cudaSuccess;
}

static cudaError_t create_for_program(cudaGraph_t *graph, unsigned flags) {
  RT_REQUIRE(graph && flags == 0);
  return rt_graph_create(graph);
}

static cudaError_t destroy_for_program(rt_graph *graph) {
  RT_TRY(rt_graph_check(graph));
  rt_graph_destroy(graph);
  return cudaSuccess;
}

RT_DEFINE(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags), create_for_program(graph, flags))
RT_DEFINE(cudaGraphClone, (cudaGraph_t * copy, cudaGraph_t graph), clone_graph(copy, graph))
RT_DEFINE_RELEASE(cudaGraphDestroy, (cudaGraph_t graph), destroy_for_program(graph))
RT_DEFINE(cudaGraphAddEmptyNode,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count),
          rt_graph_add_work(node, graph, after, count, &(rt_work){.type = cudaGraphNodeTypeEmpty}))
RT_DEFINE(cudaGraphAddChildGraphNode,
          (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
           cudaGraph_t child),
          add_child(node, graph, after, count, child))
RT_DEFINE(cudaGraphAddDependencies,
          (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count),
          add_dependencies(graph, from, to, count))
RT_DEFINE(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
          get_nodes(graph, false, nodes, count))
RT_DEFINE(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count),
          get_nodes(graph, true, nodes, count))
RT_DEFINE(cudaGraphNodeGetDependencies,
          (cudaGraphNode_t node, cudaGraphNode_t *after, size_t *count),
          get_dependencies(node, after, count))
RT_DEFINE(cudaGraphNodeGetType, (cudaGraphNode_t node, enum cudaGraphNodeType *type),
          get_type(node, type))
