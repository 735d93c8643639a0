/* Events. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_EVENTS_H
#define GPX_FRONTENDS_CUDA_RUNTIME_EVENTS_H

#include "frontends/cuda/runtime/devices.h"

void rt_events_destroy_all(rt_device *device);

#endif
