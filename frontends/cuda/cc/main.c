/* gpuplex-cc: builds a CUDA or HIP program for NVIDIA, AMD and the CPU at once. docs/cc.md
 * describes the command. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/blas_kernels.h"
#include "frontends/cuda/cc/report.h"
#include "frontends/cuda/cc/unit.h"

static const char usage[] =
    "usage: gpuplex-cc [OPTION]... FILE...\n"
    "Builds CUDA and HIP programs for NVIDIA GPUs, AMD GPUs and the CPU, with nvcc's or hipcc's\n"
    "options. The files are .cu, .hip, C, C++, objects and libraries.\n"
    "\n"
    "  --target TARGET    embed code for cuda, hip or host, or one such as cuda:sm_90 or\n"
    "                     hip:gfx942; may be repeated. By default, every backend that has tools\n"
    "  -arch, -gencode    the architectures of the cuda target\n"
    "  --offload-arch     the processors of the hip target\n"
    "  -c, -shared, -lib  make an object, a shared library or a static library\n"
    "  -o, -I, -D, -L, -l, -O, -g, -std, -x, -E, -M, -MD, -MF, -MT\n"
    "                     as for any compiler\n"
    "  -Xcompiler, -Xlinker, -Xptxas, -ccbin, --default-stream, -lineinfo\n"
    "  --use_fast_math, --fmad, --ftz, --prec-div, --prec-sqrt\n"
    "                     as for nvcc\n"
    "  --cuda-path, --rocm-path\n"
    "                     where libdevice and ROCm's device libraries are\n"
    "  -v                 show each command\n"
    "\n"
    "GPUPLEX_BACKEND chooses the device when the program runs. cc.md in the manual has the rest.\n";

/* `path` with another ending. */
static const char *renamed(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  size_t kept = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
  return cc_text("%.*s%s", (int)kept, path, ending);
}

static const char *default_object(const char *source) {
  const char *slash = strrchr(source, '/');
  return renamed(slash ? slash + 1 : source, ".o");
}

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static gpx_status check_inputs(const cc_options *options) {
  size_t files = 0, sources = 0;
  for (const cc_input *each = options->inputs; each < options->inputs + options->input_count;
       each++) {
    if (each->language == CC_LINKER_OPTION) continue;
    if (access(each->word, R_OK) != 0)
      return gpx_fail(GPX_ERROR_NOT_FOUND, "cannot read %s: %s", each->word, strerror(errno));
    if (is_same_file(each->word, options->output) ||
        is_same_file(each->word, options->dependency_file))
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "the output would replace the input %s",
                      each->word);
    files++;
    sources += cc_is_source(*each);
  }
  bool links = options->goal == CC_LINK || options->goal >= CC_ARCHIVE;
  if (!(links ? files : sources))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "no %s file was given: see gpuplex-cc --help",
                    links ? "input" : "source");
  if (options->goal == CC_COMPILE && options->output && sources > 1)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "-o with -c takes only one source");
  return GPX_OK;
}

static gpx_status deliver_text(const gpxi_buffer *text, const char *path) {
  const char *finished = cc_temporary(".txt");
  GPXI_TRY(cc_write(finished, text));
  return cc_deliver(finished, path);
}

/* -E and -M write one text for all the sources. */
static gpx_status preprocess(cc_build *build) {
  const cc_options *options = &build->options;
  gpxi_buffer text = {0}, rules = {0};
  gpx_status status = GPX_OK;
  for (size_t i = 0; i < options->input_count && status == GPX_OK; i++) {
    cc_input input = options->inputs[i];
    if (!cc_is_source(input)) continue;
    const char *path = cc_temporary(".ii");
    status = cc_compile(build, input, default_object(input.word), path, &rules);
    if (status == GPX_OK) status = gpxi_file_read(path, SIZE_MAX, &text);
  }
  const char *output = options->output ? options->output : "-";
  if (status == GPX_OK && options->goal == CC_PREPROCESS) status = deliver_text(&text, output);
  if (status == GPX_OK && (options->dependency_file || options->goal != CC_PREPROCESS))
    status = deliver_text(&rules, options->dependency_file ? options->dependency_file : output);
  gpxi_buffer_free(&rules);
  gpxi_buffer_free(&text);
  return status;
}

static gpx_status deliver(const cc_options *options, const char *finished, const char *name,
                          const gpxi_buffer *rules) {
  const char *file = options->dependency_file ? options->dependency_file : renamed(name, ".d");
  if (rules->size) GPXI_TRY(deliver_text(rules, file));
  return cc_deliver(finished, name);
}

static gpx_status compile_each(cc_build *build) {
  const cc_options *options = &build->options;
  gpx_status status = GPX_OK;
  for (size_t i = 0; i < options->input_count && status == GPX_OK; i++) {
    cc_input input = options->inputs[i];
    if (!cc_is_source(input)) continue;
    const char *name = options->output ? options->output : default_object(input.word);
    const char *object = cc_temporary(".o");
    gpxi_buffer rules = {0};
    status = cc_compile(build, input, name, object, &rules);
    if (status == GPX_OK) status = deliver(options, object, name, &rules);
    gpxi_buffer_free(&rules);
  }
  return status;
}

/* Compiles the sources, and adds all inputs to `command` in their order. An object is named after
 * its source, for the linker's messages and an archive's list. */
