/* What a plugin can tell about compiled code, with neither driver nor device. An image is aligned
 * to 16 bytes and followed by a NUL, and may be damaged in any way. */
#ifndef GPUPLEX_BACKEND_IMAGES_H
#define GPUPLEX_BACKEND_IMAGES_H

#include "../launch.h"
#include "compiler.h"

/* Compiling the source ranks between these. Add up to 999 for a closer match. */
enum {
  GPX_RANK_PORTABLE = 1000, /* the driver must compile it first */
  GPX_RANK_NATIVE = 3000
};

/* An image that has a variable of this name runs its kernels in warps of 32 lanes, whatever the
 * device's width. The core hides the variable from users. */
#define GPX_WARPS_OF_32_SYMBOL "__gpx_warps_of_32"

/* Takes an image's contents, copying them. */
typedef struct gpx_symbol_sink gpx_symbol_sink;
struct gpx_symbol_sink {
  size_t struct_size;
  gpx_status (*kernel)(gpx_symbol_sink *sink, const char *symbol, const gpx_param *params,
                       size_t count);
  /* Only variables that a kernel or the host could write: not string literals or the like. */
  gpx_status (*variable)(gpx_symbol_sink *sink, const char *symbol, size_t size);
};

/* Bits of gpx_compile_request.flags, which only a plugin with specialize() is given. */
#define GPX_COMPILE_TO_PORTABLE ((uint64_t)1 << 32) /* emit an image that specialize() accepts */
#define GPX_COMPILE_FROM_PORTABLE                                                                  \
  ((uint64_t)1 << 33) /* the source is what specialize() emitted                                   \
                       */

/* Bits of gpx_variant_request.flags. */
enum {
  /* The variant may be launched to overlap the kernel before it, and waits for that one first. A
   * backend whose overlapping launches need such a wait must have specialize(). */
  GPX_VARIANT_OVERLAP = 1 << 0,
  GPX_VARIANT_SMALL_GRID = 1 << 1 /* every launch is at most 2^30 threads wide along x */
};

/* A kernel, and what is known of its launches. The variant keeps its symbol and parameters. */
typedef struct gpx_variant_request {
  size_t struct_size;
  const char *target;
  const char *symbol;
  /* One, or the separately compiled parts of one program; neither aligned nor followed by a NUL. */
  const gpx_image *images;
  size_t image_count;
  const gpx_arg *args; /* for each parameter; a NULL `value` is not known */
  size_t arg_count;
  /* Bit N: argument N is the address of a device word that holds the pointer. It may be read
   * before the wait of an overlapping launch. */
  uint64_t indirect;
  uint32_t grid[3], block[3]; /* zeros if not known */
  uint32_t max_block_threads; /* 0 keeps the kernel's own bounds */
  uint32_t flags;
  /* The module's other images for this backend, among which may be the portable code that a lone
   * image was made from. */
  const gpx_image *alternatives;
  size_t alternative_count;
} gpx_variant_request;

/* Gives the address of a variable of the generic kernel, which must have that size. */
typedef gpx_status (*gpx_resolve_fn)(const char *symbol, size_t size, void **address, void *user);

typedef struct gpx_backend_images {
  size_t struct_size;
  /* How well `image` suits `target`. If it cannot run there, GPX_ERROR_INVALID_IMAGE with what it
   * is instead, as a phrase: "a cubin for sm_80". What passes must be safe to give the driver. */
  gpx_status (*rank)(gpx_image image, const char *target, uint32_t *rank);
  /* Reports the kernels and variables of an image that rank() accepted for `target`. */
  gpx_status (*reflect)(gpx_image image, const char *target, gpx_symbol_sink *sink);
  /* Optional: emits the variant as text for the plugin's compiler. If it cannot be sure to behave
   * as the kernel does, GPX_ERROR_UNSUPPORTED with the reason: "it makes an indirect call". */
  gpx_status (*specialize)(const gpx_variant_request *request, gpx_text_fn emit, void *user);
  /* Optional: changes a compiled variant in place so that it uses the generic kernel's variables.
   * Fails if that would leave it any of its own. Without this, a variant may have none. */
  gpx_status (*bind_variables)(void *image, size_t size, gpx_resolve_fn resolve, void *user);
} gpx_backend_images;

#endif
