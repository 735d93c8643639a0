#include "core/compile/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/base/strings.h"
#include "core/compile/claim.h"
#include "core/compile/directives.h"
#include "core/compile/request.h"

enum { KEY_VERSION = 1, MOST_HEADERS = 50000, END_OF_MATCHES = 0 };

/* A walk over the graph of includes, breadth first. */
typedef struct survey {
  const gpx_compile_request *request;
  gpxi_findings findings;
  gpxi_buffer content, stamps;
  struct timespec newest_change;
  gpxi_strings headers; /* the paths found, in order */
  gpxi_map numbers;     /* from a file's identity to its place there, counting from 1 */
  gpxi_strings *names;  /* collects the names that are included, unless it is NULL */
  const char *beside;   /* the folder of the text being scanned, or NULL */
  bool on_disk;         /* whether that text is a file */
} survey;

static void stamp(survey *s, const struct stat *about) {
  const struct timespec *changed = &about->st_ctim, *newest = &s->newest_change;
  uint64_t words[] = {about->st_dev, about->st_ino, (uint64_t)changed->tv_sec,
                      (uint64_t)changed->tv_nsec};
  gpxi_buffer_add(&s->stamps, words, sizeof words);
  if (changed->tv_sec > newest->tv_sec ||
      (changed->tv_sec == newest->tv_sec && changed->tv_nsec > newest->tv_nsec))
    s->newest_change = *changed;
}

static bool means_absent(int error) {
  return error == ENOENT || error == ENOTDIR || error == ENAMETOOLONG;
}

/* Stamps the deepest folder on the way to the absent `path`, which a file that comes and goes
 * there changes. Cuts `path` short. */
static void stamp_absence(survey *s, char *path) {
  struct stat about;
  for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
    *slash = '\0';
    if (stat(path, &about) != 0) continue;
    stamp(s, &about);
    return;
  }
}

/* Gives `key` the next header's number unless it has one, and adds the number to the content. */
static gpx_status number(survey *s, const void *key, size_t key_size, bool *is_new) {
  void *known = gpxi_map_get(&s->numbers, key, key_size);
  *is_new = !known;
  uintptr_t place = known ? (uintptr_t)known : s->headers.count + 1;
  gpxi_write_u64(&s->content, place);
  return known ? GPX_OK : gpxi_map_put(&s->numbers, key, key_size, (void *)place);
}

/* The file's identity matters to #pragma once, and its folder's to what it includes. */
static gpx_status add_header(survey *s, char *path, const struct stat *file) {
  struct stat folder = {0};
  char *slash = strrchr(path, '/');
  if (slash) *slash = '\0';
  if (slash && stat(slash == path ? "/" : path, &folder) != 0)
    s->findings.unsure = "a header's folder cannot be read";
  if (slash) *slash = '/';

  uint64_t identity[] = {file->st_dev, file->st_ino, folder.st_dev, folder.st_ino};
  bool is_new;
  GPXI_TRY(number(s, identity, sizeof identity / 2, &is_new));
  GPXI_TRY(number(s, identity, sizeof identity, &is_new));
  if (is_new) gpxi_strings_add(&s->headers, path);
  if (s->headers.count > MOST_HEADERS) s->findings.unsure = "it includes too many headers";
  return gpxi_strings_status(&s->headers);
}

/* Looks in one place. `absent` collects the paths that were not there, unless it is NULL. */
static gpx_status probe(survey *s, const char *folder, const gpxi_include *include,
                        gpxi_strings *absent, bool *found) {
  char *path =
      gpxi_format("%s%s%.*s", folder, *folder ? "/" : "", (int)include->length, include->name);
  if (!path) return gpxi_no_memory();
  gpx_status status = GPX_OK;
  struct stat about;
  bool exists = stat(path, &about) == 0;
  *found = exists && S_ISREG(about.st_mode);
  if (*found) status = add_header(s, path, &about);
  else if (exists ? !S_ISDIR(about.st_mode) : !means_absent(errno))
    s->findings.unsure = "a header is not a readable file";
  else if (absent) gpxi_strings_add(absent, path);
  free(path);
  return status;
}

