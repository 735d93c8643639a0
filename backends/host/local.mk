plugin_LTLIBRARIES += gpuplex-host.la
gpuplex_host_la_CPPFLAGS = $(AM_CPPFLAGS)
gpuplex_host_la_LDFLAGS = $(PLUGIN_LINK)
gpuplex_host_la_LIBADD = libgpxhostcompile.la $(PLUGIN_LIBS) $(DEMANGLE_LIBS) -lm
gpuplex_host_la_SOURCES = \
	backends/host/blas_hooks.h \
	backends/host/block.c backends/host/block.h \
	backends/host/check/access.c backends/host/check/access.h \
	backends/host/check/allocation.c backends/host/check/allocation.h \
	backends/host/check/check.h \
	backends/host/check/clock.c backends/host/check/clock.h \
	backends/host/check/code.c backends/host/check/code.h \
	backends/host/check/dwarf.c backends/host/check/dwarf.h \
	backends/host/check/findings.c backends/host/check/findings.h \
	backends/host/check/handoff.c backends/host/check/handoff.h \
	backends/host/check/hooks.c backends/host/check/hooks.h \
	backends/host/check/layout.h \
	backends/host/check/operands.c backends/host/check/operands.h \
	backends/host/check/order.c backends/host/check/order.h \
	backends/host/check/quick.h \
	backends/host/check/races.c backends/host/check/races.h \
	backends/host/check/regions.c backends/host/check/regions.h \
	backends/host/check/report.c backends/host/check/report.h \
	backends/host/check/shadow.c backends/host/check/shadow.h \
	backends/host/check/sync.c backends/host/check/sync.h \
	backends/host/check/wording.c backends/host/check/wording.h \
	backends/host/check/worker.c backends/host/check/worker.h \
	backends/host/checking.c backends/host/checking.h \
	backends/host/compile/compiler.c backends/host/compile/compiler.h \
	backends/host/compile/sources.c backends/host/compile/sources.h \
	backends/host/device.c backends/host/device.h \
	backends/host/event.c backends/host/event.h \
	backends/host/executor.c backends/host/executor.h \
	backends/host/fiber.c backends/host/fiber.h \
	backends/host/graph.c backends/host/graph.h \
	backends/host/grid.c backends/host/grid.h \
	backends/host/launch.c backends/host/launch.h \
	backends/host/loader.c backends/host/loader.h \
	backends/host/memory.c backends/host/memory.h \
	backends/host/module.c backends/host/module.h \
	backends/host/plugin.c \
	backends/host/stream.c backends/host/stream.h \
	backends/host/transfer.c backends/host/transfer.h \
	backends/host/workers.c backends/host/workers.h \
	$(HOST_FILES)

# What the plugin shares with gpuplex-host-pass, which compiles the device code of whole programs.
noinst_LTLIBRARIES += libgpxhostcompile.la
libgpxhostcompile_la_SOURCES = \
	backends/host/compile/checked.c backends/host/compile/checked.h \
	backends/host/compile/includes.c backends/host/compile/includes.h \
	backends/host/compile/job.c backends/host/compile/job.h \
	backends/host/compile/object.c backends/host/compile/object.h \
	backends/host/compile/toolchain.c backends/host/compile/toolchain.h \
	backends/host/compile/workspace.c backends/host/compile/workspace.h \
	backends/host/image/image.c backends/host/image/image.h \
	backends/host/image/target.c backends/host/image/target.h \
	backends/host/rewrite/arithmetic.c backends/host/rewrite/arithmetic.h \
	backends/host/rewrite/checks.c backends/host/rewrite/checks.h \
	backends/host/rewrite/convergence.c backends/host/rewrite/convergence.h \
	backends/host/rewrite/cut.c backends/host/rewrite/cut.h backends/host/rewrite/cutter.h \
	backends/host/rewrite/cut_calls.c backends/host/rewrite/cut_locals.c \
	backends/host/rewrite/cut_guards.c \
	backends/host/rewrite/cut_refusals.c \
	backends/host/rewrite/cut_regions.c backends/host/rewrite/cut_statements.c \
	backends/host/rewrite/declarations.c backends/host/rewrite/declarations.h \
	backends/host/rewrite/effects.c backends/host/rewrite/effects.h \
	backends/host/rewrite/function_arguments.c backends/host/rewrite/function_arguments.h \
	backends/host/rewrite/functions.c backends/host/rewrite/functions.h \
	backends/host/rewrite/global_index.c backends/host/rewrite/global_index.h \
	backends/host/rewrite/host_code.c backends/host/rewrite/host_code.h \
	backends/host/rewrite/kernels.c backends/host/rewrite/kernels.h \
	backends/host/rewrite/outline.c backends/host/rewrite/outline.h \
	backends/host/rewrite/own_name.c backends/host/rewrite/own_name.h \
	backends/host/rewrite/progress.c backends/host/rewrite/progress.h \
	backends/host/rewrite/prune.c backends/host/rewrite/prune.h \
	backends/host/rewrite/rewrite.c backends/host/rewrite/rewrite.h \
	backends/host/rewrite/statements.c backends/host/rewrite/statements.h \
	backends/host/rewrite/syntax.c backends/host/rewrite/syntax.h \
	backends/host/rewrite/tokens.c backends/host/rewrite/tokens.h \
	backends/host/rewrite/uses.c backends/host/rewrite/uses.h \
	backends/host/rewrite/variables.c backends/host/rewrite/variables.h \
	backends/host/rewrite/volatiles.c backends/host/rewrite/volatiles.h

plugin_PROGRAMS += gpuplex-host-pass
gpuplex_host_pass_LDADD = libgpxhostcompile.la libgpxplugin.la
gpuplex_host_pass_SOURCES = \
	backends/host/compile/ir.c backends/host/compile/ir.h \
	backends/host/compile/markers.c backends/host/compile/markers.h \
	backends/host/compile/pass_main.c \
	backends/host/compile/program.c backends/host/compile/program.h \
	core/base/llvm_text.c core/base/llvm_text.h

HOST_DIALECT = \
	backends/host/dialect/abi.h \
	backends/host/dialect/arithmetic.h \
	backends/host/dialect/cut.h \
	backends/host/dialect/cut_cub.h \
	backends/host/dialect/cut_groups.h \
	backends/host/dialect/cut_warps.h \
	backends/host/dialect/checks.h \
	backends/host/dialect/kernel.h \
	backends/host/dialect/lanes.h \
	backends/host/dialect/primitives.h \
	backends/host/dialect/qualifiers.h \
	backends/host/dialect/runtime.h \
	backends/host/dialect/threads.h
HEADER_TABLES += backends/host/dialect/headers.inc
EXTRA_DIST += $(HOST_DIALECT)
backends/host/dialect/headers.inc: $(HOST_DIALECT) build-aux/embed-headers.sh Makefile
	$(AM_V_GEN)$(EMBED_TABLE) $(HOST_DIALECT) >$@.tmp && mv $@.tmp $@

include t/check/local.mk
include t/dialect/local.mk
include t/host/local.mk

BENCHMARKS += bench/host_kernels
bench_host_kernels_SOURCES = bench/host_kernels.c bench/opencl.c bench/opencl.h
bench_host_kernels_LDADD = $(BENCH_LIBS)
EXTRA_DIST += bench/host_kernels.cl bench/host_kernels.cu
