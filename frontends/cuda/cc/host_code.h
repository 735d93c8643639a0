/* The pass over a source's host code, and the object that it ends in. */
#ifndef GPX_FRONTENDS_CUDA_CC_HOST_CODE_H
#define GPX_FRONTENDS_CUDA_CC_HOST_CODE_H

#include "frontends/cuda/cc/pass.h"

/* Compiles to assembly, so that it need not wait for the device code. */
gpx_status cc_host_code_compile(cc_pass *pass, gpxi_buffer *assembly);
gpx_status cc_host_code_preprocess(cc_pass *pass, const char *output);

/* Whether the source has a kernel or a device variable. */
bool cc_host_code_needs_bundle(const gpxi_buffer *assembly);

/* Assembles it, with a bundle of `entries` if it needs one. */
gpx_status cc_host_code_finish(cc_pass *pass, const gpxi_buffer *assembly,
                               const gpxi_buffer *entries, const char *object);

/* Compiles or preprocesses a source that is plain C, C++ or assembly. */
gpx_status cc_plain_compile(cc_pass *pass, const char *output);

#endif
