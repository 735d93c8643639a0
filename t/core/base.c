/* Settings, errors, the log and the core's small data structures. */
#include <string.h>

#include "core/base/hash.h"
#include "core/base/log.h"
#include "core/base/map.h"
#include "core/base/settings.h"
#include "core/base/stats.h"
#include "core/kernel/demangle.h"
#include "t/harness/tap.h"

static void sizes_are_read_as_people_write_them(const t_fixture *t) {
  (void)t;
  static const struct {
    const char *text;
    uint64_t bytes;
  } good[] = {{"0", 0},           {" 512 ", 512},     {"64k", 64 << 10}, {"3 MB", 3 << 20},
              {"1GiB", 1U << 30}, {"2T", 2ULL << 40}, {"", 1U << 30}};
  for (size_t i = 0; i < GPXI_COUNT(good); i++) {
    t_setting("GPUPLEX_CACHE_SIZE", good[i].text);
    CHECK_EQ(gpxi_setting_number(GPXI_SETTING_CACHE_SIZE), good[i].bytes);
  }
  static const char *const bad[] = {"-1", "1.5G", "G", "1X", "1GG", "99999999999T", "0x10"};
  for (size_t i = 0; i < GPXI_COUNT(bad); i++)
    CHECK_FAILS(gpx_setting_set("GPUPLEX_CACHE_SIZE", bad[i]), GPX_ERROR_INVALID_ARGUMENT, bad[i],
                "K, M, G or T");
  CHECK_EQ(gpxi_setting_number(GPXI_SETTING_CACHE_SIZE), 1U << 30);
}

static void words_ignore_case_and_blanks(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_LOG", "\tDebug\r\n");
  CHECK_EQ(gpxi_setting_number(GPXI_SETTING_LOG), GPX_LOG_DEBUG);
  CHECK(strcmp(gpxi_setting_text(GPXI_SETTING_LOG), "debug") == 0);
  t_setting("GPUPLEX_CACHE_SHARED", "Yes");
  CHECK_EQ(gpxi_setting_number(GPXI_SETTING_CACHE_SHARED), 1);
  CHECK_FAILS(gpx_setting_set("GPUPLEX_LOG", "deb"), GPX_ERROR_INVALID_ARGUMENT,
              "off, error, warning, info, debug");
  CHECK_FAILS(gpx_setting_set("GPUPLEX_LOGS", "off"), GPX_ERROR_NOT_FOUND, "GPUPLEX_LOGS");
}

static void the_log_is_filtered_and_redirected(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_LOG", NULL);
  t_log_capture();
  gpxi_log(GPX_LOG_INFO, "hidden");
  gpxi_log(GPX_LOG_WARNING, "shown %d", 1);
  CHECK(strcmp(t_log_text(), "shown 1\n") == 0);
}

static void *fail_elsewhere(void *unused) {
  gpx_fail(GPX_ERROR_IO, "another thread's");
  return unused;
}

static void details_nest_have_no_limit_and_stay_on_their_thread(const t_fixture *t) {
  (void)t;
  gpx_fail(GPX_ERROR_COMPILE, "%100000s", "end");
  CHECK_EQ(gpx_fail(GPX_ERROR_IO, "outer: %s", gpx_last_error()), GPX_ERROR_IO);
  pthread_t thread;
  OK(gpxi_thread_start(&thread, "failing", fail_elsewhere, NULL));
  pthread_join(thread, NULL);
  CHECK_EQ(strlen(gpx_last_error()), 100007);
  for (gpx_status status = GPX_OK; status <= GPX_ERROR_CHECK; status++)
    CHECK(strcmp(gpx_status_name(status), gpx_status_name((gpx_status)999)) != 0);
}

static void *count_and_meet(void *everyone) {
  for (int i = 0; i < 1000; i++) gpxi_count(GPXI_STAT_GEMMS);
  pthread_barrier_wait(everyone);
  return NULL;
}

static void no_count_is_lost_however_many_threads_come_and_go(const t_fixture *t) {
  (void)t;
  enum { THREADS = 100 };
  pthread_barrier_t everyone;
  pthread_t threads[THREADS];
  pthread_barrier_init(&everyone, NULL, THREADS);
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < THREADS; i++)
      OK(gpxi_thread_start(&threads[i], "counting", count_and_meet, &everyone));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    CHECK_EQ(t_stat("gemms"), round * THREADS * 1000);
  }
}

