#include "backends/gpu/rtc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/gpu/rtc_survey.h"
#include "dialect/headers.h"

/* Counts changes to the options that this plugin passes, so that cached code is rebuilt. */
#define OPTIONS_REVISION "5"

/* Everything that one compilation is given. */
typedef struct inputs {
  gpxi_buffer source;
  gpxi_strings header_names, own_texts, toolkit_folders;
  rtc_survey survey;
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

static bool is_in_a_folder(const char *const *folders, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++) {
    char path[PATH_MAX];
    if (strcmp(folders[i], "/usr/include") == 0 && dialect_header_gives_way(name)) continue;
    if (strlen(folders[i]) + strlen(name) + 2 > sizeof path) continue;
    stpcpy(stpcpy(stpcpy(path, folders[i]), "/"), name);
    if (access(path, R_OK) == 0) return true;
  }
  return false;
}

/* Headers in memory come before all files, so ours must stand back for a user's own "math.h". */
static bool user_has_own(const gpx_compile_request *request, const inputs *in, const char *name) {
  return dialect_header_gives_way(name) &&
         (gpxi_strings_contain(&in->survey.neighbours, name) ||
          is_in_a_folder(request->include_dirs, request->include_dir_count, name));
}

static gpx_status gather_headers(const gpx_compile_request *request, inputs *in) {
  for (size_t i = 0; i < request->header_count; i++)
    GPXI_TRY(add_users_header(in, request->headers[i]));
  for (const gpx_header *own = rtc_backend_headers; own->name; own++)
    GPXI_TRY(add_header(in, *own));
  for (const gpx_header *own = dialect_headers; own->name; own++)
    if (!user_has_own(request, in, own->name)) GPXI_TRY(add_header(in, *own));
  size_t toolkits = rtc_has_option(request, "-DGPX_OWN_HEADERS") ? 0 : in->toolkit_folders.count;
  for (const gpx_header *own = dialect_toolkit_headers; own->name; own++)
    if (!is_in_a_folder(gpxi_strings_view(&in->toolkit_folders), toolkits, own->name))
      GPXI_TRY(add_header(in, *own));
  return GPX_OK;
}

/* NVRTC applies -D and -U to its built-in header too, whose parameters have plain names. So such an
 * option becomes a line of the source, unless it is meant for that header or would spill over. */
static bool becomes_a_line(const char *option) {
  if (!gpxi_starts_with(option, "-D") && !gpxi_starts_with(option, "-U")) return false;
  const char *name = option + strlen("-D");
  return *name != '_' && !gpxi_starts_with(name, "NDEBUG") && !strpbrk(name, "\r\n") &&
         !strstr(name, "/*") && !gpxi_ends_with(name, "\\");
}

static void add_macro_line(const char *option, gpxi_buffer *source) {
  const char *name = option + strlen("-D"), *equals = strchr(name, '=');
  int length = (int)strcspn(name, "=");
  gpxi_buffer_printf(source, "#undef %.*s\n", (int)strcspn(name, "=("), name);
  if (option[1] == 'D')
    gpxi_buffer_printf(source, "#define %.*s %s\n", length, name, equals ? equals + 1 : "1");
}

static gpx_status gather_options(const gpx_compile_request *request, const inputs *in,
                                 gpxi_strings *options) {
  for (size_t i = 0; i < request->include_dir_count; i++)
    gpxi_strings_addf(options, "-I%s", request->include_dirs[i]);
  for (size_t i = 0; i < in->toolkit_folders.count; i++)
    gpxi_strings_addf(options, "-I%s", in->toolkit_folders.items[i]);
  rtc_add_options(request, options);
  size_t macros = rtc_has_option(request, "-DGPX_NATIVE_MACROS") ? 0 : in->survey.macros.count;
  for (size_t i = 0; i < macros; i++)
    gpxi_strings_addf(options, "-D%s", in->survey.macros.items[i]);
  if (!rtc_has_option(request, "-std=") && !rtc_has_option(request, "--std="))
    gpxi_strings_add(options, "-std=c++17");
  for (size_t i = 0; i < request->option_count; i++)
    if (!becomes_a_line(request->options[i])) gpxi_strings_add(options, request->options[i]);
  return gpxi_strings_status(options);
}

