#include "t/hip/plugin.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "core/base/buffer.h"

const gpx_backend *plugin_table(void) {
  static const gpx_services services = {
      .struct_size = sizeof services, .fail = gpx_fail, .last_error = gpx_last_error};
  static const gpx_backend *table;
  if (table) return table;
  void *plugin = dlopen(T_BUILD_DIR "/.libs/gpuplex-hip.so", RTLD_NOW | RTLD_LOCAL);
  REQUIRE(plugin);
  __typeof__(gpx_backend_entry) *entry = dlsym(plugin, "gpx_backend_entry");
  return table = entry(&services);
}

static gpxi_buffer output;

static gpx_image take_output(void) {
  gpx_image image = {t_defer(free, output.data), output.size};
  output = (gpxi_buffer){0};
  return image;
}

static gpx_status keep_image(gpx_compile_sink *sink, const void *data, size_t size) {
  (void)sink;
  gpxi_buffer_add(&output, data, size);
  return gpxi_buffer_status(&output);
}

static gpx_status ignore_path(gpx_compile_sink *sink, const char *path) {
  (void)sink, (void)path;
  return GPX_OK;
}

static gpx_status refuse_warnings(gpx_compile_sink *sink, const char *text) {
  (void)sink;
  CHECKF(false, "%s", text);
  return GPX_OK;
}

gpx_status plugin_compile(gpx_compile_request request, gpx_image *image) {
  gpx_compile_sink sink = {sizeof sink, .image = keep_image, .warnings = refuse_warnings,
                           .search_folder = ignore_path};
  request.struct_size = sizeof request;
  if (!request.name) request.name = "test.cu";
  gpx_status status = plugin_table()->compiler->compile(&request, &sink);
  *image = take_output();
  if (status == GPX_ERROR_UNAVAILABLE) t_skip("%s", gpx_last_error());
  return status;
}

gpx_image plugin_must_compile(const char *target, const char *source, uint64_t flags) {
  gpx_image image;
  OK(plugin_compile((gpx_compile_request){.target = target, .source = source, .flags = flags},
                    &image));
  return image;
}

static gpx_status list_kernel(gpx_symbol_sink *sink, const char *symbol, const gpx_param *params,
                              size_t count) {
  (void)sink;
  gpxi_buffer_printf(&output, " %s(", symbol);
  for (size_t i = 0; i < count; i++)
    gpxi_buffer_printf(&output, "%s%u%s", i ? " " : "", params[i].size,
                       params[i].kind == GPX_ARG_POINTER  ? "p"
                       : params[i].kind == GPX_ARG_NUMBER ? "n"
                                                          : "");
  return gpxi_buffer_emit(")", &output);
}

static gpx_status list_variable(gpx_symbol_sink *sink, const char *symbol, size_t size) {
  (void)sink;
  gpxi_buffer_printf(&output, " %s[%zu]", symbol, size);
  return gpxi_buffer_status(&output);
}

gpx_status plugin_reflect(gpx_image image, const char *target, const char **listing) {
  gpx_symbol_sink sink = {sizeof sink, .kernel = list_kernel, .variable = list_variable};
  gpx_status status = plugin_table()->images->reflect(image, target, &sink);
  gpx_image text = take_output();
  *listing = text.data ? text.data : "";
  return status;
}
