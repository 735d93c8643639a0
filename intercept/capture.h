/* What the stand-ins for the calls that begin a capture share. */
#ifndef GPX_INTERCEPT_CAPTURE_H
#define GPX_INTERCEPT_CAPTURE_H

#include "intercept/launch.h"

/* Passes on the result of the runtime's call, which was announced before it was made. */
static inline int after_beginning(int error) {
  if (error) gpx_registry_note_capture(false);
  return error;
}

#endif
