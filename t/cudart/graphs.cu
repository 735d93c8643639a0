// Stream capture and graphs. It is built with `--default-stream per-thread`.
#include "check.h"

#if CUDART_VERSION >= 13000
#define ADD_DEPENDENCY(graph, from, to) cudaGraphAddDependencies(graph, from, to, nullptr, 1)
#define GET_DEPENDENCIES(node, after, count)                                                       \
  cudaGraphNodeGetDependencies(node, after, nullptr, count)
#else
#define ADD_DEPENDENCY(graph, from, to) cudaGraphAddDependencies(graph, from, to, 1)
#define GET_DEPENDENCIES cudaGraphNodeGetDependencies
#endif

__global__ void add(int *to, const int *from) { *to += *from; }

static void begin(cudaStream_t s, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
  OK(cudaStreamBeginCapture(s, mode));
}

static cudaGraph_t end(cudaStream_t s) {
  cudaGraph_t graph = nullptr;
  OK(cudaStreamEndCapture(s, &graph));
  return graph;
}

// It outlives its graph.
struct executable {
  cudaGraphExec_t handle = nullptr;
  explicit executable(cudaGraph_t graph) {
    OK(cudaGraphInstantiate(&handle, graph));
    OK(cudaGraphDestroy(graph));
  }
  executable(const executable &) = delete;
  ~executable() { OK(cudaGraphExecDestroy(handle)); }
  operator cudaGraphExec_t() const { return handle; }
};

static cudaStreamCaptureStatus status_of(cudaStream_t s) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  OK(cudaStreamIsCapturing(s, &status));
  return status;
}

static void per_thread_streams() {
  array<int> number({0}), apart({0});
  stream other;
  append<<<1, 1>>>(apart, 0);
  OK(cudaDeviceSynchronize());
  gate held(0);
  append<<<1, 1>>>(number, 1);
  FAILS(cudaErrorNotReady, cudaStreamQuery(cudaStreamPerThread));
  OK(cudaStreamQuery(other));
  std::thread([] { OK(cudaStreamQuery(0)); }).join();
  append<<<1, 1, 0, cudaStreamLegacy>>>(number, 2);
  std::thread([&] { append<<<1, 1>>>(number, 3), held.open(); }).join();
  CHECK(number.read() == ints{123});
}

static void replays() {
  array<int> number({0}), sum({0});
  stream other;
  begin(0);
  CHECK(status_of(cudaStreamPerThread) == cudaStreamCaptureStatusActive);
  OK(cudaMemsetAsync(number, 0, 4));
  for (int digit = 1; digit <= 3; digit++) append<<<1, 1>>>(number, digit);
  add<<<1, 1>>>(sum, number);
  cudaGraph_t graph = end(0);
  size_t count = 0;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  CHECK(count == 5 && status_of(0) == cudaStreamCaptureStatusNone && sum.read() == ints{0});
  executable exec(graph);
  for (int i = 0; i < 4; i++) OK(cudaGraphLaunch(exec, 0));
  gate held(0);
  std::thread opener([&] { held.open(); });
  OK(cudaGraphLaunch(exec, 0));
  OK(cudaGraphLaunch(exec, other));
  OK(cudaStreamSynchronize(other));
  CHECK(held.was_passed);
  opener.join();
  for (int i = 0; i < 4; i++) OK(cudaGraphLaunch(exec, other));
  CHECK(sum.read() == ints{1230});
}

