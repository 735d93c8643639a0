/* Just enough of ROCm MAJOR's libraries to open a device. Only what a release really
 * exports is defined, and a call that would be wrong for it ends the process. releases.sh adds the
 * functions that only have to exist. */
#include <stdlib.h>
#include <string.h>

#ifndef MAJOR
#define MAJOR 7
#endif
#ifndef MINOR
#define MINOR 1
#endif

int hipRuntimeGetVersion(int *version) {
  *version = MAJOR * 10000000 + MINOR * 100000 + 23;
  return 0;
}

int hipInit(unsigned flags) {
  return getenv("STUB_HAS_NO_DEVICE") ? 100 + (MAJOR == 5) : (int)flags;
}
const char *hipGetErrorName(int error) { return error == 100 ? "NoDevice" : "InvalidDevice"; }
const char *hipGetErrorString(int error) { return hipGetErrorName(error); }

int hipGetDeviceCount(int *count) {
  *count = 1;
  return 0;
}

/* Everything around the target is rubbish, so a read at another offset shows. */
static int describe(char *properties, size_t size, size_t target_at, const char *target) {
  memset(properties, 'x', size);
  memcpy(properties + target_at, target, strlen(target) + 1);
  return 0;
}

#if MAJOR < 6
int hipGetDeviceProperties(char *properties) { return describe(properties, 792, 396, "gfx905"); }
#else
int hipGetDeviceProperties(void) { abort(); }
int hipGetDevicePropertiesR0600(char *properties) {
  return describe(properties, 1472, 1160,
                  MAJOR == 6   ? "gfx906:xnack-"
                  : MINOR < 15 ? "gfx907:xnack+"
                               : "gfx1250-strict");
}
#endif
