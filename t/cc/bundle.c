/* The bundles in objects and programs: a stored one still opens, and a bad one is refused.
 *
 * first_bundle.bin is of format 1, and is never made again. gpuplex-cc built it for cuda:sm_75 and
 * host:x86-64 from first.cu, which held:
 *
 *   extern "C" __global__ void answer(int *out) { *out = 42; } */
#include "frontends/cuda/binaries/bundle.h"

#include <string.h>

#include "core/base/hash.h"
#include "t/harness/tap.h"

enum { MAGIC_BYTES = 8 };

static char *stored(size_t *size) {
  return t_read_file(t_source_path("t/cc/first_bundle.bin"), size);
}

static gpx_status try_to_open(const void *data, size_t size) {
  const char *source;
  gpxi_reader entries;
  return bundle_open(data, size, &source, &entries);
}

static void a_stored_bundle_runs(const t_fixture *t) {
  t_need_no_checks(t);
  size_t size, count = 0;
  const char *data = stored(&size), *source;
  gpxi_reader entries;
  OK(bundle_open(data, size, &source, &entries));
  CHECK_CONTAINS(source, "first.cu");
  gpx_image images[2];
  for (bundle_entry entry; count < GPXI_COUNT(images) && bundle_next(&entries, &entry);)
    images[count++] = (gpx_image){entry.data, entry.size};
  gpx_module *module;
  OK(gpx_module_from_images(images, count, &module));
  t_keep_module(module);
  if (strcmp(t->backend, "cuda") != 0 && !gpxi_starts_with(t->info->target, "x86-64"))
    t_skip("the bundle has no code for this device");
  if (t->info->warp_size != 32) t_skip("the bundle has no code for warps of 64 lanes");
  int *out = t_upload(t, NULL, sizeof *out);
  OK(gpx_launch(t->stream, t_kernel(module, "answer"), gpx_dims_1d(1, 1), GPX_ARGS(out)));
  CHECK_EQ(*(int *)t_download(t, out, sizeof *out), 42);
}

static void any_damage_is_refused(const t_fixture *t) {
  (void)t;
  size_t size, accepted = 0;
  char *data = stored(&size);
  for (size_t at = 0; at < size; at++) {
    accepted += try_to_open(data, at) != GPX_ERROR_INVALID_IMAGE;
    data[at] ^= 1;
    accepted += try_to_open(data, size) != GPX_ERROR_INVALID_IMAGE;
    data[at] ^= 1;
  }
  CHECK_EQ(accepted, 0);
}

static void an_entry_that_overruns_a_sound_envelope_is_refused(const t_fixture *t) {
  (void)t;
  gpxi_buffer entries = {0}, bundle = {0};
  bundle_write_entry(&entries, (bundle_entry){BUNDLE_IMAGE, "host", "code", 4});
  gpxi_buffer_truncate(&entries, entries.size - 2);
  OK(bundle_write(&bundle, "k.cu", &entries));
  CHECK_FAILS(try_to_open(bundle.data, bundle.size), GPX_ERROR_INVALID_IMAGE, "damaged");
  gpxi_buffer_free(&bundle);
  gpxi_buffer_free(&entries);
}

static void a_later_format_is_refused(const t_fixture *t) {
  (void)t;
  size_t size;
  char *data = stored(&size);
  data[MAGIC_BYTES]++;
  gpxi_digest checksum = gpxi_hash128(data, size - sizeof checksum);
  const uint64_t halves[] = {checksum.low, checksum.high};
  memcpy(data + size - sizeof halves, halves, sizeof halves);
  CHECK_FAILS(try_to_open(data, size), GPX_ERROR_UNSUPPORTED, "upgrade gpuplex");
}

int main(void) {
  static const t_case unit_cases[] = {T_CASE(any_damage_is_refused),
                                      T_CASE(an_entry_that_overruns_a_sound_envelope_is_refused),
                                      T_CASE(a_later_format_is_refused)};
  static const t_case cases[] = {T_CASE(a_stored_bundle_runs)};
  t_run_unit(unit_cases, GPXI_COUNT(unit_cases));
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
