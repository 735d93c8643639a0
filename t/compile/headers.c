/* Headers on disk never give a stale hit, in the process or across processes. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/compile/inputs.h"
#include "t/compile/fake.h"

/* Searches the folders "first" and "second". */
static gpx_compile_request with_folders(const char *source) {
  const char **folders = t_malloc(2 * sizeof(char *));
  folders[0] = fake_path("first");
  folders[1] = fake_path("second");
  for (int i = 0; i < 2; i++) {
    mkdir(folders[i], 0700);
    mkdir(t_format("%s/sub", folders[i]), 0700);
  }
  gpx_compile_request request = fake_request(source);
  request.include_dirs = folders;
  request.include_dir_count = 2;
  return request;
}

static char *put(const char *name, const char *text) { return t_write_file(fake_work, name, text); }

static bool misses_once(const gpx_compile_request *request) {
  return fake_misses(request) && !fake_misses(request);
}

static gpxi_inputs inputs_of(const gpx_compile_request *request) {
  gpxi_inputs inputs;
  OK(gpxi_inputs_survey(request, (gpxi_digest){0}, &inputs));
  return inputs;
}

static void a_nested_edit_that_keeps_size_and_time_is_a_miss(const t_fixture *t) {
  (void)t;
  gpx_compile_request request = with_folders("#include <sub/outer.h>\n");
  put("second/sub/outer.h", "#include \"inner.h\"\n");
  const char *inner = put("second/sub/inner.h", "#define N 1\n");
  struct stat before;
  REQUIRE(stat(inner, &before) == 0);
  CHECK(misses_once(&request));
  put("second/sub/inner.h", "#define N 2\n");
  REQUIRE(utimensat(AT_FDCWD, inner, (struct timespec[]){before.st_atim, before.st_mtim}, 0) == 0);
  CHECK(misses_once(&request));
  put("second/sub/inner.h", "#define N 1\n");
  put("second/unrelated.h", "");
  CHECK(!fake_misses(&request));
}

static void a_file_that_would_shadow_one_is_a_change(const t_fixture *t) {
  (void)t;
  gpx_compile_request request =
      with_folders("#include <sub/a.h>\n#include <cuda_fp16.h>\n#if __has_include(\"opt.h\")\n");
  put("second/sub/a.h", "#include \"b.h\"\n");
  put("second/b.h", "1");
  CHECK(misses_once(&request));
  static const char *const shadows[] = {"first/b.h",          "second/sub/b.h", "first/sub/a.h",
                                        "second/cuda_fp16.h", "second/opt.h",   "second/math.h"};
  for (size_t i = 0; i < GPXI_COUNT(shadows); i++) {
    put(shadows[i], shadows[i]);
    CHECKF(misses_once(&request), "%s", shadows[i]);
  }
  put("second/b.h", "now out of sight");
  CHECK(!fake_misses(&request));
}

static void every_spelling_of_an_include_is_followed(const t_fixture *t) {
  (void)t;
  const char *const sources[] = {"#include\"a.h\"",
                                 "x\r\n \t# include <a.h>\r\n",
                                 "x\r#include <a.h>",
                                 "/* one\n two */ #/* three */include/* four\n */<a.h>",
                                 "#inc\\\nlude \"a\\ \r\n.h\"",
                                 "%:include <a.h>",
                                 "#import <a.h>",
                                 "#embed \"a.h\"",
                                 "#include <next.h>",
                                 "#include <marked.h>",
                                 "#include <cycle.h>",
                                 "#include <sub/../a.h>",
                                 "#if 0\ndon't /*\n#endif\nR\"(/*)\"\n#include <a.h>",
                                 t_format("#include \"%s\"", fake_path("second/a.h"))};
  gpx_compile_request request = with_folders("");
  put("first/next.h", "#include_next <next.h>");
  put("second/next.h", "#include <a.h>");
  put("first/marked.h", "\xef\xbb\xbf#include <a.h>");
  put("first/cycle.h", "#include \"../first/./cycle.h\"\n#include <a.h>");
  for (size_t i = 0; i <= GPXI_COUNT(sources); i++) {
    request.source = i < GPXI_COUNT(sources) ? sources[i] : "#include <memory.h>";
    request.headers = &(gpx_header){"memory.h", "#include \"a.h\""};
    request.header_count = i == GPXI_COUNT(sources);
    put("second/a.h", "1");
    gpxi_inputs before = inputs_of(&request);
    put("second/a.h", "2");
    CHECKF(!before.unsure && !gpxi_digest_equal(before.content, inputs_of(&request).content), "%s",
           request.source);
  }
}

