# The recorded ABI of the library and of the plugin interface. `make abi-check` fails on any change
# but an added function. After appending a field, check that it reports nothing else, and run
# `make abi-record`: abidiff's own rule for appended fields would hide reordered ones too.
libgpxcore_la_SOURCES += abi/constants.c
EXTRA_LTLIBRARIES = abi/plugin.la
abi_plugin_la_LDFLAGS = -module -avoid-version -shared -rpath $(plugindir)
CLEANFILES += abi/libgpuplex.now abi/plugin.la abi/plugin.now
EXTRA_DIST += abi/libgpuplex.abi abi/opaque.awk abi/plugin.abi

ABIDW = abidw --headers-dir $(srcdir)/include --drop-private-types --drop-undefined-syms \
	--no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-architecture \
	--short-locs --type-id-style hash
ABIDIFF = abidiff --no-added-syms --no-architecture

.PHONY: abi-check abi-dump abi-record
abi-dump: libgpuplex.la abi/plugin.la
	$(ABIDW) .libs/libgpuplex.so | $(AWK) -f $(srcdir)/abi/opaque.awk >abi/libgpuplex.now
	$(ABIDW) --out-file abi/plugin.now abi/.libs/plugin.so
	@grep -q "class-decl name='gpx_dims'" abi/libgpuplex.now || \
		{ echo "the library has no type information: build it with -g" >&2; exit 1; }

abi-check: abi-dump
	$(ABIDIFF) $(srcdir)/abi/libgpuplex.abi abi/libgpuplex.now
	$(ABIDIFF) $(srcdir)/abi/plugin.abi abi/plugin.now

abi-record: abi-dump
	cp abi/libgpuplex.now $(srcdir)/abi/libgpuplex.abi
	cp abi/plugin.now $(srcdir)/abi/plugin.abi
