/* Runs the exported models through the public API, and compares with what JAX computed. */
#include <math.h>
#include <string.h>

#include "core/base/element.h"
#include "gpuplex/executable.h"
#include "gpuplex/tensor.h"
#include "t/tensor/reader/models.h"

static void release_module(void *module) { gpx_tensor_module_release(module); }
static void release_executable(void *executable) { gpx_executable_release(executable); }

static gpx_tensor_module *open_model(const char *name) {
  gpx_tensor_module *module;
  OK(gpx_tensor_module_from_file(model_path(name, "mlirbc"), &module));
  return t_defer(release_module, module);
}

static gpx_executable *lower(const gpx_tensor_module *module, gpx_device *device, uint64_t flags) {
  gpx_tensor_options options = {.struct_size = sizeof options, .flags = flags, .device = device};
  gpx_executable *executable;
  OK(gpx_tensor_module_lower(module, &options, &executable));
  return t_defer(release_executable, executable);
}

/* The index of the first number that is wrong, or -1. Integers must be exact. */
static int64_t first_difference(const gpx_tensor_port *port, const char *got, const char *want) {
  gpx_type type = gpxi_type_real_part(port->type);
  double tolerance = type == GPX_F64 ? 1e-11 : type == GPX_F32 ? 2e-5 : 1e-2;
  for (size_t at = 0, size = gpx_type_size(type); at < port->bytes; at += size) {
    if (!memcmp(got + at, want + at, size)) continue;
    if (!gpxi_type_is_real(type)) return (int64_t)(at / size);
    double a = gpxi_load_number(got + at, type), b = gpxi_load_number(want + at, type);
    if (!(fabs(a - b) <= tolerance * (1 + fabs(b)))) return (int64_t)(at / size);
  }
  return -1;
}

static void check_results(const t_fixture *t, const char *name, const gpx_tensor_signature *s,
                          gpx_executable *executable, bool donate) {
  size_t size, count = 0;
  const char *data = t_read_file(model_path(name, "data"), &size), *end = data + size;
  gpx_buffer *buffers = t_malloc((s->arg_count + s->result_count) * sizeof *buffers);
  gpx_buffer *results = t_malloc(s->result_count * sizeof *results);
  for (; count < s->arg_count; data += s->args[count++].bytes)
    buffers[count] = (gpx_buffer){.data = t_upload(t, data, s->args[count].bytes),
                                  .bytes = s->args[count].bytes};
  for (size_t i = 0; i < s->result_count; i++) {
    const gpx_tensor_port *port = &s->results[i];
    if (donate && port->alias >= 0) results[i] = buffers[port->alias];
    else
      results[i] = buffers[count++] = (gpx_buffer){
          .data = port->bytes ? t_upload(t, NULL, port->bytes) : NULL, .bytes = port->bytes};
  }
  gpx_run run = {.struct_size = sizeof run, .buffers = buffers, .buffer_count = count};
  OK(gpx_entry_run(t->stream, gpx_executable_entry_at(executable, 0), &run));
  for (size_t i = 0; i < s->result_count; data += s->results[i++].bytes) {
    if (!results[i].bytes) continue;
    REQUIRE(results[i].bytes <= (size_t)(end - data));
    int64_t wrong =
        first_difference(&s->results[i], t_download(t, results[i].data, results[i].bytes), data);
    CHECKF(wrong < 0, "%s: result %zu is wrong at %lld", name, i, (long long)wrong);
  }
  CHECK(data == end);
}

static void check_model(const t_fixture *t, const char *name) {
  gpx_tensor_module *module = open_model(name);
  const gpx_tensor_signature *signature = gpx_tensor_module_get_signature(module);
  check_results(t, name, signature, lower(module, t->device, GPX_TENSOR_DONATE), true);
  if (!t_long()) return;
  check_results(t, name, signature, lower(module, t->device, GPX_TENSOR_NO_FUSION), false);
  check_results(t, name, signature, lower(module, NULL, 0), false);
}

