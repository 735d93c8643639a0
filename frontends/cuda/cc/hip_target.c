/* The hip target: a code object from clang and lld, over ROCm's device libraries. */
#include <elf.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/pass.h"

static gpx_status find_tools(cc_toolchain *tools, const cc_options *options) {
  const char *found = cc_search(
      options->rocm_path, "$HIP_DEVICE_LIB_PATH $ROCM_PATH /opt/rocm /usr",
      "ocml.bc amdgcn/bitcode/ocml.bc lib/amdgcn/bitcode/ocml.bc "
      "lib/llvm-19/lib/clang/19/amdgcn/bitcode/ocml.bc lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc "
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

/* Instinct MI200 and MI300, and Radeon RX 7900. */
static void add_default_architectures(const cc_toolchain *tools, gpxi_strings *architectures) {
  static const char *const usual[] = {"gfx90a", "gfx942", "gfx1100"};
  for (size_t i = 0; i < GPXI_COUNT(usual); i++)
    if (libraries_know(tools, usual[i])) gpxi_strings_add(architectures, usual[i]);
}

static gpx_status check_architecture(const cc_toolchain *tools, const char *architecture) {
  if (libraries_know(tools, architecture)) return GPX_OK;
  if (!gpxi_starts_with(architecture, "gfx"))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "\"%s\" is not an AMD processor: write one such as gfx942", architecture);
  return gpx_fail(GPX_ERROR_UNAVAILABLE,
                  "ROCm's device libraries in %s do not know %s. Name a later ROCm in ROCM_PATH or "
                  "--rocm-path",
                  tools->amd_libraries, architecture);
}

/* As on NVIDIA, fast maths keeps the precision of doubles, and infinities and NaNs. */
static void add_arithmetic(const cc_options *options, gpxi_strings *command) {
  gpxi_strings_add(command, "-fno-strict-float-cast-overflow");
  if (options->no_contract) gpxi_strings_add(command, "-ffp-contract=off");
  if (options->fast_math || options->flush_subnormals)
    gpxi_strings_add(command, "-fgpu-flush-denormals-to-zero");
  if (options->fast_math || (options->approximate_division && options->approximate_root))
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

static gpx_status compile(cc_pass *pass) {
  enum { CUDA_ARCH = 800 };
  const cc_build *build = pass->build;
  const char *architecture = pass->target->architecture, *path = cc_temporary(".hsaco");
  unsigned lanes = gpxi_starts_with(architecture, "gfx1") ? 32 : 64;
  gpxi_strings command = {0};
  cc_pass_add_compiler(pass, &command);
  cc_pass_add_target_macros(pass, &command, "GPX_BACKEND_HIP", CUDA_ARCH, lanes);
  cc_pass_add_dependencies(pass, &command);
  cc_add_words(&command, "--cuda-device-only --no-gpu-bundle-output -c -O3");
  gpxi_strings_addf(&command, "--offload-arch=%s", architecture);
  gpxi_strings_addf(&command, "--rocm-device-lib-path=%s", build->tools.amd_libraries);
  add_arithmetic(&build->options, &command);
  if (build->options.line_info) gpxi_strings_add(&command, "-gline-tables-only");
  GPXI_TRY(cc_pass_run(pass, &command, path));
  return emit_code_object(pass, path);
}

const cc_backend cc_hip_backend = {"hip", find_tools, add_default_architectures, check_architecture,
                                   compile};
