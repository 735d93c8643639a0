# libgpuplex-pjrt.so, the plugin that JAX loads, and the Python package through which JAX finds it.
JAX_PLUGIN_FILES = \
	python/jax_plugins/gpuplex/__init__.py \
	python/jax_plugins/gpuplex/callbacks.py \
	python/jax_plugins/gpuplex/cumulative.py \
	python/jax_plugins/gpuplex/linalg.py \
	python/jax_plugins/gpuplex/svd.py \
	python/jax_plugins/gpuplex/tridiagonal.py
EXTRA_DIST += $(JAX_PLUGIN_FILES) frontends/pjrt/pjrt.map

jaxplugindir = $(plugindir)/python/jax_plugins/gpuplex
pjrtdir = $(libdir)

if ENABLE_PJRT
pjrt_LTLIBRARIES = libgpuplex-pjrt.la
jaxplugin_DATA = $(JAX_PLUGIN_FILES)
noinst_DATA += python/jax_plugins/links.stamp
endif

libgpuplex_pjrt_la_SOURCES = \
	frontends/pjrt/api.c frontends/pjrt/api.def frontends/pjrt/api.h \
	frontends/pjrt/buffer.c \
	frontends/pjrt/callback.c \
	frontends/pjrt/client.c \
	frontends/pjrt/device.c \
	frontends/pjrt/error.c \
	frontends/pjrt/event.c \
	frontends/pjrt/executable.c \
	frontends/pjrt/execute.c \
	frontends/pjrt/options.c \
	frontends/pjrt/plugin.h \
	frontends/pjrt/transfer.c
# As with libgpuplex-cudart, libtool is not told of the libraries that lie beside this one.
libgpuplex_pjrt_la_LIBADD = libgpxutil.la
EXTRA_libgpuplex_pjrt_la_DEPENDENCIES = libgpuplex.la libgpuplex-tensor.la
libgpuplex_pjrt_la_LDFLAGS = -module -avoid-version -shared -Wl,-z,nodelete \
	-Wl,.libs/libgpuplex-tensor.so -Wl,.libs/libgpuplex.so -Wl,-rpath,'$$ORIGIN' \
	-Wl,--version-script=$(srcdir)/frontends/pjrt/pjrt.map

# In a build folder the package is made of links. A build in the source tree has the files in place.
JAX_PLUGIN_LINKS = $(if $(filter .,$(srcdir)),,$(JAX_PLUGIN_FILES))
CLEANFILES += $(JAX_PLUGIN_LINKS) python/jax_plugins/links.stamp
python/jax_plugins/links.stamp: Makefile
	$(AM_V_GEN)$(MKDIR_P) python/jax_plugins/gpuplex && \
	for file in $(JAX_PLUGIN_LINKS); do ln -sfr "$(srcdir)/$$file" $$file || exit; done && touch $@
