libgpxcore_la_SOURCES += \
	core/specialize/address_table.c core/specialize/address_table.h \
	core/specialize/build.c \
	core/specialize/dispatch.c core/specialize/dispatch.h \
	core/specialize/fold.h \
	core/specialize/idle.c core/specialize/idle.h \
	core/specialize/intercepted.c \
	core/specialize/launch.c \
	core/specialize/marks.c core/specialize/marks.h \
	core/specialize/occupancy.c \
	core/specialize/pace.c core/specialize/pace.h \
	core/specialize/registered.c \
	core/specialize/registry.c core/specialize/registry.h \
	core/specialize/trial.c core/specialize/trial.h \
	core/specialize/variant.c core/specialize/variant.h \
	core/specialize/watch.c core/specialize/watch.h \
	core/specialize/wrapper.c core/specialize/wrapper.h

EMBEDDED += core/specialize/dialect/after.h core/specialize/dialect/before.h
api_HEADERS += include/gpuplex/registry.h include/gpuplex/specialize.h
backendapi_HEADERS += include/gpuplex/backend/intercept.h

# NVIDIA's image formats, which tests also link without the rest of the plugin.
CUDA_IMAGE_FILES = \
	backends/cuda/arch.c backends/cuda/arch.h \
	backends/cuda/assembler.c \
	backends/cuda/constants.c backends/cuda/constants.h \
	backends/cuda/cubin.c backends/cuda/cubin.h \
	backends/cuda/fatbin.c backends/cuda/fatbin.h \
	backends/cuda/folders.h \
	backends/cuda/images.c backends/cuda/images.h \
	backends/cuda/ptx.c backends/cuda/ptx.h \
	backends/cuda/ptx_divide.c backends/cuda/ptx_divide.h \
	backends/cuda/ptx_flow.c backends/cuda/ptx_flow.h \
	backends/cuda/ptx_program.c backends/cuda/ptx_program.h \
	backends/cuda/ptx_range.c backends/cuda/ptx_range.h \
	backends/cuda/ptx_real.c backends/cuda/ptx_real.h \
	backends/cuda/ptx_rewrite.c backends/cuda/ptx_rewrite.h \
	backends/cuda/ptx_syntax.c backends/cuda/ptx_syntax.h \
	backends/cuda/ptx_unroll.c backends/cuda/ptx_unroll.h \
	backends/cuda/ptx_values.c backends/cuda/ptx_values.h \
	backends/cuda/variant.c backends/cuda/variant.h
CUDA_FILES += $(CUDA_IMAGE_FILES) backends/cuda/idle.c

include intercept/local.mk
include bench/specialize/local.mk
include examples/relink/local.mk
include t/specialize/local.mk
