/* The two places where a compiler runs. */
#ifndef GPX_CORE_COMPILE_RUNNER_H
#define GPX_CORE_COMPILE_RUNNER_H

#include "core/compile/binary.h"
#include "core/compile/spawn.h"
#include "core/compile/toolchain.h"

/* One run of a compiler. */
typedef struct gpxi_run {
  const gpxi_toolchain *toolchain;
  const gpx_compile_request *request;
  gpxi_binary *binary; /* the result */
  gpxi_header_report report;
  bool same_compiler; /* whether the compiler still had the toolchain's identity */
} gpxi_run;

/* Takes the results from what gpxi_binary_compile() wrote. */
static inline gpx_status gpxi_run_read_results(gpxi_reader *in, gpxi_run *run) {
  GPXI_TRY(gpxi_header_report_read(in, &run->report));
  return gpxi_binary_read(in, &run->binary);
}

/* The helper program, or NULL. Calls the dynamic loader, so it is for the requesting thread, which
 * may be inside a library's constructor and hold the loader's lock. */
const char *gpxi_helper_find(const gpxi_toolchain *toolchain);

/* Starts `program` as `helper` unless that is running. Compiles in this process if it cannot. */
gpx_status gpxi_run_in_helper(gpxi_process *helper, const char *program, gpxi_run *run);

gpx_status gpxi_run_in_process(gpxi_run *run);

#endif
