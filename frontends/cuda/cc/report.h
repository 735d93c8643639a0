/* What the user is told of the passes over one source. */
#ifndef GPX_FRONTENDS_CUDA_CC_REPORT_H
#define GPX_FRONTENDS_CUDA_CC_REPORT_H

#include "core/base/buffer.h"
#include "core/base/strings.h"

/* Prints a compiler's messages, less the lines that only count them or name the pass, and then
 * advice on those errors that have a known cause. */
void cc_report(const char *log);

/* The same for the linker, which was not given the libraries in `lacked`. */
void cc_report_link(const char *log, const gpxi_strings *lacked);

/* A symbol as the source spells it. */
const char *cc_demangle(const char *symbol);

#endif
