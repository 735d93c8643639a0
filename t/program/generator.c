#include "t/program/generator.h"

#include <string.h>

#include "t/program/support.h"

static long double *elements(const t_generator *g, t_view view) {
  return g->buffers[view.buffer].values + view.offset;
}

static size_t choose_target(t_generator *g, gpx_type type) {
  size_t buffer;
  do buffer = t_choose(g, T_BUFFER_COUNT);
  while (type && g->buffers[buffer].type != type);
  return buffer;
}

static size_t choose_other(t_generator *g, size_t first, const bool *among) {
  size_t buffer;
  do buffer = choose_target(g, g->buffers[first].type);
  while (buffer == first || !among[buffer]);
  return buffer;
}

static void written(t_generator *g, size_t buffer, t_form form) {
  g->state.readable[buffer] = true;
  g->state.defined[buffer] |= form == T_WHOLE;
  g->state.latest = buffer;
}

static void next_line(t_generator *g) { t_emit(g, "\n%*s", (int)(2 + 2 * g->depth), ""); }

static void emit_copy(t_generator *g, t_form form) {
  size_t source = t_choose_source(g, GPX_TYPE_NONE);
  size_t target = choose_target(g, g->buffers[source].type);
  t_emit(g, "copy ");
  t_view to = t_emit_view(g, target, form);
  t_emit(g, " = ");
  t_view from = t_emit_view(g, source, form);
  if (!g->skipped)
    memmove(elements(g, to), elements(g, from), to.rows * to.columns * sizeof(long double));
  written(g, target, form);
}

static void emit_fill(t_generator *g, t_form form) {
  size_t target = choose_target(g, GPX_TYPE_NONE), value = t_choose(g, 100);
  t_emit(g, "fill ");
  t_view to = t_emit_view(g, target, form);
  t_emit(g, " = %zu", value);
  for (size_t i = 0; !g->skipped && i < to.rows * to.columns; i++) elements(g, to)[i] = value;
  written(g, target, form);
}

/* Both write only the first rows of a buffer that they take as `out`. Lowering cannot know that, so
 * the rest must be defined. */
static void emit_launch_or_call(t_generator *g, bool is_launch) {
  size_t source = t_choose_source(g, GPX_F32), target = choose_other(g, source, g->state.defined);
  if (is_launch)
    t_emit(g,
           "launch k.add_constant grid((n * %zu + 63) / 64) block(64) (in b%zu, out b%zu, n / 2 * "
           "%zu, 0.5f)",
           g->columns, source, target, g->columns);
  else t_emit(g, "call copy_first_half(in b%zu, out b%zu)", source, target);
  for (size_t i = 0; !g->skipped && i < g->rows / 2 * g->columns; i++) {
    float value = (float)g->buffers[source].values[i];
    g->buffers[target].values[i] = is_launch ? value + 0.5F : value;
  }
  written(g, target, T_WHOLE);
}

static void emit_epilogue(t_generator *g, size_t input) {
  size_t product = g->state.latest, kind = t_choose(g, 3), where = t_choose(g, 4);
  size_t target = where == 0 ? product : where == 1 ? input : choose_target(g, GPX_F32);
  next_line(g);
  t_emit(g, "map b%zu = ", target);
  if (kind == 0) t_emit(g, "gb + b%zu", product);
  else t_emit(g, "max(b%zu%s, 0)", product, kind == 1 ? "" : " + gb");
  for (size_t i = 0; !g->skipped && i < g->rows * g->columns; i++) {
    float sum = (float)g->buffers[product].values[i];
    if (kind != 1) sum += (float)g->gb.values[i % g->columns];
    g->buffers[target].values[i] = kind > 0 && sum < 0 ? 0 : sum;
  }
  written(g, target, T_WHOLE);
}

static void multiply(const t_generator *g, const t_array *a, const t_array *b, size_t alpha,
                     t_array *product) {
  size_t depth = b->count / g->columns;
  long double *sums = t_malloc(product->count * sizeof *sums);
  for (size_t i = 0; i < product->count; i++)
    for (size_t k = 0; k < depth; k++)
      sums[i] += a->values[i / g->columns * depth + k] * b->values[k * g->columns + i % g->columns];
  for (size_t i = 0; i < product->count; i++) product->values[i] = (float)(alpha * sums[i]);
}

