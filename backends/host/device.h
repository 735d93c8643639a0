/* The one device: this machine's processors and memory. */
#ifndef GPX_BACKENDS_HOST_DEVICE_H
#define GPX_BACKENDS_HOST_DEVICE_H

#include "backends/host/image/target.h"
#include "gpuplex/backend.h"

struct gpx_backend_device {
  uint32_t warp_size;
  uint64_t memory_bytes;
  char name[96], target[HOST_TARGET_SIZE];
};

gpx_status host_device_open(int ordinal, gpx_device_info *info, gpx_backend_device **device);

/* What the system could still give. */
uint64_t host_available_bytes(void);

#endif