/* The blank line ends the user's text even if its last character is a backslash. */
static gpx_status gather_source(const gpx_compile_request *request, gpxi_buffer *source) {
  gpxi_buffer_add_text(source, "#line 1 \"<options>\"\n");
  for (size_t i = 0; i < request->option_count; i++)
    if (becomes_a_line(request->options[i])) add_macro_line(request->options[i], source);
  gpxi_buffer_add_text(source, "#include <" DIALECT_PRELUDE ">\n#line 1 ");
  gpxi_buffer_add_c_string(source, request->name);
  gpxi_buffer_printf(source, "\n%s\n\n", request->source);
  rtc_finish_source(request, source);
  return gpxi_buffer_status(source);
}

/* The core then notices when a header in one of these folders changes. */
static gpx_status report_folders(gpxi_strings *folders, gpx_compile_sink *sink) {
  rtc_add_implicit_folders(folders);
  GPXI_TRY(gpxi_strings_status(folders));
  if (sink->struct_size <= offsetof(gpx_compile_sink, search_folder) || !sink->search_folder)
    return GPX_OK;
  for (size_t i = 0; i < folders->count; i++)
    GPXI_TRY(sink->search_folder(sink, folders->items[i]));
  return GPX_OK;
}

static gpx_status run_job(rtc_job *job, inputs *in) {
  GPXI_TRY(rtc_add_toolkit_folders(&in->toolkit_folders));
  if (*RTC_FOLDER) GPXI_TRY(rtc_survey_request(job->request, &in->survey));
  GPXI_TRY(gather_headers(job->request, in));
  GPXI_TRY(gather_options(job->request, in, &job->options));
  GPXI_TRY(gather_source(job->request, &in->source));
  /* A fixed name, since the compilers treat it as a path; #line gives messages the user's. */
  GPXI_TRY(rtc_check(rtc.create(&job->program, in->source.data, RTC_FILE_NAME,
                                (int)in->header_names.count, in->header_texts,
                                (const char **)in->header_names.items),
                     "creating a program"));
  GPXI_TRY(rtc_build(job));
  return report_folders(&in->toolkit_folders, job->sink);
}

static gpx_status run_once(const gpx_compile_request *request, gpx_compile_sink *sink) {
  inputs in = {0};
  rtc_job job = {.request = request, .sink = sink};
  gpx_status status = run_job(&job, &in);
  if (job.program) rtc.destroy(&job.program);
  gpxi_strings_free(&job.options);
  gpxi_buffer_free(&in.source);
  gpxi_strings_free(&in.header_names);
  gpxi_strings_free(&in.own_texts);
  gpxi_strings_free(&in.toolkit_folders);
  gpxi_strings_free(&in.survey.neighbours);
  gpxi_strings_free(&in.survey.macros);
  free(in.header_texts);
  return status;
}

static gpx_status attempt(const gpx_compile_request *request, gpx_compile_sink *sink) {
  return rtc_persist(run_once, request, sink);
}

static gpx_status compile(const gpx_compile_request *request, gpx_compile_sink *sink) {
#ifdef RTC_HAS_PORTABLE_CODE
  if (request->flags & GPX_COMPILE_FROM_PORTABLE) return rtc_assemble(request, sink);
#endif
  GPXI_TRY(library_open(rtc_library()));
  dialect_target target = {.attempt = attempt};
  GPXI_TRY(rtc_describe_target(request, &target));
  return dialect_compile(&target, request, sink);
}

static gpx_status identity(gpx_text_fn emit, void *user) {
  const char *path;
  GPXI_TRY(library_locate(rtc_library(), &path));
  gpxi_buffer text = {0};
  gpxi_buffer_add_text(&text, PACKAGE_STRING " " OPTIONS_REVISION "\n");
  dialect_add_identity(rtc_backend_headers, &text);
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
