/* Every function that computes a value from values gives what it gives on an NVIDIA GPU.
 * t/dialect/table/README.md describes the table, and how to record it again. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "t/cc/prebuilt.h"
#include "t/dialect/coverage.h"
#include "t/dialect/table.h"

enum { SWEPT_POINTS = 4096 };

static gpx_module *compiled_by_gpuplex(const table *part, const char *option) {
  const char *folder = table_folder();
  gpx_module_options options = {.struct_size = sizeof options,
                                .name = t_format("%s.cu", part->name),
                                .options = &option,
                                .option_count = option != NULL,
                                .include_dirs = &folder,
                                .include_dir_count = 1};
  if (!prebuilt_folder()) return t_module_from(table_source(part), &options);
  return prebuilt_module(t_write_file(t_temp_dir(), options.name, table_source(part)), &options);
}

/* The first line that a shell command prints, or NULL. */
static char *output_of(const char *command) {
  char line[256];
  FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c) */
  REQUIRE(output);
  bool has_line = fgets(line, sizeof line, output);
  return pclose(output) == 0 && has_line ? t_format("%.*s", (int)strcspn(line, "\n"), line) : NULL;
}

/* Nothing of gpuplex's dialect takes part in this. */
static gpx_module *compiled_by_nvcc(const table *part) {
  const char *folder = t_temp_dir();
  t_write_file(folder, "table.cu", table_source(part));
  REQUIRE(setenv("T_FOLDER", folder, 1) == 0 && setenv("T_TABLE", table_folder(), 1) == 0);
  REQUIRE(output_of("nvcc -w -std=c++17 --expt-relaxed-constexpr -cubin -arch=native "
                    "-I\"$T_TABLE\" \"$T_FOLDER/table.cu\" "
                    "-o \"$T_FOLDER/table.cubin\" >&2 && echo done"));
  gpx_module *module;
  OK(gpx_module_from_file(t_format("%s/table.cubin", folder), NULL, &module));
  return t_keep_module(module);
}

static void record(const table *part, const t_fixture *t) {
  const char *toolkit = output_of("nvcc --version | grep release");
  REQUIRE(toolkit && strcmp(t->backend, "cuda") == 0);
  recording_write(part, table_evaluate(part, t, compiled_by_nvcc(part), 0),
                  t_format("%s; %s", t->info->name, toolkit));
}

/* On cuda a part that includes the toolkit's headers is also compiled with gpuplex's own. */
static void compare(const table *part, const t_fixture *t, const row_results *want, size_t more) {
  table_compare(part, table_evaluate(part, t, compiled_by_gpuplex(part, NULL), more), want);
  if (strcmp(t->backend, "cuda") != 0 || !strstr(part->directives, ".h>")) return;
  t_note("with gpuplex's own headers:");
  gpx_module *own = compiled_by_gpuplex(part, "-DGPX_OWN_HEADERS");
  table_compare(part, table_evaluate(part, t, own, more), want);
}

/* Where there is an NVIDIA GPU to ask, many more points can be tried than a recording holds. */
static void sweep(const table *part, const t_fixture *t) {
  gpx_device *nvidia;
  if (gpx_device_open("cuda", &nvidia) != GPX_OK || !output_of("command -v nvcc")) return;
  t_fixture reference = t_open("cuda");
  t_note("beside nvcc's code on %s:", reference.info->name);
  const row_results *want = table_evaluate(part, &reference, compiled_by_nvcc(part), SWEPT_POINTS);
  compare(part, t, want, SWEPT_POINTS);
}

static void check_part(const t_fixture *t, const char *name) {
  table part = table_read(name);
  if (strcmp(t->backend, "cuda") == 0 && strstr(part.directives, "NEEDS_CUDA_13") &&
      strstr(t_library_path("cuda", "compiler"), "libnvrtc.so.12"))
    t_skip("this part has functions that are newer than CUDA 12");
  if (getenv("T_RECORD")) record(&part, t);
  compare(&part, t, recording_read(&part), 0);
  if (t_long()) sweep(&part, t);
}

// clang-format off
#define PARTS(X) \
  X(maths) X(integers) X(rounding) X(operators) X(vectors) X(halves) X(fp8) X(complex) \
  X(random) X(library)
// clang-format on

#define DEFINE_CASE(name)                                                                          \
  static void table_of_##name(const t_fixture *t) { check_part(t, #name); }
PARTS(DEFINE_CASE)

static void add_expressions(FILE *out, const char *name) {
  table part = table_read(name);
  for (size_t i = 0; i < part.count; i++) fprintf(out, "%s\n", part.rows[i].expression);
}

/* The two kernel files test what touches memory or other lanes, and the names that nvcc lacks. */
static void every_function_has_a_row(const t_fixture *t) {
  (void)t;
  char *tests;
  size_t size;
  FILE *out = open_memstream(&tests, &size);
  REQUIRE(out);
#define ADD_PART(name) add_expressions(out, #name);
  PARTS(ADD_PART)
  fputs(t_read_file(t_source_path("t/kernels/dialect_numbers.cu"), NULL), out);
  fputs(t_read_file(t_source_path("t/kernels/dialect_hip_numbers.cu"), NULL), out);
  fputs(t_read_file(t_source_path("t/dialect/table/random.h"), NULL), out);
  REQUIRE(fclose(out) == 0);
  CHECK(check_coverage(t_defer(free, tests)) > 1000);
}

int main(void) {
#define LIST_CASE(name) T_CASE(table_of_##name),
  static const t_case cases[] = {PARTS(LIST_CASE)};
  static const t_case unit_cases[] = {T_CASE(every_function_has_a_row)};
  t_run_unit(unit_cases, GPXI_COUNT(unit_cases));
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
