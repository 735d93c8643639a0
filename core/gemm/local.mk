api_HEADERS += include/gpuplex/gemm.h
backendapi_HEADERS += include/gpuplex/backend/blas.h

libgpxcore_la_SOURCES += \
	core/gemm/args.c core/gemm/args.h \
	core/gemm/candidates.c core/gemm/candidates.h \
	core/gemm/choose.c core/gemm/choose.h \
	core/gemm/context.c core/gemm/context.h \
	core/gemm/desc.c core/gemm/desc.h \
	core/gemm/estimate.c \
	core/gemm/gemm.h \
	core/gemm/geometry.c core/gemm/geometry.h \
	core/gemm/kernel.c core/gemm/kernel.h \
	core/gemm/plan.c core/gemm/plan.h \
	core/gemm/pointers.c \
	core/gemm/prebuilt.c core/gemm/prebuilt.h \
	core/gemm/routine.c core/gemm/routine.h \
	core/gemm/scratch.c core/gemm/scratch.h \
	core/gemm/source.c core/gemm/source.h \
	core/gemm/stored.c core/gemm/stored.h \
	core/gemm/strategy.c core/gemm/strategy.h \
	core/gemm/table.c \
	core/gemm/timing.c core/gemm/timing.h \
	core/gemm/tuner.c core/gemm/tuner.h \
	core/gemm/vendor.c core/gemm/vendor.h \
	core/gemm/workspace.c core/gemm/workspace.h

EMBEDDED += \
	core/gemm/kernels/copy.cu \
	core/gemm/kernels/elements.cuh \
	core/gemm/kernels/epilogue.cuh \
	core/gemm/kernels/finish.cu \
	core/gemm/kernels/multiply.cuh \
	core/gemm/kernels/panel.cuh \
	core/gemm/kernels/params.h \
	core/gemm/kernels/product.cu \
	core/gemm/kernels/reduce.cuh \
	core/gemm/kernels/scratch.cu

GPU_FILES += backends/gpu/blas.c backends/gpu/blas.h backends/gpu/blas_capture.c
CUDA_FILES += \
	backends/cuda/blas.c \
	backends/cuda/blas_library.c backends/cuda/blas_library.h \
	backends/cuda/blas_lt.c \
	backends/cuda/blas_scalars.c backends/cuda/blas_scalars.h
HIP_FILES += \
	backends/hip/blas.c \
	backends/hip/blas_api.h \
	backends/hip/blas_handles.c backends/hip/blas_handles.h \
	backends/hip/blas_library.c backends/hip/blas_library.h
HOST_FILES += backends/host/blas.c backends/host/blas_library.c backends/host/blas_library.h

tools_gpuplex_SOURCES += tools/shapes.c tools/shapes.h tools/tune.c

BENCHMARKS += bench/gemm
bench_gemm_SOURCES = bench/gemm.c bench/gemm_baseline.c bench/gemm_baseline.h tools/shapes.c
bench_gemm_LDADD = $(BENCH_LIBS)
EXTRA_DIST += bench/gemm-serving-shapes.txt bench/gemm-shapes.txt bench/gemm.cu

include t/gemm/local.mk
