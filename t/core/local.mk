C_TESTS += \
	t/core/base.t \
	t/core/cxx.t \
	t/core/exit.t \
	t/core/guest.t \
	t/core/held.t \
	t/core/launch.t \
	t/core/loader.t \
	t/core/lost.t \
	t/core/memory.t \
	t/core/messages.t \
	t/core/module.t \
	t/core/offline.t \
	t/core/profile.t \
	t/core/reach.t \
	t/core/recording.t \
	t/core/region.t \
	t/core/soak.t \
	t/core/stored.t \
	t/core/stream.t
SHELL_TESTS += t/core/info.sh t/core/layered.sh
EXTRA_DIST += t/core/concat_cubins.fatbin t/core/concat_ptx.fatbin
EXTRA_DIST += t/core/version1.gpx t/core/version1.gpxe t/core/version1.gpxm
t_core_base_t_LDADD = $(T_INTERNAL_LIBS)
t_core_messages_t_LDADD = $(T_INTERNAL_LIBS)
t_core_region_t_LDADD = $(T_INTERNAL_LIBS)

# Without -rpath, libtool would make archives of these.
check_LTLIBRARIES += t/plugins/flawed.la t/plugins/gpuplex-layer.la
T_PLUGIN_LINK = -module -avoid-version -shared -rpath $(plugindir)
t_plugins_flawed_la_LDFLAGS = $(T_PLUGIN_LINK)
t_plugins_gpuplex_layer_la_SOURCES = t/plugins/layer.c t/plugins/layer.h
t_plugins_gpuplex_layer_la_LDFLAGS = $(T_PLUGIN_LINK)

t_core_cxx_t_SOURCES = t/core/cxx.cc
t_core_cxx_t_CXXFLAGS = -std=c++11 -Wall -Wextra -pedantic
t_core_cxx_t_LDADD = libgpuplex.la

if HAVE_CUDA
C_TESTS += t/core/cuda_driver.t
# In a folder of its own, where no other test can find it. Its name is libcuda.so.1.
check_LTLIBRARIES += t/plugins/mock/libcuda.la
t_plugins_mock_libcuda_la_SOURCES = \
	t/plugins/mock_cuda.c t/plugins/mock_cuda.h t/plugins/mock_cuda_rest.c
t_plugins_mock_libcuda_la_LDFLAGS = -shared -version-number 1 -rpath $(plugindir)
EXTRA_t_core_cuda_driver_t_DEPENDENCIES = t/plugins/mock/libcuda.la
endif

NVCC_IMAGES = t/core/variables.fatbin t/core/variables.ptx \
	t/core/variables.sm_80.cubin t/core/variables.sm_90.cubin
CLEANFILES += $(NVCC_IMAGES)
if HAVE_NVCC
C_TESTS += t/core/nvcc_images.t
EXTRA_t_core_nvcc_images_t_DEPENDENCIES = $(NVCC_IMAGES)
endif
t/core/variables.ptx: t/kernels/variables.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -ptx -arch=compute_75 $< -o $@
t/core/variables.fatbin: t/kernels/variables.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -fatbin -gencode=arch=compute_75,code=compute_75 \
		-gencode=arch=compute_90,code=sm_90 $< -o $@
t/core/variables.%.cubin: t/kernels/variables.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -cubin -arch=$* $< -o $@
