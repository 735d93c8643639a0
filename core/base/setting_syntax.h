/* The syntax of settings' values. Each parser takes trimmed text, may put it in lower case, and
 * says whether it is good. */
#ifndef GPX_CORE_BASE_SETTING_SYNTAX_H
#define GPX_CORE_BASE_SETTING_SYNTAX_H

#include "core/base/util.h"

typedef bool gpxi_setting_parser(char *text, const char *accepted, uint64_t *number);

gpxi_setting_parser gpxi_parse_text, gpxi_parse_choice, gpxi_parse_flag, gpxi_parse_count,
    gpxi_parse_bytes, gpxi_parse_backend, gpxi_parse_specialize, gpxi_parse_checks;

/* The bits of GPUPLEX_CHECK's number. */
enum {
  GPXI_CHECK_BOUNDS = 1,
  GPXI_CHECK_RACES = 2,
  GPXI_CHECK_UNINITIALISED = 4,
  GPXI_CHECK_SYNC = 8,
  GPXI_CHECK_ALL = 15,
  GPXI_CHECK_CONTINUE = 16 /* waits do not return findings */
};

/* The number of GPUPLEX_SPECIALIZE. */
enum { GPXI_SPECIALIZE_OFF, GPXI_SPECIALIZE_MARKED, GPXI_SPECIALIZE_AUTO, GPXI_SPECIALIZE_LIST };

enum { GPXI_BACKEND_NAME_SIZE = 64 };

/* GPUPLEX_BACKEND's value, or gpx_device_open()'s. */
typedef struct gpxi_selector {
  char backend[GPXI_BACKEND_NAME_SIZE]; /* in lower case */
  bool by_local_rank;
  int ordinal;
} gpxi_selector;

bool gpxi_parse_selector(const char *text, gpxi_selector *selector);

/* Moves `*text` past leading blanks and returns its length without trailing ones. */
size_t gpxi_trim(const char **text, size_t length);

#endif
