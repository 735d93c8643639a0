/* The stand-in's exported functions. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hip/hip_runtime_api.h>

#include "core/base/util.h"
#include "t/hip/rocblas/kernel.h"
#include "t/hip/rocblas/stand_in.h"
#include "t/hip/sim/amdsim.h"

#define EXPORT(name, optional) GPX_API rb_##name##_fn rocblas_##name;
RB_FUNCTIONS(EXPORT)

GPX_API stand_in_counts stand_in_record;
stand_in_counts stand_in_record;

/* Some releases number solutions below zero. */
static const int32_t solutions[] = {1001, -7, 1003};

typedef struct context {
  int device;
  hipFunction_t kernel;
  hipStream_t stream;
  void *workspace;
  rb_atomics_mode atomics;
  bool uses_hipblaslt;
  _Atomic bool in_call;

  _Atomic int queued;       /* products that have yet to run, outside graphs */
  hipStream_t queued_on;    /* their stream */
  void *captured_workspace; /* of the products that it has put into graphs */
} context;

static bool is_simulating(const char *processor) {
  const char *simulated = getenv("AMDSIM_PROCESSOR");
  return simulated && gpxi_starts_with(simulated, processor);
}

static rb_status broken(const char *rule, rb_status status) {
  fprintf(stderr, "# rocBLAS requires %s\n", rule);
  stand_in_record.broken_rules++;
  return status;
}

__attribute__((destructor)) static void fail_if_rules_were_broken(void) {
  if (stand_in_record.broken_rules) _exit(EXIT_FAILURE);
}

/* Whichever runtime the plugin has loaded. */
static void *runtime;
#define HIP(name) ((__typeof__(name) *)dlsym(runtime, #name))

/* Two products that share a workspace at the same time would both be wrong. */
static void carry_out(const amdsim_dispatch *dispatch) {
  if (strcmp(dispatch->kernel, STAND_IN_KERNEL) != 0) return;
  product call;
  memcpy(&call, dispatch->args[0].value, sizeof call);
  _Atomic int *owner = call.workspace;
  if (owner) *owner = dispatch->queue;
  stand_in_multiply(&call);
  if (owner && *owner != dispatch->queue) broken("a workspace for each stream", 0);
  stand_in_record.last_solution = call.solution;
  stand_in_record.unordered_products += call.may_add_atomically;
  if (call.queued_by) call.queued_by->queued--;
  stand_in_record.products++;
}

static void start(void) {
  static const char *const names[] = {"libamdhip64.so.5", "libamdhip64.so.6", "libamdhip64.so.7"};
  for (size_t i = 0; i < GPXI_COUNT(names) && !runtime; i++)
    runtime = dlopen(names[i], RTLD_NOW | RTLD_NOLOAD);
  amdsim_add_handler(carry_out);
}

rb_status rocblas_create_handle(rb_handle *result) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
  const char *backend = getenv("ROCBLAS_USE_HIPBLASLT");
  context made = {.atomics = rb_atomics_allowed,
                  .uses_hipblaslt = backend ? *backend == '1' : is_simulating("gfx12")};
  stand_in_record.handles++;
  if (!runtime || HIP(hipGetDevice)(&made.device) || !stand_in_load_kernel(runtime, &made.kernel))
    return broken("a simulated GPU", rb_status_not_implemented);
  *result = malloc(sizeof made);
  if (*result) memcpy(*result, &made, sizeof made);
  return *result ? rb_status_success : rb_status_memory_error;
}

/* The real one asks the runtime whether the stream that it leaves is being captured. */
rb_status rocblas_set_stream(rb_handle handle, rb_stream stream) {
  context *self = handle;
  if (!self) return broken("a handle", rb_status_invalid_handle);
  hipStreamCaptureStatus capture;
  if (self->stream && self->stream != stream && HIP(hipStreamIsCapturing)(self->stream, &capture))
    return broken("a handle's stream to exist until it has another", rb_status_invalid_value);
  stand_in_record.last_stream = self->stream = stream;
  return rb_status_success;
}

rb_status rocblas_set_workspace(rb_handle handle, void *address, size_t size) {
  if (!handle) return broken("a handle", rb_status_invalid_handle);
  if (address && size < (is_simulating("gfx942") ? 128U : 32U) << 20)
    return broken("as large a workspace as it would allocate itself", rb_status_memory_error);
  ((context *)handle)->workspace = size ? address : NULL;
  return rb_status_success;
}

rb_status rocblas_set_atomics_mode(rb_handle handle, rb_atomics_mode mode) {
  if (!handle) return broken("a handle", rb_status_invalid_handle);
  ((context *)handle)->atomics = mode;
  return mode <= rb_atomics_allowed ? rb_status_success : broken("a mode", rb_status_invalid_value);
}

rb_status rocblas_get_version_string(char *text, size_t size) {
  static const char version[] = "0.0.0.stand-in";
  if (size < sizeof version) return broken("room for its version", rb_status_invalid_size);
  memcpy(text, version, sizeof version);
  return rb_status_success;
}

const char *rocblas_status_to_string(rb_status status) {
  return status ? "a status of the stand-in's" : "rocblas_status_success";
}

