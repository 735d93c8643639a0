/* These calls are in an object of their own because the runtime lacks them before CUDA 12.3. */
#include "intercept/capture.h"

typedef int begin_capture_fn(void *stream, void *graph, const void *nodes, const void *edges,
                             size_t count, int mode);

WRAPPED(begin_capture_fn, cudaStreamBeginCaptureToGraph);
WRAPPED(begin_capture_fn, cudaStreamBeginCaptureToGraph_ptsz);

int wrap_cudaStreamBeginCaptureToGraph(void *stream, void *graph, const void *nodes,
                                       const void *edges, size_t count, int mode) {
  gpx_registry_note_capture(true);
  return after_beginning(
      real_cudaStreamBeginCaptureToGraph(stream, graph, nodes, edges, count, mode));
}

int wrap_cudaStreamBeginCaptureToGraph_ptsz(void *stream, void *graph, const void *nodes,
                                            const void *edges, size_t count, int mode) {
  gpx_registry_note_capture(true);
  return after_beginning(
      real_cudaStreamBeginCaptureToGraph_ptsz(stream, graph, nodes, edges, count, mode));
}
