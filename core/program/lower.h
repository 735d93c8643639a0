/* Lowering one entry, without making an executable of it. */
#ifndef GPX_CORE_PROGRAM_LOWER_H
#define GPX_CORE_PROGRAM_LOWER_H

#include "core/program/passes/lowering.h"

/* Takes a copy of `entry` through the passes. `lowering` starts with only its program and flags,
 * and is to be cleared after a failure too. `failure` may be NULL. */
gpx_status gpxi_lower_entry(gpxi_lowering *lowering, const gpxi_ir_entry *entry,
                            const gpx_lower_options *options, gpx_pass_failure **failure);
void gpxi_lowering_clear(gpxi_lowering *lowering);

#endif
