# Maths, intrinsics and narrow floats.
DIALECT_FILES += \
	dialect/include/gpuplex/numerics.h \
	dialect/include/gpuplex/numerics/intrinsics.h \
	dialect/include/gpuplex/numerics/maths.h \
	dialect/include/gpuplex/numerics/narrow_bits.h \
	dialect/include/gpuplex/numerics/narrow_float.h \
	dialect/include/hip/hip_bf16.h \
	dialect/include/hip/hip_fp16.h \
	dialect/include/math.h
DIALECT_ALIASES += cmath=math.h
DIALECT_TOOLKIT_FILES += dialect/include/cuda_bf16.h dialect/include/cuda_fp16.h