/* One to three GEMMs in a row, each with up to two maps that it may absorb. */
static void emit_gemms(t_generator *g) {
  for (size_t left = 1 + t_choose(g, 3); left--;) {
    size_t input = t_choose_source(g, GPX_F32), target = choose_target(g, GPX_F32);
    size_t alpha = 1 + t_choose(g, 2);
    bool permutes = t_choose(g, 3);
    if (permutes) t_emit(g, "gemm b%zu = b%zu, gp alpha=%zu", target, input, alpha);
    else t_emit(g, "gemm b%zu = ga, gw alpha=%zu", target, alpha);
    if (g->text_only && g->state.readable[target] && !t_choose(g, 5)) t_emit(g, " beta=gain");
    if (g->text_only && !t_choose(g, 5)) t_emit(g, " bias=b%zu[1:2]", t_choose_source(g, GPX_F32));
    if (!g->skipped)
      multiply(g, permutes ? &g->buffers[input] : &g->ga, permutes ? &g->gp : &g->gw, alpha,
               &g->buffers[target]);
    written(g, target, T_WHOLE);
    for (size_t maps = g->has_maps ? t_choose(g, 3) : 0; maps; maps--) emit_epilogue(g, input);
    if (left) next_line(g);
  }
}

static void emit_swap(t_generator *g) {
  size_t first = t_choose_source(g, GPX_TYPE_NONE);
  size_t second = choose_other(g, first, g->state.readable);
  g->state.defined[first] = g->state.defined[second] = true;
  t_emit(g, "swap b%zu, b%zu", first, second);
  long double *kept = g->buffers[first].values;
  if (g->skipped) return;
  g->buffers[first].values = g->buffers[second].values;
  g->buffers[second].values = kept;
}

static void emit_operation(t_generator *g);

static void emit_repeat(t_generator *g) {
  size_t fixed = t_choose(g, 6), length = 2 + t_choose(g, 4);
  size_t rounds = fixed < 4 ? fixed : (size_t)g->rounds, counter = g->counter;
  t_emit(g, "repeat t%zu < %s {\n", ++g->depth, fixed < 4 ? t_format("%zu", fixed) : "rounds");
  struct t_generator_state before = g->state;
  bool mute = g->mute, skipped = g->skipped;
  for (size_t round = 0; round < GPXI_MAX(rounds, 1); round++) {
    g->state = before;
    g->counter = round;
    g->mute = mute || round > 0;
    g->skipped = skipped || rounds == 0;
    for (size_t i = 0; i < length; i++) emit_operation(g);
  }
  memcpy(g->state.defined, before.defined, sizeof before.defined);
  g->mute = mute;
  g->skipped = skipped;
  g->counter = counter;
  t_emit(g, "%*s}", (int)(2 * g->depth--), "");
}

static void emit_operation(t_generator *g) {
  g->state.operations_left -= g->state.operations_left > 0;
  if (t_choose(g, 4) == 0)
    g->state.form = t_choose(g, 2) ? T_WHOLE : (t_form)t_choose(g, T_FORM_COUNT);
  t_form form = g->state.form;
  t_emit(g, "%*s", (int)(2 + 2 * g->depth), "");
  size_t kind = t_choose(g, g->has_maps ? 28 : 14);
  if (kind >= 14) {
    size_t target = choose_target(g, GPX_TYPE_NONE);
    t_emit_map(g, target, form);
    written(g, target, form);
  } else if (kind < 2 && g->depth < 3) emit_repeat(g);
  else if (kind < 6) emit_copy(g, form);
  else if (kind < 7) emit_fill(g, form);
  else if (kind < 10) emit_launch_or_call(g, kind < 9);
  else if (kind < 12) emit_gemms(g);
  else emit_swap(g);
  t_emit(g, "\n");
}