static void branches_and_host_nodes() {
  array<int> left({0}), right({0});
  stream origin, branch;
  event fork(cudaEventDisableTiming), join(cudaEventDisableTiming);
  int *host;
  OK(cudaMallocHost(&host, 4));
  begin(origin);
  OK(cudaMemcpyAsync(left, host, 4, cudaMemcpyDefault, origin));
  OK(cudaMemcpyAsync(right, left, 4, cudaMemcpyDefault, origin));
  OK(cudaEventRecord(fork, origin));
  OK(cudaStreamWaitEvent(branch, fork));
  CHECK(status_of(branch) == cudaStreamCaptureStatusActive);
  append<<<1, 1, 0, branch>>>(right, 2);
  append<<<1, 1, 0, origin>>>(left, 1);
  OK(cudaEventRecord(join, branch));
  OK(cudaStreamWaitEvent(origin, join));
  add<<<1, 1, 0, origin>>>(left, right);
  OK(cudaMemcpyAsync(host, left, 4, cudaMemcpyDefault, origin));
  OK(cudaLaunchHostFunc(
      origin, [](void *value) { *static_cast<int *>(value) += 2; }, host));
  executable exec(end(origin));
  CHECK(status_of(branch) == cudaStreamCaptureStatusNone);
  *host = 1;
  for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(exec, origin));
  OK(cudaStreamSynchronize(origin));
  CHECK(*host == ((1 * 20 + 5) * 20 + 5) * 20 + 5);
  FAILS(cudaErrorInvalidValue, cudaEventQuery(join));
  FAILS(cudaErrorInvalidValue, cudaStreamWaitEvent(origin, join));
  OK(cudaFreeHost(host));
}

static void memory_of_graphs() {
  array<int> sum({0});
  int *scratch, *kept;
  begin(0);
  OK(cudaMallocAsync(&scratch, 4, 0));
  OK(cudaMallocAsync(&kept, 4, 0));
  OK(cudaMemsetAsync(scratch, 0, 4));
  append<<<1, 1>>>(scratch, 7);
  OK(cudaMemcpyAsync(kept, scratch, 4, cudaMemcpyDefault));
  OK(cudaFreeAsync(scratch, 0));
  executable exec(end(0));
  for (int i = 0; i < 3; i++) {
    OK(cudaGraphLaunch(exec, 0));
    add<<<1, 1>>>(sum, kept);
    OK(cudaFreeAsync(kept, 0));
  }
  CHECK(sum.read() == ints{21});
}

// The call must fail so, and the capture must then yield nothing.
#define SPOILS(error, ...)                                                                         \
  do {                                                                                             \
    begin(s);                                                                                      \
    append<<<1, 1, 0, s>>>(number, 1);                                                             \
    FAILS(error, __VA_ARGS__);                                                                     \
    CHECK(status_of(s) == cudaStreamCaptureStatusInvalidated);                                     \
    FAILS(cudaErrorStreamCaptureInvalidated, cudaMemsetAsync(number, 0, 4, s));                    \
    FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(s, &graph));                     \
    CHECK(!graph && status_of(s) == cudaStreamCaptureStatusNone);                                  \
  } while (0)

static void forbidden_calls() {
  array<int> number({0});
  stream s, branch;
  event outside, inside;
  cudaGraph_t graph;
  void *memory;
  OK(cudaEventRecord(outside, branch));
  FAILS(cudaErrorStreamCaptureUnsupported,
        cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  FAILS(cudaErrorIllegalState, cudaStreamEndCapture(s, &graph));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(s));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaStreamQuery(s));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaDeviceSynchronize());
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaMalloc(&memory, 4));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaFree(nullptr));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(branch));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaEventQuery(outside));
  SPOILS(cudaErrorStreamCaptureUnsupported, cudaEventSynchronize(outside));
  SPOILS(BAD_SHAPE, (append<<<0, 1, 0, s>>>(number, 2), cudaPeekAtLastError()));
  SPOILS(cudaErrorStreamCaptureImplicit, cudaMemsetAsync(number, 0, 4, cudaStreamLegacy));
  SPOILS(cudaErrorStreamCaptureIsolation, cudaStreamWaitEvent(s, outside));
  SPOILS(cudaErrorCapturedEvent, (cudaEventRecord(inside, s), cudaEventSynchronize(inside)));

  begin(s, cudaStreamCaptureModeRelaxed);
  FAILS(cudaErrorIllegalState, cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  OK(cudaMalloc(&memory, 4));
  OK(cudaEventRecord(inside, s));
  OK(cudaStreamWaitEvent(branch, inside));
  append<<<1, 1, 0, branch>>>(number, 1);
  FAILS(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(s, &graph));
  OK(cudaFree(memory));
  CHECK(number.read() == ints{0});
}

