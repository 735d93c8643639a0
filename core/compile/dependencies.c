/* A record lists each path at which the compiler found a header or could have found one, and then
 * the names that those headers include, since a file in one of the request's folders would take the
 * place of any of them. docs/formats/cache.md has the encoding. */
#include "core/compile/dependencies.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/compile/directives.h"
#include "core/compile/inputs.h"
#include "core/compile/request.h"

enum { STRING_BYTES = 9, NO_STAMP = 0 };

/* What is at a path. While the stamp is unchanged, the rest need not be examined again. */
typedef struct path_state {
  uint64_t type;       /* the S_IFMT bits, or 0 if nothing is there */
  uint64_t stamp;      /* of a file; if nothing is there, of the folder above */
  gpxi_digest content; /* of a file */
} path_state;

static uint64_t stamp_of(const struct stat *about) {
  uint64_t words[] = {about->st_dev, about->st_ino, (uint64_t)about->st_size,
                      (uint64_t)about->st_ctim.tv_sec, (uint64_t)about->st_ctim.tv_nsec};
  return gpxi_hash64(words, sizeof words) | 1;
}

static uint64_t type_at(const char *path, struct stat *about) {
  return stat(path, about) == 0 ? about->st_mode & S_IFMT : 0;
}

/* A path that is too long for the buffer is too long to exist, and becomes "". */
static char *join(char path[PATH_MAX], const char *folder, const char *name, size_t length) {
  if (snprintf(path, PATH_MAX, "%s/%.*s", folder, (int)length, name) >= PATH_MAX) *path = '\0';
  return path;
}

static size_t folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash - path) + 1 : 0;
}

/* The folder keeps its last slash, and is "" for a bare name. */
static char *folder_of(char folder[PATH_MAX], const char *path) {
  snprintf(folder, PATH_MAX, "%.*s", (int)folder_length(path), path);
  return folder;
}

/* Hashes the paths of the files in `folder` that have one of `count` sorted names. */
static uint64_t hash_matches(const char *folder, gpxi_reader names, size_t count) {
  char path[PATH_MAX];
  struct stat about;
  const char *subfolder = ""; /* that of the previous name, with its slash */
  size_t subfolder_length = 0;
  bool subfolder_exists = true;
  uint64_t hash = 0;
  while (count--) {
    const char *name = gpxi_read_string(&names), *slash = strchr(name, '/');
    size_t length = slash ? (size_t)(slash - name) + 1 : 0;
    if (length != subfolder_length || strncmp(name, subfolder, length) != 0)
      subfolder_exists = type_at(join(path, folder, name, length), &about);
    subfolder = name;
    subfolder_length = length;
    if (subfolder_exists && type_at(join(path, folder, name, strlen(name)), &about) == S_IFREG)
      hash += gpxi_hash64(path, strlen(path));
  }
  return hash;
}

/* Reads a list of names, and gives a hash of what they match in the request's folders. */
static uint64_t read_and_match_names(gpxi_reader *in, const gpx_compile_request *request) {
  size_t count = gpxi_read_count(in, STRING_BYTES);
  uint64_t hash = 0;
  for (size_t i = 0; i < request->include_dir_count; i++) {
    uint64_t pair[] = {hash, hash_matches(request->include_dirs[i], *in, count)};
    if (pair[1]) hash = gpxi_hash64(pair, sizeof pair);
  }
  while (count--) gpxi_read_string(in);
  return hash;
}

static bool file_is_unchanged(const char *path, const struct stat *about, const path_state *was) {
  if (stamp_of(about) == was->stamp) return true;
  gpxi_buffer text = {0};
  bool same = gpxi_file_read(path, GPXI_LARGEST_HEADER, &text) == GPX_OK &&
              gpxi_digest_equal(gpxi_hash128(text.data, text.size), was->content);
  gpxi_buffer_free(&text);
  return same;
}

/* Absent paths are recorded in order, so one look at a folder vouches for many of them. */
typedef struct last_folder {
  char path[PATH_MAX];
  uint64_t stamp;
} last_folder;

static uint64_t stamp_above(const char *path, last_folder *last) {
  size_t length = folder_length(path);
  struct stat about;
  if (length != strlen(last->path) || strncmp(path, last->path, length) != 0)
    last->stamp = type_at(folder_of(last->path, path), &about) ? stamp_of(&about) : NO_STAMP;
  return last->stamp;
}

static bool path_is_unchanged(const char *path, const path_state *was, last_folder *last) {
  if (!was->type && was->stamp != NO_STAMP && stamp_above(path, last) == was->stamp) return true;
  struct stat about;
  uint64_t type = type_at(path, &about);
  return type == was->type && (type != S_IFREG || file_is_unchanged(path, &about, was));
}

