/* The cuda target: PTX from clang over libdevice, and a cubin of it where ptxas is to be had. */
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/conversions.h"
#include "frontends/cuda/cc/instructions.h"
#include "frontends/cuda/cc/marks.h"
#include "frontends/cuda/cc/report.h"

/* clang's driver has HIP only for AMD's processors, but the compiler behind it takes any. */
#define TO_IR                                                                                      \
  "--offload-arch=gfx900 -nogpulib -S -O3 -emit-llvm -Xclang "                                     \
  "-disable-llvm-passes " CC_CONVERSIONS_AS_CALLS

/* By itself LLVM unrolls only the smallest loops of unknown length, and nvcc far larger ones. ptxas
 * would refuse a comment that is not ASCII. */
#define TO_PTX                                                                                     \
  "-S -O3 -vectorize-loops -vectorize-slp -mllvm -unroll-partial-threshold=400 "                   \
  "-mllvm -unroll-remainder -fno-verbose-asm -fno-dwarf-directory-asm -w -disable-free -x ir"

enum { OLDEST = 52, OLDEST_OF_CUDA_13 = 75, NEWEST_OF_CLANG = 90 };

static gpx_status find_tools(cc_toolchain *tools, const cc_options *options) {
  static const char places[] = "nvvm/libdevice/libdevice.10.bc "
                               "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc";
  const char *chosen = options->cuda_path, *nvcc = cc_find_program("nvcc");
  const char *found = cc_search(chosen, "$CUDA_HOME $CUDA_PATH", places);
  if (!found && !chosen && nvcc)
    found = cc_search(cc_text("%s/..", cc_real_folder(nvcc)), "", places);
  if (!found && !chosen) found = cc_search(NULL, "/usr/local/cuda /opt/cuda /usr", places);
  if (!found)
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "NVIDIA's libdevice was not found. Install the CUDA "
                                           "toolkit, or name it in CUDA_HOME or --cuda-path");
  tools->libdevice = found;
  tools->ptxas = cc_find_program(cc_text("%s/../../bin/ptxas", cc_real_folder(found)));
  if (!tools->ptxas && !chosen) tools->ptxas = cc_find_program("ptxas");
  return GPX_OK;
}

/* 0 for what is not an architecture. */
static unsigned number_of(const char *architecture) {
  if (!gpxi_starts_with(architecture, "sm_")) return 0;
  const char *digits = architecture + strlen("sm_");
  size_t count = strspn(digits, "0123456789");
  bool has_good_ending = !digits[count] || (strchr("af", digits[count]) && !digits[count + 1]);
  return (count == 2 || count == 3) && has_good_ending ? (unsigned)strtoul(digits, NULL, 10) : 0;
}

static gpx_status check_architecture(const cc_toolchain *tools, const char *architecture) {
  (void)tools;
  if (number_of(architecture)) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "\"%s\" is not an NVIDIA architecture: write one such as sm_80", architecture);
}

/* The nearest one that both clang and the dialect have. */
static const char *ptx_architecture(const char *architecture) {
  unsigned number = number_of(architecture);
  if (number >= OLDEST && number <= NEWEST_OF_CLANG) return architecture;
  return cc_text("sm_%d", number < OLDEST ? OLDEST : NEWEST_OF_CLANG);
}

static void add_macros(const cc_pass *pass, gpxi_strings *command) {
  unsigned number = number_of(ptx_architecture(pass->target->architecture));
  cc_pass_add_target_macros(pass, command, "GPX_BACKEND_CUDA", 10 * number, 32);
}

/* PTX 8.0 is what the first driver for CUDA 12 reads. `prefix` comes before each word. */
static void add_processor(const cc_pass *pass, gpxi_strings *command, const char *prefix) {
  const char *words[] = {"-triple",         "nvptx64-nvidia-cuda",
                         "-target-feature", "+ptx80",
                         "-target-cpu",     ptx_architecture(pass->target->architecture)};
  for (size_t i = 0; i < GPXI_COUNT(words); i++)
    cc_add_words(command, cc_text("%s%s", prefix, words[i]));
}

/* With plain "fast", the PTX would let the assembler fuse more operations, and other ones in a
 * variant than in its generic kernel. */
static gpx_status compile_to_ir(cc_pass *pass, gpxi_buffer *ir) {
  const cc_options *options = &pass->build->options;
  const char *path = cc_temporary(".ll");
  gpxi_strings command = {0};
  cc_pass_add_compiler(pass, &command);
  add_macros(pass, &command);
  cc_pass_add_dependencies(pass, &command);
  cc_pass_add_gpu_options(pass, &command);
  cc_add_words(&command, TO_IR);
  add_processor(pass, &command, "-Xclang ");
  cc_add_words(&command, "-Xclang -mlink-builtin-bitcode -Xclang");
  gpxi_strings_add(&command, pass->build->tools.libdevice);
  gpxi_strings_addf(&command, "-ffp-contract=%s",
                    options->no_contract ? "off" : "fast-honor-pragmas");
  if (cc_is_chosen(options, options->flush_subnormals))
    gpxi_strings_add(&command, "-fgpu-flush-denormals-to-zero");
  if (options->line_info) gpxi_strings_add(&command, "-gline-directives-only");
  GPXI_TRY(cc_pass_run(pass, &command, path));
  return gpxi_file_read(path, SIZE_MAX, ir);
}

static gpx_status write_as_nvcc(const char *path, const char *ir) {
  gpxi_buffer text = {0};
  cc_define_conversions(ir, &text);
  gpx_status status = cc_write_with_instructions(path, &text);
  gpxi_buffer_free(&text);
  return status;
}

