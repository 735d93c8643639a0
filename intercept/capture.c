/* The application's stream captures, which gpuplex must know of so as not to spoil them. */
#include "intercept/capture.h"

typedef int begin_capture_fn(void *stream, int mode);
typedef int end_capture_fn(void *stream, void **graph);

WRAPPED(begin_capture_fn, cudaStreamBeginCapture);
WRAPPED(begin_capture_fn, cudaStreamBeginCapture_ptsz);
WRAPPED(end_capture_fn, cudaStreamEndCapture);
WRAPPED(end_capture_fn, cudaStreamEndCapture_ptsz);

int wrap_cudaStreamBeginCapture(void *stream, int mode) {
  gpx_registry_note_capture(true);
  return after_beginning(real_cudaStreamBeginCapture(stream, mode));
}

int wrap_cudaStreamBeginCapture_ptsz(void *stream, int mode) {
  gpx_registry_note_capture(true);
  return after_beginning(real_cudaStreamBeginCapture_ptsz(stream, mode));
}

/* After these two errors the capture is over too, though it gives no graph. */
static int after_ending(int error) {
  enum { INVALIDATED = 901, UNJOINED = 904 };
  if (!error || error == INVALIDATED || error == UNJOINED) gpx_registry_note_capture(false);
  return error;
}

int wrap_cudaStreamEndCapture(void *stream, void **graph) {
  return after_ending(real_cudaStreamEndCapture(stream, graph));
}

int wrap_cudaStreamEndCapture_ptsz(void *stream, void **graph) {
  return after_ending(real_cudaStreamEndCapture_ptsz(stream, graph));
}
