/* Executable graphs. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_GRAPH_EXEC_H
#define GPX_FRONTENDS_CUDA_RUNTIME_GRAPH_EXEC_H

#include "frontends/cuda/runtime/graph.h"

/* Gives the executable graph's copy of `node` other work of the same type and for the same device.
 * It takes over the reference to `kept`, even if it fails. */
cudaError_t rt_exec_replace(cudaGraphExec_t exec, const rt_node *node, rt_kept_work *kept);

/* The same for work that needs no more than a copy of its payload. */
cudaError_t rt_exec_replace_work(cudaGraphExec_t exec, const rt_node *node, const rt_work *work);

#endif
