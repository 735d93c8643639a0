#include "core/specialize/wrapper.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/kernel/demangle.h"

static const char before[] = {
#include "core/specialize/dialect/before.h.inc"
};
static const char after[] = {
#include "core/specialize/dialect/after.h.inc"
};

/* What is in an anonymous namespace is named without it. */
static void add_cxx(gpxi_buffer *out, const char *text, size_t length) {
  static const char anonymous[] = "(anonymous namespace)::";
  for (const char *end = text + length; text < end;)
    if (gpxi_starts_with(text, anonymous)) text += strlen(anonymous);
    else gpxi_buffer_add(out, text++, 1);
}

/* A symbol can be any text at all, by way of an asm label, and must not become other code. */
static bool is_plain_cxx(const char *text) { return !strpbrk(text, ";{}\"'#\\/\r\n"); }

/* The demangled words have been through the preprocessor already, but the source may have gone on
 * to define a macro of the same name. */
static void undefine_words(gpxi_buffer *out, const char *text) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  for (size_t length; *text; text += GPXI_MAX(length, 1)) {
    length = strspn(text, letters);
    if (length && *text > '9') gpxi_buffer_printf(out, "#undef %.*s\n", (int)length, text);
  }
}

static void add_name(gpxi_buffer *out, const gpx_kernel_info *info, const gpxi_demangled *d) {
  if (gpxi_ends_with(info->name, ">")) gpxi_buffer_add_text(out, info->name);
  else add_cxx(out, d->name, d->name_length);
}

static void add_signature(gpxi_buffer *out, const gpx_kernel_info *info, const gpxi_demangled *d) {
  bool may_be_overloaded = *d->params && d->name[d->name_length - 1] != '>';
  if (may_be_overloaded) {
    gpxi_buffer_add_text(out, "using gpx_signature = void (*)");
    add_cxx(out, d->params, strlen(d->params));
  } else {
    gpxi_buffer_add_text(out, "using gpx_signature = decltype(gpx_plain(&");
    add_name(out, info, d);
    gpxi_buffer_add_text(out, "))");
  }
  gpxi_buffer_add_text(out, ";\n");
}

/* Folding would let a NaN's payload through where the hardware replaces it. In a struct, whatever
 * could be a NaN or the upper half of one stays an argument. */
static bool may_be_nan(uint64_t bits, size_t size, uint32_t kind) {
  if (kind != GPX_ARG_ANY && !(kind & GPX_ARG_FLOAT)) return false;
  return size == 8 ? (bits & INT64_MAX) > 0x7ff0000000000000 : (bits & INT32_MAX) > 0x7f800000;
}

static void add_constant(gpxi_buffer *out, size_t index, gpx_arg constant) {
  size_t step = constant.size == 8 && constant.kind != GPX_ARG_ANY ? 8 : 4;
  while (constant.size % step) step /= 2;
  const char *type = step == 8 ? "long long" : step == 4 ? "int" : step == 2 ? "short" : "char";
  for (size_t offset = 0; offset < constant.size; offset += step) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)constant.value + offset, step);
    if (!may_be_nan(bits, step, constant.kind))
      gpxi_buffer_printf(out, "  gpx_overwrite(gpx_%zu, %zu, (unsigned %s)0x%" PRIx64 "ull);\n",
                         index, offset, type, bits);
  }
}

static void add_dimensions(gpxi_buffer *out, const char *size, const char *index,
                           const uint32_t known[3]) {
  for (int axis = 0; axis < 3 && known[axis]; axis++) {
    gpxi_buffer_printf(out, "  GPX_GIVEN(%s.%c == %uu);\n", size, "xyz"[axis], known[axis]);
    gpxi_buffer_printf(out, "  GPX_GIVEN(%s.%c < %uu);\n", index, "xyz"[axis], known[axis]);
  }
}

static void add_geometry(gpxi_buffer *out, const gpxi_variant *variant) {
  const gpxi_variant_key *key = &variant->key;
  gpxi_buffer_add_text(out, "  GPX_GIVEN_LANES;\n");
  add_dimensions(out, "blockDim", "threadIdx", key->block);
  add_dimensions(out, "gridDim", "blockIdx", key->grid);
  if (key->kind.folded.flags & GPXI_FOLD_SMALL_GRID)
    gpxi_buffer_printf(out, "  GPX_GIVEN(blockIdx.x < %uu);\n", GPXI_SMALL_GRID / key->block[0]);
}

static void add_kernel(gpxi_buffer *out, const gpxi_variant *variant, uint64_t indirect,
                       const gpxi_demangled *d, const char *symbol) {
  const gpx_kernel_info *info = &variant->site->generic->info;
  if (!gpxi_ends_with(info->name, ">")) undefine_words(out, d->name);
  add_signature(out, info, d);
  gpxi_buffer_printf(out, "extern \"C\" __global__ void __launch_bounds__(%u) %s(",
                     gpxi_variant_threads(variant), symbol);
  for (uint32_t i = 0; i < info->param_count; i++)
    gpxi_buffer_printf(out, "%s\n    gpx_parameter<%u, gpx_signature>::gpx_type gpx_%u",
                       i ? "," : "", i, i);
  gpxi_buffer_add_text(out, ") {\n");

  gpx_arg constants[GPXI_MAX_MARKED_ARGS];
  size_t count = gpxi_variant_constants(variant, constants);
  for (size_t i = 0; i < count; i++)
    if (constants[i].value) add_constant(out, i, constants[i]);
    else if (indirect >> i & 1)
      gpxi_buffer_printf(out, "  gpx_%zu = *(decltype(&gpx_%zu))gpx_%zu;\n", i, i, i);
  add_geometry(out, variant);

  gpxi_buffer_add_text(out, "  (");
  add_name(out, info, d);
  gpxi_buffer_add_text(out, ")(");
  for (uint32_t i = 0; i < info->param_count; i++)
    gpxi_buffer_printf(out, "%sgpx_%u", i ? ", " : "", i);
  gpxi_buffer_add_text(out, ");\n}\n");
}

/* So that a profiler shows whose variant it is. */
static char *symbol_for(const gpxi_demangled *d) {
  enum { MOST_LETTERS = 64 };
  char *symbol =
      gpxi_format("gpx_variant_of_%.*s", (int)GPXI_MIN(d->name_length, MOST_LETTERS), d->name);
  for (char *c = symbol; c && *c; c++)
    if (!((*c | 0x20) >= 'a' && (*c | 0x20) <= 'z') && !(*c >= '0' && *c <= '9')) *c = '_';
  return symbol;
}

gpx_status gpxi_wrapper_write(const gpxi_variant *variant, uint64_t indirect, gpxi_buffer *source,
                              char **symbol) {
  const gpxi_function *generic = variant->site->generic;
  const gpx_module *module = generic->kernel->module;
  gpxi_demangled demangled;
  GPXI_TRY(gpxi_demangle(generic->info.symbol, &demangled));
  if (!is_plain_cxx(demangled.name)) {
    free(demangled.text);
    return gpx_fail(GPX_ERROR_COMPILE, "its name cannot be written in source");
  }
  *symbol = symbol_for(&demangled);
  source->failed |= !*symbol;
  gpxi_buffer_printf(source, "%s#line 1\n%s\n\n%s", before, module->source.text, after);
  if (*symbol) add_kernel(source, variant, indirect, &demangled, *symbol);
  free(demangled.text);
  return gpxi_buffer_status(source);
}
