#include "core/runtime/call/handler.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "core/base/process.h"
#include "core/base/setting_syntax.h"
#include "core/runtime/thunk/thunk.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

typedef struct registration {
  gpx_handler_desc desc;
  const struct registration *next;
  gpxi_pool pool;
} registration;

/* The list only grows, at its head, so reading it takes no lock. */
static _Atomic(const registration *) newest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_map data_ids, libraries;
static atomic_size_t data_id_count = GPXI_FIRST_USER_DATA;

size_t gpxi_data_id_count(void) { return data_id_count; }

gpx_status gpx_data_id(const char *type_name, size_t *id) {
  GPXI_REQUIRE(type_name);
  GPXI_REQUIRE(id);
  GPXI_TRY(gpxi_process_check());
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&lock);
  *id = (uintptr_t)gpxi_map_get(&data_ids, type_name, strlen(type_name));
  if (!*id) {
    status =
        gpxi_map_put(&data_ids, type_name, strlen(type_name), (void *)(uintptr_t)data_id_count);
    if (status == GPX_OK) *id = data_id_count++;
  }
  pthread_mutex_unlock(&lock);
  return status;
}

void *gpx_call_data(const gpx_call *call, size_t id) {
  return call && call->data && id < call->data_count ? call->data[id] : NULL;
}

const gpx_attribute *gpx_call_attribute(const gpx_call *call, const char *name) {
  for (size_t i = 0; call && name && i < call->attribute_count; i++)
    if (strcmp(call->attributes[i].name, name) == 0) return &call->attributes[i];
  return NULL;
}

static bool same_backend(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

static const gpx_handler_desc *find_exactly(const char *name, const char *backend) {
  for (size_t i = 0; !backend && i < GPXI_BUILTINS; i++)
    if (strcmp(gpxi_builtins[i].name, name) == 0) return &gpxi_builtins[i];
  for (const registration *r = newest; r; r = r->next)
    if (strcmp(r->desc.name, name) == 0 && same_backend(r->desc.backend, backend)) return &r->desc;
  return NULL;
}

static const gpx_handler_desc *find(const char *name, const char *backend) {
  const gpx_handler_desc *own = backend ? find_exactly(name, backend) : NULL;
  return own ? own : find_exactly(name, NULL);
}

static gpx_status fail_unknown(const char *name, const char *backend) {
  return gpx_fail(GPX_ERROR_NOT_FOUND,
                  "no handler named `%s` is registered%s%s: call gpx_handler_register(), or give "
                  "`gpuplex run` its library with --load",
                  name, backend ? " for " : "", backend ? backend : "");
}

gpx_status gpx_handler_find(const char *name, const char *backend,
                            const gpx_handler_desc **handler) {
  GPXI_REQUIRE(handler);
  *handler = NULL;
  GPXI_REQUIRE(name);
  *handler = find(name, backend);
  return *handler ? GPX_OK : fail_unknown(name, backend);
}

gpx_status gpx_handler_check(const gpx_thunk *call, const char *backend) {
  GPXI_REQUIRE(call);
  if (call->info.kind != GPX_THUNK_CALL) return REFUSE("%s is not a call", call->info.label);
  const char *name = call->info.name;
  const gpx_handler_desc *handler = find(name, backend);
  if (handler) GPXI_TRY(gpxi_signature_check_thunk(handler, call));
  for (const registration *r = backend ? NULL : newest; r; r = r->next) {
    if (!r->desc.backend || strcmp(r->desc.name, name) != 0) continue;
    handler = &r->desc;
    GPXI_TRY(gpxi_signature_check_thunk(handler, call));
  }
  return handler ? GPX_OK : fail_unknown(name, backend);
}

static int by_name(const void *a, const void *b) {
  return strcmp((*(const gpx_handler_desc *const *)a)->name,
                (*(const gpx_handler_desc *const *)b)->name);
}

gpx_status gpx_handler_list(const char *backend, gpx_handler_visit_fn visit, void *user) {
  GPXI_REQUIRE(visit);
  const registration *first = newest;
  size_t count = GPXI_BUILTINS;
  for (const registration *r = first; r; r = r->next) count++;
  const gpx_handler_desc **handlers = calloc(count, sizeof *handlers);
  if (!handlers) return gpxi_no_memory();
  for (count = 0; count < GPXI_BUILTINS; count++) handlers[count] = &gpxi_builtins[count];
  for (const registration *r = first; r; r = r->next)
    if (find(r->desc.name, backend) == &r->desc) handlers[count++] = &r->desc;
  qsort(handlers, count, sizeof *handlers, by_name);
  for (size_t i = 0; i < count; i++) visit(handlers[i], user);
  free(handlers);
  return GPX_OK;
}

static bool is_identifier(const char *name) {
  const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  return name && *name && !(*name >= '0' && *name <= '9') && !name[strspn(name, allowed)];
}

static gpx_status check_description(const gpx_handler_desc *desc) {
  if (!is_identifier(desc->name) || gpxi_starts_with(desc->name, "gpuplex_"))
    return REFUSE("its name must be a C identifier that does not start with gpuplex_");
  GPXI_REQUIRE(desc->function);
  if (desc->param_count) GPXI_REQUIRE(desc->params);
  if (desc->attribute_count) GPXI_REQUIRE(desc->attributes);
  if (desc->flags >= 2 * GPX_HANDLER_MORE_ATTRIBUTES)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "this release does not know all of its flags");
  gpxi_selector selector;
  if (desc->backend && (!gpxi_parse_selector(desc->backend, &selector) ||
                        strcmp(selector.backend, desc->backend) != 0))
    return REFUSE("`%s` is not a backend's name, in lower case", desc->backend);
  for (size_t i = 0; i < desc->param_count; i++) {
    const gpx_handler_param *param = &desc->params[i];
    if (param->access > GPX_ACCESS_READ_WRITE || (param->type && !gpx_type_size(param->type)) ||
        param->rank > (param->access ? GPX_MAX_RANK : 0))
      return REFUSE("parameter %zu has a bad access, type or rank", i);
  }
  for (size_t i = 0; i < desc->attribute_count; i++) {
    const gpx_handler_attribute *a = &desc->attributes[i];
    if (!a->name || a->kind < GPX_ATTRIBUTE_INTEGER || a->kind > GPX_ATTRIBUTE_BOOL)
      return REFUSE("attribute %zu has no name or a bad kind", i);
  }
  return GPX_OK;
}

