# Maths, intrinsics, narrow floats, complex numbers and random numbers.
DIALECT_FILES += \
	dialect/include/gpuplex/numerics.h \
	dialect/include/gpuplex/numerics/constants.h \
	dialect/include/gpuplex/numerics/conversions.h \
	dialect/include/gpuplex/numerics/directed.h \
	dialect/include/gpuplex/numerics/fast.h \
	dialect/include/gpuplex/numerics/integers.h \
	dialect/include/gpuplex/numerics/libm.h \
	dialect/include/gpuplex/numerics/loads.h \
	dialect/include/gpuplex/numerics/maths.h \
	dialect/include/gpuplex/numerics/narrow_constants.h \
	dialect/include/gpuplex/numerics/narrow_formats.h \
	dialect/include/gpuplex/numerics/narrow_functions.h \
	dialect/include/gpuplex/numerics/narrow_types.h \
	dialect/include/gpuplex/numerics/nvrtc.h \
	dialect/include/gpuplex/numerics/ocml.h \
	dialect/include/gpuplex/numerics/philox.h \
	dialect/include/gpuplex/numerics/promotion.h \
	dialect/include/gpuplex/numerics/rounding.h \
	dialect/include/gpuplex/numerics/simd.h \
	dialect/include/gpuplex/numerics/toolkit_shuffles.h \
	dialect/include/gpuplex/numerics/xorwow.h \
	dialect/include/hip/hip_bf16.h \
	dialect/include/hip/hip_complex.h \
	dialect/include/hip/hip_fp16.h \
	dialect/include/hip/hip_fp8.h \
	dialect/include/math.h
DIALECT_ALIASES += cmath=math.h math_functions.h=math.h hip/hip_bfloat16.h=hip/hip_bf16.h
DIALECT_TOOLKIT_FILES += \
	dialect/include/cuComplex.h \
	dialect/include/cuda_bf16.h \
	dialect/include/cuda_fp16.h \
	dialect/include/cuda_fp8.h \
	dialect/include/curand_kernel.h \
	dialect/include/math_constants.h

C_TESTS += t/dialect/expressions.t
t_dialect_expressions_t_SOURCES = $(PREBUILT_SUPPORT) \
	t/dialect/coverage.c t/dialect/coverage.h \
	t/dialect/expressions.c \
	t/dialect/operands.c t/dialect/operands.h \
	t/dialect/recording.c \
	t/dialect/table.c t/dialect/table.h
EXTRA_DIST += t/dialect/table
