/* What a function may do that concerns the scheduler, itself or through those that it calls.
 *
 * Calls are followed by name. A lambda, an operator, a constructor or a function whose address is
 * taken can be called without being named, so any function may have the effects of those. */
#ifndef GPX_BACKENDS_HOST_REWRITE_EFFECTS_H
#define GPX_BACKENDS_HOST_REWRITE_EFFECTS_H

#include "backends/host/rewrite/outline.h"

enum {
  STOPS = 1,            /* waits at a barrier or for the lanes of its warp */
  CONVERGES = 2,        /* waits for those that would be at the same place in lock step */
  POLLS = 4,            /* reads memory in a way that sees other threads' stores */
  USES_SHORT_INDEX = 8, /* see global_index.h */
  NAPS = 16             /* lets other threads run, since it may be waiting for one */
};

/* Completes each declaration's `effects`, which already has those that rewriting has given it, and
 * the outline's `anonymous_effects`. It may be called again when rewriting has added more. */
void effects_find(outline *source, unsigned lanes);

/* The effects of the call at `at`, if there is one. */
unsigned effects_of_call(const token_list *tokens, size_t at);

static inline bool may_have_effect(const outline *source, const declaration *f, unsigned effect) {
  return (f->effects | source->anonymous_effects) & effect;
}

#endif
