#include "frontends/cuda/cc/pass.h"

#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/leniency.h"
#include "frontends/cuda/cc/macros.h"
#include "frontends/cuda/cc/mends.h"

enum { CUDA_LANES = 32 };

/* Every pass is in clang's HIP mode, whatever its target, so that all agree on overloads and on the
 * names of kernels. Neither a vendor's headers nor clang's wrappers of them take part. */
#define LANGUAGE                                                                                   \
  "-nogpuinc -nohipwrapperinc -fuse-cuid=none "                                                    \
  "-D__GPX_CC=1 -x hip"

/* What nvcc and g++ accept and clang by default does not. The first lets code pass or return a
 * value that it has not set, where clang would assume that the `if` which sets it always holds. */
#define LENIENCY                                                                                   \
  "-Xclang -no-enable-noundef-analysis "                                                           \
  "-Qunused-arguments -fno-strict-return -Wno-c++11-narrowing -Wno-register "                      \
  "-Wno-reserved-user-defined-literal "                                                            \
  "-Wno-invalid-constexpr -Wno-enum-constexpr-conversion -Wno-non-pod-varargs "                    \
  "-Wno-missing-template-arg-list-after-template-kw -Wno-vla-cxx-extension -Wno-pass-failed "      \
  "-Wno-unknown-warning-option -Wno-ignored-optimization-argument -Wno-hip-omp-target-directives"

void cc_add_words(gpxi_strings *command, const char *words) {
  gpxi_strings_split(command, words, ' ');
}

void cc_add_list(gpxi_strings *command, const gpxi_strings *list) {
  gpxi_strings_add_all(command, gpxi_strings_view(list), list->count);
}

void cc_add_leniency(gpxi_strings *command) { cc_add_words(command, LENIENCY); }

/* The dialect needs C++14, and nvcc's own headers no longer take less than that either. */
static const char *standard_of(const cc_options *options) {
  static const char *const older[] = {"98", "03", "0x", "11"};
  if (!options->standard) return "gnu++17";
  for (size_t i = 0; i < GPXI_COUNT(older); i++)
    if (gpxi_ends_with(options->standard, older[i])) return "gnu++14";
  return options->standard;
}

void cc_pass_add_compiler(const cc_pass *pass, gpxi_strings *command) {
  const cc_options *options = &pass->build->options;
  gpxi_strings_add(command, pass->build->tools.clang);
  cc_add_words(command, LENIENCY " " LANGUAGE);
  gpxi_strings_add(command, pass->source.word);
  gpxi_strings_addf(command, "-std=%s", standard_of(options));
  gpxi_strings_addf(command, "-isystem%s", pass->build->tools.headers);
  cc_add_words(command, "-include gpuplex/cc/prelude.h");
  if (pass->source.language == CC_HIP) gpxi_strings_add(command, "-D__GPX_HIP_SPELLING");
  if (options->relocatable) gpxi_strings_add(command, "-D__CUDACC_RDC__");
  cc_add_shared_options(options, pass->source, command); /* It fails only for plain sources. */
  for (size_t i = 0; i < options->shared.count; i++)
    if (strstr(options->shared.items[i], "_API_PER_THREAD_DEFAULT_STREAM"))
      gpxi_strings_add(command, "-D__GPX_PER_THREAD_STREAM");
  cc_add_list(command, &pass->build->tools.wrapper_options);
  cc_add_granted(pass->leniency, command);
  cc_add_mends(pass->mends, command);
  if (!pass->target) return;

  /* The pass over host code reads the kernels too, and gives the warnings. Kernels cast pointers
   * freely, as nvcc lets them, and have no library for complex products. clang drops whatever uses
   * a constant that is shifted by too much, where nvcc gives 0. */
  cc_add_words(command,
               "-Wno-everything -Werror=shift-count-overflow "
               "-fno-strict-aliasing -fno-threadsafe-statics -fcomplex-arithmetic=improved");
  /* For a version after 4.5, <omp.h> needs the pragmas that only the host pass reads. */
  if (options->openmp) gpxi_strings_add(command, "-D_OPENMP=201511");
  cc_add_list(command, &options->device);
}

void cc_pass_add_target_macros(const cc_pass *pass, gpxi_strings *command,
                               const char *backend_macro, unsigned architecture, unsigned lanes) {
  bool has_native_warps = pass->source.language == CC_HIP;
  gpxi_strings_addf(command, "-D%s=1", backend_macro);
  gpxi_strings_addf(command, "-D__GPX_ARCH=%u", architecture);
  gpxi_strings_addf(command, "-D__GPX_LANES=%u", has_native_warps ? lanes : CUDA_LANES);
  gpxi_strings_addf(command, "-D__GPX_DEVICE_LANES=%u", lanes);
  if (has_native_warps) gpxi_strings_add(command, "-D__GPX_NATIVE_WARPS");
  if (pass->build->options.fast_math) gpxi_strings_add(command, "-D__GPX_FAST_MATH");
}

/* No GPU can compute with a long double of the host's size, but types that hold one need it. */
void cc_pass_add_gpu_options(const cc_pass *pass, gpxi_strings *command) {
  cc_add_words(command, "--cuda-device-only --no-gpu-bundle-output -fno-crash-diagnostics");
  if (!(pass->leniency & CC_SHORT_LONG_DOUBLE)) cc_add_words(command, "-Xclang -mlong-double-128");
}

/* A device pass adds the user's headers that only device code includes. */
void cc_pass_add_dependencies(cc_pass *pass, gpxi_strings *command) {
  const cc_options *options = &pass->build->options;
  if (!options->dependencies) return;
  pass->dependencies = cc_temporary(".d");
  gpxi_strings_add(command, pass->target ? "-MMD" : options->dependencies);
  gpxi_strings_add_all(command, (const char *[]){"-MF", pass->dependencies}, 2);
  if (options->phony_dependencies) gpxi_strings_add(command, "-MP");
  if (options->dependency_targets.count) cc_add_list(command, &options->dependency_targets);
  else gpxi_strings_add_all(command, (const char *[]){"-MQ", pass->object}, 2);
}

gpx_status cc_pass_run(cc_pass *pass, gpxi_strings *command, const char *output) {
  gpxi_strings_add_all(command, (const char *[]){"-o", output}, 2);
  return cc_run(&pass->runner, command, &pass->log);
}

gpx_status cc_pass_list_dependencies(cc_pass *pass) {
  gpxi_strings command = {0};
  cc_pass_add_compiler(pass, &command);
  pass->target->backend->add_macros(pass, &command);
  cc_pass_add_dependencies(pass, &command);
  cc_pass_add_gpu_options(pass, &command);
  cc_add_words(&command, "-nogpulib -E");
  return cc_pass_run(pass, &command, "/dev/null");
}

void cc_pass_emit(cc_pass *pass, bundle_kind kind, const char *name, const void *data,
                  size_t size) {
  bundle_write_entry(&pass->entries, (bundle_entry){kind, name, data, size});
}

gpx_status cc_pass_emit_image(cc_pass *pass, const char *path) {
  gpxi_buffer image = {0};
  gpx_status status = gpxi_file_read(path, SIZE_MAX, &image);
  if (status == GPX_OK)
    cc_pass_emit(pass, BUNDLE_IMAGE, pass->target->name, image.data, image.size);
  gpxi_buffer_free(&image);
  return status;
}