/* Compilers differ on what lies beside a text, so a match there does not end the search. */
static gpx_status search(survey *s, const gpxi_include *include, gpxi_strings *absent, bool *any) {
  if (*include->name == '/') return probe(s, "", include, absent, any);
  if (include->quoted && s->beside)
    GPXI_TRY(probe(s, s->beside, include, s->on_disk ? absent : NULL, any));
  for (size_t i = 0; i < s->request->include_dir_count; i++) {
    bool found;
    GPXI_TRY(probe(s, s->request->include_dirs[i], include, *any ? NULL : absent, &found));
    *any |= found;
    if (found && !include->next) break;
  }
  return GPX_OK;
}

/* A header in memory is in the digest anyway; a file of its name is followed too, to be safe. */
static gpx_status follow(const gpxi_include *include, void *user) {
  survey *s = user;
  gpxi_strings absent = {0};
  bool any = false;
  if (s->names && *include->name != '/')
    gpxi_strings_addf(s->names, "%.*s", (int)include->length, include->name);
  gpx_status status = s->findings.unsure ? GPX_OK : search(s, include, &absent, &any);
  gpxi_write_u64(&s->content, END_OF_MATCHES);
  /* Not for the compiler's own headers, or nothing in a busy folder would ever be stored. */
  if (any || include->tested)
    for (size_t i = 0; i < absent.count; i++) stamp_absence(s, absent.items[i]);
  if (status == GPX_OK) status = gpxi_strings_status(&absent);
  gpxi_strings_free(&absent);
  return status;
}

/* `path` may be NULL. */
static gpx_status scan(survey *s, const char *path, const char *text, size_t size, bool on_disk) {
  char *folder = NULL;
  if (path && !(folder = gpxi_path_folder(path))) return gpxi_no_memory();
  gpxi_digest digest = gpxi_hash128(text, size);
  gpxi_buffer_add(&s->content, &digest, sizeof digest);
  s->beside = folder;
  s->on_disk = on_disk;
  gpx_status status = gpxi_scan_text(text, size, &s->findings, follow, s);
  s->beside = NULL;
  free(folder);
  return status;
}

static gpx_status scan_file(survey *s, const char *path) {
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  struct stat about;
  gpxi_buffer text = {0};
  gpx_status status = fd >= 0 && fstat(fd, &about) == 0 ? GPX_OK : GPX_ERROR_IO;
  if (status == GPX_OK) {
    stamp(s, &about);
    status = gpxi_fd_read(fd, path, GPXI_LARGEST_HEADER, &text);
  }
  if (fd >= 0) close(fd);
  if (status == GPX_OK) status = scan(s, path, gpxi_buffer_text(&text), text.size, true);
  gpxi_buffer_free(&text);
  if (status == GPX_OK || status == GPX_ERROR_OUT_OF_MEMORY) return status;
  s->findings.unsure = "a header is not a readable file";
  return GPX_OK;
}

