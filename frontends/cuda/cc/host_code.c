#include "frontends/cuda/cc/host_code.h"

#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/macros.h"

/* The function by which clang's code registers the bundle and its contents. */
#define CONSTRUCTOR "__hip_module_ctor"

static void add_host_options(const cc_options *options, gpxi_strings *command) {
  if (options->shared_library) gpxi_strings_add(command, "-fPIC");
  cc_add_list(command, &options->host);
}

/* With the stream "per-thread", clang launches through a name that is free for launches.h to
 * define. Which stream is the default is up to the runtime's own header. */
static void add_host_pass(cc_pass *pass, gpxi_strings *command) {
  enum { HIP_LANES = 64 };
  cc_pass_add_compiler(pass, command);
  cc_pass_add_target_macros(pass, command, "__GPX_HOST_PASS", CC_USUAL_ARCH, HIP_LANES);
  cc_pass_add_dependencies(pass, command);
  cc_add_words(command, "--cuda-host-only -nogpulib -fgpu-default-stream=per-thread");
  add_host_options(&pass->build->options, command);
}

gpx_status cc_host_code_compile(cc_pass *pass, gpxi_buffer *assembly) {
  const char *path = cc_temporary(".s");
  gpxi_strings command = {0};
  add_host_pass(pass, &command);
  cc_add_words(&command, "-S -fno-lto -fno-verbose-asm");
  GPXI_TRY(cc_pass_run(pass, &command, path));
  return gpxi_file_read(path, SIZE_MAX, assembly);
}

gpx_status cc_host_code_preprocess(cc_pass *pass, const char *output) {
  gpxi_strings command = {0};
  add_host_pass(pass, &command);
  gpxi_strings_add(&command, "-E");
  return cc_pass_run(pass, &command, output);
}

bool cc_host_code_needs_bundle(const gpxi_buffer *assembly) {
  return strstr(gpxi_buffer_text(assembly), "\n" CONSTRUCTOR ":");
}

/* Copies the assembly with two changes. clang lists its constructor after those of the source's own
 * objects, which may already launch kernels, so that moves to the front. And it exports a marker
 * whose name is the same in every object. */
static void add_code(gpxi_buffer *whole, const char *assembly) {
  for (const char *line = assembly, *next; *line; line = next) {
    next = strchrnul(line, '\n');
    next += *next == '\n';
    if (gpxi_starts_with(line, "\t.quad\t" CONSTRUCTOR "\n") ||
        gpxi_starts_with(line, "\t.xword\t" CONSTRUCTOR "\n"))
      gpxi_buffer_add_text(whole, "\t.pushsection .init_array.101,\"aw\",@init_array\n"
                                  "\t.p2align 3\n\t.quad " CONSTRUCTOR "\n\t.popsection\n");
    else if (!gpxi_starts_with(line, "\t.globl\t__hip_cuid_"))
      gpxi_buffer_add(whole, line, (size_t)(next - line));
  }
}

/* Defines, for this object alone, the two names that clang's code leaves open. clang 19 ends them
 * with an underscore, and later releases do not. */
static gpx_status add_bundle(gpxi_buffer *whole, const char *source, const gpxi_buffer *entries) {
  const char *path = cc_temporary(".bundle");
  gpxi_buffer bundle = {0};
  gpx_status status = bundle_write(&bundle, source, entries);
  if (status == GPX_OK) status = cc_write(path, &bundle);
  gpxi_buffer_printf(whole,
                     "\t.section .gpuplex_bundles,\"a\",@progbits\n\t.p2align 3\n"
                     "__hip_fatbin:\n__hip_fatbin_:\n\t.quad %zu\n\t.incbin ",
                     bundle.size);
  gpxi_buffer_add_c_string(whole, path);
  gpxi_buffer_add_text(whole, "\n\t.bss\n\t.p2align 3\n__hip_gpubin_handle_:\n\t.zero 8\n");
  gpxi_buffer_free(&bundle);
  return status;
}

gpx_status cc_host_code_finish(cc_pass *pass, const gpxi_buffer *assembly,
                               const gpxi_buffer *entries, const char *object) {
  const char *path = cc_temporary(".s");
  gpxi_buffer whole = {0};
  add_code(&whole, gpxi_buffer_text(assembly));
  const char *title = pass->source.title ? pass->source.title : pass->source.word;
  gpx_status status =
      cc_host_code_needs_bundle(assembly) ? add_bundle(&whole, title, entries) : GPX_OK;
  if (status == GPX_OK) status = cc_write(path, &whole);
  gpxi_buffer_free(&whole);
  GPXI_TRY(status);
  gpxi_strings command = {0};
  gpxi_strings_add_all(&command, (const char *[]){pass->build->tools.clang, "-c", path}, 3);
  /* Under -g the assembler would object to clang's own list of files. */
  gpxi_strings_add(&command, "-Wa,--no-warn");
  return cc_pass_run(pass, &command, object);
}

gpx_status cc_plain_compile(cc_pass *pass, const char *output) {
  const cc_options *options = &pass->build->options;
  const cc_toolchain *tools = &pass->build->tools;
  cc_language language = pass->source.language;
  const char *standard = language == CC_CXX ? options->standard : options->c_standard;
  gpxi_strings command = {0};
  gpxi_strings_add(&command, tools->host_compiler);
  if (tools->host_compiler == tools->clang) cc_add_leniency(&command);
  cc_add_words(&command, language == CC_CXX ? "-x c++"
                         : language == CC_C ? "-x c"
                                            : "-x assembler-with-cpp");
  gpxi_strings_add(&command, pass->source.word);
  if (standard && language != CC_ASSEMBLY) gpxi_strings_addf(&command, "-std=%s", standard);
  gpxi_strings_addf(&command, "-isystem%s", tools->headers);
  gpxi_strings_add(&command, "-D__GPX_CC_PLAIN");
  gpx_status status = cc_add_shared_options(options, pass->source, &command);
  add_host_options(options, &command);
  cc_pass_add_dependencies(pass, &command);
  gpxi_strings_add(&command, cc_only_preprocesses(options) ? "-E" : "-c");
  if (status == GPX_OK) return cc_pass_run(pass, &command, output);
  gpxi_strings_free(&command);
  return status;
}
