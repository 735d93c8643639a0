/* What the user is told of the passes over one source. */
#ifndef GPX_FRONTENDS_CUDA_CC_REPORT_H
#define GPX_FRONTENDS_CUDA_CC_REPORT_H

#include "core/base/buffer.h"

/* Prints a compiler's messages, less the lines that only count them or name the pass, and then
 * advice on those errors that have a known cause. */
void cc_report(const char *log);

/* A symbol as the source spells it. */
const char *cc_demangle(const char *symbol);

#endif