static bool is_standard_header(const char *name) {
  static const char names[] =
      " alloca.h assert.h complex.h ctype.h endian.h errno.h features.h fenv.h float.h inttypes.h"
      " limits.h locale.h math.h pthread.h sched.h setjmp.h signal.h stdarg.h stdbool.h stddef.h"
      " stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h wchar.h wctype.h algorithm"
      " array atomic cassert cfloat climits cmath cstddef cstdint cstdio cstdlib cstring exception"
      " initializer_list limits new tuple type_traits utility ";
  size_t length = strlen(name);
  for (const char *at = names; (at = strstr(at + 1, name));)
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

/* The compiler's own headers include standard ones, and a user's folders are searched first. */
static gpx_status follow_standard_headers(survey *s, const char *folder) {
  DIR *entries = opendir(folder);
  if (!entries && !means_absent(errno)) s->findings.unsure = "an include folder cannot be listed";
  if (!entries) return GPX_OK;
  gpxi_strings names = {0};
  for (const struct dirent *entry; (entry = readdir(entries));)
    if (is_standard_header(entry->d_name)) gpxi_strings_add(&names, entry->d_name);
  closedir(entries);
  gpxi_strings_sort(&names);
  gpx_status status = gpxi_strings_status(&names);
  for (size_t i = 0; i < names.count && status == GPX_OK; i++) {
    const char *name = names.items[i];
    gpxi_write_string(&s->content, name);
    status = follow(&(gpxi_include){.name = name, .length = strlen(name), .next = true}, s);
  }
  gpxi_strings_free(&names);
  return status;
}

static gpx_status scan_all(survey *s) {
  const gpx_compile_request *request = s->request;
  for (size_t i = 0; i < request->option_count; i++)
    gpxi_scan_option(request->options[i], &s->findings);
  GPXI_TRY(scan(s, NULL, request->source, strlen(request->source), false));
  for (size_t i = 0; i < request->header_count; i++) {
    const gpx_header *header = &request->headers[i];
    gpxi_write_string(&s->content, header->name);
    /* NVRTC takes the name for a path, and looks beside that even in the working directory. */
    GPXI_TRY(scan(s, header->name, header->text, strlen(header->text), false));
  }
  for (size_t i = 0; i < request->include_dir_count; i++)
    GPXI_TRY(follow_standard_headers(s, request->include_dirs[i]));
  for (size_t i = 0; i < s->headers.count && !s->findings.unsure; i++)
    GPXI_TRY(scan_file(s, s->headers.items[i]));
  return GPX_OK;
}

static void free_survey(survey *s) {
  gpxi_buffer_free(&s->content);
  gpxi_buffer_free(&s->stamps);
  gpxi_strings_free(&s->headers);
  gpxi_map_clear(&s->numbers, NULL);
}

gpx_status gpxi_inputs_list(const gpx_compile_request *request, gpxi_includes *includes) {
  *includes = (gpxi_includes){0};
  survey s = {.request = request, .names = &includes->names};
  gpx_status status = scan_all(&s);
  includes->files = s.numbers;
  s.numbers = (gpxi_map){0};
  free_survey(&s);
  return status == GPX_OK ? gpxi_strings_status(&includes->names) : status;
}

bool gpxi_includes_have(const gpxi_includes *includes, const struct stat *file) {
  uint64_t identity[] = {file->st_dev, file->st_ino};
  return gpxi_map_get(&includes->files, identity, sizeof identity);
}

void gpxi_includes_free(gpxi_includes *includes) {
  gpxi_strings_free(&includes->names);
  gpxi_map_clear(&includes->files, NULL);
}

gpx_status gpxi_inputs_survey(const gpx_compile_request *request, gpxi_digest compiler,
                              gpxi_inputs *inputs) {
  survey s = {.request = request};
  gpxi_write_u64(&s.content, KEY_VERSION);
  gpxi_buffer_add(&s.content, &compiler, sizeof compiler);
  gpxi_write_string(&s.content, request->target);
  gpxi_write_u64(&s.content, request->flags);
  gpxi_write_strings(&s.content, request->options, request->option_count);
  gpxi_write_strings(&s.content, request->instances, request->instance_count);
  gpxi_write_u64(&s.content, request->header_count);
  gpx_status status = scan_all(&s);
  if (s.findings.names_files || request->flags & GPX_COMPILE_LINE_INFO) {
    gpxi_write_string(&s.content, request->name);
    gpxi_write_strings(&s.content, request->include_dirs, request->include_dir_count);
    gpxi_write_strings(&s.content, gpxi_strings_view(&s.headers), s.headers.count);
  }
  if (status == GPX_OK && (s.content.failed || s.stamps.failed)) status = gpxi_no_memory();
  *inputs = (gpxi_inputs){s.findings.unsure, gpxi_hash128(s.content.data, s.content.size),
                          gpxi_hash128(s.stamps.data, s.stamps.size), s.newest_change};
  free_survey(&s);
  return status;
}

gpx_status gpxi_inputs_survey_settled(const gpx_compile_request *request, gpxi_digest compiler,
                                      gpxi_inputs *inputs) {
  for (bool waited = false;; waited = true) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    GPXI_TRY(gpxi_inputs_survey(request, compiler, inputs));
    struct timespec changed = inputs->newest_change;
    int64_t age = gpxi_ns_between(changed, now), tick = gpxi_file_tick_ns(changed);
    if (llabs(age) >= tick) return GPX_OK;
    if (waited || !changed.tv_nsec) break;
    gpxi_sleep_ns((uint64_t)(tick - age));
  }
  inputs->unsure = "a header has only just changed";
  return GPX_OK;
}
