// HIP's names for cuComplex.h.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <cuComplex.h>

typedef cuFloatComplex hipFloatComplex, hipComplex;
typedef cuDoubleComplex hipDoubleComplex;

#define __GPX_RENAME(name, target, parameters, ...)                                                \
  __GPX_HD_BUILTIN auto name parameters->decltype(target(__VA_ARGS__)) {                           \
    return target(__VA_ARGS__);                                                                    \
  }
#define __GPX_COMPLEX_UNARY(Complex, name, target) __GPX_RENAME(name, target, (Complex __a), __a)
#define __GPX_COMPLEX_BINARY(Operand, name, target)                                                \
  __GPX_RENAME(name, target, (Operand __a, Operand __b), __a, __b)
#define __GPX_COMPLEX(Complex, f)                                                                  \
  __GPX_COMPLEX_UNARY(Complex, hipCreal##f, cuCreal##f)                                            \
  __GPX_COMPLEX_UNARY(Complex, hipCimag##f, cuCimag##f)                                            \
  __GPX_COMPLEX_UNARY(Complex, hipCabs##f, cuCabs##f)                                              \
  __GPX_COMPLEX_UNARY(Complex, hipConj##f, cuConj##f)                                              \
  __GPX_COMPLEX_BINARY(Complex, hipCadd##f, cuCadd##f)                                             \
  __GPX_COMPLEX_BINARY(Complex, hipCsub##f, cuCsub##f)                                             \
  __GPX_COMPLEX_BINARY(Complex, hipCmul##f, cuCmul##f)                                             \
  __GPX_COMPLEX_BINARY(Complex, hipCdiv##f, cuCdiv##f)                                             \
  __GPX_RENAME(hipCfma##f, cuCfma##f, (Complex __a, Complex __b, Complex __c), __a, __b, __c)      \
  __GPX_HD_BUILTIN decltype(Complex::x) hipCsqabs##f(Complex __a) {                                \
    return __a.x * __a.x + __a.y * __a.y;                                                          \
  }
__GPX_COMPLEX(hipFloatComplex, f)
__GPX_COMPLEX(hipDoubleComplex, )
__GPX_COMPLEX_BINARY(float, make_hipComplex, make_cuComplex)
__GPX_COMPLEX_BINARY(float, make_hipFloatComplex, make_cuFloatComplex)
__GPX_COMPLEX_BINARY(double, make_hipDoubleComplex, make_cuDoubleComplex)
__GPX_COMPLEX_UNARY(hipFloatComplex, hipComplexFloatToDouble, cuComplexFloatToDouble)
__GPX_COMPLEX_UNARY(hipDoubleComplex, hipComplexDoubleToFloat, cuComplexDoubleToFloat)
#undef __GPX_COMPLEX
#undef __GPX_COMPLEX_BINARY
#undef __GPX_COMPLEX_UNARY
#undef __GPX_RENAME
