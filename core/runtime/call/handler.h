/* The registry of handlers and of the ids of user data. */
#ifndef GPX_CORE_RUNTIME_CALL_HANDLER_H
#define GPX_CORE_RUNTIME_CALL_HANDLER_H

#include "core/base/util.h"
#include "gpuplex/call.h"

enum { GPXI_FIRST_USER_DATA = 16 }; /* the ids below are the library's */

/* Every id given out so far is below this. */
size_t gpxi_data_id_count(void);

/* In order of name. */
enum {
  GPXI_BUILTIN_COPY,
  GPXI_BUILTIN_FILL,
  GPXI_BUILTIN_GEMM,
  GPXI_BUILTIN_LAUNCH,
  GPXI_BUILTINS
};
extern const gpx_handler_desc gpxi_builtins[GPXI_BUILTINS];

static inline bool gpxi_is_builtin(const gpx_handler_desc *handler) {
  return (uintptr_t)handler - (uintptr_t)gpxi_builtins < sizeof gpxi_builtins;
}

/* Checks a call's arguments, of which only the types, accesses and ranks count, and attributes. */
gpx_status gpxi_signature_check(const gpx_handler_desc *handler, const gpx_call *call);
gpx_status gpxi_signature_check_thunk(const gpx_handler_desc *handler, const gpx_thunk *thunk);

/* What the thunks and the built-in handlers have in common. */
gpx_status gpxi_queue_copy(gpx_stream *stream, const gpx_call_arg *to, const gpx_call_arg *from);
gpx_status gpxi_queue_fill(gpx_stream *stream, const gpx_call_arg *to, const gpx_call_arg *value);

#endif
