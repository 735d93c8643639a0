/* The command line, in nvcc's spelling or hipcc's. */
#ifndef GPX_FRONTENDS_CUDA_CC_OPTIONS_H
#define GPX_FRONTENDS_CUDA_CC_OPTIONS_H

#include "core/base/strings.h"

typedef enum cc_goal {
  CC_LINK,
  CC_COMPILE,
  CC_PREPROCESS,
  CC_LIST_DEPENDENCIES,
  CC_ARCHIVE,
  CC_DEVICE_LINK,
  CC_SHOW_HELP,
  CC_SHOW_VERSION
} cc_goal;

typedef enum cc_language {
  CC_FOR_LINKER, /* an object or a library */
  CC_LINKER_OPTION,
  CC_C,
  CC_CXX,
  CC_ASSEMBLY,
  CC_CUDA,
  CC_HIP
} cc_language;

typedef struct cc_input {
  const char *word;
  cc_language language;
  const char *title; /* what messages at run time call it, if not `word` */
} cc_input;

/* A choice that the user did not make follows from --use_fast_math. */
typedef enum cc_choice { CC_UNSAID, CC_NO, CC_YES } cc_choice;

typedef struct cc_options {
  cc_goal goal;
  const char *output;
  cc_input *inputs; /* in order, with the linker's options among them */
  size_t input_count, input_capacity;
  cc_language forced_language; /* by -x; CC_FOR_LINKER leaves it to each file's ending */

  gpxi_strings shared; /* for every pass: the preprocessor's, and what changes the language */
  gpxi_strings host;   /* for host code and the link */
  gpxi_strings device; /* for the device passes */
  gpxi_strings ptxas;
  const char *standard; /* "c++17" */
  const char *c_standard;
  const char *host_compiler, *cuda_path, *rocm_path;

  gpxi_strings targets;       /* of --target */
  gpxi_strings architectures; /* of -arch and --offload-arch, as targets */

  const char *dependencies; /* "-MD" or "-MMD" */
  const char *dependency_file;
  gpxi_strings dependency_targets; /* each after -MT or -MQ */
  bool phony_dependencies;

  gpxi_strings lacked_libraries; /* the vendors', whose -l was left out */

  cc_choice flush_subnormals, approximate_division, approximate_root;
  bool fast_math, no_contract;
  bool line_info, device_debug, openmp, links_openmp, relocatable, shared_library, verbose;
} cc_options;

/* `options` starts as {0}, and is to be freed after a failure too. */
gpx_status cc_options_parse(cc_options *options, char *const *words, size_t count);
void cc_options_free(cc_options *options);

static inline bool cc_is_source(cc_input input) { return input.language >= CC_C; }

static inline bool cc_is_chosen(const cc_options *options, cc_choice choice) {
  return choice == CC_UNSAID ? options->fast_math : choice == CC_YES;
}

static inline bool cc_only_preprocesses(const cc_options *options) {
  return options->goal == CC_PREPROCESS || options->goal == CC_LIST_DEPENDENCIES;
}

#endif
