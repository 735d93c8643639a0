/* The disk cache: its keys, its files and its cap. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/compile/folder.h"
#include "core/compile/records.h"
#include "core/compile/results.h"
#include "core/compile/store.h"
#include "t/compile/fake.h"

static bool compiles_it(void) { return fake_try("kernel") == GPX_OK && t_stat("compiles") == 1; }

static bool loads_it(void) {
  return fake_try("kernel") == GPX_OK && !t_stat("compiles") && t_stat("disk_hits") == 1;
}

static void a_second_process_compiles_nothing(const t_fixture *t) {
  (void)t;
  fake_join(fake_fork(compiles_it));
  fake_join(fake_fork(loads_it));
  CHECK(loads_it() && loads_it());
  CHECK_EQ(t_stat("memory_hits"), 1);
}

static void any_change_to_a_request_is_a_miss(const t_fixture *t) {
  (void)t;
  gpx_compile_request all[13];
  for (size_t i = 0; i < GPXI_COUNT(all); i++) all[i] = fake_request("kernel");
  all[1].source = "kernel ";
  all[2].target = "other";
  all[3].flags = GPX_COMPILE_FAST_MATH;
  const char *const words[] = {"-DN=1", "-DN=2", "-DN=1", "-DN=1-DN=2"};
  static const size_t ranges[][2] = {{0, 1}, {1, 1}, {0, 2}, {1, 2}, {3, 1}};
  for (size_t i = 0; i < GPXI_COUNT(ranges); i++) {
    all[4 + i].options = words + ranges[i][0];
    all[4 + i].option_count = ranges[i][1];
  }
  all[9].instances = words;
  all[9].instance_count = 1;
  const gpx_header headers[] = {{"a.h", "1"}, {"a.h", "2"}, {"b.h", "1"}};
  for (size_t i = 0; i < GPXI_COUNT(headers); i++) {
    all[10 + i].headers = &headers[i];
    all[10 + i].header_count = 1;
  }
  for (size_t i = 0; i < GPXI_COUNT(all); i++) CHECKF(fake_misses(&all[i]), "%zu is a hit", i);
  for (size_t i = 0; i < GPXI_COUNT(all); i++) CHECKF(!fake_misses(&all[i]), "%zu is a miss", i);
}

static void another_compiler_is_a_miss(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_HOST_CXX", t_write_file(fake_work, "compiler", "1.0"));
  fake_join(fake_fork(compiles_it));
  fake_join(fake_fork(loads_it));
  t_write_file(fake_work, "compiler", "1.1");
  fake_join(fake_fork(compiles_it));
}

static void one_upgraded_under_a_process_stores_nothing_as_the_old(const t_fixture *t) {
  (void)t;
  for (size_t i = 0; i < 2; i++) {
    t_setting("GPUPLEX_COMPILE_JOBS", i ? "1" : "0");
    t_setting("GPUPLEX_HOST_CXX", t_write_file(fake_work, "compiler", "1.0"));
    fake_compile(t_format("before %zu", i));
    t_write_file(fake_work, "compiler", "1.1");
    fake_compile(t_format("after %zu", i));
    CHECK_EQ(fake_cache_files(".gpxcode", NULL), i + 1);
  }
}

static gpxi_digest key_of(uint64_t number) { return (gpxi_digest){number, 0}; }

static char *path_of(uint64_t number) {
  return t_format("%s/%s", fake_cache, gpxi_file_name_of(key_of(number), GPXI_FILE_CODE).text);
}

static void save(uint64_t number, size_t bytes) {
  gpxi_store_save(key_of(number),
                  &(gpxi_binary){.image = {t_malloc(bytes), bytes}, .warnings = ""});
}

static bool loads(uint64_t number) {
  gpxi_binary *binary = gpxi_store_load(key_of(number));
  gpxi_binary_free(binary);
  return binary != NULL;
}

static void overwrite(const char *path, const char *bytes, size_t size) {
  int fd = open(path, O_WRONLY);
  REQUIRE(fd >= 0 && gpxi_fd_write(fd, bytes, size) && ftruncate(fd, (off_t)size) == 0);
  close(fd);
}

static void no_flipped_bit_and_no_cut_goes_unnoticed(const t_fixture *t) {
  (void)t;
  save(1, 20);
  size_t size;
  char *path = path_of(1), *bytes = t_read_file(path, &size);
  for (size_t bit = 0; bit < 8 * size; bit++) {
    bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
    overwrite(path, bytes, size);
    CHECKF(!loads(1), "bit %zu", bit);
    bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
  }
  for (size_t kept = 0; kept <= size + 1; kept++) {
    overwrite(path, bytes, kept);
    CHECKF(loads(1) == (kept == size), "%zu bytes", kept);
  }
  overwrite(path, bytes, size);
  REQUIRE(rename(path, path_of(2)) == 0);
  CHECK(!loads(2));
}

static void a_damaged_entry_is_rebuilt(const t_fixture *t) {
  (void)t;
  char *path;
  fake_join(fake_fork(compiles_it));
  REQUIRE(fake_cache_files(".gpxcode", &path) == 1);
  REQUIRE(truncate(path, 60) == 0);
  fake_join(fake_fork(compiles_it));
  fake_join(fake_fork(loads_it));
  REQUIRE(unlink(path) == 0 && mkfifo(path, 0600) == 0);
  fake_join(fake_fork(compiles_it));
  fake_join(fake_fork(loads_it));
}

static mode_t mode_of(const char *path) {
  struct stat about;
  REQUIRE(stat(path, &about) == 0);
  return about.st_mode & 0777;
}

static void it_is_private_whatever_the_umask(const t_fixture *t) {
  (void)t;
  umask(0);
  t_setting("GPUPLEX_CACHE_DIR", fake_cache = fake_path("new/parents/cache/"));
  fake_compile("kernel");
  char *entry;
  REQUIRE(fake_cache_files(".gpxcode", &entry) == 1);
  CHECK(mode_of(fake_path("new")) == 0700 && mode_of(fake_cache) == 0700 && mode_of(entry) == 0600);
}

static void what_others_can_write_is_loaded_only_if_told(const t_fixture *t) {
  (void)t;
  save(1, 20);
  REQUIRE(chmod(path_of(1), 0666) == 0);
  CHECK(!loads(1));
  REQUIRE(chmod(path_of(1), 0644) == 0);
  CHECK(loads(1));

  t_log_capture();
  static const mode_t open_modes[] = {0770, 0707, 01777};
  for (size_t i = 0; i < GPXI_COUNT(open_modes); i++) {
    REQUIRE(chmod(fake_cache, open_modes[i]) == 0);
    CHECK(!loads(1));
    fake_compile(t_format("kernel %zu", i));
  }
  CHECK_EQ(fake_cache_files(".gpxcode", NULL), 1);
  CHECK_CONTAINS(t_log_text(), "GPUPLEX_CACHE_SHARED=1");
  t_setting("GPUPLEX_CACHE_SHARED", "1");
  save(2, 20);
  CHECK(loads(1) && loads(2) && mode_of(path_of(2)) == 0666);
}

static void only_this_user_and_root_are_trusted(const t_fixture *t) {
  (void)t;
  const uid_t owners[] = {geteuid(), 0, geteuid() + 1};
  for (size_t i = 0; i < GPXI_COUNT(owners); i++) {
    struct stat about = {.st_uid = owners[i], .st_mode = 0755};
    CHECK_EQ(gpxi_folder_trusts(&(gpxi_folder){0}, &about), i < 2);
  }
}

static gpx_disk_cache_info measured(void) {
  gpx_disk_cache_info info = {.struct_size = sizeof info};
  OK(gpx_disk_cache_get_info(&info));
  return info;
}

static void set_last_use(const char *path, time_t when) {
  REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[]){{when, 0}, {when, 0}}, 0) == 0);
}

static time_t last_use(const char *path) {
  struct stat about;
  REQUIRE(stat(path, &about) == 0);
  return about.st_mtime;
}

/* Against a model: each entry gets a time of its own, in the order of use. */
static void the_least_recently_used_is_evicted(const t_fixture *t) {
  (void)t;
  enum { ROOM = 40, KEYS = 100, STEPS = 1000 };
  t_setting("GPUPLEX_CACHE_SIZE", "160K");
  time_t used[KEYS] = {0};
  uint64_t seed = 1;
  for (time_t step = 1, count = 0; step <= STEPS; step++) {
    uint64_t key = t_random(&seed) % KEYS, oldest = key;
    if (!CHECKF(loads(key) == (used[key] != 0), "step %ld", (long)step)) return;
    if (!used[key]) save(key, 100);
    else CHECK(last_use(path_of(key)) > STEPS);
    count += !used[key];
    set_last_use(path_of(key), used[key] = step);
    if (count <= ROOM) continue;
    for (uint64_t i = 0; i < KEYS; i++)
      if (used[i] && used[i] < used[oldest]) oldest = i;
    used[oldest] = 0;
    count--;
  }
  CHECK_EQ(measured().code_entries, ROOM);
  CHECK_EQ(t_stat("disk_writes") - t_stat("disk_evictions"), ROOM);
}

