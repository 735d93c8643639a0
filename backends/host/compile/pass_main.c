/* gpuplex-host-pass, which gpuplex-cc runs beside clang's passes for the GPUs. It writes host
 * images to PREFIX.0, PREFIX.1 and so on. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/common/services.h"
#include "backends/host/compile/program.h"
#include "core/base/file.h"

#define USAGE                                                                                      \
  "gpuplex-host-pass is started by gpuplex-cc, as:\n"                                              \
  "  gpuplex-host-pass -o PREFIX [--target TARGET]... [--headers FOLDER]... [--fast-math]\n"       \
  "    [--no-contract] [--line-info] [--unoptimised] [--native-warps] [--name NAME]\n"             \
  "    -- CLANG ARGUMENT..."

enum { MAX_TARGETS = 64 };

typedef struct command_line {
  gpx_compile_sink sink; /* first, so that it leads back to the rest */
  const char *prefix;
  size_t images_written;
  program_request request;
  host_target targets[MAX_TARGETS];
  size_t target_count;
} command_line;

static char *last_error;

GPX_PRINTF(2, 3) static gpx_status fail(gpx_status status, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = gpxi_vformat(format, args);
  va_end(args);
  free(last_error);
  last_error = text;
  return status;
}

static const char *get_last_error(void) { return last_error ? last_error : "out of memory"; }

/* What a program is built for depends on its command line alone, so every setting is off. */
static uint64_t setting_number(const char *name) {
  (void)name;
  return 0;
}

static gpx_status write_image(gpx_compile_sink *sink, const void *data, size_t size) {
  command_line *line = (command_line *)sink;
  char *path = gpxi_format("%s.%zu", line->prefix, line->images_written++);
  gpx_status status = path ? gpxi_file_replace(path, data, size) : gpxi_no_memory();
  free(path);
  return status;
}

static gpx_status add_target(command_line *line, host_target target) {
  char name[HOST_TARGET_SIZE], other[HOST_TARGET_SIZE];
  host_target_name(target, name);
  for (size_t i = 0; i < line->target_count; i++) {
    host_target_name(line->targets[i], other);
    if (strcmp(name, other) == 0) return GPX_OK;
  }
  if (line->target_count == MAX_TARGETS) return gpx_fail(GPX_ERROR_LIMIT, "too many targets");
  line->targets[line->target_count++] = target;
  return GPX_OK;
}

/* The program need not run where it is built. So a target that names no level stands for one that
 * runs anywhere and one that is fast on most processors. */
static gpx_status add_targets(command_line *line, const char *text) {
  host_target target;
  GPXI_TRY(host_target_parse(text, &target));
  if (strcmp(text, "checked") == 0) return add_target(line, host_target_portable(target));
  if (*text && !gpxi_starts_with(text, "warp")) return add_target(line, target);
  GPXI_TRY(add_target(line, host_target_portable(target)));
  return add_target(line, host_target_usual(target));
}

static gpx_status read_command_line(int argc, char **argv, command_line *line) {
  static const struct option options[] = {{"target", required_argument, NULL, 't'},
                                          {"headers", required_argument, NULL, 'h'},
                                          {"name", required_argument, NULL, 'n'},
                                          {"fast-math", no_argument, NULL, 'f'},
                                          {"no-contract", no_argument, NULL, 'c'},
                                          {"line-info", no_argument, NULL, 'l'},
                                          {"native-warps", no_argument, NULL, 'w'},
                                          {"unoptimised", no_argument, NULL, 'u'},
                                          {0}};
  program_request *request = &line->request;
  for (int option; (option = getopt_long(argc, argv, "+o:", options, NULL)) != -1;) {
    switch (option) {
    case 'o': line->prefix = optarg; break;
    case 't': GPXI_TRY(add_targets(line, optarg)); break;
    case 'h': gpxi_strings_add(&request->dialect_folders, optarg); break;
    case 'n': request->name = optarg; break;
    case 'f': request->flags |= GPX_COMPILE_FAST_MATH; break;
    case 'c': request->flags |= GPX_COMPILE_NO_CONTRACT; break;
    case 'l': request->flags |= GPX_COMPILE_LINE_INFO; break;
    case 'u': request->is_unoptimised = true; break;
    case 'w': request->native_warps = true; break;
    default: return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, USAGE);
    }
  }
  if (!line->prefix || argc - optind < 2) return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, USAGE);
  request->clang = argv[optind];
  for (int i = optind + 1; i < argc; i++) gpxi_strings_add(&request->arguments, argv[i]);
  GPXI_TRY(gpxi_strings_status(&request->dialect_folders));
  GPXI_TRY(gpxi_strings_status(&request->arguments));
  return line->target_count ? GPX_OK : add_targets(line, "");
}

int main(int argc, char **argv) {
  static const gpx_services services = {.struct_size = sizeof services,
                                        .fail = fail,
                                        .last_error = get_last_error,
                                        .setting_number = setting_number};
  plugin_services = &services;
  command_line line = {.sink = {.struct_size = sizeof line.sink, .image = write_image},
                       .request.name = "the host target"};
  gpx_status status = read_command_line(argc, argv, &line);
  if (status == GPX_OK)
    status = program_compile(&line.request, line.targets, line.target_count, &line.sink);
  if (status != GPX_OK) {
    const char *message = get_last_error();
    fprintf(stderr, "%s%s", message, gpxi_ends_with(message, "\n") ? "" : "\n");
  }
  gpxi_strings_free(&line.request.arguments);
  gpxi_strings_free(&line.request.dialect_folders);
  return status == GPX_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
