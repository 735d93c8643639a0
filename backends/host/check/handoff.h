/* Handing data over through memory. A thread that has used a fence publishes what came before the
 * fence with each atomic or volatile store, and a thread that reads there in the same way has
 * acquired it. As in the examples of CUDA's own guide, the reader needs no fence. */
#ifndef GPX_BACKENDS_HOST_CHECK_HANDOFF_H
#define GPX_BACKENDS_HOST_CHECK_HANDOFF_H

#include "backends/host/check/worker.h"

/* Around each launch, so that what no later one can need is forgotten. */
void handoff_launch_begins(const check_operation *operation);
void handoff_launch_ends(void);

void handoff_fence(check_worker *w, unsigned scope);

/* For an atomic or volatile access, while the worker owns its line. */
void handoff_pass(check_worker *w, const check_access *access);

/* What any thread has acquired, those that meet it have too. */
void handoff_share_in_warp(check_worker *w, size_t warp, uint64_t lanes);
void handoff_share_in_block(check_worker *w);
void handoff_forget_block(check_worker *w);

/* Whether the running thread has acquired the rival's access. */
bool handoff_is_before(check_worker *w, check_rival rival);

#endif
