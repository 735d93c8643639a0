/* A source with kernels is compiled once for its host code and once for each target. Each of those
 * passes runs on a thread of its own. */
#ifndef GPX_FRONTENDS_CUDA_CC_PASS_H
#define GPX_FRONTENDS_CUDA_CC_PASS_H

#include "frontends/cuda/binaries/bundle.h"
#include "frontends/cuda/cc/system.h"
#include "frontends/cuda/cc/toolchain.h"

typedef struct cc_target {
  const struct cc_backend *backend;
  const char *architecture; /* "sm_90"; may be empty on host */
  const char *name;         /* "cuda:sm_90" */
  bool is_optional;         /* the program runs without it, so its failure is only a warning */
} cc_target;

/* What holds for the whole command. */
typedef struct cc_build {
  cc_options options;
  cc_toolchain tools;
  cc_target *targets;
  size_t target_count, target_capacity;
} cc_build;

/* The __CUDA_ARCH__ of every target but cuda. */
enum { CC_USUAL_ARCH = 800 };

/* Bits of cc_pass.leniency: see leniency.h. */
enum {
  CC_DEVICE_TEMPLATES = 1 << 0,  /* kernels may call templates that are not marked __device__ */
  CC_LOOSE_ALIGNAS = 1 << 1,     /* alignas may follow __shared__ */
  CC_OWN_INTEGERS = 1 << 2,      /* the source may define uint64_t and its kin itself */
  CC_SHORT_LONG_DOUBLE = 1 << 3, /* a GPU's long double is a double, so that it can compute */
  CC_IMPLICIT_HEADERS = 1 << 4   /* our headers include all that NVIDIA's of the same names do */
};

typedef struct cc_pass {
  const cc_build *build;
  const cc_target *target; /* NULL for host code */
  cc_input source;
  unsigned leniency;
  const gpxi_strings *mends; /* see mends.h */
  const char *object;        /* the user's name for the result, which dependencies are listed for */
  const char *dependencies;  /* the file in which the pass has listed them, if it has */
  cc_runner runner;
  gpxi_buffer log;     /* for the user */
  gpxi_buffer entries; /* for the bundle */
} cc_pass;

typedef struct cc_backend {
  const char *name;
  const char *usual_architectures; /* separated by blanks; NULL if the bare name is a target */
  /* Finds the backend's tools, or fails with what is missing and how to get it. */
  gpx_status (*find_tools)(cc_toolchain *tools, const cc_options *options);
  gpx_status (*check_architecture)(const cc_toolchain *tools, const char *architecture);
  void (*add_macros)(const cc_pass *pass, gpxi_strings *command);
  gpx_status (*compile)(cc_pass *pass);
} cc_backend;

extern const cc_backend cc_cuda_backend, cc_hip_backend, cc_host_backend;

/* Adds words that are separated by blanks, or a list. */
void cc_add_words(gpxi_strings *command, const char *words);
void cc_add_list(gpxi_strings *command, const gpxi_strings *list);

/* Has clang accept what nvcc and g++ do. */
void cc_add_leniency(gpxi_strings *command);

/* Starts a command with clang, the source and the options that every pass has. */
void cc_pass_add_compiler(const cc_pass *pass, gpxi_strings *command);

/* Adds the macros by which the dialect's headers know their target: see dialect/README.md. */
void cc_pass_add_target_macros(const cc_pass *pass, gpxi_strings *command,
                               const char *backend_macro, unsigned architecture, unsigned lanes);

/* Adds what the passes for both kinds of GPU have in common. */
void cc_pass_add_gpu_options(const cc_pass *pass, gpxi_strings *command);

/* Has the command list the files that it reads, if the user asked for that. */
void cc_pass_add_dependencies(cc_pass *pass, gpxi_strings *command);

/* Runs the command, with `-o output` at its end, and frees it. */
gpx_status cc_pass_run(cc_pass *pass, gpxi_strings *command, const char *output);

/* Lists the files that a device pass would read, and compiles nothing. */
gpx_status cc_pass_list_dependencies(cc_pass *pass);

void cc_pass_emit(cc_pass *pass, bundle_kind kind, const char *name, const void *data, size_t size);

/* Emits a file as an image for the pass's target. */
gpx_status cc_pass_emit_image(cc_pass *pass, const char *path);

#endif