static void text_stays_text_in_json_and_c(const t_fixture *t) {
  (void)t;
  gpxi_buffer out = {0};
  gpxi_buffer_add_json(&out, "a\"\\\n\x01\xc3\xa9\xc3(\xed\xa0\x80");
  gpxi_buffer_add_c_string(&out, "\"\n1\\");
  CHECKF(!strcmp(out.data, "\"a\\\"\\\\\\n\\u0001\xc3\xa9\\ufffd(\\ufffd\\ufffd\\ufffd\""
                           "\"\\\"\\0121\\\\\""),
         "%s", out.data);
  gpxi_buffer_free(&out);
}

static void any_damage_to_a_sealed_file_is_noticed(const t_fixture *t) {
  (void)t;
  const gpxi_file_format old = {"GPXTESTS", 1, "test file"}, newer = {"GPXTESTS", 2, "test file"};
  gpxi_buffer file = {0};
  gpxi_seal_begin(&file, &newer);
  gpxi_write_string(&file, "payload");
  CHECK_OK(gpxi_seal_end(&file));
  gpxi_reader payload;
  CHECK_FAILS(gpxi_unseal(file.data, file.size, &old, NULL, &payload), GPX_ERROR_UNSUPPORTED,
              "version 2");
  CHECK_OK(gpxi_unseal(file.data, file.size, &newer, NULL, &payload));
  CHECK(strcmp(gpxi_read_string(&payload), "payload") == 0 && !payload.left);
  for (size_t bit = 0; bit < file.size * 8; bit++) {
    unsigned char *byte = (unsigned char *)file.data + bit / 8;
    CHECK_EQ(gpxi_unseal(file.data, bit / 8, &newer, NULL, &payload), GPX_ERROR_INVALID_IMAGE);
    *byte ^= (unsigned char)(1U << bit % 8);
    CHECK_EQ(gpxi_unseal(file.data, file.size, &newer, NULL, &payload), GPX_ERROR_INVALID_IMAGE);
    *byte ^= (unsigned char)(1U << bit % 8);
  }
  gpxi_buffer_free(&file);
}

static void a_map_agrees_with_an_array(const t_fixture *t) {
  (void)t;
  enum { KEYS = 500 };
  void *model[KEYS] = {0};
  gpxi_map map = {0};
  uint64_t seed = 1;
  for (uintptr_t step = 1; step < 20000; step++) {
    uint64_t key = t_random(&seed) % KEYS;
    CHECK(gpxi_map_get(&map, &key, sizeof key) == model[key]);
    void *value = t_random(&seed) % 3 ? (void *)step : NULL;
    if (value) CHECK_OK(gpxi_map_put(&map, &key, sizeof key, value));
    else CHECK(gpxi_map_remove(&map, &key, sizeof key) == model[key]);
    model[key] = value;
  }
  gpxi_map_clear(&map, NULL);
}

static void mangled_names_give_names_and_kinds(const t_fixture *t) {
  (void)t;
  /* ns::(anonymous namespace)::k<Pair<int, float>, 256u>(T const*, T, double, unsigned char) */
  gpxi_demangled d;
  OK(gpxi_demangle("_ZN2ns12_GLOBAL__N_11kI4PairIifELj256EEEvPKT_S4_dh", &d));
  t_defer(gpx_bytes_free, d.text);
  CHECK(gpxi_same_name(d.name, d.name_length, "ns::k<Pair<int,float>,256>"));
  CHECK(!gpxi_same_name(d.name, d.name_length, "ns::k<Pair<int,float>,25>"));
  CHECK(!gpxi_same_name("conv2u", 6, "conv2"));
  gpx_param params[4] = {{0}};
  uint32_t unfit_buffer_types[4];
  gpxi_read_params(d.params, params, unfit_buffer_types, 4);
  CHECK(params[0].kind == GPX_ARG_POINTER && params[1].kind == GPX_ARG_ANY);
  CHECK(params[2].kind == GPX_ARG_FLOAT && params[3].kind == GPX_ARG_INTEGER);
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(sizes_are_read_as_people_write_them),
      T_CASE(words_ignore_case_and_blanks),
      T_CASE(the_log_is_filtered_and_redirected),
      T_CASE(details_nest_have_no_limit_and_stay_on_their_thread),
      T_CASE(no_count_is_lost_however_many_threads_come_and_go),
      T_CASE(text_stays_text_in_json_and_c),
      T_CASE(any_damage_to_a_sealed_file_is_noticed),
      T_CASE(a_map_agrees_with_an_array),
      T_CASE(mangled_names_give_names_and_kinds),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
