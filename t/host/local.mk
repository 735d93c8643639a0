C_TESTS += t/host/compiling.t t/host/cutting.t t/host/idioms.t t/host/images.t \
	t/host/scheduling.t
t_host_cutting_t_SOURCES = t/host/cutting.c t/host/random_kernel.c t/host/random_kernel.h
t_host_idioms_t_SOURCES = t/host/idioms.c $(DIALECT_SUPPORT)
t_host_scheduling_t_SOURCES = t/host/scheduling.c $(DIALECT_SUPPORT)
SHELL_TESTS += t/host/observers.sh t/host/toolchain.sh t/host/variants.sh
EXTRA_DIST += t/host/first_image.bin t/host/first_image_64.bin t/host/first_image.cu \
	t/host/declarations.cu t/host/forms.cu t/host/lock_step.cu t/host/undefined.cu \
	t/host/cutting.cu t/host/scheduling.cu t/host/support.h
