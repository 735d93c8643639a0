/* Memory that kernels reach besides their device's own: registered, managed and a peer's. Also the
 * memory that a driver sets aside for them. */
#include <stdlib.h>
#include <string.h>

#include "t/harness/tap.h"

enum { PAGE = 1 << 16, FLOATS = PAGE / sizeof(float) };

static float *two_pages(void) {
  float *pages = t_defer(free, aligned_alloc(PAGE, (size_t)2 * PAGE));
  REQUIRE(pages);
  return memset(pages, 0, (size_t)2 * PAGE);
}

/* Other vendors' plugins may be unable to register memory. */
static float *register_or_skip(const t_fixture *t, float *pages, size_t bytes) {
  void *address = NULL;
  gpx_status status = gpx_memory_register(t->device, pages, bytes, &address);
  if (status == GPX_ERROR_UNSUPPORTED) t_skip("%s", gpx_last_error());
  OK(status);
  return address;
}

static void triple(const t_fixture *t, float *number) {
  gpx_kernel *scale = t_kernel(t_module("basics.cu", NULL), "scale");
  OK(gpx_launch(t->stream, scale, gpx_dims_1d(1, 1), GPX_ARGS(number, 3.0F, 1)));
  OK(gpx_stream_sync(t->stream));
}

static void kernels_and_copies_reach_registered_memory(const t_fixture *t) {
  float *pages = two_pages(), *address = register_or_skip(t, pages, (size_t)2 * PAGE);
  pages[FLOATS + 1] = 5;
  triple(t, address + FLOATS + 1);
  CHECK(pages[FLOATS + 1] == 15);
  float *on_device = t_upload(t, NULL, sizeof(float));
  OK(gpx_copy(t->stream, on_device, pages + FLOATS + 1, sizeof(float)));
  OK(gpx_copy(t->stream, pages, on_device, sizeof(float)));
  OK(gpx_stream_sync(t->stream));
  CHECK_OK(gpx_memory_unregister(t->device, pages));
  CHECK(pages[0] == 15);
}

static void a_byte_is_registered_once(const t_fixture *t) {
  float *pages = two_pages(), *second = pages + FLOATS, *pinned;
  register_or_skip(t, second, PAGE);
  CHECK_FAILS(gpx_memory_register(t->device, pages, PAGE + 1, NULL), GPX_ERROR_ALREADY_EXISTS,
              "registered or allocated already");
  CHECK_FAILS(gpx_memory_unregister(t->device, second + 1), GPX_ERROR_NOT_FOUND, "not the start");
  CHECK_FAILS(gpx_free(t->stream, second), GPX_ERROR_INVALID_ARGUMENT, "cannot be freed");
  CHECK_OK(gpx_memory_unregister(t->device, second));
  CHECK_FAILS(gpx_memory_unregister(t->device, second), GPX_ERROR_NOT_FOUND, "not the start");
  CHECK_OK(gpx_memory_register(t->device, pages, PAGE + 1, NULL));
  CHECK_OK(gpx_memory_unregister(t->device, pages));

  OK(gpx_alloc_kind(t->stream, GPX_MEMORY_PINNED, 8, &pinned));
  CHECK_FAILS(gpx_memory_register(t->device, pinned, 4, NULL), GPX_ERROR_ALREADY_EXISTS, "already");
  OK(gpx_free(t->stream, pinned));
  CHECK_FAILS(gpx_memory_register(t->device, pages, 0, NULL), GPX_ERROR_INVALID_ARGUMENT,
              "0 bytes");
  CHECK_FAILS(gpx_memory_register(t->device, pages, SIZE_MAX, NULL), GPX_ERROR_INVALID_ARGUMENT,
              "cannot be registered");
}

static void advice_never_changes_values(const t_fixture *t) {
  float *managed, wanted = 1;
  OK(gpx_alloc_kind(t->stream, GPX_MEMORY_MANAGED, PAGE, &managed));
  *managed = wanted;
  for (gpx_advice advice = GPX_ADVICE_MOVE; advice <= GPX_ADVICE_NOT_USED_BY; advice++) {
    CHECK_OK(gpx_memory_advise(t->stream, managed, PAGE, advice, t->device));
    triple(t, managed);
    CHECK_OK(gpx_memory_advise(t->stream, managed, PAGE, advice, NULL));
    OK(gpx_stream_sync(t->stream));
    wanted *= 3;
    CHECK(*managed == wanted);
  }
  OK(gpx_free(t->stream, managed));
}

