check_LTLIBRARIES += t/program/libsupport.la
t_program_libsupport_la_SOURCES = \
	t/program/reference.c t/program/reference.h t/program/support.c t/program/support.h
T_PROGRAM_LIBS = t/program/libsupport.la $(LDADD)

C_TESTS += \
	t/program/builder.t t/program/maps.t t/program/operations.t t/program/passes.t \
	t/program/random.t t/program/text.t t/program/verifier.t
t_program_builder_t_LDADD = $(T_PROGRAM_LIBS)
t_program_maps_t_LDADD = $(T_PROGRAM_LIBS)
t_program_operations_t_LDADD = $(T_PROGRAM_LIBS)
t_program_passes_t_LDADD = $(T_PROGRAM_LIBS)
t_program_random_t_LDADD = $(T_PROGRAM_LIBS)
t_program_text_t_LDADD = $(T_PROGRAM_LIBS)
t_program_verifier_t_LDADD = $(T_PROGRAM_LIBS)
t_program_random_t_SOURCES = \
	t/program/generator.c t/program/generator.h t/program/generator_maps.c t/program/random.c

C_TESTS += t/program/random_passes.t
t_program_random_passes_t_SOURCES = \
	t/program/generator.c t/program/generator_maps.c \
	t/program/interpreter.c t/program/interpreter.h t/program/random_passes.c
t_program_random_passes_t_LDADD = t/program/libsupport.la $(T_INTERNAL_LIBS) -lm

C_TESTS += t/program/no_memory.t
t_program_no_memory_t_LDADD = $(T_INTERNAL_LIBS)
t_program_no_memory_t_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=reallocarray,--wrap=strdup,--wrap=vasprintf

SHELL_TESTS += t/program/numpy.sh t/program/run.sh
check_LTLIBRARIES += t/program/handlers.la
t_program_handlers_la_LIBADD = libgpuplex.la
t_program_handlers_la_LDFLAGS = -module -avoid-version -shared -rpath $(plugindir)
EXTRA_DIST += t/program/arrays t/program/round_trip.py t/program/stored

include t/program/fuzz/local.mk