static rb_status check(context *self, product *call, const void *alpha, const void *beta) {
  if (!self) return broken("a handle", rb_status_invalid_handle);
  int device = -1;
  if (HIP(hipGetDevice)(&device) || device != self->device)
    return broken("the handle's device to be current", rb_status_invalid_handle);
  const char *rule;
  rb_status status = stand_in_check(call, alpha, beta, &rule);
  return status == rb_status_success ? status : broken(rule, status);
}

/* The rule that the call would break by running beside the handle's other work, or NULL. With
 * hipBLASLt a handle holds a buffer that its kernels share, also from within graphs. Only products
 * that share a workspace are sure to run one after another there. */
static const char *check_order(context *self, const product *call, bool capturing) {
  if (!capturing && self->queued && self->queued_on != self->stream)
    return "a handle's work to be done before it serves another stream";
  if (!self->uses_hipblaslt) return NULL;
  if (self->captured_workspace && self->captured_workspace != self->workspace)
    return "a handle of its own for a graph";
  if (call->by_pointers && !capturing && HIP(hipStreamQuery)(self->stream) != hipSuccess)
    return "arrays of pointers to be ready at the call, when it reads them with hipMemcpy";
  if (capturing) self->captured_workspace = self->workspace;
  return NULL;
}

static rb_status dispatch(context *self, product *call) {
  hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
  HIP(hipStreamIsCapturing)(self->stream, &capture);
  if (capture && !self->workspace)
    return broken("a workspace during a capture", rb_status_memory_error);
  const char *rule = check_order(self, call, capture);
  if (rule) return broken(rule, rb_status_invalid_value);
  /* The atomics mode does not reach hipBLASLt. */
  call->may_add_atomically = self->uses_hipblaslt || self->atomics == rb_atomics_allowed;
  if (!capture) {
    call->queued_by = self;
    self->queued_on = self->stream;
    self->queued++;
  }
  union {
    product call;
    char bytes[STAND_IN_ARGUMENT_BYTES];
  } argument = {.call = *call};
  _Static_assert(sizeof argument == sizeof argument.bytes, "the kernel's argument is too small");
  argument.call.workspace = self->workspace;
  hipError_t error = HIP(hipModuleLaunchKernel)(self->kernel, 1, 1, 1, 1, 1, 1, 0, self->stream,
                                                (void *[]){&argument}, NULL);
  return error ? broken("a stream that takes kernels", rb_status_invalid_value) : rb_status_success;
}

static rb_status gemm(context *self, product call, const void *alpha, const void *beta,
                      rb_gemm_algo algo, uint32_t flags) {
  rb_status status = check(self, &call, alpha, beta);
  if (status != rb_status_success || !call.m || !call.n || !call.count) return status;
  if (flags || algo > rb_gemm_algo_solution_index)
    return broken("known flags and algorithms", rb_status_invalid_value);
  if (algo == rb_gemm_algo_standard) call.solution = 0;
  bool is_known = !call.solution;
  for (size_t i = 0; i < GPXI_COUNT(solutions); i++) is_known |= call.solution == solutions[i];
  if (!is_known) return rb_status_invalid_value;
  if (self->in_call) return broken("one thread for each handle", rb_status_invalid_handle);
  self->in_call = true;
  status = dispatch(self, &call);
  self->in_call = false;
  return status;
}

#define PRODUCT(stride_a, stride_b, stride_c, stride_d, ...)                                       \
  (product) {                                                                                      \
    op_a, op_b, m, n, k, batch_count, {a, stride_a, lda, a_type}, {b, stride_b, ldb, b_type},      \
        {c, stride_c, ldc, c_type}, {d, stride_d, ldd, d_type}, compute_type, __VA_ARGS__          \
  }

rb_status rocblas_gemm_strided_batched_ex(RB_STRIDED_PRODUCT, int32_t solution_index,
                                          uint32_t flags) {
  return gemm(handle, PRODUCT(stride_a, stride_b, stride_c, stride_d, .solution = solution_index),
              alpha, beta, algo, flags);
}

rb_status rocblas_gemm_batched_ex(RB_PRODUCT, const void *a, rb_datatype a_type, int32_t lda,
                                  const void *b, rb_datatype b_type, int32_t ldb, const void *beta,
                                  const void *c, rb_datatype c_type, int32_t ldc, void *d,
                                  rb_datatype d_type, int32_t ldd, int32_t batch_count,
                                  rb_datatype compute_type, rb_gemm_algo algo,
                                  int32_t solution_index, uint32_t flags) {
  return gemm(handle, PRODUCT(0, 0, 0, 0, .solution = solution_index, .by_pointers = true), alpha,
              beta, algo, flags);
}

rb_status rocblas_gemm_strided_batched_ex_get_solutions(RB_STRIDED_PRODUCT, uint32_t flags,
                                                        int32_t *list, int32_t *list_size) {
  (void)algo, (void)flags;
  product call = PRODUCT(stride_a, stride_b, stride_c, stride_d, .solution = 0);
  rb_status status = check(handle, &call, alpha, beta);
  if (status != rb_status_success) return status;
  if (!list_size) return broken("a size for the list", rb_status_invalid_pointer);
  int32_t count = GPXI_COUNT(solutions);
  *list_size = list ? GPXI_MIN(*list_size, count) : count;
  if (list) memcpy(list, solutions, (size_t)*list_size * sizeof *list);
  return rb_status_success;
}
