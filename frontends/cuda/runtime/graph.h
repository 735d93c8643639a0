/* Graphs: pieces of work, and which must come after which. One thread at a time may use a graph. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_GRAPH_H
#define GPX_FRONTENDS_CUDA_RUNTIME_GRAPH_H

#include "frontends/cuda/runtime/work.h"

typedef struct CUgraphNode_st {
  struct CUgraph_st *graph;
  size_t place; /* in the graph's `nodes` */
  uint64_t id;  /* no other node has it, except this one's copies */
  rt_kept_work *kept;
  rt_nodes after;
} rt_node;

typedef struct CUgraph_st {
  rt_handle handle;
  rt_node **nodes;
  size_t count, capacity;
  size_t *order; /* of a frozen graph: the places, each behind all that it comes after */
} rt_graph;

/* Adds the place unless it is there. */
cudaError_t rt_nodes_add(rt_nodes *nodes, size_t place);
cudaError_t rt_nodes_add_all(rt_nodes *nodes, const rt_nodes *more);

cudaError_t rt_graph_create(rt_graph **graph);
void rt_graph_destroy(rt_graph *graph);
cudaError_t rt_graph_check(const rt_graph *graph);

/* Appends a node. These take over the reference to `kept`, even if they fail. The second is for the
 * cudaGraphAdd*Node() functions, and checks their common arguments. */
cudaError_t rt_graph_append(rt_graph *graph, const rt_nodes *after, rt_kept_work *kept);
cudaError_t rt_graph_add(cudaGraphNode_t *node, rt_graph *graph, const cudaGraphNode_t *after,
                         size_t count, rt_kept_work *kept);

/* The same as the second for work that needs no more than a copy of its payload. */
cudaError_t rt_graph_add_work(cudaGraphNode_t *node, rt_graph *graph, const cudaGraphNode_t *after,
                              size_t count, const rt_work *work);

/* Makes a copy that has an order, and so can be run. Fails if the graph has a cycle. */
cudaError_t rt_graph_freeze(const rt_graph *graph, rt_graph **frozen);

/* A frozen graph as one piece of work, which borrows `*frozen`. It runs the nodes one after
 * another. Fails if they are for several devices. */
cudaError_t rt_graph_as_work(rt_graph *const *frozen, rt_work *work);

#endif
