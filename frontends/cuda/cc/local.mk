# The gpuplex-cc command, the headers that it gives to programs, and the part of libgpuplex-cudart
# that keeps those programs' device code.
CUDART_FILES += \
	frontends/cuda/binaries/binaries.h frontends/cuda/binaries/binary.h \
	frontends/cuda/binaries/bundle.c frontends/cuda/binaries/bundle.h \
	frontends/cuda/binaries/configuration.c \
	frontends/cuda/binaries/find.c \
	frontends/cuda/binaries/load.c \
	frontends/cuda/binaries/managed.c \
	frontends/cuda/binaries/register.c

frontends_cuda_gpuplex_cc_SOURCES = \
	core/base/llvm_text.c \
	frontends/cuda/binaries/bundle.c \
	frontends/cuda/cc/blas_kernels.c frontends/cuda/cc/blas_kernels.h \
	frontends/cuda/cc/conversions.c frontends/cuda/cc/conversions.h \
	frontends/cuda/cc/cuda_target.c \
	frontends/cuda/cc/hip_target.c \
	frontends/cuda/cc/host_code.c frontends/cuda/cc/host_code.h \
	frontends/cuda/cc/host_target.c \
	frontends/cuda/cc/instructions.c frontends/cuda/cc/instructions.h \
	frontends/cuda/cc/lambdas.c frontends/cuda/cc/lambdas.h \
	frontends/cuda/cc/leniency.c frontends/cuda/cc/leniency.h \
	frontends/cuda/cc/macros.c frontends/cuda/cc/macros.h \
	frontends/cuda/cc/main.c \
	frontends/cuda/cc/marks.c frontends/cuda/cc/marks.h \
	frontends/cuda/cc/mends.c frontends/cuda/cc/mends.h \
	frontends/cuda/cc/options.c frontends/cuda/cc/options.h \
	frontends/cuda/cc/pass.c frontends/cuda/cc/pass.h \
	frontends/cuda/cc/relocatable.c frontends/cuda/cc/relocatable.h \
	frontends/cuda/cc/report.c frontends/cuda/cc/report.h \
	frontends/cuda/cc/system.c frontends/cuda/cc/system.h \
	frontends/cuda/cc/targets.c frontends/cuda/cc/targets.h \
	frontends/cuda/cc/toolchain.c frontends/cuda/cc/toolchain.h \
	frontends/cuda/cc/unit.c frontends/cuda/cc/unit.h \
	frontends/cuda/cc/words.c frontends/cuda/cc/words.h
frontends_cuda_gpuplex_cc_CFLAGS = $(AM_CFLAGS)
frontends_cuda_gpuplex_cc_LDADD = libgpxutil.la libgpuplex.la $(DEMANGLE_LIBS)
frontends_cuda_gpuplex_cc_LDFLAGS = $(tools_gpuplex_LDFLAGS)

CC_INCLUDES += \
	frontends/cuda/include/gpuplex/cc/device_library.h \
	frontends/cuda/include/gpuplex/cc/implicit.h \
	frontends/cuda/include/gpuplex/cc/launches.h \
	frontends/cuda/include/gpuplex/cc/libdevice.h \
	frontends/cuda/include/gpuplex/cc/prelude.h \
	frontends/cuda/include/gpuplex/cc/primitives.h \
	frontends/cuda/include/gpuplex/cc/qualifiers.h \
	frontends/cuda/include/gpuplex/cc/registration.h \
	frontends/cuda/include/gpuplex/cc/spelling.h \
	frontends/cuda/include/hip/hip_runtime.h \
	frontends/cuda/include/nvtx3/nvToolsExt.h \
	frontends/cuda/include/vector_types.h
EXTRA_DIST += $(CC_INCLUDES) build-aux/stage-headers.sh

# A program has the system's C and C++ library, so of the dialect it gets the rest.
CC_DIALECT_NAMES = builtin_types% cooperative_groups% cu% device_% gpuplex/% hip% host_defines% \
	math_% mma.h sm_% thrust/% vector_%
CC_DIALECT = \
	$(filter-out dialect/include/gpuplex/host_only/%,$(filter $(CC_DIALECT_NAMES:%=dialect/include/%),\
		$(DIALECT_FILES) $(DIALECT_TOOLKIT_FILES))) \
	$(foreach alias,$(filter-out cuchar=%,$(filter $(CC_DIALECT_NAMES),\
		$(DIALECT_ALIASES) $(DIALECT_TOOLKIT_ALIASES))),\
		$(if $(findstring host_only/thrust,$(alias)),$(firstword $(subst =, ,$(alias)))!Thrust,\
		$(if $(findstring host_only/,$(alias)),,$(alias)))) \
	$(CUDA_DIALECT) $(HIP_DIALECT) $(HOST_DIALECT)

