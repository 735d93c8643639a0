api_HEADERS += include/gpuplex/builder.h include/gpuplex/program.h

libgpxcore_la_SOURCES += \
	core/program/ir/build_nodes.c \
	core/program/ir/build_ops.c \
	core/program/ir/builder.c core/program/ir/builder.h \
	core/program/ir/entry.c \
	core/program/ir/functions.c \
	core/program/ir/functions.def \
	core/program/ir/functions.h \
	core/program/ir/ir.h \
	core/program/ir/number.c core/program/ir/number.h \
	core/program/ir/program.c \
	core/program/ir/source.c core/program/ir/source.h \
	core/program/passes/analyze_integers.c \
	core/program/passes/analyze_values.c \
	core/program/passes/analyze_views.c \
	core/program/passes/drop_dead_work.c \
	core/program/passes/emit_kernels.c \
	core/program/passes/epilogue.c core/program/passes/epilogue.h \
	core/program/passes/fold_epilogues.c \
	core/program/passes/fuse_maps.c \
	core/program/passes/legalize.c \
	core/program/passes/liveness.c \
	core/program/passes/lowering.h \
	core/program/passes/messages.c \
	core/program/passes/pack_temporaries.c \
	core/program/passes/set_entry_point.c \
	core/program/passes/thunks.c \
	core/program/passes/verify.c \
	core/program/passes/verify_flow.c \
	core/program/passes/verify_gemm.c \
	core/program/passes/zero_temporaries.c \
	core/program/text/lexer.c core/program/text/lexer.h \
	core/program/text/parse.c \
	core/program/text/parse_expressions.c \
	core/program/text/parse_operations.c \
	core/program/text/parse_tokens.c \
	core/program/text/parser.h \
	core/program/text/print.c core/program/text/print.h \
	core/program/lower.c core/program/lower.h

# The command reads its numbers as programs do.
noinst_LTLIBRARIES += libgpxnumber.la
libgpxnumber_la_SOURCES = core/program/ir/number.c core/base/element.c
libgpxnumber_la_LIBADD = -lm
tools_gpuplex_LDADD += libgpxnumber.la
tools_gpuplex_SOURCES += \
	tools/run/arguments.c tools/run/arguments.h tools/run/inputs.c \
	tools/run/npy.c tools/run/npy.h tools/run/run.c tools/run/transfer.c

include t/program/local.mk
include examples/programs/local.mk

BENCHMARKS += bench/fusion bench/lowering
bench_fusion_LDADD = $(BENCH_LIBS)
bench_lowering_LDADD = $(BENCH_LIBS)
EXTRA_DIST += bench/fusion.cu
