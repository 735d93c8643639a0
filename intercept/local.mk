# A static library, so that each program or shared library calls the runtime it was linked with.
lib_LIBRARIES = libgpuplex-intercept.a
libgpuplex_intercept_a_SOURCES = \
	intercept/capture.c intercept/capture.h \
	intercept/capture_to_graph.c \
	intercept/cuda.c \
	intercept/cuda13.c \
	intercept/cudart.c intercept/cudart.h \
	intercept/hip.c \
	intercept/launch.c intercept/launch.h \
	intercept/reset.c
libgpuplex_intercept_a_CFLAGS = $(AM_CFLAGS) -fPIC

# nvcc takes no -Wl, and pkgconf drops all but one -Xlinker, so the linker's options are in a file
# that the compiler driver expands.
interceptdir = $(plugindir)
intercept_DATA = intercept.flags
pkgconfig_DATA += gpuplex-intercept.pc
CLEANFILES += intercept.flags
EXTRA_DIST += intercept/link-flags

intercept.flags: intercept/link-flags Makefile
	$(AM_V_GEN){ cat $<; $(if $(filter /usr/lib% /lib%,$(libdir)),,echo '-Xlinker "-rpath=$(libdir)"';) } >$@

# For what is linked with it in this tree.
INTERCEPT_INPUTS = libgpuplex-intercept.a libgpuplex.la intercept/link-flags

# Machine code and PTX for the GPU at hand. Without one, for the first that CUDA 12 was made for.
NVCC_ARCH = $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | \
	sed -n '1s/^\([0-9]*\)\.\([0-9]\)$$/\1\2/p'),90)
NVCC_FLAGS = -O3 -arch=sm_$(NVCC_ARCH)
