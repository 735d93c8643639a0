/* Where findings go: to the log, to the next wait, and into the exit status. */
#ifndef GPX_BACKENDS_HOST_CHECK_REPORT_H
#define GPX_BACKENDS_HOST_CHECK_REPORT_H

#include "backends/host/check/order.h"

typedef struct finding {
  struct finding *next;
  /* What tells it from the others of its operation. */
  const char *title;
  unsigned sites[2];
  const char *rival_name; /* if the second site is another operation's */

  uint64_t count, block;
  char *text;
  char *summary; /* one line without threads or addresses, which tells it from all others */
  bool is_race, is_unwritten, stops;

  /* What the rest of the launch may yet show to be harmless. */
  bool is_among_volatiles;
  const check_site *read_of_atomic;
} finding;

/* Gives a list of findings to the operation. */
void check_operation_add_findings(check_operation *operation, finding *findings);

/* Reports the findings of an operation that has run. One that has faulted has its own error. */
void check_operation_report(check_operation *operation, bool has_faulted);

/* At exit, prints how often each finding was made and applies GPUPLEX_CHECK_EXIT. */
void check_finish(bool has_all_run);

#endif