#define DEFINE_CASE(name)                                                                          \
  static void name(const t_fixture *t) { check_model(t, #name); }
EACH_MODEL(DEFINE_CASE)

static void a_saved_model_runs(const t_fixture *t) {
  t_need_no_checks(t);
  gpx_tensor_module *module = open_model("platforms");
  const char *target = t_format("%s:%s", t->info->backend, t->info->target);
  void *image;
  size_t size;
  gpx_executable *loaded;
  OK(gpx_executable_save(lower(module, t->device, GPX_TENSOR_DONATE), &target, 1, &image, &size));
  OK(gpx_executable_from_image(t_defer(gpx_bytes_free, image), size, &loaded));
  check_results(t, "platforms", gpx_tensor_module_get_signature(module),
                t_defer(release_executable, loaded), true);
}

static char *listing(const gpx_tensor_module *module) {
  char *text;
  OK(gpx_tensor_module_print(module, &text));
  return t_defer(gpx_bytes_free, text);
}

static void lowering_leaves_the_module_as_it_was(const t_fixture *t) {
  (void)t;
  for (size_t i = 0; i < GPXI_COUNT(model_names); i++) {
    gpx_tensor_module *module = open_model(model_names[i]);
    const char *before = listing(module);
    lower(module, NULL, 0);
    lower(module, NULL, GPX_TENSOR_NO_FUSION);
    CHECKF(!strcmp(listing(module), before), "%s has changed", model_names[i]);
  }
}

static void the_signature_has_shapes_and_donations(const t_fixture *t) {
  (void)t;
  const gpx_tensor_signature *s = gpx_tensor_module_get_signature(open_model("control"));
  CHECK(!strcmp(s->name, "jit_control"));
  REQUIRE(s->arg_count == 3 && s->result_count == 2);
  const gpx_tensor_port *steps = &s->args[1];
  CHECK(steps->type == GPX_F32 && steps->rank == 2 && steps->bytes == 80);
  CHECK(steps->shape[0] == 5 && steps->shape[1] == 4);
  CHECK(s->args[2].type == GPX_I32 && !s->args[2].rank);
  CHECK(s->args[0].alias == 0 && s->results[0].alias == 0);
  CHECK(steps->alias == -1 && s->results[1].alias == -1);

  /* These two are donors without a result of their own, so each takes the first of its type. */
  s = gpx_tensor_module_get_signature(open_model("rewrites"));
  CHECK(s->args[0].alias == -1 && s->args[1].alias == 0 && s->args[2].alias == 4);
}

static void the_listing_has_attributes_and_lines(const t_fixture *t) {
  (void)t;
  const char *text = listing(open_model("products"));
  CHECK_CONTAINS(text, "jit_products(%0: f32[2,9,17], %1: f32[2,17,10], %2: i8[4,4]");
  CHECK_CONTAINS(text, "left_batch=[0] right_batch=[0] left_contracting=[2] right_contracting=[1]"
                       "  # make.py:");
  CHECK_CONTAINS(text, "sizes=[3] strides=[2] low=[1] high=[2] base_dilations=[1] "
                       "window_dilations=[2] reversed=[0] feature_groups=2 batch_groups=1");
}

static void wrong_calls_are_refused(const t_fixture *t) {
  (void)t;
  gpx_tensor_module *module;
  gpx_executable *executable;
  CHECK_FAILS(gpx_tensor_module_from_file("no.mlirbc", &module), GPX_ERROR_NOT_FOUND, "no.mlirbc");
  CHECK_FAILS(gpx_tensor_module_from_bytes(NULL, 1, &module), GPX_ERROR_INVALID_ARGUMENT, "data");
  CHECK_FAILS(gpx_tensor_module_from_bytes("", 0, &module), GPX_ERROR_INVALID_IMAGE, "StableHLO");
  CHECK_FAILS(gpx_tensor_module_from_file(model_path("rewrites", "mlir"), &module),
              GPX_ERROR_UNSUPPORTED, "text", "serialize_portable_artifact");
  CHECK(!module && !gpx_tensor_module_get_signature(NULL) && !gpx_tensor_has_magic(NULL, 0));
  CHECK_FAILS(gpx_tensor_module_lower(NULL, NULL, &executable), GPX_ERROR_INVALID_ARGUMENT,
              "module");
  gpx_tensor_options options = {.struct_size = sizeof options, .flags = UINT64_C(1) << 40};
  CHECK_FAILS(gpx_tensor_module_lower(open_model("control"), &options, &executable),
              GPX_ERROR_INVALID_ARGUMENT, "flags");
}

int main(void) {
#define LIST_CASE(name) T_CASE(name),
  static const t_case on_devices[] = {EACH_MODEL(LIST_CASE) T_CASE(a_saved_model_runs)};
  static const t_case alone[] = {
      T_CASE(lowering_leaves_the_module_as_it_was),
      T_CASE(the_signature_has_shapes_and_donations),
      T_CASE(the_listing_has_attributes_and_lines),
      T_CASE(wrong_calls_are_refused),
  };
  t_run_unit(alone, GPXI_COUNT(alone));
  t_run_conformance(on_devices, GPXI_COUNT(on_devices));
  return t_done();
}
