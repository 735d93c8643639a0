# The kernel dialect: headers that every plugin embeds. dialect/README.md says how to add one.
noinst_LTLIBRARIES += libgpxdialect.la
libgpxdialect_la_SOURCES = \
	dialect/advice.c dialect/advice.h \
	dialect/compile.c dialect/compile.h \
	dialect/headers.c dialect/headers.h

# An alias, NAME=TARGET, is a header that only includes another. On cuda, the toolkit's own headers
# stand in for those of the TOOLKIT lists.
DIALECT_TOOLKIT_FILES =
DIALECT_TOOLKIT_ALIASES =
DIALECT_FILES = \
	dialect/include/cuda.h \
	dialect/include/gpuplex/atomics.h \
	dialect/include/gpuplex/c/assert.h \
	dialect/include/gpuplex/c/basics.h \
	dialect/include/gpuplex/c/float.h \
	dialect/include/gpuplex/c/inttypes.h \
	dialect/include/gpuplex/c/library.h \
	dialect/include/gpuplex/c/limits.h \
	dialect/include/gpuplex/c/signed_integers.h \
	dialect/include/gpuplex/c/stdint.h \
	dialect/include/gpuplex/c/stdlib.h \
	dialect/include/gpuplex/config.h \
	dialect/include/gpuplex/hip_indices.h \
	dialect/include/gpuplex/hip_spelling.h \
	dialect/include/gpuplex/hip_vectors.h \
	dialect/include/gpuplex/implicit.h \
	dialect/include/gpuplex/indices.h \
	dialect/include/gpuplex/loose_alignas.h \
	dialect/include/gpuplex/ordered_atomics.h \
	dialect/include/gpuplex/prelude.h \
	dialect/include/gpuplex/runtime.h \
	dialect/include/gpuplex/runtime_types.h \
	dialect/include/gpuplex/spelling.h \
	dialect/include/gpuplex/threads.h \
	dialect/include/gpuplex/vectors.h \
	dialect/include/gpuplex/warps.h \
	dialect/include/hip/hip_runtime.h
DIALECT_ALIASES = \
	assert.h=gpuplex/c/assert.h cassert=gpuplex/c/assert.h \
	float.h=gpuplex/c/float.h cfloat=gpuplex/c/float.h \
	inttypes.h=gpuplex/c/inttypes.h cinttypes=gpuplex/c/inttypes.h \
	limits.h=gpuplex/c/limits.h climits=gpuplex/c/limits.h \
	stdbool.h=gpuplex/c/basics.h cstdbool=gpuplex/c/basics.h \
	stddef.h=gpuplex/c/basics.h cstddef=gpuplex/c/basics.h \
	stdint.h=gpuplex/c/stdint.h cstdint=gpuplex/c/stdint.h \
	stdio.h=gpuplex/c/library.h cstdio=gpuplex/c/library.h \
	stdlib.h=gpuplex/c/stdlib.h cstdlib=gpuplex/c/stdlib.h \
	string.h=gpuplex/c/library.h cstring=gpuplex/c/library.h \
	cuda_runtime.h=gpuplex/runtime.h \
	cuda_runtime_api.h=gpuplex/runtime.h \
	builtin_types.h=gpuplex/config.h \
	device_atomic_functions.h=gpuplex/config.h \
	device_functions.h=gpuplex/config.h \
	device_launch_parameters.h=gpuplex/config.h \
	device_types.h=gpuplex/config.h \
	host_defines.h=gpuplex/config.h \
	sm_20_atomic_functions.h=gpuplex/config.h \
	sm_20_intrinsics.h=gpuplex/config.h \
	sm_30_intrinsics.h=gpuplex/config.h \
	sm_32_intrinsics.h=gpuplex/config.h \
	sm_60_atomic_functions.h=gpuplex/config.h \
	sm_61_intrinsics.h=gpuplex/config.h \
	vector_functions.h=gpuplex/config.h \
	vector_types.h=gpuplex/config.h \
	hip/device_functions.h=hip/hip_runtime.h \
	hip/hip_common.h=hip/hip_runtime.h \
	hip/hip_runtime_api.h=hip/hip_runtime.h \
	hip/hip_vector_types.h=hip/hip_runtime.h

include dialect/library.mk
include dialect/numerics.mk

# A table of headers, for a C file to include. It also depends on the Makefile, which has the lists.
EMBED_TABLE = $(MKDIR_P) $(@D) && $(SHELL) $(srcdir)/build-aux/embed-headers.sh $(srcdir)
HEADER_TABLES = dialect/headers.inc dialect/toolkit_headers.inc
dialect/headers.inc: $(DIALECT_FILES) build-aux/embed-headers.sh Makefile
	$(AM_V_GEN)$(EMBED_TABLE) $(DIALECT_FILES) $(DIALECT_ALIASES) >$@.tmp && mv $@.tmp $@
dialect/toolkit_headers.inc: $(DIALECT_TOOLKIT_FILES) build-aux/embed-headers.sh Makefile
	$(AM_V_GEN)$(EMBED_TABLE) $(DIALECT_TOOLKIT_FILES) $(DIALECT_TOOLKIT_ALIASES) >$@.tmp && \
	mv $@.tmp $@

BUILT_SOURCES += $(HEADER_TABLES)
CLEANFILES += $(HEADER_TABLES)
EXTRA_DIST += $(DIALECT_FILES) $(DIALECT_TOOLKIT_FILES) build-aux/embed-headers.sh \
	dialect/README.md