static void so_is_one_that_only_some_compilers_would_take(const t_fixture *t) {
  (void)t;
  gpx_compile_request request = with_folders("#include <sub/a.h>\n#include <memory.h>");
  request.headers = &(gpx_header){"memory.h", "#include \"here.h\""};
  request.header_count = 1;
  REQUIRE(chdir(fake_work) == 0);
  put("first/sub/a.h", "#include \"b.h\"");
  put("first/sub/b.h", "");
  CHECK(misses_once(&request));
  put("second/b.h", "");
  CHECK(misses_once(&request));
  put("here.h", "");
  CHECK(misses_once(&request));
}

static void what_cannot_be_predicted_is_not_cached(const t_fixture *t) {
  (void)t;
  static const char *const sources[] = {"#include HEADER",
                                        "#if __has_include(HEADER)",
                                        "#define HAS __has_include",
                                        "#define HAS __has_include(\"a.h\")",
                                        "__DATE__",
                                        "__TI\\\nME__",
                                        "__TIMESTAMP__",
                                        "?\?=include <a.h>",
                                        "asm(\".incbin \\\"data\\\"\");",
                                        "#include <dated.h>",
                                        "#include <pipe.h>"};
  static const char *const options[] = {"-includea.h", "--pre-include=a.h", "-imacros",
                                        "@options",    "-isystemdir",       "-Wp,-Idir",
                                        "a.h",         "-DT=__TIME__"};
  gpx_compile_request request = with_folders("");
  put("first/dated.h", "__DATE__");
  REQUIRE(mkfifo(fake_path("first/pipe.h"), 0600) == 0);
  for (size_t i = 0; i < GPXI_COUNT(sources); i++) {
    request.source = sources[i];
    CHECKF(fake_misses(&request) && fake_misses(&request), "%s", sources[i]);
  }
  request.source = "kernel";
  request.option_count = 1;
  for (request.options = options; request.options < options + GPXI_COUNT(options);
       request.options++)
    CHECKF(fake_misses(&request) && fake_misses(&request), "%s", *request.options);
  CHECK_EQ(fake_cache_files(".gpxcode", NULL), 0);
}

static void common_idioms_are_cached(const t_fixture *t) {
  (void)t;
  gpx_compile_request request = with_folders(
      "// #include SOMETHING\n#ifndef __has_include\n#define __has_include(x) 0\n#endif\n"
      "#if defined(__has_include) && __has_include(<a.h>)\n#define NAME(include) #include\n");
  request.options = (const char *[]){"-DPATH=\"/a/file\"", "-std=c++20", "--maxrregcount=64", "-O3",
                                     "-lineinfo",          "-ffast-math"};
  request.option_count = 6;
  CHECK(misses_once(&request));
}

static void another_folder_or_name_hits_unless_the_code_holds_paths(const t_fixture *t) {
  (void)t;
  static const char *const headers[] = {"static_assert(1, \"\");", "__FILE__", "assert(x);", ""};
  for (size_t i = 0; i < GPXI_COUNT(headers); i++) {
    gpx_compile_request request = with_folders("#include \"a.h\"");
    request.flags = *headers[i] ? 0 : GPX_COMPILE_LINE_INFO;
    put("first/a.h", headers[i]);
    put("second/a.h", headers[i]);
    request.include_dir_count = 1;
    CHECK(misses_once(&request));
    request.name = "other.cu";
    CHECK_EQ(fake_misses(&request), i > 0);
    request.include_dirs++;
    CHECK_EQ(fake_misses(&request), i > 0);
  }
}

