/* NumPy's .npy files, versions 1 to 3. */
#ifndef GPX_TOOLS_RUN_NPY_H
#define GPX_TOOLS_RUN_NPY_H

#include "core/base/buffer.h"
#include "gpuplex/types.h"

enum { NPY_MAX_RANK = 64 }; /* NumPy's own limit */

/* An element as NumPy describes it: "<f4" has the kind 'f' and the size 4. */
typedef struct npy_element {
  char kind;
  size_t size;
} npy_element;

typedef struct npy_array {
  npy_element element;
  size_t rank;
  uint64_t dims[NPY_MAX_RANK];
  char *data; /* row-major, in this machine's byte order, at no particular alignment */
  size_t bytes;
} npy_array;

/* Reads `file`, putting its elements in order where they are: `array->data` points into it.
 * Errors call the file `name`. */
gpx_status npy_parse(const char *name, char *file, size_t size, npy_array *array);

/* Reads the file at `path`, which may be a pipe, into the empty `file` and parses it. */
gpx_status npy_read(const char *path, gpxi_buffer *file, npy_array *array);

/* Adds what precedes the data in a file. Ignores `data` and `bytes`. */
void npy_write_header(gpxi_buffer *out, const npy_array *array);

/* NumPy has no bf16. Its bits travel as 2-byte voids, which is how ml_dtypes saves it, or as
 * uint16. */
npy_element npy_element_for(gpx_type type);
bool npy_element_holds(npy_element element, gpx_type type);

/* Adds NumPy's name for the element, such as "float32". */
void npy_add_element_name(gpxi_buffer *out, npy_element element);

#endif