static void the_cap_holds_whatever_happens_to_the_ledger(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_CACHE_SIZE", "200K");
  const char *ledger = t_format("%s/gpuplex.ledger", fake_cache);
  uint64_t seed = 2;
  for (uint64_t i = 0; i < 300; i++) {
    if (i == 200) t_setting("GPUPLEX_CACHE_SIZE", "50K");
    save(i, t_random(&seed) % 20000 + 1);
    CHECK(loads(i) && measured().code_bytes <= measured().capacity);
    uint64_t mishap = t_random(&seed) % 30;
    if (mishap == 0) unlink(ledger);
    if (mishap == 1) overwrite(ledger, t_malloc(64), 64);
    if (mishap == 2) REQUIRE(truncate(ledger, 40) == 0);
    if (mishap == 3) unlink(path_of(i - 10));
  }
  t_log_capture();
  save(300, 60000);
  CHECK(!loads(300) && loads(299));
  CHECK_CONTAINS(t_log_text(), "raise GPUPLEX_CACHE_SIZE");
}

static bool has_record(uint64_t key) {
  gpxi_buffer value = {0};
  bool found = gpxi_record_get(&key, sizeof key, &value);
  CHECK(!found || !strcmp(value.data, "tuned"));
  gpxi_buffer_free(&value);
  return found;
}

