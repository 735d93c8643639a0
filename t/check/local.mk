C_TESTS += t/check/bugs.t t/check/memory.t t/check/random.t t/check/streams.t
t_check_bugs_t_SOURCES = t/check/bugs.c $(DIALECT_SUPPORT)
t_check_random_t_SOURCES = t/check/random.c t/host/random_kernel.c t/host/random_kernel.h
SHELL_TESTS += t/check/aarch64.sh t/check/clean.sh t/check/settings.sh
if CAN_RUN_CC
SHELL_TESTS += t/check/programs.sh
endif
EXTRA_DIST += t/check/bugs t/check/compare.sh t/check/programs.sh t/check/random.cu t/check/streams.cu \
	t/check/support.h
