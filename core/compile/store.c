/* An entry is a sealed file, named after its key's digest, that holds the key and the value. */
#include "core/compile/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/stats.h"
#include "core/compile/ledger.h"
#include "core/compile/records.h"

#define LARGEST_ENTRY ((size_t)1 << 31)

static const gpxi_file_format formats[] = {
    [GPXI_FILE_CODE] = {"GPXCODE\n", 2, "cache entry"},
    [GPXI_FILE_RECORD] = {"GPXTUNE\n", 1, "tuning record"},
};

typedef struct entry {
  gpxi_file_kind kind;
  gpxi_digest digest;
  const void *key;
  size_t key_size;
  gpxi_buffer file;
} entry;

/* Reads into `e->file`, and marks the entry as used. */
static bool read_file(const gpxi_folder *folder, const char *name, entry *e) {
  int fd = openat(folder->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return false;
  struct stat about;
  bool fit = fstat(fd, &about) == 0 && S_ISREG(about.st_mode) &&
             (size_t)about.st_size <= LARGEST_ENTRY && gpxi_folder_trusts(folder, &about);
  char *room = fit ? gpxi_buffer_extend(&e->file, (size_t)about.st_size) : NULL;
  size_t done = 0;
  while (room && done < e->file.size) {
    ssize_t got = read(fd, room + done, e->file.size - done);
    if (got > 0) done += (size_t)got;
    else if (got == 0 || errno != EINTR) room = NULL;
  }
  if (room) futimens(fd, NULL);
  close(fd);
  return room != NULL;
}

/* `value` points into `e->file`, which the caller frees in any case. */
static bool load(entry *e, gpxi_reader *value) {
  gpxi_folder folder;
  if (gpxi_folder_open(&folder, false) != GPX_OK) return false;
  gpxi_file_name name = gpxi_file_name_of(e->digest, e->kind);
  bool found = read_file(&folder, name.text, e);
  gpxi_folder_close(&folder);
  if (!found) return false;
  if (gpxi_unseal(e->file.data, e->file.size, &formats[e->kind], NULL, value) != GPX_OK) {
    gpxi_log(GPX_LOG_INFO, "passing over %s/%s: %s", folder.path, name.text, gpx_last_error());
    return false;
  }
  size_t key_size;
  const void *key = gpxi_read_blob(value, &key_size);
  return !value->failed && key_size == e->key_size &&
         (!key_size || memcmp(key, e->key, key_size) == 0);
}

static void begin_entry(entry *e) {
  gpxi_seal_begin(&e->file, &formats[e->kind]);
  gpxi_write_blob(&e->file, e->key, e->key_size);
}

/* Differs between the threads, processes and machines that may write one key at once. */
static gpxi_file_name name_partial(const entry *e) {
  static _Atomic uint64_t serial;
  uint64_t parts[] = {e->digest.low, (uint64_t)getpid(), gpxi_now_ns(), serial++};
  return gpxi_file_name_of(gpxi_hash128(parts, sizeof parts), GPXI_FILE_PARTIAL);
}

static gpx_status write_partial(const gpxi_folder *folder, const char *name, const entry *e) {
  int fd = gpxi_file_size_is_allowed(e->file.size) ? gpxi_folder_create(folder, name, O_EXCL) : -1;
  if (fd < 0) return gpxi_folder_fail(folder, "write to");
  /* Code that a power cut damages is simply compiled again, so only records are synced. */
  bool written = gpxi_fd_write(fd, e->file.data, e->file.size) &&
                 (e->kind == GPXI_FILE_CODE || fdatasync(fd) == 0 || errno == EINVAL);
  gpx_status status = written ? GPX_OK : gpxi_folder_fail(folder, "write to");
  return close(fd) != 0 && written ? gpxi_folder_fail(folder, "write to") : status;
}

static gpx_status write_file(const gpxi_folder *folder, const entry *e) {
  if (gpxi_ledger_charge(e->file.size) > GPXI_MIN(folder->capacity, LARGEST_ENTRY))
    return gpx_fail(GPX_ERROR_LIMIT,
                    "a %s of %zu bytes does not fit the disk cache: raise GPUPLEX_CACHE_SIZE",
                    formats[e->kind].name, e->file.size);
  gpxi_file_name partial = name_partial(e), name = gpxi_file_name_of(e->digest, e->kind);
  gpx_status status = write_partial(folder, partial.text, e);
  if (status == GPX_OK) status = gpxi_ledger_commit(folder, partial.text, name.text, e->file.size);
  if (status == GPX_OK) gpxi_count(GPXI_STAT_DISK_WRITES);
  else unlinkat(folder->fd, partial.text, 0);
  return status;
}

static gpx_status finish_entry(entry *e) {
  gpxi_folder folder;
  gpx_status status = gpxi_seal_end(&e->file);
  if (status == GPX_OK) status = gpxi_folder_open(&folder, true);
  if (status == GPX_OK) {
    status = write_file(&folder, e);
    /* Not found: someone cleared the cache under the write, which is no fault. */
    if (status != GPX_ERROR_NOT_FOUND) gpxi_folder_warn(status);
    gpxi_folder_close(&folder);
  }
  gpxi_buffer_free(&e->file);
  return status;
}

/* An entry of version 1 ends before the dependencies, and so is a miss. */
static gpxi_binary *read_code(gpxi_reader *value) {
  gpxi_binary *binary;
  if (gpxi_binary_read(value, &binary) != GPX_OK) return NULL;
  size_t size;
  const void *dependencies = gpxi_read_blob(value, &size);
  if (size) gpxi_buffer_add(&binary->dependencies, dependencies, size);
  if (!value->failed && !binary->dependencies.failed) return binary;
  gpxi_binary_free(binary);
  return NULL;
}

/* One buffer is kept from load to load: faulting in a new one's pages is a fifth of a hit's time.
 */
gpxi_binary *gpxi_store_load(gpxi_digest key) {
  enum { LARGEST_KEPT = 1 << 20 };
  static gpxi_buffer spare;
  static atomic_flag spare_is_taken = ATOMIC_FLAG_INIT;
  bool has_spare = !atomic_flag_test_and_set(&spare_is_taken);
  entry e = {GPXI_FILE_CODE, key, &key, sizeof key, has_spare ? spare : (gpxi_buffer){0}};
  gpxi_reader value;
  gpxi_binary *binary = load(&e, &value) ? read_code(&value) : NULL;
  if (!has_spare || e.file.failed || e.file.capacity > LARGEST_KEPT) gpxi_buffer_free(&e.file);
  if (has_spare) {
    gpxi_buffer_truncate(&e.file, 0);
    spare = e.file;
    atomic_flag_clear(&spare_is_taken);
  }
  return binary;
}

void gpxi_store_save(gpxi_digest key, const gpxi_binary *binary) {
  entry e = {GPXI_FILE_CODE, key, &key, sizeof key, {0}};
  begin_entry(&e);
  gpxi_binary_write(&e.file, binary);
  gpxi_write_blob(&e.file, binary->dependencies.data, binary->dependencies.size);
  finish_entry(&e);
}

bool gpxi_record_get(const void *key, size_t key_size, gpxi_buffer *value) {
  entry e = {GPXI_FILE_RECORD, gpxi_hash128(key, key_size), key, key_size, {0}};
  gpxi_reader rest;
  bool found = load(&e, &rest);
  if (found) {
    size_t size;
    const void *bytes = gpxi_read_blob(&rest, &size);
    gpxi_buffer_add(value, bytes, size);
    found = !rest.failed && !value->failed;
  }
  gpxi_buffer_free(&e.file);
  return found;
}

gpx_status gpxi_record_put(const void *key, size_t key_size, const void *value, size_t value_size) {
  GPXI_TRY(gpxi_process_check());
  entry e = {GPXI_FILE_RECORD, gpxi_hash128(key, key_size), key, key_size, {0}};
  begin_entry(&e);
  gpxi_write_blob(&e.file, value, value_size);
  return finish_entry(&e);
}
