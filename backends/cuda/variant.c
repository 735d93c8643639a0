#include "backends/cuda/variant.h"

#include <stdlib.h>

#include "backends/common/elf_file.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/fatbin.h"
#include "backends/cuda/ptx.h"
#include "backends/cuda/ptx_rewrite.h"

/* Replaces a cubin's entry by that of the PTX that it was made from. PTX for another architecture
 * saw another __CUDA_ARCH__, and may be different code. */
static gpx_status find_source(gpx_image fatbin, fatbin_entry *entry) {
  gpxi_buffer cubin = {0};
  cuda_arch arch = {0};
  gpx_status status = fatbin_unpack(entry, &cubin);
  if (status == GPX_OK) status = cubin_source_arch((gpx_image){cubin.data, cubin.size}, &arch);
  gpxi_buffer_free(&cubin);
  if (entry->arch.suffix[0]) arch.suffix[0] = entry->arch.suffix[0];
  if (status != GPX_OK || fatbin_find_ptx(fatbin, arch, entry)) return status;
  return gpx_fail(GPX_ERROR_UNSUPPORTED,
                  "its fat binary has no PTX for compute_%u%s; add -gencode "
                  "arch=compute_%u%s,code=compute_%u%s",
                  ARCH_ARGS(arch), ARCH_ARGS(arch), ARCH_ARGS(arch));
}

/* The same for a cubin that came with PTX as an image of its own. */
static gpx_status find_alternative(const gpx_variant_request *request, gpx_image *image) {
  cuda_arch source, arch;
  GPXI_TRY(cubin_source_arch(*image, &source));
  size_t found = 0;
  for (size_t i = 0; i < request->alternative_count; i++) {
    gpx_image other = request->alternatives[i];
    if (!ptx_has_magic(other) || ptx_arch(other, &arch) != GPX_OK || arch.number != source.number ||
        arch.suffix[0] != source.suffix[0])
      continue;
    *image = other;
    found++;
  }
  if (found == 1) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNSUPPORTED,
                  "its image has no PTX, and its module has %s for " ARCH_FORMAT,
                  found ? "several" : "none", ARCH_ARGS(source));
}

static gpx_status read_ptx(const gpx_variant_request *request, gpx_image image, cuda_arch device,
                           ptx_unit *unit) {
  fatbin_entry entry = {.kind = FATBIN_PTX, .stored = image, .options = {"", 0}};
  if (fatbin_has_magic(image)) {
    GPXI_TRY(fatbin_find(image, device, &entry));
    if (entry.kind == FATBIN_CUBIN) GPXI_TRY(find_source(image, &entry));
  } else if (elf_has_magic(image) && request->alternative_count) {
    GPXI_TRY(find_alternative(request, &entry.stored));
  } else if (!ptx_has_magic(image)) {
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "its image has no PTX");
  }
  unit->options = ptx_text(entry.options);
  if (memchr(entry.options.data, '\n', entry.options.size))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "its assembler options are not understood");
  return fatbin_unpack(&entry, &unit->text);
}

/* Parts without PTX are passed over, as the kernel may need nothing of theirs. */
static gpx_status read_units(const gpx_variant_request *request, ptx_program *program) {
  cuda_arch device;
  GPXI_TRY(arch_of_target(request->target, &device));
  program->units = calloc(request->image_count, sizeof *program->units);
  if (!program->units) return gpxi_no_memory();
  program->unit_count = request->image_count;
  gpx_status failure = GPX_OK;
  size_t found = 0;
  for (size_t i = 0; i < request->image_count; i++) {
    gpx_status status = read_ptx(request, request->images[i], device, &program->units[i]);
    if (status == GPX_OK) found++;
    else if (status == GPX_ERROR_UNSUPPORTED) failure = status;
    else if (status == GPX_ERROR_OUT_OF_MEMORY || request->image_count == 1) return status;
    else gpxi_buffer_free(&program->units[i].text);
  }
  return found ? GPX_OK : failure;
}

gpx_status variant_write(const gpx_variant_request *request, gpx_text_fn emit, void *user) {
  ptx_program program = {0};
  gpxi_buffer text = {0};
  gpx_status status = read_units(request, &program);
  if (status == GPX_OK) status = ptx_program_link(&program, request->symbol);
  if (status == GPX_OK) {
    gpxi_buffer_printf(&text, PTXAS_OPTIONS " %.*s\n",
                       PTX_SPAN_ARGS(program.kernel->unit->options));
    /* The text is the disk cache's key. */
    status = assembler_add_identity(&text);
  }
  if (status == GPX_OK) status = ptx_rewrite(&program, request, &text);
  if (status == GPX_OK) status = emit(text.data, user);
  gpxi_buffer_free(&text);
  ptx_program_free(&program);
  return status;
}
