/* What the preprocessor has read, as its output shows. */
#ifndef GPX_BACKENDS_HOST_COMPILE_INCLUDES_H
#define GPX_BACKENDS_HOST_COMPILE_INCLUDES_H

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

/* The dialect has its own C and C++ headers, which the system's would clash with. So of the
 * compiler's folders only the one for locally installed headers is searched. The last flag makes
 * the compiler print its list of folders. */
#define INCLUDES_FLAGS "-nostdinc -idirafter /usr/local/include -Wp,-v"

/* Starts as {0}. All paths are absolute, and none is in the workspace. */
typedef struct includes {
  gpxi_strings folders, files;
} includes;

/* Takes that list of folders out of the preprocessor's `log`, and keeps the compiler's own. */
void includes_take_folders(includes *found, const gpx_compile_request *request, gpxi_buffer *log);

/* Lists the files in the line markers of `preprocessed`, and refuses those of NVIDIA's toolkit.
 *
 * A header in memory must come before any file of its name, but a compiler first looks beside the
 * file that includes it, and cannot be told otherwise. If it found another text there, this fails.
 */
gpx_status includes_list_files(includes *found, const gpx_compile_request *request,
                               const char *preprocessed);

/* Gives GPX_ERROR_COMPILE for a preprocessor that has failed with this log. */
gpx_status includes_explain_failure(const char *log);

/* Tells the cache what the result depends on. */
gpx_status includes_report(const includes *found, gpx_compile_sink *sink);
void includes_free(includes *found);

/* Reads the character at `*next` in a string literal, and leaves `*next` at its last byte. */
char includes_unescape(const char **next);

#endif