static void put_record(uint64_t key) { OK(gpxi_record_put(&key, sizeof key, "tuned", 5)); }

static void code_does_not_push_out_tuning_results(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_CACHE_SIZE", "64K");
  for (uint64_t i = 0; i < 4; i++) put_record(i);
  for (uint64_t i = 0; i < 100; i++) save(i, 5000);
  for (uint64_t i = 0; i < 5; i++) CHECK_EQ(has_record(i), i < 4);
  OK(gpx_disk_cache_clear(GPX_CLEAR_KEEP_TUNING));
  CHECK(measured().code_entries == 0 && measured().tuning_entries == 4);
  for (uint64_t i = 0; i < 40; i++) put_record(i);
  CHECK(measured().tuning_bytes <= measured().capacity && has_record(39));
}

/* Never regenerate these files: they stand for what users have stored. */
static void restore(const char *name) {
  size_t size;
  const char *bytes = t_read_file(t_source_path(t_format("t/compile/stored/%s", name)), &size);
  REQUIRE(mkdir(fake_cache, 0700) == 0);
  umask(077);
  OK(gpxi_file_replace(t_format("%s/%s", fake_cache, name), bytes, size));
}

static void a_record_of_the_first_release_is_read(const t_fixture *t) {
  (void)t;
  restore("deb6d224c549cbd3e8c0d782b2f61276.gpxtune");
  CHECK(has_record(7));
}