# A toolkit may be in the system's own folders, where it would supply any header that is not here.
CC_ALIASES += \
	$(patsubst %,%.h=cuda_runtime.h,channel_descriptor common_functions cuda_device_runtime_api \
		device_double_functions host_config sm_32_atomic_functions sm_35_atomic_functions \
		sm_35_intrinsics surface_indirect_functions surface_types texture_indirect_functions \
		texture_types) \
	$(patsubst %,curand_%.h=curand_kernel.h,discrete discrete2 globals lognormal normal \
		philox4x32_x poisson uniform) \
	$(patsubst %,%.h=nvtx3/nvToolsExt.h,nvToolsExt nvToolsExtCudaRt nvtx3/nvToolsExtCudaRt)

CC_LACKED = \
	$(patsubst %,curand_%.h!such-generator,mrg32k3a mtgp32 mtgp32_host mtgp32_kernel) \
	$(patsubst %,cudnn_%.h!cuDNN,adv backend cnn graph ops version) \
	cuda_awbarrier.h!such-barriers cuda_fp4.h!4-bit-floats cuda_fp6.h!6-bit-floats \
	cuda_occupancy.h!occupancy-calculator cudaGL.h!OpenGL-interoperation cudaProfiler.h!driver-API \
	cudaTypedefs.h!driver-API nv/target!NV_IF_TARGET nvJitLink.h!nvJitLink nvtx3/nvtx3.hpp!NVTX-classes \
	cublas.h!legacy-cuBLAS cublasLt.h!cuBLASLt cublasXt.h!cuBLASXt cudnn.h!cuDNN cufft.h!cuFFT \
	cufftXt.h!cuFFT cufftw.h!cuFFT cufile.h!cuFile cupti.h!CUPTI curand.h!host-side-cuRAND \
	cusolverDn.h!cuSOLVER cusolverSp.h!cuSOLVER cusparse.h!cuSPARSE cusparse_v2.h!cuSPARSE \
	cusparseLt.h!cuSPARSELt cutensor.h!cuTENSOR cuda_gl_interop.h!OpenGL-interoperation \
	thrust/detail/config.h!Thrust thrust/version.h!Thrust cuda/__cccl_config!such-part-of-CCCL \
	nccl.h!NCCL npp.h!NPP nvjpeg.h!nvJPEG nvml.h!NVML nvrtc.h!NVRTC \
	hip/hiprtc.h!hiprtc hipblaslt/hipblaslt.h!hipBLASLt hipfft/hipfft.h!hipFFT \
	hiprand/hiprand.h!host-side-hipRAND hipsolver/hipsolver.h!hipSOLVER \
	hipsparse/hipsparse.h!hipSPARSE miopen/miopen.h!MIOpen rccl/rccl.h!RCCL \
	rocblas/rocblas.h!rocBLAS rocprim/rocprim.hpp!rocPRIM rocwmma/rocwmma.hpp!rocWMMA

# The uninstalled command, and what it needs.
GPUPLEX_CC = frontends/cuda/gpuplex-cc$(EXEEXT)
CC_STAGE = frontends/cuda/headers
GPUPLEX_CC_INPUTS = $(GPUPLEX_CC) $(CC_STAGE).stamp libgpuplex-cudart.la gpuplex-host-pass$(EXEEXT)

$(CC_STAGE).stamp: build-aux/stage-headers.sh Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/stage-headers.sh $(srcdir) $(CC_STAGE) \
		$(CC_DIALECT) $(CC_LACKED) $(CC_INCLUDES) $(CC_ALIASES) && touch $@

if ENABLE_CC
bin_PROGRAMS += frontends/cuda/gpuplex-cc
noinst_DATA += frontends/cuda/headers.stamp
cccmakedir = $(cmakedir)/cc
dist_cccmake_DATA = frontends/cuda/cmake/FindCUDAToolkit.cmake frontends/cuda/cmake/toolchain.cmake

install-data-local: $(CC_STAGE).stamp
	cd $(CC_STAGE) && find . -type d | while read -r folder; do \
		$(MKDIR_P) "$(DESTDIR)$(plugindir)/include/$$folder" && \
		find "$$folder" -maxdepth 1 ! -type d -exec sh -c 'to=$$1 && shift && $(INSTALL_DATA) "$$@" "$$to"' \
			- "$(DESTDIR)$(plugindir)/include/$$folder" {} + || exit 1; \
	done

uninstall-local:
	rm -rf "$(DESTDIR)$(plugindir)/include"
endif

CLEANFILES += $(CC_STAGE).stamp
mostlyclean-local:
	rm -rf $(CC_STAGE) $(CC_STAGE).stamp

include t/cc/local.mk
