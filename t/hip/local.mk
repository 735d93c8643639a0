# These need no GPU and no simulator, and are part of `make check`.
if HAVE_HIP
C_TESTS += t/hip/compiler.t t/hip/images.t
SHELL_TESTS += t/hip/releases.sh t/hip/simulate.sh
endif
t_hip_compiler_t_SOURCES = t/hip/compiler.c backends/common/elf_file.c $(T_HIP_PLUGIN_FILES)
t_hip_compiler_t_CPPFLAGS = $(AM_CPPFLAGS)
t_hip_images_t_SOURCES = t/hip/images.c t/hip/bundler.c t/hip/bundler.h $(T_HIP_PLUGIN_FILES)
T_HIP_PLUGIN_FILES = t/hip/plugin.c t/hip/plugin.h

if HAVE_ROCBLAS_HEADER
check_LTLIBRARIES += t/hip/rocblas/libdeclarations.la
endif
t_hip_rocblas_libdeclarations_la_SOURCES = t/hip/rocblas/declarations.c
t_hip_rocblas_libdeclarations_la_CPPFLAGS = $(AM_CPPFLAGS) $(HIP_CPPFLAGS)

EXTRA_DIST += build-aux/check-hip.sh build-aux/simulate.sh t/hip/application.hip t/hip/kernels.cu \
	t/hip/release_stub.c t/hip/sim/run.sh t/hip/sim/setup.sh t/hip/spellings.cu

# The rest is built and run by build-aux/check-hip.sh. These test the plugin on the real runtime.
T_HIP_SIMULATED = t/hip/simulator.t t/hip/launch.t t/hip/modules.t t/hip/replay.t \
	t/hip/variants.t
# These need the stand-in rocBLAS or compile much, and are run like conformance programs.
T_HIP_MORE = t/hip/interpreter.t t/hip/blas.t t/hip/shipped.t
T_HIP_MODULES = t/hip/libamdsim.la t/hip/rocblas/stand_in.la
T_HIP_SHARED = -rpath $(abs_builddir)/t/hip -shared
T_HIP_LOG_FILES = t/hip/queue_log.c t/hip/queue_log.h
T_HIP_LOG_LIBS = t/hip/libamdsim.la $(LDADD)

EXTRA_PROGRAMS += $(T_HIP_SIMULATED) $(T_HIP_MORE)
EXTRA_LTLIBRARIES += $(T_HIP_MODULES) t/hip/libmachine.la
CLEANFILES += $(T_HIP_SIMULATED) $(T_HIP_MORE) $(T_HIP_MODULES) t/hip/libmachine.la

# The interpreter's loops over lanes are written to be vectorised, and must round as written.
t_hip_libmachine_la_SOURCES = \
	t/hip/machine/address.c t/hip/machine/atomic.c t/hip/machine/code.c t/hip/machine/code.h \
	t/hip/machine/compare.c t/hip/machine/control.c t/hip/machine/convert.c \
	t/hip/machine/decode.c t/hip/machine/float.c t/hip/machine/instruction.h \
	t/hip/machine/integer.c t/hip/machine/lanes.c t/hip/machine/machine.h t/hip/machine/matrix.c \
	t/hip/machine/memory.c t/hip/machine/memory.h t/hip/machine/numbers.h \
	t/hip/machine/operand.c t/hip/machine/operand.h t/hip/machine/packed.c t/hip/machine/run.c \
	t/hip/machine/scalar.c t/hip/machine/syntax.c t/hip/machine/syntax.h t/hip/machine/vector.c \
	t/hip/machine/vector.h t/hip/machine/wave.h
t_hip_libmachine_la_CPPFLAGS = $(AM_CPPFLAGS) $(HIP_CPPFLAGS)
t_hip_libmachine_la_CFLAGS = $(AM_CFLAGS) $(HIP_MACHINE_CFLAGS) -ftree-vectorize -ffp-contract=off \
	-fno-math-errno -fno-trapping-math

t_hip_libamdsim_la_SOURCES = $(HIP_CODE_OBJECT_FILES) backends/common/elf_file.c \
	t/hip/sim/amdsim.h t/hip/sim/builtin.c t/hip/sim/dispatch.c t/hip/sim/driver.c \
	t/hip/sim/drm/drm.h t/hip/sim/internal.h t/hip/sim/interpose.c t/hip/sim/memory.c \
	t/hip/sim/queue.c
