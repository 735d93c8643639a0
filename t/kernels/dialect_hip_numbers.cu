// HIP's names for the narrow floats and complex numbers, which nvcc cannot record.
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>

#include "dialect_check.h"

CASE(hip_narrow_floats) {
  const __hip_bfloat16 three = opaque(3.0f);
  const __hip_bfloat162 pair = {three, three * three};
  EXPECT(__high2float(pair) == 9 && float(hip_bfloat16(257.0f)) == 256);
  EXPECT(float(__hip_fp8_e4m3(opaque(1000.0f))) == 448 && float(__hip_fp8_e5m2(three)) == 3);
  EXPECT(__hip_cvt_float_to_fp8(opaque(1.0f), __HIP_SATFINITE, __HIP_E4M3) == 0x38);

  const int lane = threadIdx.x % warpSize;
  const __half mine = lane;
  EXPECT(int(__shfl(mine, 5)) == 5 && int(__shfl_xor(mine, 1)) == (lane ^ 1));
  EXPECT(int(__shfl_up(mine, 1)) == max(lane - 1, 0));
  EXPECT(int(__shfl_down(mine, 1)) == min(lane + 1, warpSize - 1));
}

template <class Complex> __device__ bool is(Complex z, double real, double imaginary) {
  return fabs(z.x - real) < 1e-5 && fabs(z.y - imaginary) < 1e-5;
}

CASE(hip_complex_numbers) {
  const hipFloatComplex a = make_hipFloatComplex(opaque(3.0f), 4), b = make_hipComplex(1, 2);
  EXPECT(hipCrealf(a) == 3 && hipCimagf(a) == 4 && hipCabsf(a) == 5 && hipCsqabsf(a) == 25);
  EXPECT(is(hipConjf(a), 3, -4) && is(hipCaddf(a, b), 4, 6) && is(hipCsubf(a, b), 2, 2));
  EXPECT(is(hipCmulf(a, b), -5, 10) && is(hipCdivf(a, b), 2.2, -0.4) &&
         is(hipCfmaf(a, b, b), -4, 12));
  const hipDoubleComplex x = hipComplexFloatToDouble(a), y = make_hipDoubleComplex(1, 2);
  EXPECT(hipCreal(x) == 3 && hipCimag(x) == 4 && hipCabs(x) == 5 && hipCsqabs(x) == 25);
  EXPECT(is(hipConj(x), 3, -4) && is(hipCadd(x, y), 4, 6) && is(hipCsub(x, y), 2, 2));
  EXPECT(is(hipCmul(x, y), -5, 10) && is(hipCdiv(x, y), 2.2, -0.4) && is(hipCfma(x, y, y), -4, 12));
  EXPECT(is(hipComplexDoubleToFloat(y), 1, 2));
}
