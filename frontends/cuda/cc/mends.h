/* A few forms that nvcc accepts are errors to clang, whatever its options. The errors say where
 * they are, so clang is given a copy of that file with each one put in other words, on the same
 * line. */
#ifndef GPX_FRONTENDS_CUDA_CC_MENDS_H
#define GPX_FRONTENDS_CUDA_CC_MENDS_H

#include "core/base/strings.h"

/* Mends the first file in which `log` shows such forms. `copies` has an item "FILE;COPY" for each
 * file that has been mended. False if there is nothing to mend. */
bool cc_mend(gpxi_strings *copies, const char *log);

/* Has clang read the copies in the place of their files. */
void cc_add_mends(const gpxi_strings *copies, gpxi_strings *command);

#endif