bool gpxi_dependencies_hold(const gpx_compile_request *request, const gpxi_buffer *record) {
  if (!record->size) return true;
  gpxi_reader in = {record->data, record->size, false};
  last_folder last = {.stamp = NO_STAMP};
  for (const char *path; *(path = gpxi_read_string(&in));) {
    path_state was;
    const void *bytes = gpxi_read_bytes(&in, sizeof was);
    if (!bytes || !path_is_unchanged(path, memcpy(&was, bytes, sizeof was), &last)) return false;
  }
  uint64_t matches = read_and_match_names(&in, request);
  return gpxi_read_u64(&in) == matches && !in.failed;
}

/* A walk from what the request includes to all that the compiler may have looked at. */
typedef struct recorder {
  const gpx_compile_request *request;
  const gpxi_header_report *report;
  struct timespec began;
  gpxi_buffer *record;
  gpxi_map seen_paths, seen_names;
  gpxi_strings files, others; /* paths with a regular file, and paths without */
  gpxi_strings names;         /* what the files include */
  const char *includer;       /* the file being scanned */
} recorder;

static bool is_new(gpxi_map *seen, const char *text, size_t length, gpxi_strings *list) {
  if (gpxi_map_get(seen, text, length)) return false;
  list->failed |= gpxi_map_put(seen, text, length, list) != GPX_OK;
  return true;
}

/* Of an absent path, only its first absent part is kept, which many paths share. */
static void watch(recorder *r, char path[PATH_MAX]) {
  if (!*path || !is_new(&r->seen_paths, path, strlen(path), &r->others)) return;
  struct stat about;
  char folder[PATH_MAX];
  uint64_t type = type_at(path, &about);
  while (!type && folder_length(path) > 1 && !type_at(folder_of(folder, path), &about)) {
    path[folder_length(path) - 1] = '\0';
    if (!is_new(&r->seen_paths, path, strlen(path), &r->others)) return;
  }
  gpxi_strings_add(type == S_IFREG ? &r->files : &r->others, path);
}

static void watch_in_compiler_folders(recorder *r, const char *name, size_t length) {
  char path[PATH_MAX];
  for (size_t i = 0; i < r->report->folders.count; i++)
    watch(r, join(path, r->report->folders.items[i], name, length));
}

static void add_name(recorder *r, const char *name, size_t length) {
  if (!is_new(&r->seen_names, name, length, &r->names)) return;
  gpxi_strings_addf(&r->names, "%.*s", (int)length, name);
  watch_in_compiler_folders(r, name, length);
  char path[PATH_MAX];
  struct stat about;
  for (size_t i = 0; i < r->request->include_dir_count; i++)
    if (type_at(join(path, r->request->include_dirs[i], name, length), &about) == S_IFREG)
      watch(r, path);
}

static gpx_status add_include(const gpxi_include *include, void *user) {
  recorder *r = user;
  char folder[PATH_MAX], path[PATH_MAX];
  if (*include->name == '/') {
    watch(r, join(path, "", include->name + 1, include->length - 1));
    return GPX_OK;
  }
  if (include->quoted && *folder_of(folder, r->includer)) {
    folder[strlen(folder) - 1] = '\0';
    watch(r, join(path, folder, include->name, include->length));
  }
  add_name(r, include->name, include->length);
  return GPX_OK;
}

static void add_name_below(recorder *r, const char *folder, const char *path) {
  size_t length = strlen(folder);
  if (gpxi_starts_with(path, folder) && path[length] == '/')
    add_name(r, path + length + 1, strlen(path + length + 1));
}

static gpx_status fail_changed(const char *path) {
  return gpx_fail(GPX_ERROR_INTERRUPTED, "%s changed meanwhile", path);
}

/* The headers that the key already covers are left out, so that a copy of a project still hits. */
static gpx_status add_headers_read(recorder *r, const gpxi_includes *covered) {
  const gpxi_header_report *report = r->report;
  for (size_t i = 0; i < report->headers.count; i++) {
    const char *header = report->headers.items[i];
    char path[PATH_MAX];
    struct stat about;
    if (type_at(header, &about) != S_IFREG) return fail_changed(header);
    if (gpxi_includes_have(covered, &about)) continue;
    snprintf(path, sizeof path, "%s", header);
    watch(r, path);
  }
  return GPX_OK;
}

/* A macro may have named the header, so no #include line need show the name that it goes by. */
static void add_names_of(recorder *r, const char *header) {
  for (size_t i = 0; i < r->report->folders.count; i++)
    add_name_below(r, r->report->folders.items[i], header);
  for (size_t i = 0; i < r->request->include_dir_count; i++)
    add_name_below(r, r->request->include_dirs[i], header);
}