/* Floats are mostly between 1/8 and 32 in size, and now and then any bits at all. */
static uint64_t random_bits(uint64_t *random, gpx_type type) {
  static const int fraction_bits[] = {
      [GPX_F16] = 10, [GPX_BF16] = 7, [GPX_F32] = 23, [GPX_F64] = 52};
  uint64_t bits = t_random(random);
  if (t_random(random) % 32 == 0) return bits;
  if (!gpxi_type_is_real(type))
    return bits % 41 - (gpxi_type(type)->type_class == GPXI_CLASS_UNSIGNED ? 0 : 20);
  int fraction = fraction_bits[type], exponent = 8 * (int)gpx_type_size(type) - 1 - fraction;
  uint64_t field = ((uint64_t)1 << exponent) - 1;
  return (bits & ~(field << fraction)) | (field / 2 - 3 + t_random(random) % 8) << fraction;
}

static t_array make_array(uint64_t *random, gpx_type type, size_t count, bool small_and_odd) {
  size_t size = gpx_type_size(type);
  t_array array = {type, count, t_malloc(count * size), t_malloc(count * sizeof(long double))};
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = random_bits(random, type);
    if (small_and_odd) ((float *)array.initial)[i] = (float)(bits % 8) * 2 - 7;
    else memcpy((char *)array.initial + i * size, &bits, size);
    array.values[i] = t_element(array.initial, type, i);
  }
  return array;
}

/* Each column has one 1 or -1, and 7 shares no factor with any count of columns. */
static t_array make_permutation(uint64_t *random, size_t columns) {
  size_t count = columns * columns;
  t_array array = {GPX_F32, count, t_malloc(count * sizeof(float)),
                   t_malloc(count * sizeof(long double))};
  for (size_t column = 0; column < columns; column++) {
    size_t i = (column * 7 + 1) % columns * columns + column;
    array.values[i] = ((float *)array.initial)[i] = t_random(random) % 2 ? 1 : -1;
  }
  return array;
}

static void declare_buffers(t_generator *g) {
  uint64_t data = g->seed + g->rows;
  gpx_type other = t_nth_type(gpxi_type_is_number, g->seed);
  t_emit(g, "module k = \"program_ops.cu\"\nentry random(");
  for (size_t i = 0; i < T_BUFFER_COUNT; i++) {
    gpx_type type = i % 2 ? other : GPX_F32;
    if (i == T_BUFFER_COUNT - 1) type = GPX_F32;
    g->buffers[i] = make_array(&data, type, g->rows * g->columns, false);
    g->state.readable[i] = g->state.defined[i] = i < T_RESULTS;
    if (i >= T_RESULTS) memset(g->buffers[i].values, 0, g->buffers[i].count * sizeof(long double));
    if (i == T_RESULTS)
      t_emit(g,
             "in ga: f32[n,%d], in gw: f32[%d,%zu], in gb: f32[%zu], in gp: f32[%zu,%zu], "
             "in rounds: i32, in gain: f32) {\n",
             T_GEMM_DEPTH, T_GEMM_DEPTH, g->columns, g->columns, g->columns, g->columns);
    if (i < T_RESULTS) t_emit(g, "inout b%zu: %s[n<=96,%zu], ", i, gpx_type_name(type), g->columns);
    else t_emit(g, "  temp b%zu: %s[n,%zu]\n", i, gpx_type_name(type), g->columns);
  }
  g->ga = make_array(&data, GPX_F32, g->rows * T_GEMM_DEPTH, true);
  g->gw = make_array(&data, GPX_F32, T_GEMM_DEPTH * g->columns, true);
  g->gb = make_array(&data, GPX_F32, g->columns, true);
  g->gp = make_permutation(&data, g->columns);
  g->gain = (float)t_random_signed(&data);
}

void t_generate(t_generator *g) {
  g->state = (struct t_generator_state){.random = g->seed, .operations_left = g->operations};
  g->skipped = g->text_only;
  g->columns = g->has_maps && !g->text_only ? (t_choose(g, 3) ? 48 : 45) : 5;
  declare_buffers(g);
  while (g->state.operations_left) emit_operation(g);
  t_emit(g, "}\n");
  t_defer(gpx_bytes_free, g->text.data);
  REQUIRE(!g->text.failed);
}
