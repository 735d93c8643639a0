/* The application's own stream capture, in the vendor's strictest mode. Needs GPX_CAN_CAPTURE. */
#ifndef GPX_T_HARNESS_CAPTURE_H
#define GPX_T_HARNESS_CAPTURE_H

#include "t/harness/tap.h"

/* Leaves the device's context current on this thread. */
void t_capture_begin(gpx_stream *stream);

/* The instantiated graph, which is destroyed when the case ends. A spoilt capture ends the case. */
void *t_capture_end(gpx_stream *stream);
/* The same without keeping the graph. */
void t_capture_drop(gpx_stream *stream);

/* The graph itself, which the caller destroys. */
void *t_capture_end_graph(gpx_stream *stream);

/* A function of the driver whose stream was captured last. */
void *t_capture_function(const char *cuda_name, const char *hip_name);

void t_graph_launch(void *graph, gpx_stream *stream);

#endif
