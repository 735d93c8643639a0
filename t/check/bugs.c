/* Small kernels that each have one bug, and run without it when their last argument is 0. The files
 * in bugs/ describe each in a comment before it:
 *
 *   // launch BLOCKS x THREADS, then any of: `dynamic BYTES`, `cooperative`, and what its third
 *   //   argument is when the bug is there: `unwritten`, `freed` or `host`
 *   // finds TEXT       for each text that the finding must have; with none, the bug is not found
 *
 * and mark with `// <-` each line that the finding must name.
 *
 * With a file's name this lists its kernels. With a kernel's name, or `all`, and 0 or 1 as well, it
 * only launches that on GPUPLEX_BACKEND, which is what the scripts here need. T_IMAGE names a
 * compiled file to take the kernels from, and T_OPTION is an option for the compiler. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "t/check/support.h"
#include "t/dialect/support.h"

enum { WORDS = 1024, MOST_EXPECTED = 8, MOST_BUGS = 64 };

typedef struct bug {
  const char *launch, *name;
  const char *expected[MOST_EXPECTED];
  size_t expected_count;
} bug;

static void expect(bug *b, const char *text) {
  REQUIRE(b && b->expected_count < MOST_EXPECTED);
  b->expected[b->expected_count++] = text;
}

static size_t read_bugs(const char *file, bug bugs[MOST_BUGS]) {
  static const char launch[] = "// launch ", finds[] = "// finds ", kernel[] = "BUG(";
  char *text = t_read_file(t_source_path(t_format("t/check/bugs/%s", file)), NULL);
  size_t count = 0;
  bug *b = NULL;
  int number = 1;
  for (char *line; (line = strsep(&text, "\n")); number++) {
    if (gpxi_starts_with(line, launch)) {
      REQUIRE(count < MOST_BUGS);
      *(b = &bugs[count++]) = (bug){.launch = line + strlen(launch), .name = ""};
    }
    if (gpxi_starts_with(line, finds)) expect(b, line + strlen(finds));
    if (gpxi_ends_with(line, "// <-")) expect(b, t_format("%s:%d", file, number));
    if (b && gpxi_starts_with(line, kernel))
      b->name = t_format("%.*s", (int)strcspn(line + strlen(kernel), ")"), line + strlen(kernel));
  }
  return count;
}

static gpx_module *open_module(const char *file) {
  const char *image = getenv("T_IMAGE");
  const char *option = getenv("T_OPTION");
  gpx_module_options options = {
      .struct_size = sizeof options, .options = &option, .option_count = option != NULL};
  if (!image) return self_check_module(t_format("../check/bugs/%s", file), &options);
  gpx_module *module = NULL;
  OK(gpx_module_from_file(image, NULL, &module));
  return t_keep_module(module);
}

static int *allocate(gpx_stream *stream, const int *contents) {
  int *memory = NULL;
  OK(gpx_alloc_kind(stream, GPX_MEMORY_PLAIN, WORDS * sizeof *memory, &memory));
  if (contents) OK(gpx_copy(stream, memory, contents, WORDS * sizeof *memory));
  return memory;
}

/* Gives the result of the wait after it. A fault ends a stream, so each launch has its own. */
static gpx_status launch(const t_fixture *t, gpx_module *module, const bug *b, int has_bug) {
  gpx_dims dims = {{1, 1, 1}, {1, 1, 1}, 0};
  char *end = NULL;
  dims.grid[0] = strtoul(b->launch, &end, 10);
  dims.block[0] = (uint32_t)strtoul(end + strlen(" x "), NULL, 10);
  const char *dynamic = strstr(b->launch, "dynamic ");
  if (dynamic) dims.shared_bytes = (uint32_t)strtoul(dynamic + strlen("dynamic "), NULL, 10);
  gpx_launch_options options = {sizeof options,
                                strstr(b->launch, "cooperative") ? GPX_LAUNCH_COOPERATIVE : 0};
  gpx_stream *stream = NULL;
  OK(gpx_stream_create(t->device, &stream));
  int *ordinary = t_malloc(WORDS * sizeof *ordinary), *out = allocate(stream, ordinary);
  for (int i = 0; i < WORDS; i++) ordinary[i] = i;
  int *in = allocate(stream, ordinary);
  int *owned = allocate(stream, has_bug && strstr(b->launch, "unwritten") ? NULL : ordinary);
  bool is_freed = has_bug && strstr(b->launch, "freed"), is_hosts = strstr(b->launch, "host");
  void *other = is_hosts ? ordinary : owned;
  if (is_freed) OK(gpx_free(stream, owned));
  if (is_hosts && !has_bug) OK(gpx_memory_register(t->device, other, WORDS * sizeof *in, &other));

  OK(gpx_launch_with(stream, t_kernel(module, b->name), dims, &options,
                     GPX_ARGS(in, out, other, has_bug)));
  gpx_status status = gpx_stream_sync(stream);
  const char *detail = t_format("%s", gpx_last_error());
  if (is_hosts && !has_bug) OK(gpx_memory_unregister(t->device, ordinary));
  gpx_free(stream, is_freed ? NULL : owned);
  gpx_free(stream, in);
  gpx_free(stream, out);
  gpx_stream_release(stream);
  return gpx_fail(status, "%s", detail);
}

