/* What -rdc asks for beyond linking each file's device code by itself. */
#ifndef GPX_FRONTENDS_CUDA_CC_RELOCATABLE_H
#define GPX_FRONTENDS_CUDA_CC_RELOCATABLE_H

#include "frontends/cuda/cc/pass.h"

/* A name that another file defines already fails to link. This refuses the two things that would
 * link and then behave otherwise than under nvcc: variables that each file defines and all should
 * share, and calls through pointers, which may come from another file. */
gpx_status cc_check_relocatable(cc_pass *host);

#endif
