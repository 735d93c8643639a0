/* What GEMMs compute, through the public API and with the default strategies. */
#include <math.h>
#include <string.h>

#include "t/gemm/trial.h"

static void random_products_of_every_type(const t_fixture *t) {
  uint64_t state = 1;
  for (size_t pair = 0; pair < TRIAL_TYPE_PAIRS; pair++)
    for (int i = 0; i < 16 * trial_effort(); i++) {
      gpx_gemm_desc g = trial_random_desc(&state, trial_types[pair][0], trial_types[pair][1],
                                          i % 8 == 7 ? 48 : 24, i % 2 ? 8 : 1);
      trial_options options = trial_random_options(&state, &g);
      options.offset = i % 4 == 3;
      if (!trial_run(t, g, options)) break;
    }
}

static void the_short_form_multiplies(const t_fixture *t) {
  const float a[] = {1, 2, 3, 4, 5, 6}, b[] = {7, 8, 9, 10, 11, 12};
  const float by_columns[] = {76, 100, 103, 136}, by_rows[] = {58, 64, 139, 154};
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F32, .m = 2, .n = 2, .k = 3);
  for (g.order = GPX_COLUMN_MAJOR; g.order <= GPX_ROW_MAJOR; g.order++) {
    void *c = t_upload(t, NULL, sizeof by_rows);
    OK(gpx_gemm(t->stream, &g, t_upload(t, a, sizeof a), t_upload(t, b, sizeof b), c));
    const float *got = t_download(t, c, sizeof by_rows);
    for (int i = 0; i < 4; i++) CHECK(got[i] == (g.order ? by_rows : by_columns)[i]);
  }
}

static void an_empty_output_touches_nothing(const t_fixture *t) {
  const gpx_gemm_desc empty[] = {
      TRIAL_DESC(.type = GPX_F32, .m = 0, .n = 3, .k = 4),
      TRIAL_DESC(.type = GPX_F16, .m = 3, .n = 0, .k = 4, .bias = GPX_BIAS_PER_ROW),
      TRIAL_DESC(.type = GPX_F64, .m = 3, .n = 3, .k = 4, .batching = GPX_BATCH_STRIDED),
      TRIAL_DESC(.type = GPX_I8, .m = 3, .n = 3, .k = 4, .batching = GPX_BATCH_POINTERS),
  };
  for (size_t i = 0; i < GPXI_COUNT(empty); i++) {
    trial_run(t, empty[i], TRIAL_PLAIN);
    CHECK_OK(gpx_gemm(t->stream, &empty[i], NULL, NULL, NULL));
  }
}

static void without_a_product_only_c_and_the_bias_count(const t_fixture *t) {
  uint64_t state = 2;
  for (size_t pair = 0; pair < 6; pair++)
    for (int i = 0; i < 6; i++) {
      gpx_gemm_desc g =
          trial_random_desc(&state, trial_types[pair][0], trial_types[pair][1], 20, 1);
      trial_options options = trial_random_options(&state, &g);
      if (i % 2) g.k = 0;
      else options.alpha = (gpx_scalar){0, 0};
      trial *x = trial_prepare(t, g, options);
      if (i >= 4) x->args.a = x->args.b = NULL;
      OK(gpx_gemm_with(t->stream, &g, &x->args));
      trial_verify(x, "no product");
    }
}

/* A trial's C is NaN whenever beta is 0. */
static void beta_zero_ignores_nan_under_every_epilogue(const t_fixture *t) {
  for (size_t pair = 0; pair < 4; pair++)
    for (uint32_t epilogue = 0; epilogue < 18; epilogue++)
      trial_run(t,
                TRIAL_DESC(.type = trial_types[pair][0], .m = 24, .n = 16, .k = 8,
                           .bias = epilogue % 3, .activation = epilogue / 3 % 3),
                (trial_options){.alpha = {1, 0}, .separate = epilogue >= 9});
}

static void activations_keep_a_nan(const t_fixture *t) {
  for (size_t pair = 0; pair < 4; pair++)
    for (uint32_t epilogue = 0; epilogue < 4; epilogue++) {
      gpx_gemm_desc g = TRIAL_DESC(.type = trial_types[pair][0], .m = 64, .n = 32, .k = 32,
                                   .bias = epilogue % 2, .activation = 1 + epilogue / 2);
      trial *x = trial_prepare(t, g, TRIAL_PLAIN);
      trial_set_element(x->a.host, g.type, 5, NAN);
      OK(gpx_copy(t->stream, x->a.device, x->a.host, 8 * gpx_type_size(g.type)));
      OK(gpx_gemm_with(t->stream, &g, &x->args));
      trial_verify(x, "NaN in A");
    }
}