static void check_bug(const t_fixture *t, gpx_module *module, const bug *b) {
  size_t logged = strlen(t_log_text());
  gpx_status status = launch(t, module, b, 0);
  CHECKF(status == GPX_OK && !t_log_text()[logged], "%s, mended: %s", b->name, gpx_last_error());
  logged = strlen(t_log_text());
  status = launch(t, module, b, 1);
  const char *log = t_log_text() + logged;
  if (getenv("T_VERBOSE")) t_note("%s", log);
  if (!b->expected_count) {
    CHECKF(status == GPX_OK, "%s is found now, so the manual is out of date: %s", b->name, log);
    return;
  }
  bool stops = strstr(log, "the kernel was stopped");
  CHECKF(status == (stops ? GPX_ERROR_DEVICE_LOST : GPX_ERROR_CHECK), "%s gives \"%s\"", b->name,
         gpx_status_name(status));
  CHECKF(strstr(log, t_format(" in %s(", b->name)), "%s is not named in: %s", b->name, log);
  for (size_t i = 0; i < b->expected_count; i++)
    CHECKF(strstr(log, b->expected[i]), "%s lacks \"%s\" in: %s", b->name, b->expected[i], log);
}

static void check_file(const t_fixture *t, const char *file) {
  bug bugs[MOST_BUGS];
  size_t count = read_bugs(file, bugs);
  gpx_module *module = open_module(file);
  OK(gpx_module_load(module, t->device));
  t_log_capture();
  for (size_t i = 0; i < count; i++) check_bug(t, module, &bugs[i]);
}

static void bounds(const t_fixture *t) { check_file(t, "bounds.cu"); }
static void races(const t_fixture *t) { check_file(t, "races.cu"); }
static void uninitialised(const t_fixture *t) { check_file(t, "uninitialised.cu"); }
static void synchronisation(const t_fixture *t) { check_file(t, "sync.cu"); }

static char **arguments;

static void as_the_arguments_say(const t_fixture *unused) {
  (void)unused;
  bug bugs[MOST_BUGS];
  size_t count = read_bugs(arguments[1], bugs);
  CHECK(count > 0);
  for (size_t i = 0; !arguments[2] && i < count; i++) printf("kernel %s\n", bugs[i].name);
  if (!arguments[2] || !arguments[3]) return;
  t_fixture t = t_open(NULL);
  gpx_module *module = open_module(arguments[1]);
  for (size_t i = 0; i < count; i++)
    if (strcmp(arguments[2], "all") == 0 || strcmp(arguments[2], bugs[i].name) == 0)
      CHECK_OK(launch(&t, module, &bugs[i], *arguments[3] == '1'));
}

int main(int argc, char **argv) {
  static const t_case cases[] = {T_CASE(bounds), T_CASE(races), T_CASE(uninitialised),
                                 T_CASE(synchronisation)};
  static const t_case other = T_CASE(as_the_arguments_say);
  arguments = argv;
  if (argc > 1) t_run_unit(&other, 1);
  else t_run_checked(cases, GPXI_COUNT(cases));
  return t_done();
}
