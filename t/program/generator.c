#include "t/program/generator.h"

#include <string.h>

#include "t/program/support.h"

static long double *elements(const t_generator *g, t_view view) {
  return g->buffers[view.buffer].values + view.offset;
}

/* Only a buffer that is defined may be written in part, since the rest may then be read. */
static size_t choose_target(t_generator *g, gpx_type type, bool whole) {
  size_t buffer;
  do buffer = t_choose(g, T_BUFFER_COUNT);
  while ((!whole && !g->state.defined[buffer]) || (type && g->buffers[buffer].type != type));
  return buffer;
}

static void written(t_generator *g, size_t buffer) {
  g->state.defined[buffer] = true;
  g->state.latest = buffer;
}

static void emit_copy(t_generator *g, t_form form) {
  size_t source = t_choose_source(g, GPX_TYPE_NONE);
  size_t target = choose_target(g, g->buffers[source].type, form == T_WHOLE);
  t_emit(g, "copy ");
  t_view to = t_emit_view(g, target, form);
  t_emit(g, " = ");
  t_view from = t_emit_view(g, source, form);
  if (!g->skipped)
    memmove(elements(g, to), elements(g, from), to.rows * to.columns * sizeof(long double));
  written(g, target);
}

static void emit_fill(t_generator *g, t_form form) {
  size_t target = choose_target(g, GPX_TYPE_NONE, form == T_WHOLE), value = t_choose(g, 100);
  t_emit(g, "fill ");
  t_view to = t_emit_view(g, target, form);
  t_emit(g, " = %zu", value);
  for (size_t i = 0; !g->skipped && i < to.rows * to.columns; i++) elements(g, to)[i] = value;
  written(g, target);
}

/* Both write only the first rows of a buffer that they take as `out`. */
static void emit_launch_or_call(t_generator *g, bool is_launch) {
  size_t source = t_choose_source(g, GPX_F32), target;
  do target = choose_target(g, GPX_F32, false);
  while (target == source);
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
  written(g, target);
}

static void emit_epilogue(t_generator *g, size_t product) {
  size_t target = choose_target(g, GPX_F32, true), kind = t_choose(g, 3);
  t_emit(g, "\n%*smap b%zu = ", (int)(2 + 2 * g->depth), "", target);
  if (kind == 0) t_emit(g, "gb + b%zu", product);
  else t_emit(g, "max(b%zu%s, 0)", product, kind == 1 ? "" : " + gb");
  for (size_t i = 0; !g->skipped && i < g->rows * g->columns; i++) {
    long double sum =
        g->buffers[product].values[i] + (kind == 1 ? 0 : g->gb.values[i % g->columns]);
    g->buffers[target].values[i] = kind > 0 && sum < 0 ? 0 : sum;
  }
  written(g, target);
}

static void emit_gemm(t_generator *g) {
  size_t target = choose_target(g, GPX_F32, true), alpha = 1 + t_choose(g, 2);
  t_emit(g, "gemm b%zu = ga, gw alpha=%zu", target, alpha);
  for (size_t i = 0; !g->skipped && i < g->rows * g->columns; i++) {
    long double sum = 0;
    for (size_t k = 0; k < T_GEMM_DEPTH; k++)
      sum += g->ga.values[i / g->columns * T_GEMM_DEPTH + k] *
             g->gw.values[k * g->columns + i % g->columns];
    g->buffers[target].values[i] = alpha * sum;
  }
  written(g, target);
  if (g->has_maps && t_choose(g, 4)) emit_epilogue(g, target);
}

static void emit_swap(t_generator *g) {
  size_t first = t_choose_source(g, GPX_TYPE_NONE), second;
  do second = choose_target(g, g->buffers[first].type, false);
  while (second == first);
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
  size_t kind = t_choose(g, g->has_maps ? 26 : 13);
  if (kind >= 13) {
    size_t target = choose_target(g, GPX_TYPE_NONE, form == T_WHOLE);
    t_emit_map(g, target, form);
    written(g, target);
  } else if (kind < 2 && g->depth < 3) emit_repeat(g);
  else if (kind < 6) emit_copy(g, form);
  else if (kind < 7) emit_fill(g, form);
  else if (kind < 10) emit_launch_or_call(g, kind < 9);
  else if (kind < 11) emit_gemm(g);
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

static void declare_buffers(t_generator *g) {
  uint64_t data = g->seed + g->rows;
  gpx_type other = t_nth_type(gpxi_type_is_number, g->seed);
  t_emit(g, "module k = \"program_ops.cu\"\nentry random(");
  for (size_t i = 0; i < T_BUFFER_COUNT; i++) {
    gpx_type type = i % 2 ? other : GPX_F32;
    if (i == T_BUFFER_COUNT - 1) type = GPX_F32;
    g->buffers[i] = make_array(&data, type, g->rows * g->columns, false);
    g->state.defined[i] = i < T_RESULTS;
    if (i == T_RESULTS)
      t_emit(g,
             "in ga: f32[n,%d], in gw: f32[%d,%zu], in gb: f32[%zu], in rounds: i32, in gain: f32) "
             "{\n",
             T_GEMM_DEPTH, T_GEMM_DEPTH, g->columns, g->columns);
    if (i < T_RESULTS) t_emit(g, "inout b%zu: %s[n<=96,%zu], ", i, gpx_type_name(type), g->columns);
    else t_emit(g, "  temp b%zu: %s[n,%zu]\n", i, gpx_type_name(type), g->columns);
  }
  g->ga = make_array(&data, GPX_F32, g->rows * T_GEMM_DEPTH, true);
  g->gw = make_array(&data, GPX_F32, T_GEMM_DEPTH * g->columns, true);
  g->gb = make_array(&data, GPX_F32, g->columns, true);
  g->gain = (float)t_random_signed(&data);
}

void t_generate(t_generator *g) {
  g->state = (struct t_generator_state){.random = g->seed, .operations_left = g->operations};
  g->columns = g->has_maps ? (t_choose(g, 3) ? 48 : 45) : 5;
  declare_buffers(g);
  while (g->state.operations_left) emit_operation(g);
  t_emit(g, "}\n");
  t_defer(gpx_bytes_free, g->text.data);
  REQUIRE(!g->text.failed);
}
