#include "t/cc/prebuilt.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "frontends/cuda/binaries/bundle.h"

enum { MOST_IMAGES = 16 };

const char *prebuilt_folder(void) { return getenv("T_PREBUILT"); }

/* In an object, the bundle follows its size. */
static gpx_module *module_from_object(const char *path) {
  size_t size = 0, count = 0;
  const char *object = t_read_file(path, &size), *source;
  const char *bundle = memmem(object, size, "GPXBUNDL", strlen("GPXBUNDL"));
  REQUIRE(bundle);
  memcpy(&size, bundle - sizeof size, sizeof size);
  gpxi_reader entries;
  OK(bundle_open(bundle, size, &source, &entries));
  gpx_image images[MOST_IMAGES];
  for (bundle_entry entry; count < MOST_IMAGES && bundle_next(&entries, &entry);)
    if (entry.kind == BUNDLE_IMAGE) images[count++] = (gpx_image){entry.data, entry.size};
  gpx_module *module = NULL;
  OK(gpx_module_from_images(images, count, &module));
  return t_keep_module(module);
}

/* gpuplex-cc has no headers but its own, so the option that asks for those needs no new object. */
static const char *words_of(const gpx_module_options *options) {
  const char *words = "";
  for (size_t i = 0; options && i < options->option_count; i++)
    if (strcmp(options->options[i], "-DGPX_OWN_HEADERS") != 0)
      words = t_format("%s %s", words, options->options[i]);
  return words;
}

gpx_module *prebuilt_module(const char *path, const gpx_module_options *options) {
  const char *words = words_of(options);
  const char *object = t_format("%s%s%s.o", prebuilt_folder(), strrchr(path, '/'), words);
  if (access(object, F_OK) != 0) {
    const char *folder = options && options->include_dir_count ? options->include_dirs[0] : ".";
    REQUIRE(getenv("T_CC") && setenv("T_FILE", path, 1) == 0 &&
            setenv("T_OBJECT", object, 1) == 0 && setenv("T_FOLDER", folder, 1) == 0);
    const char *command = t_format("%s -w -c \"$T_FILE\" -o \"$T_OBJECT\" -I\"$T_FOLDER\" %s >&2",
                                   getenv("T_CC"), words);
    REQUIRE(system(command) == 0); /* NOLINT(cert-env33-c) */
  }
  return module_from_object(object);
}
