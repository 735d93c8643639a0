/* What an entry keeps for a stream between runs: its temporaries and its graphs. A run takes a
 * residence for itself, so runs from several threads on one stream each have their own. It goes
 * when the executable or the stream does. */
#ifndef GPX_CORE_RUNTIME_RUN_RESIDENCE_H
#define GPX_CORE_RUNTIME_RUN_RESIDENCE_H

#include "core/runtime/graph/replay.h"
#include "core/runtime/run/frame.h"

typedef struct gpxi_residence {
  gpxi_memory own[GPXI_OWN_HOMES];
  gpxi_replay *replay; /* NULL until there is a graph to make */
  bool checked;        /* `variables` passed gpxi_walk_check() */

  /* Private. */
  gpx_entry *entry;   /* NULL once it has gone */
  gpx_stream *stream; /* borrowed */
  pthread_t thread;
  bool busy;
  struct gpxi_residence *next_of_entry, *next_of_stream, **link_of_stream;

  int64_t variables[]; /* of the latest run */
} gpxi_residence;

gpx_status gpxi_residence_take(gpx_entry *entry, gpx_stream *stream, gpxi_residence **residence);
void gpxi_residence_give_back(gpxi_residence *residence);

/* No run of the entry is under way. */
void gpxi_residences_release(gpx_entry *entry);

#endif