/* The compiler reads `read` after `change` has been made, and it is undone before the end. */
static void check_undone_change(const char *read, void (*change)(bool undo)) {
  const char *notes = fake_path("notes");
  gpx_compile_request request = with_folders(
      t_format("#include <a.h>\n@note %s\n@await %s\n@read %s\n@note %s\n@await %s", notes,
               fake_path("changed"), fake_path(read), notes, fake_path("undone")));
  put("second/a.h", "the usual text");
  gpx_future *racing, *later;
  OK(gpxi_compile_start(fake_plugin(), &request, &racing));
  fake_await_note(notes, 0);
  change(false);
  put("changed", "");
  fake_await_note(notes, 1);
  change(true);
  OK(gpxi_compile_start(fake_plugin(), &request, &later));
  put("undone", "");
  CHECK_CONTAINS(fake_image(racing), "a passing text");
  CHECK(later != racing);
  void *binary;
  if (gpx_future_wait(later, GPX_FOREVER, &binary) == GPX_OK)
    CHECK(!strstr(((const gpxi_binary *)binary)->image.data, "a passing text"));
  CHECK_EQ(t_stat("compiles"), 2);
  gpx_future_release(racing);
  gpx_future_release(later);
}

static void edit(bool undo) { put("second/a.h", undo ? "the usual text" : "a passing text"); }

static void shadow(bool undo) {
  if (undo) unlink(fake_path("first/a.h"));
  else put("first/a.h", "a passing text");
}

static void an_edit_undone_during_the_compilation_is_not_kept(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_COMPILE_JOBS", "1");
  check_undone_change("second/a.h", edit);
}

static void nor_is_a_shadow_that_came_and_went(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_COMPILE_JOBS", "1");
  check_undone_change("first/a.h", shadow);
}

static void nor_is_an_edit_made_while_the_request_was_queued(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_COMPILE_JOBS", "1");
  gpx_compile_request request =
      with_folders(t_format("#include <a.h>\n@read %s", fake_path("second/a.h")));
  edit(true);
  fake_start(t_format("@await %s", fake_path("gate")));
  gpx_future *queued;
  OK(gpxi_compile_start(fake_plugin(), &request, &queued));
  edit(false);
  put("gate", "");
  CHECK_CONTAINS(fake_image(queued), "a passing text");
  gpx_future_release(queued);
  edit(true);
  CHECK_CONTAINS(fake_compile_request(&request), "the usual text");
}

static void change_a_file_at_random(uint64_t *seed) {
  static const char *const folders[] = {"first", "first/sub", "second", "second/sub"};
  static const char *const forms[] = {"\"%c.h\"", "<%c.h>", "\"sub/%c.h\"", "\"../%c.h\""};
  const char *folder = folders[t_random(seed) % 4];
  char letter = (char)('a' + t_random(seed) % 3), *name = t_format("%s/%c.h", folder, letter);
  if (t_random(seed) % 4 == 0) {
    unlink(fake_path(name));
    return;
  }
  char *header = t_format("%s", forms[t_random(seed) % 4]), *mark = strchr(header, '%');
  memmove(mark, mark + 1, strlen(mark));
  *mark = (char)(letter + 1);
  put(name, t_format("text%d\n#if __has_include(%s)\n#include %s\n#endif\n",
                     (int)(t_random(seed) % 2), header, header));
}

