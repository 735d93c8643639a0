/* Some of what nvcc accepts would slow or change other sources if it were always allowed. So it is
 * granted only to a source whose errors call for it, which is then compiled again. */
#ifndef GPX_FRONTENDS_CUDA_CC_LENIENCY_H
#define GPX_FRONTENDS_CUDA_CC_LENIENCY_H

#include "frontends/cuda/cc/pass.h"

/* Changes the language or the leniency of `how`. False if `log` calls for nothing new. */
bool cc_learn(cc_pass *how, const char *log);

/* Adds the options for what has been granted. */
void cc_add_granted(unsigned leniency, gpxi_strings *command);

#endif
