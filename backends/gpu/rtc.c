#include "backends/gpu/rtc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/hash.h"

struct rtc_functions rtc;

const library_symbol rtc_symbols[] = {
#define SYMBOL(member, name, optional) {#name, &rtc.member, optional},
#include "rtc.def"
#undef SYMBOL
};

/* Counts changes to the options that this plugin passes, so that cached code is rebuilt. */
#define OPTIONS_REVISION "3"

gpx_status rtc_check(rtc_result result, const char *doing) {
  if (result == RTC_SUCCESS) return GPX_OK;
  return gpx_fail(result == RTC_OUT_OF_MEMORY ? GPX_ERROR_OUT_OF_MEMORY : GPX_ERROR_VENDOR,
                  "%s failed at %s: %s", rtc_library()->title, doing, rtc.error_text(result));
}

gpx_status rtc_fetch(rtc_program program, rtc_result (*get_size)(rtc_program, size_t *),
                     rtc_result (*get)(rtc_program, char *), gpxi_buffer *out) {
  size_t size = 0;
  GPXI_TRY(rtc_check(get_size(program, &size), "sizing its output"));
  char *room = gpxi_buffer_extend(out, size);
  if (!room) return gpxi_no_memory();
  return size ? rtc_check(get(program, room), "handing out its output") : GPX_OK;
}

bool rtc_has_option(const gpx_compile_request *request, const char *prefix) {
  for (size_t i = 0; i < request->option_count; i++)
    if (gpxi_starts_with(request->options[i], prefix)) return true;
  return false;
}

/* Everything that one compilation is given. */
typedef struct inputs {
  gpxi_buffer source;
  gpxi_strings header_names, options, own_texts;
  const char **header_texts;
  size_t header_capacity;
} inputs;

static gpx_status add_header(inputs *in, gpx_header header) {
  if (gpxi_strings_contain(&in->header_names, header.name)) return GPX_OK;
  size_t index = in->header_names.count;
  GPXI_TRY(gpxi_reserve(&in->header_texts, &in->header_capacity, index + 1, sizeof(char *)));
  in->header_texts[index] = *header.text ? header.text : "\n"; /* hiprtc refuses "" */
  gpxi_strings_add(&in->header_names, header.name);
  return gpxi_strings_status(&in->header_names);
}

/* A compiler that takes a header's name for its path would look for what that one includes in the
 * working directory. So the name only leads to the text, which is put in a folder that is empty. */
static gpx_status add_users_header(inputs *in, gpx_header header) {
  if (!*RTC_FOLDER) return add_header(in, header);
  gpxi_buffer text = {0};
  gpxi_buffer_add_text(&text, "#line 1 ");
  gpxi_buffer_add_c_string(&text, header.name);
  gpxi_strings *own = &in->own_texts;
  gpxi_strings_addf(own, RTC_FOLDER "%s", header.name);
  gpxi_strings_addf(own, "%s\n%s", gpxi_buffer_text(&text), header.text);
  gpxi_strings_addf(own, "#include \"" RTC_FOLDER "%s\"\n", header.name);
  own->failed |= text.failed;
  gpxi_buffer_free(&text);
  GPXI_TRY(gpxi_strings_status(own));
  char **added = own->items + own->count - 3;
  GPXI_TRY(add_header(in, (gpx_header){added[0], added[1]}));
  return add_header(in, (gpx_header){header.name, added[2]});
}

/* Headers in memory come before all files, so ours must stand back for a user's own "math.h". */
static bool user_has_file(const gpx_compile_request *request, const char *name) {
  for (size_t i = 0; i < request->include_dir_count; i++) {
    char path[PATH_MAX];
    const char *folder = request->include_dirs[i];
    if (strcmp(folder, "/usr/include") == 0 || strlen(folder) + strlen(name) + 2 > sizeof path)
      continue;
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    if (access(path, R_OK) == 0) return true;
  }
  return false;
}

static gpx_status gather(const gpx_compile_request *request, inputs *in) {
  for (size_t i = 0; i < request->header_count; i++)
    GPXI_TRY(add_users_header(in, request->headers[i]));
  for (const gpx_header *own = rtc_dialect_headers; own->name; own++)
    GPXI_TRY(add_header(in, *own));
  for (const gpx_header *own = rtc_standard_headers; own->name; own++)
    if (!user_has_file(request, own->name)) GPXI_TRY(add_header(in, *own));

  for (size_t i = 0; i < request->include_dir_count; i++)
    gpxi_strings_addf(&in->options, "-I%s", request->include_dirs[i]);
  GPXI_TRY(rtc_add_options(request, &in->options));
  if (!rtc_has_option(request, "-std=") && !rtc_has_option(request, "--std="))
    gpxi_strings_add(&in->options, "-std=c++17");
  gpxi_strings_add_all(&in->options, request->options, request->option_count);
  GPXI_TRY(gpxi_strings_status(&in->options));

  gpxi_buffer_add_text(&in->source, "#include <" RTC_PRELUDE ">\n#line 1 ");
  gpxi_buffer_add_c_string(&in->source, request->name);
  gpxi_buffer_printf(&in->source, "\n%s\n", request->source);
  return gpxi_buffer_status(&in->source);
}

