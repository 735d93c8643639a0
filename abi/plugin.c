/* Not a working plugin: its debugging information holds every type that plugins share with the
 * core, and the public types that no function's signature reaches, for abidw to record. */
#include "gpuplex.h"
#include "gpuplex/backend.h"
#include "gpuplex/backend/blas.h"
#include "gpuplex/backend/graphs.h"
#include "gpuplex/backend/intercept.h"

static const gpx_backend_blas blas = {.struct_size = sizeof blas};
static const struct gpx_backend_graphs graphs = {.struct_size = sizeof graphs};

__attribute__((visibility("default"))) const struct gpx_unreached_types {
  gpx_activation activation;
  gpx_arg_kind arg_kind;
  gpx_attribute_kind attribute_kind;
  gpx_batching batching;
  gpx_bias bias;
  gpx_expr_op expr_op;
  gpx_module_table module_table;
  gpx_op op;
  gpx_operand_kind operand_kind;
  gpx_order order;
  gpx_registry_kind registry_kind;
  gpx_thunk_kind thunk_kind;
  gpx_variable_role variable_role;
} gpx_unreached_types = {0};

const gpx_backend *gpx_backend_entry(const gpx_services *services) {
  static const gpx_backend backend = {.blas = &blas, .graphs = &graphs};
  return services ? &backend : NULL;
}
