/* The run-time compiler. NVRTC and hiprtc have the same calls, listed in the vendor's "rtc.def". */
#ifndef GPX_BACKENDS_GPU_RTC_H
#define GPX_BACKENDS_GPU_RTC_H

#include "backends/gpu/gpu.h"
#include "core/base/strings.h"

extern struct rtc_functions {
#define SYMBOL(member, name, optional) __typeof__(name) *(member);
#include "rtc.def"
#undef SYMBOL
} rtc;

extern const library_symbol rtc_symbols[];
enum { RTC_SYMBOLS = sizeof rtc / sizeof(void (*)(void)) };

extern const gpx_backend_compiler rtc_compiler;

gpx_status rtc_check(rtc_result result, const char *doing);

/* Fetches a result that the compiler hands out by one call for its size and one for its bytes. */
gpx_status rtc_fetch(rtc_program program, rtc_result (*get_size)(rtc_program, size_t *),
                     rtc_result (*get)(rtc_program, char *), gpxi_buffer *out);

bool rtc_has_option(const gpx_compile_request *request, const char *prefix);

/* Stand-ins for the C library's headers, which neither compiler has; ends with a NULL name. */
extern const gpx_header rtc_standard_headers[];

/* From the vendor's folder. */

/* Where the compiler is told that the source is, unless vendor.h says otherwise. */
#ifndef RTC_FOLDER
#define RTC_FOLDER ""
#endif
#define RTC_FILE_NAME RTC_FOLDER "gpuplex_source.cu"

/* Binds rtc_symbols. */
vendor_library *rtc_library(void);

/* The dialect's headers, which come before the standard ones; ends with a NULL name. Every source
 * is compiled as if it began by including RTC_PRELUDE. */
extern const gpx_header rtc_dialect_headers[];
#define RTC_PRELUDE "gpuplex_prelude.h"

gpx_status rtc_resolve_target(const char *given, gpx_text_fn emit, void *user);

/* Adds what else results depend on than the library at `path`, without loading it. */
gpx_status rtc_add_identity(const char *path, gpxi_buffer *identity);

/* Adds the options for the request's target and flags, and the compiler's own include folders.
 * They come after the request's folders and before its options. May refuse the request. */
gpx_status rtc_add_options(const gpx_compile_request *request, gpxi_strings *options);

/* Takes out of the compiler's log what means nothing to the user. */
void rtc_tidy_log(gpxi_buffer *log);

/* Passes the compiled program's image, and what is known of its parameters, to `sink`. */
gpx_status rtc_emit(rtc_program program, gpx_compile_sink *sink);

/* Where vendor.h defines RTC_HAS_PORTABLE_CODE: what the images' specialize() takes in, and
 * compiling what it puts out. */
gpx_status rtc_emit_portable(rtc_program program, gpx_compile_sink *sink);
gpx_status rtc_assemble(const gpx_compile_request *request, gpx_compile_sink *sink);

#endif
