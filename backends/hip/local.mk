# The simulator reads code objects with these too.
HIP_CODE_OBJECT_FILES = \
	backends/hip/code_object.c backends/hip/code_object.h \
	backends/hip/loadable.c backends/hip/loadable.h \
	backends/hip/msgpack.c backends/hip/msgpack.h \
	backends/hip/target_id.c backends/hip/target_id.h

HIP_FILES += $(HIP_CODE_OBJECT_FILES) \
	backends/hip/bundle.c backends/hip/bundle.h backends/hip/bundle_compressed.c \
	backends/hip/calls.c \
	backends/hip/comgr.c backends/hip/comgr.h \
	backends/hip/driver.c backends/hip/driver.def \
	backends/hip/events.c backends/hip/events.h \
	backends/hip/hiprtc.c backends/hip/rtc.def \
	backends/hip/images.c backends/hip/images.h \
	backends/hip/instances.c backends/hip/instances.h \
	backends/hip/modules.c \
	backends/hip/pool.c \
	backends/hip/properties.c \
	backends/hip/shutdown.c backends/hip/shutdown.h \
	backends/hip/vendor.h

HIP_DIALECT = \
	backends/hip/dialect/primitives.h \
	backends/hip/dialect/qualifiers.h
HEADER_TABLES += backends/hip/headers.inc
EXTRA_DIST += $(HIP_DIALECT)
backends/hip/headers.inc: $(HIP_DIALECT) build-aux/embed-headers.sh Makefile
	$(AM_V_GEN)$(EMBED_TABLE) $(HIP_DIALECT) >$@.tmp && mv $@.tmp $@

if HAVE_HIP
plugin_LTLIBRARIES += gpuplex-hip.la
endif
gpuplex_hip_la_SOURCES = $(GPU_FILES) $(HIP_FILES)
gpuplex_hip_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/backends/hip $(HIP_CPPFLAGS)
gpuplex_hip_la_LDFLAGS = $(PLUGIN_LINK)
gpuplex_hip_la_LIBADD = $(PLUGIN_LIBS)

include t/hip/local.mk
