#include "frontends/cuda/cc/relocatable.h"

#include <ctype.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/report.h"

/* The tests here read LLVM's text. A variable is "@NAME = LINKAGE ... global TYPE". */
static bool is_shared_variable(const char *line) {
  bool is_in_each_file = strstr(line, " = linkonce_odr ") || strstr(line, " = weak_odr ");
  return *line == '@' && is_in_each_file && strstr(line, " global ") &&
         !strstr(line, " addrspace(3) global ");
}

/* In a call, the first name that a parenthesis follows is the callee. A local one is a number. */
static bool is_indirect_call(const char *line) {
  const char *call = strstr(line, " call ");
  if (!call || strstr(line, " asm ")) return false;
  for (const char *at = call; (at = strpbrk(at + 1, "%@"));) {
    if (*at == '@') return false;
    if (isdigit((unsigned char)at[1]) && at[1 + strspn(at + 1, "0123456789")] == '(') return true;
  }
  return false;
}

static const char *name_at(const char *at) {
  return cc_demangle(cc_text("%.*s", (int)strcspn(at + 1, " ("), at + 1));
}

static gpx_status check_lines(const char *source, char *text) {
  const char *function = "";
  for (char *line; (line = strsep(&text, "\n"));) {
    if (gpxi_starts_with(line, "define ")) function = strchr(line, '@');
    if (is_shared_variable(line))
      return gpx_fail(GPX_ERROR_UNSUPPORTED,
                      "%s: -rdc is not supported for %s, a device variable that several files may "
                      "define. Make it static or leave out -rdc, if no other file uses it",
                      source, name_at(line));
    if (is_indirect_call(line))
      return gpx_fail(GPX_ERROR_UNSUPPORTED,
                      "%s: -rdc is not supported for %s, which makes a virtual call or one through "
                      "a pointer. Leave out -rdc, if the callee is in the same file",
                      source, name_at(function));
  }
  return GPX_OK;
}

/* It reads the code for AMD, which needs no vendor's tool until it is linked. */
gpx_status cc_check_relocatable(cc_pass *host) {
  enum { LANES = 64 };
  const char *path = cc_temporary(".ll");
  cc_pass pass = {.build = host->build,
                  .target = host->build->targets,
                  .source = host->source,
                  .leniency = host->leniency,
                  .mends = host->mends};
  gpxi_strings command = {0};
  cc_pass_add_compiler(&pass, &command);
  cc_pass_add_target_macros(&pass, &command, "GPX_BACKEND_HIP", CC_USUAL_ARCH, LANES);
  cc_pass_add_gpu_options(&pass, &command);
  cc_add_words(&command, "--offload-arch=gfx90a -O2 "
                         "-nogpulib -fgpu-rdc -fdiscard-value-names -S -emit-llvm");
  gpxi_buffer text = {0};
  gpx_status status = cc_pass_run(&pass, &command, path);
  if (status == GPX_ERROR_COMPILE)
    status = gpx_fail(GPX_ERROR_UNSUPPORTED,
                      "%s: -rdc is not supported for code that compiles for only one vendor",
                      host->source.word);
  if (status == GPX_OK) status = gpxi_file_read(path, SIZE_MAX, &text);
  if (status == GPX_OK) status = check_lines(host->source.word, text.data);
  gpxi_buffer_free(&text);
  gpxi_buffer_free(&pass.log);
  return status;
}
