/* Where clang and gpuplex's own parts are. */
#ifndef GPX_FRONTENDS_CUDA_CC_TOOLCHAIN_H
#define GPX_FRONTENDS_CUDA_CC_TOOLCHAIN_H

#include "frontends/cuda/cc/options.h"

typedef struct cc_toolchain {
  const char *clang;            /* clang++ */
  const char *host_compiler;    /* for plain C and C++ and for the link: -ccbin, or clang */
  const char *libraries;        /* the folder of libgpuplex-cudart */
  gpxi_strings wrapper_options; /* what an MPI compiler given to -ccbin adds for headers */
  const char *headers;
  const char *host_pass; /* the program that compiles kernels for the CPU */
  /* These are set when their backend is first asked for. */
  const char *libdevice, *ptxas, *amd_libraries;
} cc_toolchain;

gpx_status cc_toolchain_find(cc_toolchain *tools, const cc_options *options);

/* The first existing path that is one of `roots` followed by one of `endings`, or NULL. Both are
 * separated by blanks, and a root "$NAME" is that variable. A `chosen` root replaces them all. */
const char *cc_search(const char *chosen, const char *roots, const char *endings);

/* The folder of a file, after following links. */
const char *cc_real_folder(const char *path);

#endif