static void equal_keys_mean_equal_text_to_a_real_preprocessor(const t_fixture *t) {
  (void)t;
  enum { STEPS = 150 };
  gpx_compile_request request =
      with_folders("#if __has_include(<a.h>)\n#include <a.h>\n#endif\n"
                   "#if __has_include(<sub/a.h>)\n#include <sub/a.h>\n#endif\n");
  put("main.c", request.source);
  REQUIRE(chdir(fake_work) == 0);
  gpxi_digest keys[STEPS];
  const char *texts[STEPS];
  size_t equal_pairs = 0;
  for (uint64_t step = 0, seed = 3; step < STEPS; step++) {
    change_a_file_at_random(&seed);
    REQUIRE(system("cc -E -P -nostdinc -Ifirst -Isecond main.c -o text") == 0);
    keys[step] = inputs_of(&request).content;
    texts[step] = t_read_file("text", NULL);
    for (size_t earlier = 0; earlier < step; earlier++) {
      if (!gpxi_digest_equal(keys[earlier], keys[step])) continue;
      equal_pairs++;
      CHECKF(!strcmp(texts[earlier], texts[step]), "steps %zu and %zu", earlier, (size_t)step);
    }
  }
  CHECK(equal_pairs > STEPS / 4);
}

/* The compiler searches "local" and "system" by itself. It reads `header`, and says so if `tells`.
 */
static gpx_compile_request with_own_folders(const char *source, const char *header, bool tells) {
  static const char *const folders[] = {"local", "system", "system/lib"};
  for (size_t i = 0; i < GPXI_COUNT(folders); i++) mkdir(fake_path(folders[i]), 0700);
  return with_folders(t_format("%s\n@searched %s\n@searched %s\n@searched %s\n%s %s", source,
                               fake_path("absent/folder"), fake_path("local"), fake_path("system"),
                               tells ? "@header" : "@read", fake_path(header)));
}

static void check_the_compilers_own_headers(bool tells) {
  gpx_compile_request request =
      with_own_folders("#include <lib/a.h>\n#if __has_include(<opt.h>)", "system/lib/a.h", tells);
  if (tells) request.source = t_format("%s\n@header %s", request.source, fake_path("system/b.h"));
  const char *a =
      put("system/lib/a.h", "#include \"b.h\"\n#if __has_include(<extra.h>)\nversion 1");
  put("system/b.h", "#include <lib/c.h>");
  CHECK(misses_once(&request));
  struct stat before;
  REQUIRE(stat(a, &before) == 0);
  put("system/lib/a.h", "#include \"b.h\"\n#if __has_include(<extra.h>)\nversion 2");
  REQUIRE(utimensat(AT_FDCWD, a, (struct timespec[]){before.st_atim, before.st_mtim}, 0) == 0);
  CHECK_CONTAINS(fake_compile_request(&request), "version 2");

  put("system/b.h", "#include <lib/c.h>");
  put("system/unrelated.h", "");
  put("first/unrelated.h", "");
  CHECK(!fake_misses(&request));
  static const char *const changes[] = {
      "system/b.h",    "local/b.h",     "system/lib/b.h",      "local/opt.h", "system/extra.h",
      "local/lib/a.h", "first/extra.h", "absent/folder/opt.h", "second/b.h",  "second/b.h"};
  for (size_t i = 0; i < GPXI_COUNT(changes); i++) {
    REQUIRE(system(t_format("mkdir -p \"$(dirname '%s')\"", fake_path(changes[i]))) == 0);
    put(changes[i], t_format("change %zu", i));
    CHECKF(misses_once(&request), "%s", changes[i]);
  }
  REQUIRE(unlink(fake_path("local/opt.h")) == 0);
  CHECK(misses_once(&request));
}

static void headers_that_the_compiler_reports_are_watched(const t_fixture *t) {
  (void)t;
  check_the_compilers_own_headers(true);
}

static void so_are_those_of_a_compiler_that_only_names_its_folders(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_COMPILE_JOBS", "0");
  check_the_compilers_own_headers(false);
}

