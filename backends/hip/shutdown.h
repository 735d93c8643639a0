/* AMD's runtime is destroyed before the exit handlers that were registered before it was loaded,
 * and crashes if they call it. NVIDIA's driver answers with an error then, and so must this. */
#ifndef GPX_BACKENDS_HIP_SHUTDOWN_H
#define GPX_BACKENDS_HIP_SHUTDOWN_H

/* Call it once the runtime has started. */
void shutdown_watch(void);

#endif
