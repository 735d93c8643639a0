PREBUILT_SUPPORT = t/cc/prebuilt.c t/cc/prebuilt.h frontends/cuda/binaries/bundle.c

C_TESTS += t/cc/bundle.t
t_cc_bundle_t_SOURCES = t/cc/bundle.c frontends/cuda/binaries/bundle.c
EXTRA_DIST += t/cc/first_bundle.bin

CC_TESTS = t/cc/command.sh t/cc/dialect.sh t/cc/host.sh t/cc/programs.sh
if CAN_RUN_CC
SHELL_TESTS += $(CC_TESTS)
endif
EXTRA_DIST += $(CC_TESTS) t/cc/support.sh t/cc/cmake t/cc/parts t/cc/system \
	t/cc/host_behaviour.cu t/cc/host_code.cu t/cc/host_templates.cu t/cc/in_hip.cpp \
	t/cc/language.cu t/cc/layouts.cu t/cc/nvcc_forms.cu
