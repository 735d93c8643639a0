C_TESTS += t/dialect/language.t t/dialect/numbers.t t/dialect/threads.t t/dialect/warps.t
DIALECT_SUPPORT = t/dialect/support.c t/dialect/support.h $(PREBUILT_SUPPORT)
t_dialect_language_t_SOURCES = t/dialect/language.c $(DIALECT_SUPPORT)
t_dialect_numbers_t_SOURCES = t/dialect/numbers.c $(DIALECT_SUPPORT)
t_dialect_threads_t_SOURCES = t/dialect/threads.c $(DIALECT_SUPPORT)
t_dialect_warps_t_SOURCES = t/dialect/warps.c $(DIALECT_SUPPORT)

C_TESTS += t/dialect/headers.t t/dialect/messages.t t/dialect/sources.t
t_dialect_messages_t_SOURCES = t/dialect/messages.c
t_dialect_sources_t_SOURCES = t/dialect/sources.c $(DIALECT_SUPPORT)
t_dialect_headers_t_SOURCES = t/dialect/headers.c
t_dialect_headers_t_LDADD = libgpxdialect.la $(LDADD)
EXTRA_DIST += t/dialect/names
