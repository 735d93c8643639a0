#include "backends/host/blas_library.h"

#include <stdio.h>
#include <stdlib.h>

#include "backends/common/library.h"
#include "backends/host/blas_hooks.h"
#include "core/base/types.h"

enum {
  OPERATIONS = GPX_OP_CONJUGATE_TRANSPOSE + 1,
  PADDING = 64, /* more than any of its kernels rounds a size up by */
  PAGE_BYTES = 4096,
  PANEL_BYTES = (OPENBLAS_MOST_ROWS + PADDING) * (OPENBLAS_MOST_DEPTH + PADDING) * 16
};

struct openblas_buffers {
  _Alignas(PAGE_BYTES) char a[PANEL_BYTES], b[PANEL_BYTES];
  openblas_buffers *next;
};

typedef int driver_fn(const openblas_product *product, long *rows, long *columns, void *packed_a,
                      void *packed_b, long thread);

/* The letter that starts the names of each type's functions. */
static const char prefixes[GPXI_TYPE_COUNT] = {
    [GPX_F32] = 's', [GPX_F64] = 'd', [GPX_COMPLEX_F32] = 'c', [GPX_COMPLEX_F64] = 'z'};

static driver_fn *drivers[GPXI_TYPE_COUNT][OPERATIONS][OPERATIONS];
static char *(*get_config)(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static openblas_buffers *idle;
static size_t taken;

openblas_buffers *openblas_buffers_take(size_t most) {
  pthread_mutex_lock(&lock);
  while (taken >= most) pthread_cond_wait(&returned, &lock);
  openblas_buffers *buffers = idle;
  if (buffers) idle = buffers->next;
  else buffers = aligned_alloc(PAGE_BYTES, sizeof *buffers);
  if (buffers) taken++;
  else pthread_cond_signal(&returned);
  pthread_mutex_unlock(&lock);
  return buffers;
}

void openblas_buffers_return(openblas_buffers *buffers) {
  pthread_mutex_lock(&lock);
  buffers->next = idle;
  idle = buffers;
  taken--;
  pthread_cond_signal(&returned);
  pthread_mutex_unlock(&lock);
}

bool openblas_has_type(uint32_t type) { return type < GPXI_TYPE_COUNT && prefixes[type]; }

void openblas_multiply(const gpx_gemm_desc *desc, const openblas_product *product,
                       openblas_buffers *buffers) {
  drivers[desc->type][desc->op_a][desc->op_b](product, NULL, NULL, buffers->a, buffers->b, 0);
}

/* They are named like sgemm_nt. Only complex types have those that conjugate. */
static gpx_status bind_drivers(const vendor_library *library, uint32_t type) {
  size_t count = gpxi_type_is_complex(type) ? OPERATIONS : GPX_OP_TRANSPOSE + 1;
  for (size_t a = 0; a < count; a++)
    for (size_t b = 0; b < count; b++) {
      char name[16];
      snprintf(name, sizeof name, "%cgemm_%c%c", prefixes[type], "ntrc"[a], "ntrc"[b]);
      GPXI_TRY(library_bind(library, &(library_symbol){name, &drivers[type][a][b], false}, 1));
    }
  return GPX_OK;
}

/* Every size, leading dimension and scalar differs, so none can stand in another's place. */
static gpx_status try_product(const vendor_library *library) {
  const double a[4] = {1, 2}, b[3][5] = {{3}, {4}, {5}}, alpha = 2, beta = 10;
  const double want[3][6] = {{16, 32, 7}, {38, 56}, {60, 80}};
  double c[3][6] = {{1, 2, 7}, {3, 4}, {5, 6}};
  openblas_buffers *buffers = openblas_buffers_take(SIZE_MAX);
  if (!buffers) return gpxi_no_memory();
  openblas_multiply(&(gpx_gemm_desc){.type = GPX_F64},
                    &(openblas_product){a, b, c, NULL, &alpha, &beta, 2, 3, 1, 4, 5, 6, {0}},
                    buffers);
  openblas_buffers_return(buffers);
  for (size_t column = 0; column < GPXI_COUNT(c); column++)
    for (size_t row = 0; row < GPXI_COUNT(*c); row++)
      if (c[column][row] != want[column][row])
        return gpx_fail(GPX_ERROR_UNAVAILABLE,
                        "OpenBLAS %s at %s is not called as releases 0.3.x are. %s",
                        library->version, library->path, library->advice);
  return GPX_OK;
}

/* Its configuration reads "OpenBLAS 0.3.21 NO_LAPACKE DYNAMIC_ARCH ...". */
static gpx_status prepare(vendor_library *library) {
  if (sscanf(get_config(), "OpenBLAS %47s", library->version) != 1) library->version[0] = '\0';
  for (uint32_t type = 0; type < GPXI_TYPE_COUNT; type++)
    if (openblas_has_type(type)) GPXI_TRY(bind_drivers(library, type));
  return try_product(library);
}

static vendor_library library = {
    .title = "OpenBLAS",
    .advice = "Install the usual OpenBLAS (libopenblas0 on Debian and Ubuntu).",
    .names = (const char *const[]){"libopenblas.so.0", "libopenblasp.so.0", NULL},
    .symbols = &(const library_symbol){"openblas_get_config", &get_config, false},
    .symbol_count = 1,
    .prepare = prepare,
    LIBRARY_UNOPENED,
};

gpx_status openblas_open(void) { return library_open(&library); }

void host_blas_report(gpx_component_fn report, void *user) {
  library_report(&library, "blas", report, user);
}

gpx_status openblas_identity(gpx_text_fn emit, void *user) {
  GPXI_TRY(openblas_open());
  GPXI_TRY(emit("OpenBLAS ", user));
  return emit(library.version, user);
}
