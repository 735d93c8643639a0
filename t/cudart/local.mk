EXTRA_DIST += \
	t/cudart/beside.cu t/cudart/blas.cu t/cudart/check.h t/cudart/graphs.cu t/cudart/hip.hip \
	t/cudart/names.sh t/cudart/neighbour.c t/cudart/nvcc.sh t/cudart/plain.c t/cudart/process.cu \
	t/cudart/programs.sh t/cudart/runtime.cu bench/cudart_calls.cu
if CAN_RUN_CC
SHELL_TESTS += t/cudart/names.sh t/cudart/programs.sh
endif

# Runs the same programs with NVIDIA's compiler and runtime, on an NVIDIA GPU.
.PHONY: check-cudart-nvcc
check-cudart-nvcc:
	NVCC='$(NVCC)' $(SHELL) $(srcdir)/t/cudart/nvcc.sh
