/* What rtc.c needs of the vendor's folder, to compile with NVRTC or hiprtc. */
#ifndef GPX_BACKENDS_GPU_RTC_VENDOR_H
#define GPX_BACKENDS_GPU_RTC_VENDOR_H

#include "backends/gpu/rtc_api.h"
#include "dialect/compile.h"

/* Where the compiler is told that the source is, unless vendor.h says otherwise. */
#ifndef RTC_FOLDER
#define RTC_FOLDER ""
#endif
#define RTC_FILE_NAME RTC_FOLDER "gpuplex_source.cu"

/* Binds rtc_symbols. */
vendor_library *rtc_library(void);

/* The backend's layer of the dialect; ends with a NULL name. */
extern const gpx_header rtc_backend_headers[];

gpx_status rtc_resolve_target(const char *given, gpx_text_fn emit, void *user);

/* Adds what else results depend on than the library at `path`, without loading it. */
gpx_status rtc_add_identity(const char *path, gpxi_buffer *identity);

/* Fills in all but `attempt`. May refuse the request. */
gpx_status rtc_describe_target(const gpx_compile_request *request, dialect_target *target);

/* Calls `attempt`, and does so again with another form of the request if that may mend an error. */
gpx_status rtc_persist(dialect_attempt attempt, const gpx_compile_request *request,
                       gpx_compile_sink *sink);

/* Adds the folders of the vendor's own headers that the compiler is to search. */
gpx_status rtc_add_toolkit_folders(gpxi_strings *folders);

/* Adds the folders that the compiler searches without being told to. */
void rtc_add_implicit_folders(gpxi_strings *folders);

/* Adds the options for the request's target and flags. They come before the request's own. */
void rtc_add_options(const gpx_compile_request *request, gpxi_strings *options);

/* Adds whatever has to follow the user's source. */
void rtc_finish_source(const gpx_compile_request *request, gpxi_buffer *source);

/* Compiles the job's program, and passes its instances, its image and what is known of its
 * parameters to the job's sink. */
gpx_status rtc_build(const rtc_job *job);

/* Where vendor.h defines RTC_HAS_PORTABLE_CODE: compiles what the images' specialize() puts out. */
gpx_status rtc_assemble(const gpx_compile_request *request, gpx_compile_sink *sink);

#endif