static void explicit_nodes() {
  array<int> number({9}), copy({0});
  int digit = 1;
  void *args[] = {&number.data, &digit};
  cudaKernelNodeParams launch = {};
  launch.func = reinterpret_cast<void *>(append);
  launch.kernelParams = args;
  cudaMemsetParams clear = {number.data, 0, 0, 4, 1, 1};
  cudaGraph_t graph, child;
  cudaGraphNode_t kernel, set, nested, last, inner;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphCreate(&child, 0));
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &clear));
  OK(ADD_DEPENDENCY(graph, &set, &kernel));
  FAILS(cudaErrorInvalidValue, ADD_DEPENDENCY(graph, &set, &kernel));
  digit = 2;
  OK(cudaGraphAddKernelNode(&inner, child, nullptr, 0, &launch));
  OK(cudaGraphAddChildGraphNode(&nested, graph, &kernel, 1, child));
  OK(cudaGraphDestroy(child));
  OK(cudaGraphAddMemcpyNode1D(&last, graph, &nested, 1, copy, number, 4, cudaMemcpyDefault));
  cudaGraphNodeType type;
  cudaKernelNodeParams kept;
  OK(cudaGraphNodeGetType(nested, &type));
  OK(cudaGraphKernelNodeGetParams(kernel, &kept));
  CHECK(type == cudaGraphNodeTypeGraph && *static_cast<int *>(kept.kernelParams[1]) == 1);
  cudaGraphNode_t found[2];
  size_t count = 2;
  OK(cudaGraphGetRootNodes(graph, found, &count));
  CHECK(count == 1 && found[0] == set && !found[1]);
  OK(GET_DEPENDENCIES(last, found, &count));
  CHECK(count == 1 && found[0] == nested);

  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(exec, 0));
  CHECK(copy.read() == ints{12});
  digit = 3;
  OK(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
  OK(cudaGraphLaunch(exec, 0));
  CHECK(copy.read() == ints{32});
  array<int> other({0});
  clear.value = 7;
  OK(cudaGraphExecMemsetNodeSetParams(exec, set, &clear));
  OK(cudaGraphExecMemcpyNodeSetParams1D(exec, last, other, number, 4, cudaMemcpyDefault));
  FAILS(cudaErrorInvalidValue, cudaGraphExecMemsetNodeSetParams(exec, last, &clear));
  for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(exec, 0));
  CHECK(copy.read() == ints{32} && other.read() == ints{732});
  OK(cudaGraphExecDestroy(exec));
  OK(ADD_DEPENDENCY(graph, &last, &set));
  FAILS(cudaErrorInvalidValue, cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphDestroy(graph));
}

static void host_nodes() {
  int first = 0, second = 0;
  cudaHostNodeParams call = {[](void *count) { ++*static_cast<int *>(count); }, &first};
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  OK(cudaGraphCreate(&graph, 0));
  OK(cudaGraphAddHostNode(&node, graph, nullptr, 0, &call));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, 0));
  call.userData = &second;
  OK(cudaGraphExecHostNodeSetParams(exec, node, &call));
  for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(exec, 0));
  OK(cudaStreamSynchronize(0));
  CHECK(first == 1 && second == 2);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
}

static cudaGraph_t appending(int *number, const ints &digits) {
  begin(0);
  for (int digit : digits) append<<<1, 1>>>(number, digit);
  return end(0);
}

static void updates() {
  array<int> number({0});
  executable exec(appending(number, {1, 2}));
  cudaGraph_t alike = appending(number, {3, 4}), longer = appending(number, {5, 6, 7});
  cudaGraphExecUpdateResultInfo info;
  for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(exec, 0));
  OK(cudaGraphExecUpdate(exec, alike, &info));
  OK(cudaGraphLaunch(exec, 0));
  FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, longer, &info));
  CHECK(info.result == cudaGraphExecUpdateErrorTopologyChanged);
  OK(cudaGraphLaunch(exec, 0));
  CHECK(number.read() == ints{12123434});
  OK(cudaGraphDestroy(alike));
  OK(cudaGraphDestroy(longer));
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
                   {CASE(per_thread_streams), CASE(replays), CASE(branches_and_host_nodes),
                    CASE(memory_of_graphs), CASE(forbidden_calls), CASE(explicit_nodes),
                    CASE(host_nodes), CASE(updates)});
}
