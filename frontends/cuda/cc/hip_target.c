/* The hip target: a code object from clang and lld, over ROCm's device libraries. */
#include <elf.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/instructions.h"
#include "frontends/cuda/cc/pass.h"

static gpx_status find_tools(cc_toolchain *tools, const cc_options *options) {
  const char *found =
      cc_search(options->rocm_path, "$HIP_DEVICE_LIB_PATH $ROCM_PATH /opt/rocm /usr",
                "ocml.bc amdgcn/bitcode/ocml.bc lib/amdgcn/bitcode/ocml.bc "
                "lib/llvm-19/lib/clang/19/amdgcn/bitcode/ocml.bc "
                "lib/llvm-17/lib/clang/17/amdgcn/bitcode/ocml.bc "
                "lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc "
                "lib/aarch64-linux-gnu/amdgcn/bitcode/ocml.bc");
  if (!found)
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "ROCm's device libraries were not found. Install rocm-device-libs, or name "
                    "ROCm in ROCM_PATH or --rocm-path");
  if (!cc_find_program(cc_text("%s/lld", cc_real_folder(tools->clang))) && !cc_find_program("lld"))
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "clang's linker lld was not found. Install it (Debian's lld-19)");
  tools->amd_libraries = cc_real_folder(found);
  return GPX_OK;
}

static bool libraries_know(const cc_toolchain *tools, const char *architecture) {
  if (!gpxi_starts_with(architecture, "gfx")) return false;
  const char *number = architecture + strlen("gfx");
  return cc_search(tools->amd_libraries, "",
                   cc_text("oclc_isa_version_%.*s.bc", (int)strcspn(number, ":"), number));
}

static gpx_status check_architecture(const cc_toolchain *tools, const char *architecture) {
  if (libraries_know(tools, architecture)) return GPX_OK;
  if (!gpxi_starts_with(architecture, "gfx"))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "\"%s\" is not an AMD processor: write one such as gfx942", architecture);
  return gpx_fail(GPX_ERROR_UNAVAILABLE,
                  "ROCm's device libraries in %s are too old. Name a later ROCm in ROCM_PATH or "
                  "--rocm-path",
                  tools->amd_libraries);
}

/* As on NVIDIA, fast maths keeps the precision of doubles, and infinities and NaNs. */
static void add_arithmetic(const cc_options *options, gpxi_strings *command) {
  gpxi_strings_add(command, "-fno-strict-float-cast-overflow");
  if (options->no_contract) gpxi_strings_add(command, "-ffp-contract=off");
  if (cc_is_chosen(options, options->flush_subnormals))
    gpxi_strings_add(command, "-fgpu-flush-denormals-to-zero");
  if (cc_is_chosen(options, options->approximate_division) &&
      cc_is_chosen(options, options->approximate_root))
    gpxi_strings_add(command, "-fno-hip-fp32-correctly-rounded-divide-sqrt");
}

/* HIP's runtime would give a module managed memory of its own for each symbol NAME.managed, which
 * host code could not find before the module is loaded. Renamed, NAME is an ordinary pointer. */
static void hide_managed_variables(char *elf) {
  const Elf64_Ehdr *header = (const void *)elf;
  const Elf64_Shdr *sections = (const void *)(elf + header->e_shoff);
  for (const Elf64_Shdr *each = sections; each < sections + header->e_shnum; each++) {
    char *at = elf + each->sh_offset, *end = at + (each->sh_type == SHT_STRTAB ? each->sh_size : 0);
    while ((at = memmem(at, (size_t)(end - at), ".managed", sizeof ".managed"))) *at = '$';
  }
}

static gpx_status emit_code_object(cc_pass *pass, const char *path) {
  gpxi_buffer code = {0};
  gpx_status status = gpxi_file_read(path, SIZE_MAX, &code);
  if (status == GPX_OK && gpxi_starts_with(gpxi_buffer_text(&code), ELFMAG))
    hide_managed_variables(code.data);
  cc_pass_emit(pass, BUNDLE_IMAGE, pass->target->name, code.data, code.size);
  gpxi_buffer_free(&code);
  return status;
}

static void add_macros(const cc_pass *pass, gpxi_strings *command) {
  unsigned lanes = gpxi_starts_with(pass->target->architecture, "gfx1") ? 32 : 64;
  cc_pass_add_target_macros(pass, command, "GPX_BACKEND_HIP", CC_USUAL_ARCH, lanes);
}

/* Every ROCm from 5.2 loads code objects of version 5, which later releases of clang have to be
 * asked for. */
#define BOTH_STEPS "-O3 -mcode-object-version=5"

static gpx_status compile_to_ir(cc_pass *pass, gpxi_buffer *ir) {
  const cc_build *build = pass->build;
  const char *path = cc_temporary(".ll");
  gpxi_strings command = {0};
  cc_pass_add_compiler(pass, &command);
  add_macros(pass, &command);
  cc_pass_add_dependencies(pass, &command);
  cc_pass_add_gpu_options(pass, &command);
  cc_add_words(&command, BOTH_STEPS " -S -emit-llvm -Xclang -disable-llvm-passes");
  gpxi_strings_addf(&command, "--offload-arch=%s", pass->target->architecture);
  gpxi_strings_addf(&command, "--rocm-device-lib-path=%s", build->tools.amd_libraries);
  add_arithmetic(&build->options, &command);
  if (build->options.line_info) gpxi_strings_add(&command, "-gline-tables-only");
  GPXI_TRY(cc_pass_run(pass, &command, path));
  return gpxi_file_read(path, SIZE_MAX, ir);
}

static gpx_status compile(cc_pass *pass) {
  const char *input = cc_temporary(".ll"), *output = cc_temporary(".hsaco");
  gpxi_buffer ir = {0};
  gpx_status status = compile_to_ir(pass, &ir);
  if (status == GPX_OK) status = cc_write_with_instructions(input, &ir);
  gpxi_buffer_free(&ir);
  GPXI_TRY(status);
  gpxi_strings command = {0};
  gpxi_strings_add_all(&command, (const char *[]){pass->build->tools.clang, input}, 2);
  gpxi_strings_addf(&command, "-mcpu=%s", pass->target->architecture);
  cc_add_words(&command, BOTH_STEPS " --target=amdgcn-amd-amdhsa -nogpulib -w "
                                    "-fno-crash-diagnostics -mllvm -amdgpu-internalize-symbols");
  GPXI_TRY(cc_pass_run(pass, &command, output));
  return emit_code_object(pass, output);
}

/* Instinct MI200 and MI300, and Radeon RX 7900. */
const cc_backend cc_hip_backend = {.name = "hip",
                                   .usual_architectures = "gfx90a gfx942 gfx1100",
                                   .find_tools = find_tools,
                                   .check_architecture = check_architecture,
                                   .add_macros = add_macros,
                                   .compile = compile};
