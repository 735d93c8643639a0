/* Lets the dialect's tests take their kernels from gpuplex-cc.
 *
 * T_PREBUILT names a folder of objects. One that is missing there is built by the shell command in
 * T_CC, so a folder that was filled on one machine can be run on another that has no clang. */
#ifndef GPX_T_CC_PREBUILT_H
#define GPX_T_CC_PREBUILT_H

#include "t/harness/tap.h"

/* NULL if the tests are to compile their kernels as modules. */
const char *prebuilt_folder(void);

/* A module of all the images in the file's object. Of `options`, which may be NULL, the words and
 * the first include folder count. */
gpx_module *prebuilt_module(const char *path, const gpx_module_options *options);

#endif