static gpx_status keep_description(gpxi_pool *pool, gpx_handler_desc *desc) {
  gpx_handler_attribute *attributes =
      gpxi_pool_copy(pool, desc->attributes, desc->attribute_count, sizeof *attributes);
  desc->attributes = attributes;
  desc->params = gpxi_pool_copy(pool, desc->params, desc->param_count, sizeof *desc->params);
  if (!attributes || !desc->params) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < desc->attribute_count; i++)
    GPXI_TRY(gpxi_pool_keep_text(pool, &attributes[i].name));
  GPXI_TRY(gpxi_pool_keep_text(pool, &desc->backend));
  return gpxi_pool_keep_text(pool, &desc->name);
}

static gpx_status publish(registration *r) {
  pthread_mutex_lock(&lock);
  bool taken = find_exactly(r->desc.name, r->desc.backend);
  r->next = newest;
  if (!taken) newest = r;
  pthread_mutex_unlock(&lock);
  if (!taken) return GPX_OK;
  return gpx_fail(GPX_ERROR_ALREADY_EXISTS, "one is already registered for %s",
                  r->desc.backend ? r->desc.backend : "every backend");
}

gpx_status gpx_handler_register(const gpx_handler_desc *desc) {
  GPXI_REQUIRE(desc);
  GPXI_TRY(gpxi_process_check());
  gpx_handler_desc given;
  GPXI_TRY(gpxi_struct_in(&given, sizeof given, desc,
                          GPXI_SIZE_THROUGH(gpx_handler_desc, attribute_count),
                          "gpx_handler_desc"));
  registration *r = calloc(1, sizeof *r);
  if (!r) return gpxi_no_memory();
  r->desc = given;
  gpx_status status = check_description(&given);
  if (status == GPX_OK) status = keep_description(&r->pool, &r->desc);
  if (status == GPX_OK) status = publish(r);
  if (status == GPX_OK) return GPX_OK;
  gpxi_pool_free(&r->pool);
  free(r);
  return gpx_fail(status, "handler `%s`: %s", given.name ? given.name : "", gpx_last_error());
}

gpx_status gpx_handler_load_library(const char *path) {
  GPXI_REQUIRE(path);
  GPXI_TRY(gpxi_process_check());
  /* The loader would search its own folders for a bare name, and not the working directory. */
  char *located = gpxi_format("%s%s", strchr(path, '/') ? "" : "./", path);
  if (!located) return gpxi_no_memory();
  void *library = dlopen(located, RTLD_NOW | RTLD_LOCAL);
  free(located);
  if (!library) return gpx_fail(GPX_ERROR_UNAVAILABLE, "cannot load handlers: %s", dlerror());

  pthread_mutex_lock(&lock);
  bool seen = gpxi_map_get(&libraries, &library, sizeof library);
  gpx_status status = gpxi_map_put(&libraries, &library, sizeof library, library);
  pthread_mutex_unlock(&lock);
  gpx_status (*register_all)(void) = NULL;
  *(void **)&register_all = dlsym(library, "gpuplex_register_handlers");
  if (status == GPX_OK && !seen && register_all) status = register_all();
  return status == GPX_OK ? GPX_OK : gpx_fail(status, "%s: %s", path, gpx_last_error());
}
