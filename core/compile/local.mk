api_HEADERS += include/gpuplex/compile.h

libgpxcore_la_SOURCES += \
	core/base/cache.c \
	core/base/future.c core/base/future.h \
	core/compile/binary.c core/compile/binary.h \
	core/compile/claim.c core/compile/claim.h \
	core/compile/compile.c core/compile/compile.h \
	core/compile/dependencies.c core/compile/dependencies.h \
	core/compile/directives.c core/compile/directives.h \
	core/compile/disk_cache.c \
	core/compile/folder.c core/compile/folder.h \
	core/compile/inputs.c core/compile/inputs.h \
	core/compile/ledger.c core/compile/ledger.h \
	core/compile/pool.c core/compile/pool.h \
	core/compile/request.c core/compile/request.h \
	core/compile/results.c core/compile/results.h \
	core/compile/run_in_helper.c core/compile/run_in_process.c core/compile/runner.h \
	core/compile/spawn.c core/compile/spawn.h \
	core/compile/records.h core/compile/store.c core/compile/store.h \
	core/compile/target.c \
	core/compile/toolchain.c core/compile/toolchain.h \
	core/compile/wire.c core/compile/wire.h

# The helper holds its own copy of the core, so it starts without a search for libraries. In the
# build tree the plugins' folder is .libs.
plugin_PROGRAMS = gpuplex-helper
gpuplex_helper_SOURCES = tools/helper/main.c tools/helper/serve.c tools/helper/serve.h
gpuplex_helper_LDADD = libgpxcore.la
noinst_DATA = .libs/gpuplex-helper
.libs/gpuplex-helper: gpuplex-helper$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) .libs && rm -f $@ && cp gpuplex-helper$(EXEEXT) $@

tools_gpuplex_SOURCES += tools/cache.c tools/compile.c

EMBEDDED += bench/kernels/filter_rows.cu
BENCHMARKS += bench/cold_compile bench/warm_start
bench_cold_compile_SOURCES = bench/cold_compile.c bench/filters.c bench/filters.h
bench_cold_compile_LDADD = $(BENCH_LIBS)
bench_warm_start_SOURCES = bench/warm_start.c bench/filters.c bench/filters.h
bench_warm_start_LDADD = $(BENCH_LIBS)

# Not part of `make bench`: it has no baseline, and writes 400 MiB.
EXTRA_PROGRAMS += bench/cache_costs
CLEANFILES += bench/cache_costs
bench_cache_costs_SOURCES = bench/cache_costs.c bench/filters.c bench/filters.h
bench_cache_costs_LDADD = bench/libharness.la libgpxcore.la

include examples/mpi/local.mk
include t/compile/local.mk
