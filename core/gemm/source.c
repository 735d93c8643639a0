#include "core/gemm/source.h"

static const char params_text[] = {
#include "core/gemm/kernels/params.h.inc"
};
static const char elements_text[] = {
#include "core/gemm/kernels/elements.cuh.inc"
};
static const char epilogue_text[] = {
#include "core/gemm/kernels/epilogue.cuh.inc"
};
static const char panel_text[] = {
#include "core/gemm/kernels/panel.cuh.inc"
};
static const char multiply_text[] = {
#include "core/gemm/kernels/multiply.cuh.inc"
};
static const char reduce_text[] = {
#include "core/gemm/kernels/reduce.cuh.inc"
};
static const char product_text[] = {
#include "core/gemm/kernels/product.cu.inc"
};
static const char finish_text[] = {
#include "core/gemm/kernels/finish.cu.inc"
};
static const char copy_text[] = {
#include "core/gemm/kernels/copy.cu.inc"
};
static const char scratch_text[] = {
#include "core/gemm/kernels/scratch.cu.inc"
};

static const gpx_header files[] = {
    {"params.h", params_text},    {"elements.cuh", elements_text}, {"epilogue.cuh", epilogue_text},
    {"panel.cuh", panel_text},    {"multiply.cuh", multiply_text}, {"reduce.cuh", reduce_text},
    {"product.cu", product_text}, {"finish.cu", finish_text},      {"copy.cu", copy_text},
    {"scratch.cu", scratch_text},
};

/* Opens the namespace that end() closes. */
static void begin(gpxi_buffer *source, uint32_t input, uint32_t output) {
  gpx_type scalar = gpxi_type_is_half(output) ? GPX_F32 : (gpx_type)output;
  if (input == GPX_F16 || output == GPX_F16)
    gpxi_buffer_add_text(source, "#define GEMM_USES_F16\n");
  gpxi_buffer_printf(source,
                     "#include \"elements.cuh\"\nnamespace gemm {\n"
                     "typedef %s input;\ntypedef %s output;\ntypedef %s scalar;\n",
                     gpx_type_name(input), gpx_type_name(output), gpx_type_name(scalar));
}

static void end(gpxi_buffer *source, const char *file) {
  gpxi_buffer_printf(source, "}\n#include \"%s\"\n", file);
}

static void add_side(gpxi_buffer *source, char operand, char axis, const gpxi_side *side) {
  gpxi_buffer_printf(source, "constexpr int TILE_%c = %u, LANES_%c = %u, STRIDE_%c = %u;\n", axis,
                     side->tile, axis, side->lanes, axis, side->stride);
  gpxi_buffer_printf(
      source, "constexpr int %c_K_MAJOR = %d, %c_VECTOR = %u, %c_PITCH = %u, %c_SKEW = %u;\n",
      operand, side->k_major, operand, side->vector, operand, side->pitch, operand, side->skew);
}

static void add_shape(gpxi_buffer *source, const gpx_gemm_desc *desc) {
  gemm_shape s = gpxi_gemm_shape(desc);
  const gemm_strides strides[] = {s.a, s.b, s.c, s.d, s.bias};
  gpxi_buffer_printf(source, "#define GEMM_SHAPE {%lld, %lld, %lld, %lld", s.m, s.n, s.k, s.batch);
  for (size_t i = 0; i < GPXI_COUNT(strides); i++)
    gpxi_buffer_printf(source, ", {%lld, %lld, %lld}", strides[i].row, strides[i].column,
                       strides[i].batch);
  gpxi_buffer_printf(source, ", %d, %d}\n", s.activation, s.flags);
}

void gpxi_gemm_source_product(gpxi_buffer *source, const gpx_gemm_desc *desc,
                              const gpxi_geometry *g) {
  const gpxi_tiling *t = &g->tiling;
  bool small = g->exact && (desc->m | desc->n | desc->k | desc->batch_count) < 1 << 30;
  begin(source, desc->type, desc->c_type);
  gpxi_buffer_printf(
      source, "typedef %s sum;\ntypedef %s index;\ntypedef unsigned %s unsigned_index;\n",
      gpx_type_name(g->sum_type), small ? "int" : "long long", small ? "int" : "long long");
  add_side(source, 'A', 'M', &g->sides[GPXI_M]);
  add_side(source, 'B', 'N', &g->sides[GPXI_N]);
  gpxi_buffer_printf(source,
                     "constexpr int TILE_K = %u, LANES_K = %u, STRIDE_K = %u, WARP_LANES_K = %u;\n"
                     "constexpr int BLOCK_K = %u, UNROLL = %u, STAGES = %u, SPLIT = %u;\n",
                     g->tile_k, g->lanes_k, g->stride_k, g->warp_lanes_k, g->block_k, t->unroll,
                     t->stages, t->split);
  gpxi_buffer_printf(source,
                     "constexpr int THREADS = %u, LANES_BATCH = %u, D_VECTOR = %u;\n"
                     "constexpr int PREFETCH = %u, PREFETCH_K = %u;\n"
                     "constexpr bool EXACT = %d, MATRIX_UNIT = %u;\n"
                     "#define GEMM_MATRIX_UNIT %u\n#define GEMM_CLUSTER %u\n",
                     g->threads, t->batch_lanes, g->d_vector, t->prefetch,
                     GPXI_MAX(g->prefetch_k, 1), g->exact, t->matrix_unit, t->matrix_unit,
                     t->cluster);
  if (gpxi_type_is_half(desc->type))
    gpxi_buffer_printf(source, "#define GEMM_MMA_16 \"%s\"\n", gpx_type_name(desc->type));
  if (g->exact) add_shape(source, desc);
  end(source, "product.cu");
}

void gpxi_gemm_source_finish(gpxi_buffer *source, uint32_t product_type, uint32_t c_type) {
  begin(source, product_type, c_type);
  end(source, "finish.cu");
}

void gpxi_gemm_source_copy(gpxi_buffer *source, uint32_t from_type, uint32_t to_type) {
  begin(source, from_type, to_type);
  gpxi_buffer_printf(source, "#define GEMM_SAME_TYPE %d\n#define GEMM_SMALL_TYPE %d\n",
                     from_type == to_type, gpx_type_size(from_type) < 4);
  end(source, "copy.cu");
}

void gpxi_gemm_source_scratch(gpxi_buffer *source, uint32_t type, uint32_t c_type) {
  begin(source, type, c_type);
  end(source, "scratch.cu");
}

gpxi_digest gpxi_gemm_source_digest(const gpxi_buffer *source) {
  gpxi_digest parts[] = {GPXI_GEMM_INTERFACE, gpxi_hash128(source->data, source->size)};
  return gpxi_hash128(parts, sizeof parts);
}

gpx_status gpxi_gemm_source_module(const gpxi_buffer *source, const gpx_image *images,
                                   size_t image_count, gpx_module **module) {
  *module = NULL;
  GPXI_TRY(gpxi_buffer_status(source));
  gpx_module_options options = {.struct_size = sizeof options,
                                .name = "gpuplex_gemm.cu",
                                .options = (const char *const[]){"-std=c++17"},
                                .option_count = 1,
                                .headers = files,
                                .header_count = GPXI_COUNT(files),
                                .images = images,
                                .image_count = image_count};
  return gpx_module_from_source(source->data, &options, module);
}