/* A time in the future comes from a clock that is wrong, and says nothing about this compilation.
 */
static bool changed_lately(const recorder *r, const struct stat *about) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  int64_t tick = gpxi_file_tick_ns(about->st_ctim);
  return gpxi_ns_between(about->st_ctim, r->began) < tick &&
         gpxi_ns_between(now, about->st_ctim) < tick;
}

static void write_path(recorder *r, const char *path, path_state state) {
  gpxi_write_string(r->record, path);
  gpxi_buffer_add(r->record, &state, sizeof state);
}

/* Headers that include one another through ".." have endlessly many paths. What a file includes
 * depends only on which file it is and which folder it is in. */
static bool is_first_scan(recorder *r, const char *path, const struct stat *file) {
  char folder[PATH_MAX];
  struct stat around = {0};
  type_at(folder_of(folder, path), &around);
  const uint64_t identity[] = {file->st_dev, file->st_ino, around.st_dev, around.st_ino};
  return is_new(&r->seen_paths, (const char *)identity, sizeof identity, &r->files);
}

static gpx_status record_file(recorder *r, const char *path, bool was_read) {
  gpxi_buffer text = {0};
  struct stat about;
  gpx_status status = gpxi_file_read(path, GPXI_LARGEST_HEADER, &text);
  if (status == GPX_OK && (stat(path, &about) != 0 || changed_lately(r, &about)))
    status = fail_changed(path);
  if (status == GPX_OK)
    write_path(r, path,
               (path_state){S_IFREG, stamp_of(&about), gpxi_hash128(text.data, text.size)});
  r->includer = path;
  if (status == GPX_OK && was_read && is_first_scan(r, path, &about)) {
    add_names_of(r, path);
    status =
        gpxi_scan_text(gpxi_buffer_text(&text), text.size, &(gpxi_findings){0}, add_include, r);
  }
  gpxi_buffer_free(&text);
  return status;
}

/* The folder is stamped first, so that a file which appears after that changes its stamp. */
static gpx_status record_other(recorder *r, const char *path) {
  char folder[PATH_MAX];
  struct stat about;
  path_state state = {.stamp = NO_STAMP};
  if (type_at(folder_of(folder, path), &about) && !changed_lately(r, &about))
    state.stamp = stamp_of(&about);
  if (lstat(path, &about) == 0) state = (path_state){.type = type_at(path, &about)};
  if (state.type == S_IFREG) return fail_changed(path);
  write_path(r, path, state);
  return GPX_OK;
}

static gpx_status record_names(recorder *r) {
  size_t start = r->record->size;
  gpxi_strings_sort(&r->names);
  gpxi_write_strings(r->record, gpxi_strings_view(&r->names), r->names.count);
  GPXI_TRY(gpxi_buffer_status(r->record));
  gpxi_reader names = {r->record->data + start, r->record->size - start, false};
  gpxi_write_u64(r->record, read_and_match_names(&names, r->request));
  return gpxi_buffer_status(r->record);
}

static gpx_status record_all(recorder *r, const gpxi_includes *covered) {
  GPXI_TRY(add_headers_read(r, covered));
  /* If the compiler did not say what it read, it may have read anything that is included. */
  size_t read_count = r->report->headers.count ? r->files.count : SIZE_MAX;
  for (size_t i = 0; i < covered->names.count; i++)
    watch_in_compiler_folders(r, covered->names.items[i], strlen(covered->names.items[i]));
  for (size_t i = 0; i < r->files.count; i++)
    GPXI_TRY(record_file(r, r->files.items[i], i < read_count));
  if (r->files.failed || r->others.failed || r->names.failed) return gpxi_no_memory();
  gpxi_strings_sort(&r->others);
  for (size_t i = 0; i < r->others.count; i++) GPXI_TRY(record_other(r, r->others.items[i]));
  if (!r->files.count && !r->others.count) return GPX_OK;
  gpxi_write_string(r->record, "");
  return record_names(r);
}

gpx_status gpxi_dependencies_record(const gpx_compile_request *request,
                                    const gpxi_header_report *report, struct timespec began,
                                    gpxi_buffer *record) {
  if (!report->folders.count && !report->headers.count) return GPX_OK;
  recorder r = {.request = request, .report = report, .began = began, .record = record};
  gpxi_includes covered;
  gpx_status status = gpxi_inputs_list(request, &covered);
  if (status == GPX_OK) status = record_all(&r, &covered);
  gpxi_includes_free(&covered);
  gpxi_map_clear(&r.seen_paths, NULL);
  gpxi_map_clear(&r.seen_names, NULL);
  gpxi_strings_free(&r.files);
  gpxi_strings_free(&r.others);
  gpxi_strings_free(&r.names);
  return status;
}
