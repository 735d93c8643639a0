/* Each thread's stack of launch configurations. An argument of a launch may itself launch. */
#include <gpuplex/cc/registration.h>

#include "core/base/util.h"

enum { MOST_NESTED_LAUNCHES = 32 };

/* A ring, because an argument that throws leaves its configuration behind for good. */
static _Thread_local struct {
  struct gpx_cc_launch items[MOST_NESTED_LAUNCHES];
  unsigned top, count;
} pending;

int gpx_cc_push_launch(const struct gpx_cc_launch *launch) {
  pending.items[++pending.top % MOST_NESTED_LAUNCHES] = *launch;
  pending.count = GPXI_MIN(pending.count + 1, MOST_NESTED_LAUNCHES);
  return 0;
}

/* A configuration that was lost comes back as an empty grid, which the launch refuses. */
void gpx_cc_pop_launch(struct gpx_cc_launch *launch) {
  *launch = (struct gpx_cc_launch){0};
  if (!pending.count) return;
  pending.count--;
  *launch = pending.items[pending.top-- % MOST_NESTED_LAUNCHES];
}
