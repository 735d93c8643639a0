// The toolkit's headers give the 16-bit floats only the shuffles that take a mask. HIP's headers
// use this macro to add the others.
#pragma once

#define __GPX_UNMASKED_SHUFFLE(Type, name, Operand)                                                \
  __GPX_BUILTIN Type name(Type __value, Operand __operand, int __width = __GPX_LANES) {            \
    return name##_sync(0xffffffffu, __value, __operand, __width);                                  \
  }
#define __GPX_UNMASKED_SHUFFLES(Type)                                                              \
  __GPX_UNMASKED_SHUFFLE(Type, __shfl, int)                                                        \
  __GPX_UNMASKED_SHUFFLE(Type, __shfl_up, unsigned)                                                \
  __GPX_UNMASKED_SHUFFLE(Type, __shfl_down, unsigned)                                              \
  __GPX_UNMASKED_SHUFFLE(Type, __shfl_xor, int)