/* cuBLASLt's ReLU loses a NaN in only some of its kernels, which these sizes reach. */
static void relu_keeps_a_nan_at_every_size(const t_fixture *t) {
  const int64_t shapes[][3] = {{64, 64, 64},    {1022, 514, 258},   {4096, 8, 4096},
                               {64, 64, 65536}, {1024, 1024, 1024}, {1023, 1025, 1027}};
  const gpx_type types[] = {GPX_F32, GPX_F16, GPX_BF16};
  size_t count = t->info->capabilities & GPX_CAN_OVERLAP_LAUNCHES ? GPXI_COUNT(shapes) : 1;
  size_t part = count > 1 ? 64 << 20 : 1 << 14;
  const uint32_t zero = 0, nan = 0x7fff7fff;
  char *memory = t_upload(t, NULL, 4 * part);
  OK(gpx_fill(t->stream, memory, &zero, sizeof zero, part));
  OK(gpx_fill(t->stream, memory, &nan, sizeof nan, 1));
  for (size_t i = 0; i < count * GPXI_COUNT(types) * 4; i++) {
    const int64_t *size = shapes[i % count];
    size_t form = i / count / GPXI_COUNT(types);
    gpx_gemm_desc g = TRIAL_DESC(.type = types[i / count % GPXI_COUNT(types)], .m = size[0],
                                 .n = size[1], .k = size[2], .op_a = form % 2,
                                 .bias = (uint32_t)form / 2, .activation = GPX_ACTIVATION_RELU);
    gpx_gemm_args args = {sizeof args, .a = memory, .b = memory + part, .d = memory + 2 * part,
                          .bias = g.bias ? memory + 3 * part : NULL};
    OK(gpx_fill(t->stream, args.d, &zero, sizeof zero, 1));
    OK(gpx_gemm_with(t->stream, &g, &args));
    CHECKF(isnan(creall(trial_element(t_download(t, args.d, 4), g.type, 0))), "case %zu", i);
  }
}

/* Each output takes several blocks of the kernel that applies ReLU: whole, in a batch, and padded.
 */
static void relu_reaches_every_element(const t_fixture *t) {
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_F32, .m = 100, .n = 90),
      TRIAL_DESC(.type = GPX_BF16, .m = 104, .n = 90, .batching = GPX_BATCH_STRIDED,
                 .batch_count = 2, .stride_c = 9400),
      TRIAL_DESC(.type = GPX_F32, .m = 100, .n = 90, .ldc = 104),
      TRIAL_DESC(.type = GPX_F64, .m = 71, .n = 61),
  };
  for (size_t i = 0; i < 2 * GPXI_COUNT(descs); i++) {
    gpx_gemm_desc g = descs[i / 2];
    g.k = i % 2 ? 0 : 8;
    g.activation = GPX_ACTIVATION_RELU;
    trial_run(t, g, (trial_options){{1, 0}, {1, 0}, .non_finite = true});
  }
}

static void nan_and_infinity_follow_the_reference_blas(const t_fixture *t) {
  const int64_t depths[] = {0, 1, 16};
  for (size_t pair = 0; pair < TRIAL_TYPE_PAIRS; pair++)
    for (int i = 0; i < 3 * TRIAL_NON_FINITE_OPTIONS; i++) {
      gpx_gemm_desc g =
          TRIAL_DESC(.type = trial_types[pair][0], .c_type = trial_types[pair][1],
                     .op_a = (uint32_t)i / 2 % 2, .m = 16, .n = 8, .k = depths[i % 3]);
      trial_options options = trial_non_finite_options(&g, i / 3);
      if (g.k == 0 && g.c_type != GPX_I32 && options.alpha.real < 0) options.alpha.real = NAN;
      if (!trial_run(t, g, options)) break;
    }
}

