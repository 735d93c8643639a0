# The runtime API of libgpuplex-cudart.
CUDART_FILES += \
	frontends/cuda/runtime/allocations.c frontends/cuda/runtime/allocations.h \
	frontends/cuda/runtime/capture.c frontends/cuda/runtime/capture.h \
	frontends/cuda/runtime/copies.c frontends/cuda/runtime/copies.h \
	frontends/cuda/runtime/device_state.c \
	frontends/cuda/runtime/devices.c frontends/cuda/runtime/devices.h \
	frontends/cuda/runtime/errors.c frontends/cuda/runtime/errors.h \
	frontends/cuda/runtime/events.c frontends/cuda/runtime/events.h \
	frontends/cuda/runtime/graph.c frontends/cuda/runtime/graph.h \
	frontends/cuda/runtime/graph_exec.c frontends/cuda/runtime/graph_exec.h \
	frontends/cuda/runtime/handles.c frontends/cuda/runtime/handles.h \
	frontends/cuda/runtime/host_functions.c \
	frontends/cuda/runtime/kernels.c frontends/cuda/runtime/kernels.h \
	frontends/cuda/runtime/launch.c \
	frontends/cuda/runtime/memory.c frontends/cuda/runtime/memory.h \
	frontends/cuda/runtime/pool.c \
	frontends/cuda/runtime/properties.c \
	frontends/cuda/runtime/sets.c \
	frontends/cuda/runtime/stream_order.c frontends/cuda/runtime/stream_order.h \
	frontends/cuda/runtime/streams.c frontends/cuda/runtime/streams.h \
	frontends/cuda/runtime/symbols.c \
	frontends/cuda/runtime/work.c frontends/cuda/runtime/work.h
CC_INCLUDES += \
	frontends/cuda/include/cuda.h \
	frontends/cuda/include/cuda_profiler_api.h \
	frontends/cuda/include/cuda_runtime.h \
	frontends/cuda/include/cuda_runtime_api.h \
	frontends/cuda/include/driver_types.h \
	frontends/cuda/include/gpuplex/cudart/errors.def \
	frontends/cuda/include/gpuplex/cudart/hip_names.h \
	frontends/cuda/include/gpuplex/cudart/linkage.h \
	frontends/cuda/include/gpuplex/cudart/overloads.h \
	frontends/cuda/include/hip/hip_runtime_api.h \
	frontends/cuda/include/library_types.h
CC_ALIASES += driver_functions.h=cuda_runtime.h
EXTRA_DIST += frontends/cuda/runtime/cudart.map

include frontends/cuda/blas/local.mk