static gpx_status compile_to_ptx(cc_pass *pass, const char *ir, gpxi_buffer *ptx) {
  const cc_options *options = &pass->build->options;
  const char *input = cc_temporary(".ll"), *output = cc_temporary(".ptx");
  GPXI_TRY(write_as_nvcc(input, ir));
  gpxi_strings command = {0};
  gpxi_strings_add_all(&command, (const char *[]){pass->build->tools.clang, "-cc1"}, 2);
  add_processor(pass, &command, "");
  if (cc_is_chosen(options, options->approximate_division))
    cc_add_words(&command, cc_text("-mllvm -nvptx-prec-divf32=%d", !options->fast_math));
  if (cc_is_chosen(options, options->approximate_root))
    cc_add_words(&command, "-mllvm -nvptx-prec-sqrtf32=0");
  cc_add_words(&command, TO_PTX);
  gpxi_strings_add(&command, input);
  GPXI_TRY(cc_pass_run(pass, &command, output));
  return gpxi_file_read(output, SIZE_MAX, ptx);
}

/* clang calls a managed variable's initial value NAME.managed, but PTX has no dots in names. Nor
 * can the name of a file hold a quote or a backslash. */
static void mend_names(gpxi_buffer *ptx) {
  for (char *at = ptx->data; at && (at = strstr(at, "\n\t.file\t"));)
    for (at++; *at && *at != '\n'; at++)
      if (*at == '\\' && (at[1] == '"' || at[1] == '\\')) memset(at, '_', 2);
  for (char *at = ptx->data; at && (at = strstr(at, ".managed")); at++)
    if (strchr("[ ;,)", at[strlen(".managed")])) *at = '$';
}

/* The driver supplies a few functions. Any other name that the file only declares is missing. */
static gpx_status check_links(cc_pass *pass, const char *ptx) {
  gpx_status status = GPX_OK;
  for (const char *at = ptx; (at = strstr(at, "\n.extern ")); at++) {
    const char *end = at + 1 + strcspn(at + 1, "[;\n");
    if (gpxi_starts_with(at, "\n.extern .shared")) continue;
    if (gpxi_starts_with(at, "\n.extern .func")) {
      const char *result = strpbrk(at + 1, "()\n");
      end = result && *result == '(' ? strchr(result, ')') : at + 1;
      end += strcspn(end, "(\n");
    }
    const char *start = end;
    while (start[-1] != ' ') start--;
    const char *symbol = cc_text("%.*s", (int)(end - start), start);
    if (strstr(" vprintf malloc free __assertfail ", cc_text(" %s ", symbol))) continue;
    gpxi_buffer_printf(&pass->log, "%s: error: undefined symbol in device code: %s\n",
                       pass->source.word, cc_demangle(symbol));
    status = GPX_ERROR_COMPILE;
  }
  return status;
}

/* A ptxas that does not know the architecture still checks the code, for one that it knows. */
static gpx_status assemble(cc_pass *pass, const char *ptx) {
  const char *wanted = pass->target->architecture, *cubin = cc_temporary(".cubin");
  const char *choices[] = {wanted, cc_text("sm_%d", number_of(wanted) < OLDEST_OF_CUDA_13
                                                        ? OLDEST_OF_CUDA_13
                                                        : NEWEST_OF_CLANG)};
  size_t logged = pass->log.size;
  for (size_t i = 0; i < GPXI_COUNT(choices); i++) {
    gpxi_strings command = {0};
    gpxi_strings_add_all(&command, (const char *[]){pass->build->tools.ptxas, ptx, "-arch"}, 3);
    gpxi_strings_add(&command, choices[i]);
    if (pass->build->options.line_info) gpxi_strings_add(&command, "-lineinfo");
    if (pass->build->options.no_contract) gpxi_strings_add(&command, "--fmad=false");
    cc_add_list(&command, &pass->build->options.ptxas);
    gpx_status status = cc_pass_run(pass, &command, cubin);
    if (status == GPX_OK) return cc_pass_emit_image(pass, cubin);
    if (!strstr(gpxi_buffer_text(&pass->log) + logged, "option 'gpu-name'")) return status;
    gpxi_buffer_truncate(&pass->log, logged);
  }
  return GPX_OK;
}

static gpx_status compile(cc_pass *pass) {
  const char *path = cc_temporary(".ptx");
  gpxi_buffer ir = {0}, ptx = {0};
  gpx_status status = compile_to_ir(pass, &ir);
  if (status == GPX_OK) status = compile_to_ptx(pass, gpxi_buffer_text(&ir), &ptx);
  mend_names(&ptx);
  if (status == GPX_OK) status = check_links(pass, gpxi_buffer_text(&ptx));
  if (status == GPX_OK) status = cc_marks_read(pass, gpxi_buffer_text(&ir), gpxi_buffer_text(&ptx));
  if (status == GPX_OK) status = cc_write(path, &ptx);
  gpxi_buffer_free(&ir);
  gpxi_buffer_free(&ptx);
  if (status == GPX_OK && pass->build->tools.ptxas) status = assemble(pass, path);
  return status == GPX_OK ? cc_pass_emit_image(pass, path) : status;
}

/* As under nvcc 13. The driver compiles that PTX for every later GPU. */
const cc_backend cc_cuda_backend = {.name = "cuda",
                                    .usual_architectures = "sm_75",
                                    .find_tools = find_tools,
                                    .check_architecture = check_architecture,
                                    .add_macros = add_macros,
                                    .compile = compile};