static void with_nothing_to_add_c_keeps_its_bits(const t_fixture *t) {
  const uint32_t c[] = {0x80000000, 0x7f800000, 0x7fa12345, 0x00000001,
                        0x80008000, 0xff800000, 0x7c017c01, 0x3f800000};
  const gpx_scalar zero = {0, 0}, one = {1, 0};
  for (size_t pair = 0; pair < 5; pair++) {
    gpx_type type = trial_types[pair][0];
    gpx_gemm_desc g =
        TRIAL_DESC(.type = type, .m = (int64_t)(sizeof c / gpx_type_size(type)), .n = 1, .k = 3);
    gpx_gemm_args args = {sizeof args, .d = t_upload(t, c, sizeof c), .alpha = &zero, .beta = &one};
    OK(gpx_gemm_with(t->stream, &g, &args));
    CHECKF(memcmp(t_download(t, args.d, sizeof c), c, sizeof c) == 0, "%s", gpx_type_name(type));
  }
}

static void a_scalar_too_small_for_f32_is_zero(const t_fixture *t) {
  const gpx_scalar tiny = {1e-60, 0};
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F16, .m = 8, .n = 8, .k = 8);
  for (int i = 0; i < 2; i++) {
    trial *x = trial_prepare(t, g, (trial_options){.alpha = {i, 0}});
    *(i ? &x->args.beta : &x->args.alpha) = &tiny;
    OK(gpx_gemm_with(t->stream, &g, &x->args));
    trial_verify(x, "a tiny scalar");
  }
}

/* 131072 products of -128 and -128 are the first to overflow i32. */
static void long_i8_sums_do_not_wrap_in_f32(const t_fixture *t) {
  enum { LONGEST = 140000 };
  void *ones = t_upload(t, memset(t_malloc(LONGEST), -128, LONGEST), LONGEST);
  const int64_t depths[] = {131071, 131072, LONGEST};
  for (size_t i = 0; i < 2 * GPXI_COUNT(depths); i++) {
    gpx_gemm_desc g = TRIAL_DESC(.type = GPX_I8, .c_type = GPX_F32, .op_a = GPX_OP_TRANSPOSE,
                                 .m = 1, .n = 1, .k = depths[i / 2]);
    gpx_gemm_args args = {sizeof args, .a = ones, .b = ones, .d = t_upload(t, NULL, sizeof(float))};
    gpx_gemm_plan *plan = NULL;
    if (i % 2) OK(gpx_gemm_plan_create(t->device, &g, &plan));
    CHECK_OK(plan ? gpx_gemm_run(t->stream, plan, &args) : gpx_gemm_with(t->stream, &g, &args));
    gpx_gemm_plan_release(plan);
    CHECK_EQ(*(float *)t_download(t, args.d, sizeof(float)), 128 * 128 * g.k);
  }
}

static void f32_is_not_rounded_to_tf32_unasked(const t_fixture *t) {
  enum { N = 256 };
  const float value = 1 + 0x1p-12F;
  float *a = t_malloc(sizeof(float[N][N])), *identity = t_malloc(sizeof(float[N][N]));
  for (int i = 0; i < N * N; i++) a[i] = value, identity[i] = (float)(i % (N + 1) == 0);
  void *device_a = t_upload(t, a, sizeof(float[N][N])), *c = t_upload(t, NULL, sizeof(float[N][N]));
  void *device_identity = t_upload(t, identity, sizeof(float[N][N]));
  for (uint32_t activation = 0; activation <= GPX_ACTIVATION_RELU; activation++) {
    OK(gpx_gemm(t->stream,
                &TRIAL_DESC(.type = GPX_F32, .m = N, .n = N, .k = N, .activation = activation),
                device_a, device_identity, c));
    const float *got = t_download(t, c, sizeof(float[N][N]));
    int exact = 0;
    for (int i = 0; i < N * N; i++) exact += got[i] == value;
    CHECK_EQ(exact, N * N);
  }
}

static void precision_can_be_traded_on_request(const t_fixture *t) {
  trial_run(t, TRIAL_DESC(.type = GPX_F32, .m = 64, .n = 48, .k = 96, .flags = GPX_GEMM_ALLOW_TF32),
            TRIAL_PLAIN);
  trial_run(
      t,
      TRIAL_DESC(.type = GPX_F16, .m = 16, .n = 8, .k = 512, .flags = GPX_GEMM_ALLOW_REDUCED_SUM),
      TRIAL_PLAIN);
}

