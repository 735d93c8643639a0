/* What the preprocessor has read, as its output shows. */
#ifndef GPX_BACKENDS_HOST_COMPILE_INCLUDES_H
#define GPX_BACKENDS_HOST_COMPILE_INCLUDES_H

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

/* Makes g++ and clang++ print the folders that they search. */
#define INCLUDES_LIST_FLAG "-Wp,-v"

/* Starts as {0}. All paths are absolute, and none is in the workspace. */
typedef struct includes {
  gpxi_strings folders, files;
} includes;

/* Takes that list of folders out of the preprocessor's `log`, and keeps the compiler's own. */
void includes_take_folders(includes *found, const gpx_compile_request *request, gpxi_buffer *log);

/* Lists the files in the line markers of `preprocessed`.
 *
 * A header in memory must come before any file of its name, but a compiler first looks beside the
 * file that includes it, and cannot be told otherwise. If it found another text there, this fails.
 */
gpx_status includes_list_files(includes *found, const gpx_compile_request *request,
                               const char *preprocessed);

/* Tells the cache what the result depends on. */
gpx_status includes_report(const includes *found, gpx_compile_sink *sink);
void includes_free(includes *found);

#endif
