check_LTLIBRARIES += t/gemm/libtrial.la t/gemm/libsamples.la
t_gemm_libtrial_la_SOURCES = t/gemm/trial.c t/gemm/trial.h
t_gemm_libsamples_la_SOURCES = t/gemm/samples.c t/gemm/samples.h
T_GEMM_LIBS = t/gemm/libtrial.la $(LDADD)
T_GEMM_INTERNAL_LIBS = t/gemm/libsamples.la t/gemm/libtrial.la $(T_INTERNAL_LIBS)

C_TESTS += \
	t/gemm/capture.t \
	t/gemm/host.t \
	t/gemm/offline.t \
	t/gemm/plans.t \
	t/gemm/refusals.t \
	t/gemm/results.t \
	t/gemm/stored.t \
	t/gemm/strategies.t \
	t/gemm/tuner.t
SHELL_TESTS += t/gemm/commands.sh
EXTRA_DIST += t/gemm/stored
check_PROGRAMS += t/gemm/digest
t_gemm_capture_t_LDADD = $(T_GEMM_INTERNAL_LIBS)
t_gemm_digest_LDADD = $(T_GEMM_LIBS)
t_gemm_host_t_LDADD = $(T_GEMM_LIBS)
t_gemm_offline_t_LDADD = $(T_GEMM_INTERNAL_LIBS)
t_gemm_plans_t_LDADD = $(T_GEMM_INTERNAL_LIBS)
t_gemm_refusals_t_LDADD = $(T_GEMM_LIBS)
t_gemm_results_t_LDADD = $(T_GEMM_LIBS)
t_gemm_stored_t_LDADD = $(T_GEMM_INTERNAL_LIBS)
t_gemm_strategies_t_LDADD = $(T_GEMM_INTERNAL_LIBS)
t_gemm_tuner_t_LDADD = $(T_GEMM_INTERNAL_LIBS)
