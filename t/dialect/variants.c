#include "t/dialect/variants.h"

#include <string.h>

static void check_variant(const t_fixture *t, variant_launch launch, const char *lanes,
                          const char *headers) {
  const char *words[3] = {lanes};
  gpx_module_options options = {.struct_size = sizeof options, .options = words, .option_count = 1};
  if (headers) words[options.option_count++] = headers;
  if (launch.option) words[options.option_count++] = launch.option;

  size_t bytes = SCRATCH_WORDS * sizeof(uint32_t);
  self_check check = {.t = t,
                      .file = t_format("%s (%s %s)", launch.file, lanes, headers ? headers : ""),
                      .module = self_check_module(launch.file, &options),
                      .scratch = t_upload(t, t_malloc(bytes), bytes),
                      .launch_flags = launch.flags};
  CHECK(self_check_launch(&check, launch.kernel, launch.dims) > 0);
}

void check_variants(const t_fixture *t, variant_launch launch) {
  check_variant(t, launch, "-DLANES=32", NULL);
  if (strcmp(t->backend, "cuda") == 0) check_variant(t, launch, "-DLANES=32", "-DGPX_OWN_HEADERS");
  if (t->info->warp_size != 32 && launch.dims.block[0] > 1)
    check_variant(t, launch, "-DLANES=GPX_WARP_SIZE", NULL);
}
