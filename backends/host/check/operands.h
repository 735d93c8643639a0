/* Checks the memory of copies, fills and GEMMs before they run. */
#ifndef GPX_BACKENDS_HOST_CHECK_OPERANDS_H
#define GPX_BACKENDS_HOST_CHECK_OPERANDS_H

#include "backends/host/check/worker.h"
#include "core/base/region.h"

/* Beside the ACCESS_* bits: it may be ordinary host memory. */
enum { OPERAND_MAY_BE_HOSTS = 2 * ACCESS_BLIND };

typedef struct check_operand {
  const char *name; /* such as "its source" */
  gpxi_region rows;
  unsigned kind;
} check_operand;

/* False if one of them is out of bounds, and the operation must not run. */
bool check_operands(check_worker *w, const check_operand *operands, size_t count);

#endif
