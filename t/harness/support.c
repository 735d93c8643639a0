#include "t/harness/support.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"

void *t_malloc(size_t bytes) {
  void *memory = calloc(1, bytes + 1);
  if (!memory) abort();
  return t_defer(free, memory);
}

char *t_format(const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = gpxi_vformat(format, args);
  va_end(args);
  if (!text) abort();
  return t_defer(free, text);
}

char *t_source_path(const char *relative) { return t_format("%s/%s", T_SOURCE_DIR, relative); }
char *t_build_path(const char *relative) { return t_format("%s/%s", T_BUILD_DIR, relative); }

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk) {
  (void)about, (void)type, (void)walk;
  remove(path);
  return 0;
}

static void remove_tree(void *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

char *t_temp_dir(void) {
  const char *parent = getenv("TMPDIR");
  char *path = t_format("%s/gpuplex test XXXXXX", parent && *parent ? parent : "/tmp");
  REQUIRE(mkdtemp(path));
  return t_defer(remove_tree, path);
}

char *t_write_file(const char *folder, const char *name, const char *text) {
  char *path = t_format("%s/%s", folder, name);
  FILE *file = fopen(path, "w");
  REQUIRE(file);
  fputs(text, file);
  REQUIRE(fclose(file) == 0);
  return path;
}

char *t_read_file(const char *path, size_t *size) {
  gpxi_buffer contents = {0};
  gpx_status status = gpxi_file_read(path, SIZE_MAX / 2, &contents);
  t_defer(free, contents.data);
  OK(status);
  if (size) *size = contents.size;
  return contents.data;
}

static void restore_setting(void *saved) {
  const gpx_setting_info *info = saved;
  CHECK_OK(gpx_setting_set(info->name, info->value));
}

void t_setting(const char *name, const char *value) {
  gpx_setting_info *info = t_malloc(sizeof *info);
  info->struct_size = sizeof *info;
  size_t index = 0;
  do OK(gpx_setting_get_info(index++, info));
  while (strcmp(info->name, name) != 0);
  t_defer(restore_setting, info);
  OK(gpx_setting_set(name, value));
}

uint64_t t_stat(const char *name) {
  uint64_t value = 0;
  OK(gpx_stat_get(name, &value));
  return value;
}

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_buffer captured_log;

static void capture(gpx_log_level level, const char *message, void *user) {
  (void)level, (void)user;
  pthread_mutex_lock(&log_lock);
  gpxi_buffer_printf(&captured_log, "%s\n", message);
  pthread_mutex_unlock(&log_lock);
}

static void stop_capture(void *log) {
  gpx_log_set_handler(NULL, NULL);
  gpxi_buffer_free(log);
}

void t_log_capture(void) {
  t_defer(stop_capture, &captured_log);
  gpx_log_set_handler(capture, NULL);
}

const char *t_log_text(void) {
  pthread_mutex_lock(&log_lock);
  const char *text = t_format("%s", gpxi_buffer_text(&captured_log));
  pthread_mutex_unlock(&log_lock);
  return text;
}

static void release_module(void *module) { gpx_module_release(module); }

gpx_module *t_keep_module(gpx_module *module) { return t_defer(release_module, module); }

gpx_module *t_module(const char *name, const gpx_module_options *options) {
  gpx_module *module;
  OK(gpx_module_from_file(t_format("%s/t/kernels/%s", T_SOURCE_DIR, name), options, &module));
  return t_keep_module(module);
}

gpx_module *t_module_from(const char *source, const gpx_module_options *options) {
  gpx_module *module;
  OK(gpx_module_from_source(source, options, &module));
  return t_keep_module(module);
}

gpx_kernel *t_kernel(gpx_module *module, const char *name) {
  gpx_kernel *kernel;
  OK(gpx_module_kernel(module, name, &kernel));
  return kernel;
}

typedef struct upload {
  gpx_stream *stream;
  void *memory;
} upload;

static void free_upload(void *thing) {
  const upload *uploaded = thing;
  CHECK_OK(gpx_free(uploaded->stream, uploaded->memory));
}

void *t_upload(const t_fixture *t, const void *data, size_t bytes) {
  upload *uploaded = t_malloc(sizeof *uploaded);
  uploaded->stream = t->stream;
  OK(gpx_alloc(t->stream, bytes, &uploaded->memory));
  t_defer(free_upload, uploaded);
  if (data) OK(gpx_copy(t->stream, uploaded->memory, data, bytes));
  else OK(gpx_fill(t->stream, uploaded->memory, "\xff", 1, bytes));
  OK(gpx_stream_sync(t->stream));
  return uploaded->memory;
}

static void unregister(void *subject) {
  const upload *registered = subject;
  CHECK_OK(gpx_memory_unregister(gpx_stream_device(registered->stream), registered->memory));
}

void *t_registered(const t_fixture *t, size_t bytes) {
  upload *registered = t_malloc(sizeof *registered);
  registered->stream = t->stream;
  registered->memory = t_malloc(bytes);
  OK(gpx_memory_register(t->device, registered->memory, bytes, NULL));
  t_defer(unregister, registered);
  return registered->memory;
}

void *t_download(const t_fixture *t, const void *device_data, size_t bytes) {
  void *data = t_malloc(bytes);
  OK(gpx_copy(t->stream, data, device_data, bytes));
  OK(gpx_stream_sync(t->stream));
  return data;
}

static void release_stream(void *stream) {
  CHECK_OK(gpx_stream_sync(stream));
  gpx_stream_release(stream);
}

gpx_stream *t_stream(const t_fixture *t) {
  gpx_stream *stream;
  OK(gpx_stream_create(t->device, &stream));
  return t_defer(release_stream, stream);
}

static void release_device(void *device) { gpx_device_release(device); }

t_fixture t_open(const char *name) {
  t_fixture t = {0};
  OK(gpx_device_open(name, &t.device));
  t_defer(release_device, t.device);
  t.info = gpx_device_get_info(t.device);
  t.backend = t.info->backend;
  t.stream = t_stream(&t);
  return t;
}

typedef struct library_search {
  const char *role, *path;
} library_search;

static void note_path(const gpx_component *component, void *user) {
  library_search *search = user;
  if (component->path && strcmp(component->role, search->role) == 0)
    search->path = t_format("%s", component->path);
}

const char *t_library_path(const char *backend, const char *role) {
  library_search search = {role, NULL};
  OK(gpx_backend_list_components(backend, note_path, &search));
  REQUIRE(search.path);
  return search.path;
}

static void note_problem(const gpx_component *component, void *problem) {
  if (component->problem &&
      (!strcmp(component->role, "plugin") || !strcmp(component->role, "compiler")))
    *(const char **)problem = t_format("%s", component->problem);
}

void t_need_compiler(const char *backend) {
  const char *problem = NULL;
  OK(gpx_backend_list_components(backend, note_problem, &problem));
  if (problem) t_skip("%s", problem);
}

int t_count_descriptors(void) {
  DIR *folder = opendir("/proc/self/fd");
  REQUIRE(folder);
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static void release_event(void *event) { gpx_event_release(event); }

gpx_event *t_event(const t_fixture *t, uint32_t flags) {
  gpx_event *event;
  OK(gpx_event_create(t->device, flags, &event));
  return t_defer(release_event, event);
}

uint64_t t_random(uint64_t *state) {
  uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
  return mixed ^ mixed >> 31;
}

double t_random_signed(uint64_t *state) { return (double)(t_random(state) >> 11) * 0x1p-52 - 1; }
