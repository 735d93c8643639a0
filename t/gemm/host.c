/* What is particular to GEMMs on the host backend, which shares OpenBLAS with the application. */
#include <dlfcn.h>
#include <fenv.h>
#include <string.h>

#include "t/gemm/trial.h"

enum { SIDE = 512, CELLS = SIDE * SIDE };

/* Multiplies `diagonal` times the identity by a matrix full of `other`. All are the bits of floats.
 */
static void check_product(const t_fixture *t, uint32_t diagonal, uint32_t other, uint32_t want) {
  uint32_t(*cells)[CELLS] = t_registered(t, 3 * sizeof *cells);
  for (int i = 0; i < CELLS; i++) cells[0][i] = i % (SIDE + 1) ? 0 : diagonal, cells[1][i] = other;
  OK(gpx_gemm(t->stream, &TRIAL_DESC(.type = GPX_F32, .m = SIDE, .n = SIDE, .k = SIDE), cells[0],
              cells[1], cells[2]));
  OK(gpx_stream_sync(t->stream));
  int wrong = 0;
  for (int i = 0; i < CELLS; i++) wrong += cells[2][i] != want;
  CHECKF(!wrong, "%d elements are not %08x", wrong, want);
}

/* The modes are set before OpenBLAS is loaded, so that its own threads would inherit them. */
static void multiply_in_other_modes(const t_fixture *unused) {
  (void)unused;
  fesetround(FE_DOWNWARD);
  feenableexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* flush to zero */
#endif
  t_fixture t = t_open("host");
  check_product(&t, 0x3f800001, 0x3fc00001, 0x3fc00003); /* rounds up */
  check_product(&t, 0x00800000, 0x3f000000, 0x00400000); /* is subnormal */
  check_product(&t, 0x7f000000, 0x40800000, 0x7f800000); /* overflows */
  CHECK_EQ(fegetround(), FE_DOWNWARD);
}

static void the_callers_floating_point_modes_do_not_count(const t_fixture *t) {
  t_in_child(multiply_in_other_modes, t);
}

/* Each side of D has several tiles, the last one partial, and k is taken in two parts. */
static void products_of_many_tiles_are_right(const t_fixture *unused) {
  (void)unused;
  t_fixture t = t_open("host");
  const gpx_type types[] = {GPX_F32, GPX_F64, GPX_COMPLEX_F32, GPX_COMPLEX_F64};
  const int64_t shapes[][3] = {{270, 3, 1100}, {3, 270, 1100}, {530, 270, 2}, {16400, 2, 3}};
  uint64_t state = 7;
  for (size_t i = 0; i < GPXI_COUNT(types) * (t_long() ? GPXI_COUNT(shapes) : 2); i++) {
    const int64_t *size = shapes[(i + i / GPXI_COUNT(types)) % GPXI_COUNT(shapes)];
    gpx_gemm_desc g =
        TRIAL_DESC(.type = types[i % GPXI_COUNT(types)], .op_a = t_random(&state) % 4,
                   .op_b = t_random(&state) % 4, .m = size[0], .n = size[1], .k = size[2]);
    trial_run(&t, g, (trial_options){{-2, 0}, {3, 0}, .seed = i});
  }
}

/* OpenBLAS has buffers for some 640 callers at once, and warns on stderr from 128 on. */
static void any_number_of_streams_may_multiply_at_once(const t_fixture *unused) {
  (void)unused;
  enum { STREAMS = 700, M = 104, AREA = M * M };
  t_fixture t = t_open("host");
  float *ones = t_registered(&t, sizeof(float[AREA]));
  float(*out)[AREA] = t_registered(&t, STREAMS * sizeof *out);
  for (int i = 0; i < AREA; i++) ones[i] = 1;
  for (int i = 0; i < STREAMS; i++)
    OK(gpx_gemm(t_stream(&t), &TRIAL_DESC(.type = GPX_F32, .m = M, .n = M, .k = M), ones, ones,
                out[i]));
  OK(gpx_device_sync(t.device));
  int wrong = 0;
  for (int i = 0; i < STREAMS * AREA; i++) wrong += out[i / AREA][i % AREA] != M;
  CHECK_EQ(wrong, 0);
}

static void the_applications_thread_count_is_neither_used_nor_changed(const t_fixture *unused) {
  (void)unused;
  t_fixture t = t_open("host");
  trial_need_blas("host");
  void *library = dlopen(t_library_path("host", "blas"), RTLD_NOW);
  REQUIRE(library);
  void (*set_threads)(int) = dlsym(library, "openblas_set_num_threads");
  int (*get_threads)(void) = dlsym(library, "openblas_get_num_threads");
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F32, .m = 111, .n = 259, .k = 2000);
  trial *x = trial_prepare(&t, g, TRIAL_PLAIN);
  size_t bytes = (size_t)x->d.count * sizeof(float);
  const void *bits[2];
  for (int i = 0; i < 2; i++) {
    set_threads(i + 1);
    int threads = get_threads();
    OK(gpx_gemm_with(t.stream, &g, &x->args));
    bits[i] = t_download(&t, x->d.device, bytes);
    CHECK_EQ(get_threads(), threads);
  }
  CHECK(memcmp(bits[0], bits[1], bytes) == 0);
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(the_callers_floating_point_modes_do_not_count),
      T_CASE(products_of_many_tiles_are_right),
      T_CASE(any_number_of_streams_may_multiply_at_once),
      T_CASE(the_applications_thread_count_is_neither_used_nor_changed),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
