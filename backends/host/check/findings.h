/* Puts findings into words. A worker counts the repeats from each place, and hands its findings to
 * its operation when it ends. */
#ifndef GPX_BACKENDS_HOST_CHECK_FINDINGS_H
#define GPX_BACKENDS_HOST_CHECK_FINDINGS_H

#include "backends/host/check/worker.h"

/* `address` is where in the access the trouble starts. */
void findings_note_race(check_worker *w, const check_access *access, uintptr_t address,
                        check_rival rival);
void findings_note_unwritten(check_worker *w, const check_access *access, uintptr_t address);

/* An access that is not inside a live region, or that writes a constant. */
void findings_note_stray(check_worker *w, const check_access *access, bool stops);

/* These two stop the kernel. */
void findings_note_misaligned(check_worker *w, const check_access *access, size_t alignment);
void findings_note_fatal(check_worker *w, unsigned site, const char *title, const char *format, ...)
    GPX_PRINTF(4, 5);

/* Of threads of the present block. */
void findings_note_two_barriers(check_worker *w, unsigned first, unsigned second);
void findings_note_absence(check_worker *w, unsigned waiting, unsigned absent);
void findings_note_hopeless_wait(check_worker *w, unsigned thread, const char *why);
void findings_note_bad_shuffle(check_worker *w, bad_shuffle shuffle);

/* `user` is the id of an operation that nothing orders before the free. */
void findings_note_early_free(check_operation *operation, const check_region *region,
                              uint64_t user);

/* The check itself has fallen short. */
void findings_note_shortage(check_worker *w);
void findings_warn_of_long_block(const check_worker *w);
void findings_warn_of_many_handoffs(const check_worker *w);

/* The text of the finding that stops the worker's kernel. */
const char *findings_fatal_text(const check_worker *w);

void findings_hand_in(check_worker *w);

#endif
