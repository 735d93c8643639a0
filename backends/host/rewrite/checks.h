/* What a source that is compiled for checking needs besides the compiler's instrumentation. It uses
 * the functions of dialect/checks.h. */
#ifndef GPX_BACKENDS_HOST_REWRITE_CHECKS_H
#define GPX_BACKENDS_HOST_REWRITE_CHECKS_H

#include "backends/host/rewrite/outline.h"

static inline bool checks_are_wanted(const outline *source) {
  return tokens_have_name(&source->tokens, "__gpx_check_end");
}

/* Comes after every other edit of an expression. */
gpx_status checks_add(outline *source);

#endif
