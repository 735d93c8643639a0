/* The host target. gpuplex-host-pass, which is built from the host backend, does the work. */
#include <string.h>
#include <unistd.h>

#include "frontends/cuda/cc/pass.h"

static gpx_status find_tools(cc_toolchain *tools, const cc_options *options) {
  (void)options;
  if (tools->host_pass) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNAVAILABLE, "gpuplex-host-pass is not in %s/gpuplex: reinstall",
                  tools->libraries);
}

/* The pass itself refuses a level that it does not know. */
static gpx_status check_architecture(const cc_toolchain *tools, const char *architecture) {
  (void)tools, (void)architecture;
  return GPX_OK;
}

/* These are for listing dependencies. gpuplex-host-pass gives its own. */
static void add_macros(const cc_pass *pass, gpxi_strings *command) {
  unsigned lanes = strstr(pass->target->architecture, "warp64") ? 64 : 32;
  cc_pass_add_target_macros(pass, command, "GPX_BACKEND_HOST", CC_USUAL_ARCH, lanes);
}

static gpx_status compile(cc_pass *pass) {
  const cc_options *options = &pass->build->options;
  const cc_toolchain *tools = &pass->build->tools;
  const char *prefix = cc_temporary(".host");
  const char *words[] = {tools->host_pass,           "-o",        prefix,        "--target",
                         pass->target->architecture, "--headers", tools->headers};
  gpxi_strings command = {0};
  gpxi_strings_add_all(&command, words, GPXI_COUNT(words));
  gpxi_strings_addf(&command, "--name=%s: error", pass->source.word);
  if (options->fast_math) gpxi_strings_add(&command, "--fast-math");
  if (options->no_contract) gpxi_strings_add(&command, "--no-contract");
  if (options->line_info) gpxi_strings_add(&command, "--line-info");
  if (options->device_debug) gpxi_strings_add(&command, "--unoptimised");
  if (pass->source.language == CC_HIP) gpxi_strings_add(&command, "--native-warps");
  gpxi_strings_add(&command, "--");
  cc_pass_add_compiler(pass, &command);
  cc_pass_add_dependencies(pass, &command);
  gpxi_strings_add(&command, "-nogpulib");
  GPXI_TRY(cc_run(&pass->runner, &command, &pass->log));
  if (options->flush_subnormals == CC_YES)
    gpxi_buffer_add_text(&pass->log, "gpuplex-cc: warning: the host target keeps subnormal "
                                     "numbers, in spite of --ftz=true\n");
  for (unsigned i = 0; i == 0 || access(cc_text("%s.%u", prefix, i), F_OK) == 0; i++)
    GPXI_TRY(cc_pass_emit_image(pass, cc_text("%s.%u", prefix, i)));
  return GPX_OK;
}

const cc_backend cc_host_backend = {.name = "host",
                                    .find_tools = find_tools,
                                    .check_architecture = check_architecture,
                                    .add_macros = add_macros,
                                    .compile = compile};
