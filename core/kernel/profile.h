/* GPUPLEX_PROFILE's table of device time by kernel. The timeline's lock guards it. */
#ifndef GPX_CORE_KERNEL_PROFILE_H
#define GPX_CORE_KERNEL_PROFILE_H

#include "core/device/device.h"

/* Lives as long as the process. */
typedef struct gpxi_profile_row gpxi_profile_row;

/* NULL if there is no memory for a new one. */
gpxi_profile_row *gpxi_profile_row_of(const gpx_device *device, const char *name);

/* The row's name, demangled if it was a C++ symbol. */
const char *gpxi_profile_name(const gpxi_profile_row *row);

void gpxi_profile_add(gpxi_profile_row *row, uint64_t ns);

/* Counts work whose time could not be read. */
void gpxi_profile_miss(const gpx_device *device);

/* Prints the device's table on stderr, if the setting asks for it. */
void gpxi_profile_print(const gpx_device *device);

#endif
