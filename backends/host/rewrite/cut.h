/* Cuts a kernel at its barriers and warp operations, so that the code between two of them becomes
 * a loop over the block's threads, which the compiler can vectorise. dialect/cut.h is what the
 * result runs on, and docs/host.md says which kernels are cut.
 *
 * The kernel keeps its own body, and gains a second that runs a whole block. Each function through
 * which it stops gains a twin, `__gpx_cut_NAME`. The twin has the same parameters, so the compiler
 * picks the same overload and deduces the same types. */
#ifndef GPX_BACKENDS_HOST_REWRITE_CUT_H
#define GPX_BACKENDS_HOST_REWRITE_CUT_H

#include "backends/host/rewrite/outline.h"

/* In the symbol of every function that holds cut code. */
#define CUT_SYMBOL "__gpx_cut"

/* The rewriter knows no types, so what it has cut may fail to compile. The next attempt leaves
 * alone the functions that the compiler complained of, and a third cuts nothing. */
typedef struct cut_attempt {
  unsigned failures;
  gpxi_buffer errors; /* the compiler's messages so far; the caller frees them */
  bool has_cut;
} cut_attempt;

/* Takes note of a failure to compile, and says whether another attempt could do better. */
bool cut_attempt_again(cut_attempt *attempt, const char *errors);

/* Says whether it cut any kernel. The copies have the edits that were made since
 * tokens_mark_edits(), so those that serve single threads must come before that. */
bool cut_kernels(outline *source, unsigned lanes, const cut_attempt *attempt);

#endif
