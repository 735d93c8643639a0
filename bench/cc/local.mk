BENCHMARKS += bench/cc/cc
bench_cc_cc_LDADD = $(BENCH_LIBS)

BENCH_CC_NAMES = \
	bench/cc/bilateral bench/cc/cg bench/cc/cnn bench/cc/kmeans \
	bench/cc/nbody bench/cc/options bench/cc/sort bench/cc/wave
BENCH_CC_BASELINES = $(BENCH_CC_NAMES:=-nvcc)
EXTRA_DIST += $(BENCH_CC_NAMES:=.cu) bench/cc/common.h
CLEANFILES += $(BENCH_CC_NAMES) $(BENCH_CC_BASELINES)

if HAVE_NVCC
BENCH_INPUTS += $(BENCH_CC_BASELINES)
$(BENCH_CC_BASELINES): %-nvcc: %.cu bench/cc/common.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) $(NVCC_FLAGS) $< -o $@
endif

# `make bench-cc-programs` builds them for a machine that has no clang: see docs/benchmarks.md.
.PHONY: bench-cc-programs
bench-cc-programs: $(BENCH_CC_NAMES)
if CAN_RUN_CC
if HAVE_NVCC
BENCH_INPUTS += $(BENCH_CC_NAMES)
endif
$(BENCH_CC_NAMES): %: %.cu bench/cc/common.h $(GPUPLEX_CC_INPUTS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPUPLEX_CC) -O3 --target cuda:sm_$(NVCC_ARCH) $< -o $@
endif