t_hip_libamdsim_la_CPPFLAGS = $(AM_CPPFLAGS) $(HIP_CPPFLAGS) -I$(srcdir)/t/hip/sim
t_hip_libamdsim_la_LDFLAGS = $(T_HIP_SHARED) -avoid-version \
	-Wl,--version-script=$(srcdir)/t/hip/sim/amdsim.map
t_hip_libamdsim_la_LIBADD = t/hip/libmachine.la libgpxutil.la -lm
EXTRA_DIST += t/hip/sim/amdsim.map

t_hip_rocblas_stand_in_la_SOURCES = t/hip/rocblas/library.c t/hip/rocblas/multiply.c \
	t/hip/rocblas/kernel.c t/hip/rocblas/kernel.h t/hip/rocblas/rules.c t/hip/rocblas/stand_in.h
t_hip_rocblas_stand_in_la_CPPFLAGS = $(AM_CPPFLAGS) $(HIP_CPPFLAGS)
t_hip_rocblas_stand_in_la_LDFLAGS = $(T_HIP_SHARED) -module -avoid-version \
	-Wl,--version-script=$(srcdir)/t/hip/sim/amdsim.map
t_hip_rocblas_stand_in_la_LIBADD = t/hip/libamdsim.la libgpxutil.la -lm

t_hip_interpreter_t_SOURCES = t/hip/interpreter/cases.h t/hip/interpreter/instructions.c \
	t/hip/interpreter/main.c t/hip/interpreter/programs.c t/hip/interpreter/programs.h \
	t/hip/interpreter/stops.c
t_hip_interpreter_t_CFLAGS = $(AM_CFLAGS) -ffp-contract=off
EXTRA_DIST += t/hip/interpreter/kernels.cu
t_hip_blas_t_LDADD = $(T_GEMM_LIBS)
t_hip_simulator_t_SOURCES = t/hip/simulator.c $(T_HIP_LOG_FILES)
t_hip_simulator_t_LDADD = $(T_HIP_LOG_LIBS)
t_hip_launch_t_SOURCES = t/hip/launch.c $(T_HIP_LOG_FILES)
t_hip_launch_t_LDADD = $(T_HIP_LOG_LIBS)
t_hip_modules_t_SOURCES = t/hip/modules.c t/hip/bundler.c t/hip/bundler.h $(T_HIP_LOG_FILES)
t_hip_modules_t_LDADD = $(T_HIP_LOG_LIBS)
t_hip_replay_t_SOURCES = t/hip/replay.c $(T_HIP_LOG_FILES)
t_hip_replay_t_LDADD = $(T_HIP_LOG_LIBS)
t_hip_variants_t_SOURCES = t/hip/variants.c $(T_HIP_LOG_FILES)
t_hip_variants_t_LDADD = $(T_HIP_LOG_LIBS)

# check-hip.sh has clang compile the object, and names the runtime's folder in T_HIP_RUNTIME.
EXTRA_PROGRAMS += t/hip/intercept.t
CLEANFILES += t/hip/intercept.t
t_hip_intercept_t_SOURCES = t/hip/intercept.c $(T_HIP_LOG_FILES)
t_hip_intercept_t_LDADD = t/hip/clang/application.o libgpuplex-intercept.a $(T_HIP_LOG_LIBS) \
	-L$(T_HIP_RUNTIME) -lamdhip64
t_hip_intercept_t_LDFLAGS = -Wl,-rpath,$(T_HIP_RUNTIME) -Wl,--allow-shlib-undefined \
	-Wc,-Xlinker -Wc,@$(srcdir)/intercept/link-flags

# Every conformance program is run as machine code, but for those about speed or NVIDIA's images.
T_HIP_LEFT_OUT = t/core/nvcc_images.t t/core/soak.t t/gemm/tuner.t
T_HIP_CONFORMANCE = $(T_HIP_MORE) t/core/exit.t \
	$(filter-out $(T_HIP_LEFT_OUT) $(T_HIP_OFFLINE),$(T_SANITIZED))
T_HIP_OFFLINE = t/hip/compiler.t t/hip/images.t t/gemm/offline.t

.PHONY: hip-simulator hip-test-programs

hip-test-programs: hip-simulator $(T_HIP_SIMULATED) $(T_HIP_MORE)

if HAVE_HIP_SIMULATOR
hip-simulator: $(T_HIP_MODULES)
else
hip-simulator:
	@echo "The simulator needs the hip plugin and the headers of HSA, libdrm and Linux 6." \
	  "Install libamdhip64-dev, libhsa-runtime-dev and libdrm-dev, and configure again." >&2
	@false
endif