/* It does not say which of the compiler's own headers it was compiled from. */
static void but_its_code_is_compiled_again(const t_fixture *t) {
  (void)t;
  restore("00000000000000000000000000000007.gpxcode");
  CHECK(!gpxi_store_load(key_of(7)));
}

static void only_its_own_files_are_ever_deleted(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_CACHE_SIZE", "16K");
  REQUIRE(mkdir(fake_cache, 0700) == 0);
  const char *outside = t_write_file(fake_work, "outside", "precious");
  const char *others[] = {t_write_file(fake_cache, "thesis.tex", "precious"),
                          t_write_file(fake_cache, "mine.gpxcode", "precious"),
                          t_write_file(fake_cache, "0123456789abcdef0123456789abcdef", "precious"),
                          path_of(100), t_format("%s/gpuplex.ledger", fake_cache)};
  REQUIRE(symlink(outside, others[3]) == 0 && symlink(outside, others[4]) == 0);
  for (size_t i = 0; i < GPXI_COUNT(others); i++) set_last_use(others[i], 1);
  set_last_use(t_write_file(fake_cache, gpxi_file_name_of(key_of(1), GPXI_FILE_PARTIAL).text, ""),
               1);
  for (uint64_t i = 0; i < 20; i++) save(i, 100);
  CHECK(measured().code_entries == 4 && !fake_cache_files(".gpxpart", NULL));
  put_record(1);
  OK(gpx_disk_cache_clear(0));
  CHECK(!measured().code_entries && !measured().tuning_entries);
  for (size_t i = 0; i < GPXI_COUNT(others); i++)
    CHECK_CONTAINS(t_read_file(others[i], NULL), "precious");
}

static void size_zero_turns_it_off(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_CACHE_SIZE", "0");
  t_log_capture();
  CHECK(compiles_it() && compiles_it());
  CHECK_FAILS(gpxi_record_put("k", 1, "v", 1), GPX_ERROR_PRECONDITION, "GPUPLEX_CACHE_SIZE");
  CHECK_OK(gpx_disk_cache_clear(0));
  CHECK(!measured().code_entries && access(fake_cache, F_OK) != 0 && !*t_log_text());
}

static void what_the_process_keeps_is_bounded(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_CACHE_SIZE", "0");
  t_setting("GPUPLEX_COMPILE_JOBS", "0");
  gpx_compile_request first = fake_request("first"), large = fake_request("@pad 20000");
  CHECK(fake_misses(&first) && fake_misses(&large));
  for (int i = 0; i < 9; i++) OK(fake_try(t_format("@pad %d\n%d", GPXI_RESULT_BYTES_KEPT / 8, i)));
  CHECK(!fake_misses(&first) && fake_misses(&large));
  for (int i = 0; i < GPXI_RESULTS_KEPT; i++) OK(fake_try(t_format("%d", i)));
  CHECK(fake_misses(&first));
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(a_second_process_compiles_nothing),
      T_CASE(any_change_to_a_request_is_a_miss),
      T_CASE(another_compiler_is_a_miss),
      T_CASE(one_upgraded_under_a_process_stores_nothing_as_the_old),
      T_CASE(no_flipped_bit_and_no_cut_goes_unnoticed),
      T_CASE(a_damaged_entry_is_rebuilt),
      T_CASE(it_is_private_whatever_the_umask),
      T_CASE(what_others_can_write_is_loaded_only_if_told),
      T_CASE(only_this_user_and_root_are_trusted),
      T_CASE(the_least_recently_used_is_evicted),
      T_CASE(the_cap_holds_whatever_happens_to_the_ledger),
      T_CASE(code_does_not_push_out_tuning_results),
      T_CASE(a_record_of_the_first_release_is_read),
      T_CASE(but_its_code_is_compiled_again),
      T_CASE(only_its_own_files_are_ever_deleted),
      T_CASE(size_zero_turns_it_off),
      T_CASE(what_the_process_keeps_is_bounded),
  };
  return fake_run(cases, GPXI_COUNT(cases));
}