/* Each turn of such a cycle spells the same files in new ways, as libcu++ does. */
static void own_headers_may_include_one_another_through_parent_folders(const t_fixture *t) {
  (void)t;
  gpx_compile_request request = with_own_folders("#include <lib/a.h>", "system/lib/a.h", false);
  put("system/lib/a.h", "#include \"../lib/a.h\"\n#include \"../lib/b.h\"");
  put("system/lib/b.h", "#include \"../lib/a.h\"\n#include \"./b.h\"");
  CHECK(misses_once(&request));
  put("system/lib/b.h", "edited");
  CHECK(misses_once(&request));
}

static bool own_header_misses(void) {
  gpx_compile_request request = with_own_folders("", "system/named-by-a-macro.h", true);
  return fake_misses(&request);
}

static bool own_header_hits(void) { return !own_header_misses(); }

static void another_process_sees_an_edit_to_the_compilers_header(const t_fixture *t) {
  (void)t;
  with_own_folders("", "", true);
  static const char *const changes[] = {"system", "system", "local"};
  for (size_t i = 0; i < GPXI_COUNT(changes); i++) {
    put(t_format("%s/named-by-a-macro.h", changes[i]), t_format("%zu", i));
    fake_join(fake_fork(own_header_misses));
    fake_join(fake_fork(own_header_hits));
  }
}

static void a_request_that_joins_after_an_edit_gets_the_new_header(const t_fixture *t) {
  (void)t;
  const char *notes = fake_path("notes");
  gpx_compile_request request = with_own_folders("#include <a.h>", "system/a.h", true);
  request.source = t_format("%s\n@note %s\n@await %s", request.source, notes, fake_path("gate"));
  put("system/a.h", "the old text");
  gpx_future *first, *second;
  OK(gpxi_compile_start(fake_plugin(), &request, &first));
  fake_await_note(notes, 0);
  put("system/a.h", "the new text");
  OK(gpxi_compile_start(fake_plugin(), &request, &second));
  put("gate", "");
  CHECK_CONTAINS(fake_image(second), "the new text");
  gpx_future_release(first);
  gpx_future_release(second);
}

static void a_reported_header_that_the_key_covers_may_move(const t_fixture *t) {
  (void)t;
  gpx_compile_request request = with_own_folders("#include <a.h>", "first/a.h", true);
  put("first/a.h", "the same");
  put("second/a.h", "the same");
  request.include_dir_count = 1;
  CHECK(misses_once(&request));
  REQUIRE(unlink(fake_path("first/a.h")) == 0);
  request.include_dirs++;
  CHECK(!fake_misses(&request));
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(a_nested_edit_that_keeps_size_and_time_is_a_miss),
      T_CASE(a_file_that_would_shadow_one_is_a_change),
      T_CASE(every_spelling_of_an_include_is_followed),
      T_CASE(so_is_one_that_only_some_compilers_would_take),
      T_CASE(what_cannot_be_predicted_is_not_cached),
      T_CASE(common_idioms_are_cached),
      T_CASE(another_folder_or_name_hits_unless_the_code_holds_paths),
      T_CASE(an_edit_undone_during_the_compilation_is_not_kept),
      T_CASE(nor_is_a_shadow_that_came_and_went),
      T_CASE(nor_is_an_edit_made_while_the_request_was_queued),
      T_CASE(equal_keys_mean_equal_text_to_a_real_preprocessor),
      T_CASE(headers_that_the_compiler_reports_are_watched),
      T_CASE(so_are_those_of_a_compiler_that_only_names_its_folders),
      T_CASE(own_headers_may_include_one_another_through_parent_folders),
      T_CASE(another_process_sees_an_edit_to_the_compilers_header),
      T_CASE(a_request_that_joins_after_an_edit_gets_the_new_header),
      T_CASE(a_reported_header_that_the_key_covers_may_move),
  };
  return fake_run(cases, GPXI_COUNT(cases));
}