static gpx_status run_compiler(rtc_program program, const gpx_compile_request *request,
                               const inputs *in, gpx_compile_sink *sink) {
  rtc_result result =
      rtc.compile(program, (int)in->options.count, (const char **)in->options.items);
  if (result == RTC_OUT_OF_MEMORY) return rtc_check(result, "compiling");
  gpxi_buffer log = {0};
  gpx_status status = rtc_fetch(program, rtc.log_size, rtc.log, &log);
  rtc_tidy_log(&log);
  const char *text = gpxi_buffer_text(&log);
  if (status == GPX_OK && result != RTC_SUCCESS)
    status = gpx_fail(GPX_ERROR_COMPILE, "%s does not compile for %s:\n%s", request->name,
                      request->target, *text ? text : rtc.error_text(result));
  else if (status == GPX_OK && *text) status = sink->warnings(sink, text);
  gpxi_buffer_free(&log);
  return status;
}

static gpx_status build(rtc_program program, const gpx_compile_request *request, const inputs *in,
                        gpx_compile_sink *sink) {
  for (size_t i = 0; i < request->instance_count; i++)
    GPXI_TRY(rtc_check(rtc.add_name(program, request->instances[i]), request->instances[i]));
  GPXI_TRY(run_compiler(program, request, in, sink));
  for (size_t i = 0; i < request->instance_count; i++) {
    const char *name = request->instances[i], *symbol = NULL;
    GPXI_TRY(rtc_check(rtc.lowered_name(program, name, &symbol), name));
    GPXI_TRY(sink->instance(sink, name, symbol));
  }
#ifdef RTC_HAS_PORTABLE_CODE
  if (request->flags & GPX_COMPILE_TO_PORTABLE) return rtc_emit_portable(program, sink);
#endif
  return rtc_emit(program, sink);
}

static gpx_status compile(const gpx_compile_request *request, gpx_compile_sink *sink) {
#ifdef RTC_HAS_PORTABLE_CODE
  if (request->flags & GPX_COMPILE_FROM_PORTABLE) return rtc_assemble(request, sink);
#endif
  GPXI_TRY(library_open(rtc_library()));
  inputs in = {0};
  rtc_program program = NULL;
  gpx_status status = gather(request, &in);
  /* A fixed name, since the compilers treat it as a path; #line gives messages the user's. */
  if (status == GPX_OK)
    status =
        rtc_check(rtc.create(&program, in.source.data, RTC_FILE_NAME, (int)in.header_names.count,
                             in.header_texts, (const char **)in.header_names.items),
                  "creating a program");
  if (status == GPX_OK) status = build(program, request, &in, sink);
  if (program) rtc.destroy(&program);
  gpxi_buffer_free(&in.source);
  gpxi_strings_free(&in.header_names);
  gpxi_strings_free(&in.options);
  gpxi_strings_free(&in.own_texts);
  free(in.header_texts);
  return status;
}

static void add_header_identities(const gpx_header *headers, gpxi_buffer *identity) {
  for (; headers->name; headers++)
    gpxi_buffer_printf(identity, "%s %llx\n", headers->name,
                       (unsigned long long)gpxi_hash64(headers->text, strlen(headers->text)));
}

static gpx_status identity(gpx_text_fn emit, void *user) {
  const char *path;
  GPXI_TRY(library_locate(rtc_library(), &path));
  gpxi_buffer text = {0};
  gpxi_buffer_add_text(&text, PACKAGE_STRING " " OPTIONS_REVISION "\n");
  add_header_identities(rtc_dialect_headers, &text);
  add_header_identities(rtc_standard_headers, &text);
  gpx_status status = library_add_file_identity(path, &text);
  if (status == GPX_OK) status = rtc_add_identity(path, &text);
  if (status == GPX_OK) status = gpxi_buffer_status(&text);
  if (status == GPX_OK) status = emit(text.data, user);
  gpxi_buffer_free(&text);
  return status;
}

static gpx_status emit_path(gpx_text_fn emit, void *user) {
  const char *path;
  GPXI_TRY(library_locate(rtc_library(), &path));
  return emit(path, user);
}

static gpx_status use_path(const char *path) { return library_pin(rtc_library(), path); }

const gpx_backend_compiler rtc_compiler = {
    .struct_size = sizeof rtc_compiler,
    .resolve_target = rtc_resolve_target,
    .identity = identity,
    .compile = compile,
    .path = emit_path,
    .use_path = use_path,
};
