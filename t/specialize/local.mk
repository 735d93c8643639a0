C_TESTS += t/specialize/policy.t t/specialize/registry.t t/specialize/results.t t/specialize/sources.t
t_specialize_policy_t_SOURCES = t/specialize/policy.c t/faults/allocator.c
EXTRA_DIST += t/specialize/app t/specialize/intercept.sh t/specialize/marks.sh t/specialize/sample.cu

check_LTLIBRARIES += t/specialize/own1.la t/specialize/own2.la
OWN_LDFLAGS = -module -avoid-version -shared -rpath $(abs_builddir)
t_specialize_own1_la_SOURCES = t/specialize/own.c
t_specialize_own1_la_CPPFLAGS = $(AM_CPPFLAGS) -DOWN='"1"'
t_specialize_own1_la_LDFLAGS = $(OWN_LDFLAGS)
t_specialize_own1_la_LIBADD = libgpuplex.la
t_specialize_own2_la_SOURCES = t/specialize/own.c
t_specialize_own2_la_CPPFLAGS = $(AM_CPPFLAGS) -DOWN='"2"'
t_specialize_own2_la_LDFLAGS = $(OWN_LDFLAGS)
t_specialize_own2_la_LIBADD = libgpuplex.la
EXTRA_t_specialize_registry_t_DEPENDENCIES = t/specialize/own1.la t/specialize/own2.la

EXTRA_DIST += t/specialize/marks.cu t/specialize/settings.sh t/specialize/steady.cu
if CAN_RUN_CC
T_CAN_RUN_CC = yes
SHELL_TESTS += t/specialize/marks.sh t/specialize/settings.sh
endif

if HAVE_NVCC
C_TESTS += t/specialize/images.t t/specialize/rewrite.t t/specialize/unroll.t
SHELL_TESTS += t/specialize/intercept.sh
check_LTLIBRARIES += t/specialize/libimages.la
t_specialize_libimages_la_SOURCES = t/specialize/nvcc.c t/specialize/nvcc.h $(CUDA_IMAGE_FILES) \
	backends/common/elf_file.c backends/common/library.c backends/common/search_path.c
t_specialize_libimages_la_CPPFLAGS = $(AM_CPPFLAGS) -DT_NVCC='"$(NVCC)"'
t_specialize_images_t_LDADD = t/specialize/libimages.la $(T_INTERNAL_LIBS)
t_specialize_unroll_t_SOURCES = t/specialize/unroll.c t/specialize/interpreter.c t/specialize/interpreter.h
t_specialize_unroll_t_LDADD = t/specialize/libimages.la $(T_INTERNAL_LIBS)
t_specialize_rewrite_t_LDADD = t/specialize/libimages.la $(T_INTERNAL_LIBS)
endif