static void advice_is_checked(const t_fixture *t) {
  void *pooled = t_upload(t, NULL, 4);
  CHECK_OK(gpx_memory_advise(t->stream, NULL, 0, GPX_ADVICE_MOVE, NULL));
  CHECK_OK(gpx_memory_advise(t->stream, pooled, 4, GPX_ADVICE_READ_MOSTLY, NULL));
  CHECK_FAILS(gpx_memory_advise(t->stream, pooled, 4, (gpx_advice)7, NULL),
              GPX_ERROR_INVALID_ARGUMENT, "not a gpx_advice");
  if (strcmp(t->info->backend, "host") == 0) return;
  CHECK_FAILS(gpx_memory_advise(t->stream, pooled, 4, GPX_ADVICE_MOVE, t_open("host").device),
              GPX_ERROR_INVALID_ARGUMENT, "no place on host");
}

static void a_device_is_not_its_own_peer(const t_fixture *t) {
  bool can = true;
  CHECK_OK(gpx_device_can_reach(t->device, t->device, &can));
  CHECK(!can);
  CHECK_FAILS(gpx_device_reach(t->device, t->device), GPX_ERROR_UNSUPPORTED, "use copies");
  can = true;
  CHECK_OK(gpx_device_can_reach(t->device, t_open("host").device, &can));
  CHECK(!can);
}

static void kernels_reach_a_peer_if_it_is_said_that_they_can(const t_fixture *t) {
  int count;
  bool can;
  OK(gpx_backend_device_count(t->info->backend, &count));
  if (count < 2) t_skip("there is only one device");
  const t_fixture peer = t_open(t_format("%s:%d", t->info->backend, !t->info->ordinal));
  OK(gpx_device_can_reach(t->device, peer.device, &can));
  for (int i = 0; i < 2; i++)
    CHECK_EQ(gpx_device_reach(t->device, peer.device), can ? GPX_OK : GPX_ERROR_UNSUPPORTED);
  if (!can) return;
  float *number;
  OK(gpx_alloc_kind(peer.stream, GPX_MEMORY_PLAIN, sizeof *number, &number));
  OK(gpx_copy(peer.stream, number, &(float){2}, sizeof *number));
  OK(gpx_stream_sync(peer.stream));
  triple(t, number);
  CHECK(*(float *)t_download(&peer, number, sizeof *number) == 6);
  OK(gpx_free(peer.stream, number));
}

static void a_reserve_is_kept_or_refused(const t_fixture *t) {
  size_t before = 0, after = 0;
  CHECK_FAILS(gpx_device_get_reserve(t->device, (gpx_reserve)3, &before),
              GPX_ERROR_INVALID_ARGUMENT, "not a gpx_reserve");
  gpx_status status = gpx_device_get_reserve(t->device, GPX_RESERVE_STACK, &before);
  CHECK(status == GPX_OK || status == GPX_ERROR_UNSUPPORTED);
  CHECK_EQ(gpx_device_set_reserve(t->device, GPX_RESERVE_STACK, before + 256), status);
  if (status != GPX_OK) return;
  CHECK_OK(gpx_device_get_reserve(t->device, GPX_RESERVE_STACK, &after));
  CHECK(after >= before + 256);
  OK(gpx_device_set_reserve(t->device, GPX_RESERVE_STACK, before));
}

int main(void) {
  static const t_case cases[] = {T_CASE(kernels_and_copies_reach_registered_memory),
                                 T_CASE(a_byte_is_registered_once),
                                 T_CASE_IF(advice_never_changes_values, GPX_CAN_MANAGE_MEMORY),
                                 T_CASE(advice_is_checked),
                                 T_CASE(a_device_is_not_its_own_peer),
                                 T_CASE(kernels_reach_a_peer_if_it_is_said_that_they_can),
                                 T_CASE(a_reserve_is_kept_or_refused)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
