/* A reset of the device destroys the events that time kernels, so gpuplex reads them first. */
#include "intercept/launch.h"

typedef int reset_fn(void);

WRAPPED(reset_fn, cudaDeviceReset);

int wrap_cudaDeviceReset(void) {
  gpx_registry_note_reset();
  return real_cudaDeviceReset();
}