static gpx_status add_inputs(cc_build *build, const char *name, gpxi_strings *command,
                             gpxi_buffer *rules) {
  const cc_options *options = &build->options;
  for (size_t i = 0; i < options->input_count; i++) {
    cc_input input = options->inputs[i];
    if (input.language == CC_LINKER_OPTION && options->goal == CC_ARCHIVE) continue;
    const char *word = input.word;
    if (cc_is_source(input)) {
      word = cc_temporary(cc_text("-%.200s", default_object(input.word)));
      GPXI_TRY(cc_compile(build, input, name, word, rules));
    }
    gpxi_strings_add(command, word);
  }
  return GPX_OK;
}

/* clang's library serves GCC's objects too. With both libraries in a program, each would count its
 * own threads. */
static void add_openmp(const cc_toolchain *tools, gpxi_strings *command) {
  const char *folder = cc_text("%s/../lib", cc_real_folder(tools->clang));
  const char *words[] = {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder, "-lomp"};
  gpxi_strings_add_all(command, words, GPXI_COUNT(words));
}

/* The run path lets the program start without LD_LIBRARY_PATH. The C++ library is named because
 * -ccbin may be a C compiler. */
static void add_link_options(const cc_build *build, gpxi_strings *command) {
  const char *folder = build->tools.libraries;
  if (build->tools.host_compiler == build->tools.clang) cc_add_leniency(command);
  if (build->options.shared_library) gpxi_strings_add(command, "-shared");
  if (build->options.links_openmp) add_openmp(&build->tools, command);
  cc_add_list(command, &build->options.host);
  const char *search[] = {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder};
  gpxi_strings_add_all(command, search, GPXI_COUNT(search));
  cc_add_words(command, "-Wl,--as-needed -lgpuplex-cudart -lgpuplex -lstdc++ -lm -pthread");
}

/* Only the linked file shows whether it needs the kernels of the BLAS routines. If it does, it is
 * linked again with them. */
static gpx_status link_program(cc_build *build, gpxi_strings *command, const char *path,
                               gpxi_buffer *log) {
  gpxi_strings first = {0};
  const char *kernels;
  cc_add_list(&first, command);
  add_link_options(build, &first);
  GPXI_TRY(cc_run(NULL, &first, log));
  GPXI_TRY(cc_blas_kernels(build, path, &kernels));
  if (!kernels) return GPX_OK;
  gpxi_buffer_free(log);
  gpxi_strings_add(command, kernels);
  add_link_options(build, command);
  return cc_run(NULL, command, log);
}

/* Each object's device code is already linked, so -dlink makes an empty object. */
static gpx_status combine(cc_build *build) {
  static const char *const default_names[] = {
      [CC_LINK] = "a.out", [CC_ARCHIVE] = "a.a", [CC_DEVICE_LINK] = "a_dlink.o"};
  const cc_options *options = &build->options;
  const char *name = options->output ? options->output : default_names[options->goal];
  const char *finished = cc_temporary(".out");
  gpxi_strings command = {0};
  gpxi_buffer rules = {0}, log = {0};
  const char *program = options->goal == CC_ARCHIVE ? "ar" : build->tools.host_compiler;
  gpxi_strings_add_all(
      &command, (const char *[]){program, options->goal == CC_ARCHIVE ? "qcs" : "-o", finished}, 3);
  gpx_status status = GPX_OK;
  if (options->goal == CC_DEVICE_LINK) cc_add_words(&command, "-c -x c /dev/null");
  else status = add_inputs(build, name, &command, &rules);
  if (status == GPX_OK)
    status = options->goal == CC_LINK ? link_program(build, &command, finished, &log)
                                      : cc_run(NULL, &command, &log);
  cc_report_link(gpxi_buffer_text(&log), &options->lacked_libraries);
  if (status == GPX_OK) status = deliver(options, finished, name, &rules);
  gpxi_strings_free(&command);
  gpxi_buffer_free(&log);
  gpxi_buffer_free(&rules);
  return status;
}

static gpx_status run(cc_build *build) {
  const cc_options *options = &build->options;
  if (options->goal == CC_SHOW_HELP) fputs(usage, stdout);
  /* Makefiles read nvcc's version from the word "release". */
  if (options->goal == CC_SHOW_VERSION)
    printf("gpuplex-cc %s\nStands in for CUDA's tools, release 12.8, V12.8.0\n", gpx_version());
  if (options->goal >= CC_SHOW_HELP) return GPX_OK;
  GPXI_TRY(check_inputs(options));
  GPXI_TRY(cc_system_start(options->verbose));
  GPXI_TRY(cc_toolchain_find(&build->tools, options));
  switch (options->goal) {
  case CC_COMPILE: return compile_each(build);
  case CC_PREPROCESS:
  case CC_LIST_DEPENDENCIES: return preprocess(build);
  default: return combine(build);
  }
}

int main(int argc, char **argv) {
  cc_build build = {0};
  gpx_status status = cc_options_parse(&build.options, argv + 1, (size_t)argc - 1);
  if (status == GPX_OK) status = run(&build);
  if (status != GPX_OK && status != GPX_ERROR_COMPILE)
    gpxi_print_error("gpuplex-cc: error: %s\n", gpx_last_error());
  cc_system_stop();
  cc_options_free(&build.options);
  gpxi_strings_free(&build.tools.wrapper_options);
  free(build.targets);
  return status == GPX_OK ? 0 : 1;
}
