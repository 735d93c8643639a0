#include "frontends/cuda/cc/blas_kernels.h"

#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/targets.h"
#include "frontends/cuda/cc/unit.h"

static bool mentions(const gpxi_buffer *file, const char *symbol) {
  return file->size && memmem(file->data, file->size, symbol, strlen(symbol));
}

/* The host pass would take a file among gpuplex's headers for a part of the dialect. */
static gpx_status copy_source(const cc_build *build, const char *path) {
  gpxi_buffer text = {0};
  gpx_status status = gpxi_file_read(
      cc_text("%s/gpuplex/cudart/blas_kernels.cu", build->tools.headers), SIZE_MAX, &text);
  if (status == GPX_OK) status = cc_write(path, &text);
  gpxi_buffer_free(&text);
  return status;
}

/* None of the user's options applies, since some would change the results. */
static gpx_status compile(const cc_build *build, const char *object) {
  const cc_input source = {cc_temporary("-blas_kernels.cu"), CC_CUDA, "the program's BLAS"};
  GPXI_TRY(copy_source(build, source.word));
  cc_build own = *build;
  own.options = (cc_options){.goal = CC_COMPILE, .standard = "c++17"};
  cc_add_words(&own.options.host, "-O2 -fPIC");
  gpxi_buffer no_rules = {0};
  gpx_status status = cc_compile(&own, source, object, object, &no_rules);
  gpxi_strings_free(&own.options.host);
  return status;
}

gpx_status cc_blas_kernels(cc_build *build, const char *linked, const char **object) {
  gpxi_buffer file = {0};
  gpx_status status = gpxi_file_read(linked, SIZE_MAX, &file);
  bool lacks_them =
      mentions(&file, "gpuplex_cublas") && !mentions(&file, "gpuplex_blas_add_kernels");
  gpxi_buffer_free(&file);
  *object = NULL;
  if (status != GPX_OK || !lacks_them) return status;
  GPXI_TRY(cc_choose_targets(build));
  *object = cc_temporary("-blas_kernels.o");
  return compile(build, *object);
}
