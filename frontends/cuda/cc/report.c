#include "frontends/cuda/cc/report.h"

#include <stdlib.h>
#include <string.h>

#include "frontends/cuda/cc/system.h"

/* From the C++ support library. */
char *demangle(const char *symbol, char *buffer, size_t *size,
               int *status) __asm__("__cxa_demangle");

enum { MOST_SIGNS = 6 };

/* `signs` are words by which an error shows its cause. */
static const struct cause {
  const char *signs[MOST_SIGNS];
  const char *advice;
} causes[] = {
    {{"in asm", "inline asm", "inline assembly", "invalid instruction", "'__cvta_"},
     "inline PTX runs only on NVIDIA GPUs. Put it under #ifdef GPX_BACKEND_CUDA, with plain C++ "
     "under #else, or build with --target cuda."},
    {{"shift count >= width"},
     "nvcc gives 0 for such a shift, but clang gives no value. For a mask of n bits, write "
     "~0u >> (32 - n)."},
    {{"__builtin_amdgcn_"},
     "AMD's builtins exist only on the hip target. Put them under #ifdef GPX_BACKEND_HIP, or build "
     "with --target hip."},
    {{"undefined symbol", "undefined hidden symbol", "undefined protected symbol",
      "undefined reference"},
     "gpuplex-cc links the device code of each file by itself, with -rdc too. Define each "
     "__device__ function and variable in the file that uses it, or in a header, and mark the "
     "definition __device__ too."},
    {{"reference to __global__ function"},
     "a kernel cannot launch another. Launch both from the host."},
    {{"redefinition of 'char1'"},
     "that header is NVIDIA's own, from a library that gpuplex does not have."},
    {{"TextureObject_t", "SurfaceObject_t", "ChannelFormatDesc", "template named 'texture'",
      "'cudaArray", "'hipArray"},
     "gpuplex has no textures or surfaces. Read through a pointer, with __ldg() if you like."},
    {{"cub::Device"},
     "gpuplex has none of CUB's device-wide algorithms. Write kernels over cub::BlockReduce, "
     "cub::BlockScan and cub::BlockRadixSort."},
    {{"namespace 'thrust'"}, "gpuplex has none of Thrust's containers, iterators or algorithms."},
    {{"Producer: 'LLVM"},
     "ROCm's device libraries are newer than this clang. Name a later clang in GPUPLEX_CC_CLANG, "
     "or "
     "leave out hip with --target."},
    {{"'omp.h' file not found"}, "OpenMP needs clang's library for it (Debian's libomp-19-dev)."},
};

static bool line_has(const char *line, const char *text) {
  return memmem(line, strcspn(line, "\n"), text, strlen(text));
}

static const char *after(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

static bool is_noise(const char *line) {
  return line_has(line, " generated when compiling for ") ||
         line_has(line, "command failed with exit code") ||
         line_has(line, "Ptx assembly aborted due to errors");
}

/* The compilers quote the source's lines too, so only the lines that report an error count. */
static bool is_shown(const struct cause *cause, const char *log) {
  for (const char *line = log; *line; line = after(line))
    for (size_t i = 0; i < MOST_SIGNS && cause->signs[i]; i++)
      if ((line_has(line, "error: ") || line_has(line, "undefined reference")) &&
          line_has(line, cause->signs[i]))
        return true;
  return false;
}

static const char *with_symbols_spelt(const char *line) {
  const char *start = line;
  while ((start = strstr(start, "_Z")) && (start == line || !strchr(" '", start[-1]))) start++;
  if (!start) return line;
  int length = (int)strcspn(start, " ',\n");
  return cc_text("%.*s%s%s", (int)(start - line), line, cc_demangle(cc_text("%.*s", length, start)),
                 start + length);
}

/* Code that was inlined twice repeats its error. */
static void add_without_noise(gpxi_buffer *shown, const char *log) {
  for (const char *line = log; *line; line = after(line)) {
    const char *whole = cc_text("%.*s\n", (int)strcspn(line, "\n"), line);
    if (line_has(line, "error")) whole = with_symbols_spelt(whole);
    bool is_repeat = line_has(line, "error: ") && gpxi_ends_with(gpxi_buffer_text(shown), whole);
    if (!is_noise(line) && !is_repeat) gpxi_buffer_add_text(shown, whole);
  }
}

void cc_report(const char *log) {
  gpxi_buffer shown = {0};
  add_without_noise(&shown, log);
  for (size_t i = 0; i < GPXI_COUNT(causes); i++)
    if (is_shown(&causes[i], log))
      gpxi_buffer_printf(&shown, "gpuplex-cc: note: %s\n", causes[i].advice);
  gpxi_print_error("%s", gpxi_buffer_text(&shown));
  gpxi_buffer_free(&shown);
}

static bool misses_runtime(const char *log) {
  static const char *const signs[] = {"to `cuda",  "to `__cuda",   "to `hip",
                                      "to `__hip", "symbol: cuda", "symbol: __cuda"};
  for (size_t i = 0; i < GPXI_COUNT(signs); i++)
    if (strstr(log, signs[i])) return true;
  return false;
}

void cc_report_link(const char *log, const gpxi_strings *lacked) {
  gpxi_buffer shown = {0};
  add_without_noise(&shown, log);
  for (size_t i = 0; i < lacked->count && strstr(log, "undefined"); i++)
    gpxi_buffer_printf(&shown,
                       "gpuplex-cc: note: -l%s was left out: gpuplex has no such library.\n",
                       lacked->items[i]);
  if (strstr(log, "__device_stub__"))
    gpxi_buffer_add_text(&shown,
                         "gpuplex-cc: note: __device_stub__NAME stands for the kernel NAME.\n");
  if (misses_runtime(log))
    gpxi_buffer_add_text(&shown,
                         "gpuplex-cc: note: an object was compiled with a vendor's headers, "
                         "or declares the runtime itself. Compile it with gpuplex-cc.\n");
  gpxi_print_error("%s", gpxi_buffer_text(&shown));
  gpxi_buffer_free(&shown);
}

const char *cc_demangle(const char *symbol) {
  char *readable = gpxi_starts_with(symbol, "_Z") ? demangle(symbol, NULL, NULL, NULL) : NULL;
  const char *name = cc_text("%s", readable ? readable : symbol);
  free(readable);
  return name;
}