static void batches_may_interleave_and_share_c(const t_fixture *t) {
  trial_run(t,
            TRIAL_DESC(.type = GPX_F32, .m = 8, .n = 5, .k = 7, .ldc = 24,
                       .batching = GPX_BATCH_STRIDED, .batch_count = 3, .stride_a = 56,
                       .stride_b = 35, .stride_c = 8),
            TRIAL_PLAIN);
  trial_run(t,
            TRIAL_DESC(.type = GPX_F32, .m = 8, .n = 5, .k = 7, .batching = GPX_BATCH_STRIDED,
                       .batch_count = 3, .stride_a = 56, .stride_d = 40),
            (trial_options){{1, 0}, {2, 0}, .separate = true});
}

/* Past the 65535 that a grid's second axis holds. */
static void a_batch_may_be_very_long(const t_fixture *t) {
  trial_run(t,
            TRIAL_DESC(.type = GPX_F32, .m = 1, .n = 1, .k = 2, .bias = GPX_BIAS_PER_COLUMN,
                       .batching = GPX_BATCH_STRIDED, .batch_count = 70000, .stride_a = 2,
                       .stride_c = 1),
            TRIAL_PLAIN);
}

/* Only a few pages of the operand are ever touched. */
static void offsets_may_pass_2_to_the_31(const t_fixture *t) {
  const int64_t far = (1LL << 31) + 16;
  const int8_t first[] = {1, 2, 3, 4}, second[] = {5, 6, 7, 8}, b[] = {1, 10, 100, -1};
  gpx_memory_usage usage = {.struct_size = sizeof usage};
  OK(gpx_memory_get_usage(t->device, &usage));
  if (usage.free_bytes < 3ULL << 30) t_skip("it needs 3 GiB of free device memory");
  int8_t *a;
  OK(gpx_alloc(t->stream, (size_t)far + sizeof second, &a));
  CHECK_OK(gpx_copy(t->stream, a, first, sizeof first));
  CHECK_OK(gpx_copy(t->stream, a + far, second, sizeof second));
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_I8, .op_a = GPX_OP_TRANSPOSE, .m = 2, .n = 1, .k = 4, .lda = far),
      TRIAL_DESC(.type = GPX_I8, .op_a = GPX_OP_TRANSPOSE, .m = 1, .n = 1, .k = 4,
                 .batching = GPX_BATCH_STRIDED, .batch_count = 2, .stride_a = far, .stride_c = 1),
  };
  for (size_t i = 0; i < 2 * GPXI_COUNT(descs); i++) {
    gpx_gemm_plan *plan = NULL;
    void *c = t_upload(t, NULL, 2 * sizeof(int32_t));
    gpx_gemm_args args = {sizeof args, .a = a, .b = t_upload(t, b, sizeof b), .d = c};
    if (i % 2) CHECK_OK(gpx_gemm_plan_create(t->device, &descs[i / 2], &plan));
    CHECK_OK(plan ? gpx_gemm_run(t->stream, plan, &args)
                  : gpx_gemm_with(t->stream, &descs[i / 2], &args));
    const int32_t *got = t_download(t, c, 2 * sizeof *got);
    CHECK_EQ(got[0], 317);
    CHECK_EQ(got[1], 757);
    gpx_gemm_plan_release(plan);
  }
  OK(gpx_free(t->stream, a));
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(the_short_form_multiplies),
      T_CASE(random_products_of_every_type),
      T_CASE(an_empty_output_touches_nothing),
      T_CASE(without_a_product_only_c_and_the_bias_count),
      T_CASE(beta_zero_ignores_nan_under_every_epilogue),
      T_CASE(activations_keep_a_nan),
      T_CASE(relu_keeps_a_nan_at_every_size),
      T_CASE(relu_reaches_every_element),
      T_CASE(nan_and_infinity_follow_the_reference_blas),
      T_CASE(with_nothing_to_add_c_keeps_its_bits),
      T_CASE(a_scalar_too_small_for_f32_is_zero),
      T_CASE(long_i8_sums_do_not_wrap_in_f32),
      T_CASE(f32_is_not_rounded_to_tf32_unasked),
      T_CASE(precision_can_be_traded_on_request),
      T_CASE(batches_may_interleave_and_share_c),
      T_CASE(a_batch_may_be_very_long),
      T_CASE(offsets_may_pass_2_to_the_31),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
