/* Text that holds several words of a command line. */
#ifndef GPX_FRONTENDS_CUDA_CC_WORDS_H
#define GPX_FRONTENDS_CUDA_CC_WORDS_H

#include "core/base/strings.h"

/* Cuts at blanks, honouring quotes and backslashes as a shell does. Nothing is expanded. */
void cc_split_words(gpxi_strings *words, const char *text);

/* The same for the value of -Xcompiler or -Xptxas, where a comma also starts a new option. */
void cc_split_options(gpxi_strings *words, const char *text);

/* Copies a command line, putting their contents in the place of @FILE and --options-file FILE. */
gpx_status cc_expand_option_files(gpxi_strings *expanded, char *const *words, size_t count);

#endif
