#include "backends/common/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *path_of(void *handle) {
  struct link_map *map = NULL;
  return dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

/* Lets the dynamic loader find the library. */
static gpx_status open_by_name(vendor_library *library, const char *name, int flags) {
  library->handle = dlopen(name, RTLD_NOW | RTLD_LOCAL | flags);
  if (!library->handle) return GPX_OK;
  library->name = name;
  library->located = strdup(path_of(library->handle));
  return library->located ? GPX_OK : gpxi_no_memory();
}

static gpx_status ask_loader(vendor_library *library, const char *name, gpxi_buffer *tried) {
  GPXI_TRY(open_by_name(library, name, 0));
  if (!library->located) gpxi_buffer_printf(tried, "\n  the loader's search path: %s", dlerror());
  return GPX_OK;
}

static gpx_status pick(vendor_library *library, const gpxi_strings *folders,
                       const char *const *names, gpxi_buffer *tried) {
  gpxi_strings paths = {.failed = folders->failed};
  for (size_t i = 0; i < folders->count; i++)
    for (const char *const *name = names; *name; name++)
      gpxi_strings_addf(&paths, "%s/%s", folders->items[i], *name);
  for (size_t i = 0; i < paths.count; i++) gpxi_buffer_printf(tried, "\n  %s", paths.items[i]);
  gpx_status status = search_path_pick(&paths, &library->located);
  gpxi_strings_free(&paths);
  return status;
}

static gpx_status search_for_name(vendor_library *library, const gpxi_strings *folders,
                                  const char *name, gpxi_buffer *tried) {
  if (library->is_driver) GPXI_TRY(ask_loader(library, name, tried));
  if (!library->located) GPXI_TRY(pick(library, folders, (const char *[]){name, NULL}, tried));
  return library->located || library->is_driver ? GPX_OK : ask_loader(library, name, tried);
}

/* A copy that the process has loaded comes first, which keeps libraries that must match, matching.
 */
static gpx_status search(vendor_library *library, const char *const *names, gpxi_buffer *tried) {
  for (const char *const *name = names; *name && !library->located; name++)
    GPXI_TRY(open_by_name(library, *name, RTLD_NOLOAD));
  if (library->located) return GPX_OK;
  gpxi_strings first = {0}, rest = {0};
  search_path_add_folders(&first, library->first_folders);
  search_path_add_loader_folders(&rest);
  search_path_add_folders(&rest, library->folders);
  gpx_status status = pick(library, &first, names, tried);
  for (const char *const *name = names; *name && !library->located && status == GPX_OK; name++)
    status = search_for_name(library, &rest, *name, tried);
  gpxi_strings_free(&first);
  gpxi_strings_free(&rest);
  return status;
}

static gpx_status locate(vendor_library *library) {
  if (library->located) return GPX_OK;
  const char *preferred[] = {library->preferred_name ? library->preferred_name() : NULL, NULL};
  gpxi_buffer tried = {0};
  gpx_status status = *preferred ? search(library, preferred, &tried) : GPX_OK;
  gpxi_buffer_truncate(&tried, 0);
  if (status == GPX_OK) status = search(library, library->names, &tried);
  if (status == GPX_OK && !library->located)
    status = gpx_fail(GPX_ERROR_UNAVAILABLE, "%s cannot be loaded. %s Tried:%s", library->title,
                      library->advice, gpxi_buffer_text(&tried));
  gpxi_buffer_free(&tried);
  return status;
}

gpx_status library_locate(vendor_library *library, const char **path) {
  pthread_mutex_lock(&library->lock);
  gpx_status status = locate(library);
  *path = library->located;
  pthread_mutex_unlock(&library->lock);
  return status;
}

bool library_is_loaded(const vendor_library *library) {
  const char *const *name = library->names;
  while (*name && !dlopen(*name, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD)) name++;
  return *name != NULL;
}

gpx_status library_pin(vendor_library *library, const char *path) {
  pthread_mutex_lock(&library->lock);
  if (!library->located) library->located = strdup(path);
  gpx_status status = library->located ? GPX_OK : gpxi_no_memory();
  pthread_mutex_unlock(&library->lock);
  return status;
}

gpx_status library_bind(const vendor_library *library, const library_symbol *symbols,
                        size_t count) {
  for (size_t i = 0; i < count; i++) {
    void *address = dlsym(library->handle, symbols[i].name);
    if (!address && !symbols[i].optional)
      return gpx_fail(GPX_ERROR_UNAVAILABLE, "%s at %s is too old: it lacks %s. %s", library->title,
                      library->path, symbols[i].name, library->advice);
    memcpy(symbols[i].slot, &address, sizeof address);
  }
  return GPX_OK;
}

/* The first of `names` that the file's name starts with; "libx.so.1" fits libx.so.1.2, not .10. */
static const char *name_of(const vendor_library *library) {
  const char *slash = strrchr(library->located, '/'), *file = slash ? slash + 1 : library->located;
  for (const char *const *name = library->names; *name; name++) {
    size_t length = strlen(*name);
    if (gpxi_starts_with(file, *name) && (!file[length] || file[length] == '.')) return *name;
  }
  return file;
}

static gpx_status load(vendor_library *library) {
  GPXI_TRY(locate(library));
  if (!library->handle) {
    library->handle = dlopen(library->located, RTLD_NOW | RTLD_LOCAL);
    library->name = name_of(library);
  }
  if (!library->handle)
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "%s cannot be loaded: %s. %s", library->title, dlerror(),
                    library->advice);
  library->path = library->located;
  GPXI_TRY(library_bind(library, library->symbols, library->symbol_count));
  return library->prepare ? library->prepare(library) : GPX_OK;
}

gpx_status library_open(vendor_library *library) {
  if (atomic_load_explicit(&library->ready, memory_order_acquire)) return GPX_OK;
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&library->lock);
  if (library->problem) {
    status = gpx_fail(GPX_ERROR_UNAVAILABLE, "%s", library->problem);
  } else if (!library->ready) {
    status = load(library);
    if (status == GPX_ERROR_UNAVAILABLE) library->problem = strdup(gpx_last_error());
    library->ready = status == GPX_OK;
  }
  pthread_mutex_unlock(&library->lock);
  return status;
}

void library_report(vendor_library *library, const char *role, gpx_component_fn report,
                    void *user) {
  gpx_component component = {.struct_size = sizeof component, .role = role};
  if (library_open(library) == GPX_OK) {
    component.path = library->path;
    component.version = *library->version ? library->version : library->name;
  } else {
    component.problem = gpx_last_error();
  }
  report(&component, user);
}

gpx_status library_add_file_identity(const char *path, gpxi_buffer *identity) {
  struct stat about;
  char *real = realpath(path, NULL);
  gpx_status status = GPX_OK;
  if (real && stat(real, &about) == 0)
    gpxi_buffer_printf(identity, "%s %lld %lld.%09ld\n", real, (long long)about.st_size,
                       (long long)about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
  else if (errno == ENOMEM) status = gpxi_no_memory();
  else status = gpx_fail(GPX_ERROR_UNAVAILABLE, "cannot examine %s: %s", path, strerror(errno));
  free(real);
  return status == GPX_OK ? gpxi_buffer_status(identity) : status;
}
