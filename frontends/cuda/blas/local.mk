# cuBLAS and hipBLAS, in libgpuplex-cudart.
CUDART_FILES += \
	frontends/cuda/blas/blas.h \
	frontends/cuda/blas/elementwise.c \
	frontends/cuda/blas/gemm.c \
	frontends/cuda/blas/handle.c \
	frontends/cuda/blas/kernels.c \
	frontends/cuda/blas/operands.c \
	frontends/cuda/blas/product.c frontends/cuda/blas/product.h \
	frontends/cuda/blas/reductions.c
BLAS_KERNELS = \
	frontends/cuda/include/gpuplex/cudart/blas_kernels.cu \
	frontends/cuda/include/gpuplex/cudart/blas_kernels.h
EMBEDDED += $(BLAS_KERNELS)
CC_INCLUDES += $(BLAS_KERNELS) \
	frontends/cuda/include/cublas_v2.h \
	frontends/cuda/include/hipblas/hipblas.h
CC_ALIASES += cublas_api.h=cublas_v2.h hipblas.h=hipblas/hipblas.h
