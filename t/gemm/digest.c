/* Prints the strategies of a few GEMMs and a hash of their results, for commands.sh. */
#include <inttypes.h>

#include "core/base/hash.h"
#include "t/gemm/trial.h"

static void print_digests(const t_fixture *t) {
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_F32, .op_a = GPX_OP_TRANSPOSE, .m = 16, .n = 4, .k = 20000),
      TRIAL_DESC(.type = GPX_F64, .m = 70, .n = 60, .k = 300),
      TRIAL_DESC(.type = GPX_F32, .m = 140, .n = 9, .k = 1500),
  };
  for (size_t i = 0; i < GPXI_COUNT(descs); i++) {
    trial *x = trial_prepare(t, descs[i], TRIAL_PLAIN);
    gpx_gemm_plan *plan;
    OK(gpx_gemm_plan_create(t->device, &descs[i], &plan));
    CHECK_OK(gpx_gemm_run(t->stream, plan, &x->args));
    size_t bytes = (size_t)x->d.count * gpx_type_size(x->d.type);
    t_note("%016" PRIx64 " by %s", gpxi_hash64(t_download(t, x->d.device, bytes), bytes),
           gpx_gemm_plan_strategy(plan));
    gpx_gemm_plan_release(plan);
    trial_verify(x, "digest");
  }
}

int main(void) {
  static const t_case cases[] = {T_CASE(print_digests)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
