/* What the tests of the checker share. */
#ifndef GPX_T_CHECK_SUPPORT_H
#define GPX_T_CHECK_SUPPORT_H

#include "t/host/support.h"

/* The cases have findings on purpose, which must not fail a checked run of the whole suite. */
static inline void t_run_checked(const t_case *cases, size_t count) {
  setenv("GPUPLEX_CHECK", "all", 1);
  unsetenv("GPUPLEX_CHECK_EXIT");
  t_run_on_host(cases, count);
}

#endif
