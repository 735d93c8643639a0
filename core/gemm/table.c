/* Plans by ids of the caller's own. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/process.h"
#include "core/gemm/plan.h"

struct gpx_gemm_table {
  gpx_device *device;
  pthread_rwlock_t lock;
  gpxi_map plans;
};

gpx_status gpx_gemm_table_create(gpx_device *device, gpx_gemm_table **table) {
  GPXI_REQUIRE(table);
  *table = NULL;
  GPXI_REQUIRE(device);
  GPXI_TRY(gpxi_process_check());
  *table = calloc(1, sizeof **table);
  if (!*table) return gpxi_no_memory();
  (*table)->device = gpx_device_retain(device);
  pthread_rwlock_init(&(*table)->lock, NULL);
  return GPX_OK;
}

static void release_plan(void *plan) { gpx_gemm_plan_release(plan); }

void gpx_gemm_table_release(gpx_gemm_table *table) {
  if (!table || gpxi_forked) return;
  gpxi_map_clear(&table->plans, release_plan);
  pthread_rwlock_destroy(&table->lock);
  gpx_device_release(table->device);
  free(table);
}

gpx_gemm_plan *gpx_gemm_table_get(gpx_gemm_table *table, uint64_t id) {
  if (!table || gpxi_forked) return NULL;
  pthread_rwlock_rdlock(&table->lock);
  gpx_gemm_plan *plan = gpxi_map_get(&table->plans, &id, sizeof id);
  pthread_rwlock_unlock(&table->lock);
  return plan;
}

/* Planning may compile, so it holds no lock; of threads that race, the first to finish wins. */
static gpx_status add_plan(gpx_gemm_table *table, uint64_t id, const gpx_gemm_desc *desc,
                           gpx_gemm_plan **kept) {
  gpx_gemm_plan *made;
  GPXI_TRY(gpx_gemm_plan_create(table->device, desc, &made));
  pthread_rwlock_wrlock(&table->lock);
  gpx_gemm_plan *first = gpxi_map_get(&table->plans, &id, sizeof id);
  gpx_status status = first ? GPX_OK : gpxi_map_put(&table->plans, &id, sizeof id, made);
  pthread_rwlock_unlock(&table->lock);
  *kept = first ? first : made;
  if (first || status != GPX_OK) gpx_gemm_plan_release(made);
  return status;
}

gpx_status gpx_gemm_table_set(gpx_gemm_table *table, uint64_t id, const gpx_gemm_desc *desc,
                              gpx_gemm_plan **plan) {
  if (plan) *plan = NULL;
  GPXI_REQUIRE(table);
  GPXI_REQUIRE(desc);
  GPXI_TRY(gpxi_process_check());
  gpx_gemm_desc normal;
  bool swapped;
  GPXI_TRY(gpxi_gemm_normalize(desc, &normal, &swapped));
  gpx_gemm_plan *kept = gpx_gemm_table_get(table, id);
  if (!kept) GPXI_TRY(add_plan(table, id, desc, &kept));
  if (swapped != kept->swapped || memcmp(&kept->desc, &normal, sizeof normal) != 0) {
    char name[GPXI_GEMM_NAME_SIZE];
    gpxi_gemm_name(&kept->desc, name);
    return gpx_fail(GPX_ERROR_ALREADY_EXISTS,
                    "id %" PRIu64
                    " has a plan for another descriptor (column-major %s): use a new id",
                    id, name);
  }
  if (plan) *plan = kept;
  return GPX_OK;
}
