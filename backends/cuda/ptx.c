#include "backends/cuda/ptx.h"

#include <stdlib.h>

#include "backends/cuda/constants.h"
#include "backends/cuda/ptx_syntax.h"

bool ptx_has_magic(gpx_image image) { return ptx_is(ptx_peek(ptx_text(image)), ".version"); }

/* PTX 8 came with CUDA 12, and PTX 9 with CUDA 13. */
int ptx_toolkit_major(gpx_image ptx) {
  enum { CUDA_MINUS_PTX = 4, LARGEST = 1000 };
  ptx_span text = ptx_text(ptx);
  ptx_next(&text);
  int major = 0;
  for (const char *at = ptx_next(&text).begin; at < text.end && major < LARGEST; at++) {
    if (*at < '0' || *at > '9') break;
    major = major * 10 + (*at - '0');
  }
  return major + CUDA_MINUS_PTX;
}

static gpx_status malformed(gpx_image ptx, const char *where) {
  size_t line = 1;
  for (const char *c = ptx.data; c < where; c++) line += *c == '\n';
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "PTX that is cut short or malformed from line %zu",
                  line);
}

static bool find_arch(ptx_span targets, cuda_arch *arch) {
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&targets));)
    if (arch_parse(word.begin, ptx_length(word), arch)) return true;
  return false;
}

gpx_status ptx_arch(gpx_image ptx, cuda_arch *arch) {
  ptx_span text = ptx_text(ptx);
  const char *nul = memchr(text.begin, '\0', ptx_length(text));
  if (nul) return malformed(ptx, nul);

  bool has_target = false;
  for (ptx_item item; !ptx_is_empty(ptx_peek(text));) {
    if (!ptx_next_item(&text, &item)) return malformed(ptx, item.whole.begin);
    if (ptx_is(item.name, ".target") && !has_target) has_target = find_arch(item.body, arch);
  }
  return has_target ? GPX_OK : gpx_fail(GPX_ERROR_INVALID_IMAGE, "PTX that names no .target");
}

gpx_status ptx_rank(gpx_image ptx, cuda_arch device, uint32_t *rank) {
  cuda_arch arch = {0};
  GPXI_TRY(ptx_arch(ptx, &arch));
  *rank = arch_rank_ptx(arch, device);
  return *rank ? GPX_OK
               : gpx_fail(GPX_ERROR_INVALID_IMAGE, "PTX for " ARCH_FORMAT, ARCH_ARGS(arch));
}

/* Pointers are plain 64-bit integers to most compilers, and newer ones write .b32 for a float. */
static uint32_t kind_of(const ptx_data *param) {
  if (param->is_array) return GPX_ARG_ANY;
  if (param->is_pointer) return GPX_ARG_POINTER;
  char letter = param->type.begin[1];
  if (letter == 'f') return GPX_ARG_FLOAT;
  if (param->size > sizeof(void *)) return GPX_ARG_ANY;
  if (param->size == sizeof(void *))
    return letter == 'b' ? GPX_ARG_ANY : GPX_ARG_POINTER_OR_INTEGER;
  return letter == 'b' ? GPX_ARG_NUMBER : GPX_ARG_INTEGER;
}

static gpx_status reflect_kernel(gpx_image ptx, const ptx_item *kernel, const char *symbol,
                                 gpx_symbol_sink *sink) {
  gpx_param *params = NULL;
  size_t count = 0, capacity = 0;
  gpx_status status = GPX_OK;
  for (ptx_span rest = kernel->params; status == GPX_OK && !ptx_is_empty(ptx_peek(rest));) {
    ptx_data param;
    bool good = ptx_next_param(&rest, &param) && param.size && param.size <= UINT32_MAX;
    status = good ? gpxi_reserve(&params, &capacity, count + 1, sizeof *params)
                  : malformed(ptx, kernel->whole.begin);
    if (good && status == GPX_OK)
      params[count++] = (gpx_param){(uint32_t)param.size, kind_of(&param)};
  }
  if (status == GPX_OK) status = sink->kernel(sink, symbol, params, count);
  free(params);
  return status;
}

static bool is_variable(const ptx_item *item) {
  return item->kind == PTX_VARIABLE && !ptx_is(item->linkage, ".extern") &&
         (ptx_is(item->data.space, ".global") || ptx_is(item->data.space, ".const")) &&
         !symbol_is_compiler_constant(item->name.begin, ptx_length(item->name), item->data.size);
}

gpx_status ptx_reflect(gpx_image ptx, gpx_symbol_sink *sink) {
  gpx_status status = GPX_OK;
  for (ptx_span text = ptx_text(ptx); status == GPX_OK && !ptx_is_empty(ptx_peek(text));) {
    ptx_item item;
    if (!ptx_next_item(&text, &item)) return malformed(ptx, item.whole.begin);
    bool is_kernel = item.kind == PTX_KERNEL && item.has_body;
    if (!is_kernel && !is_variable(&item)) continue;
    char *symbol = gpxi_duplicate(item.name.begin, ptx_length(item.name));
    if (!symbol) return gpxi_no_memory();
    status = is_kernel ? reflect_kernel(ptx, &item, symbol, sink)
                       : sink->variable(sink, symbol, item.data.size);
    free(symbol);
  }
  return status;
}
