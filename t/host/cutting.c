/* A kernel that is cut into loops over its threads does what it would do otherwise. */
#include <inttypes.h>
#include <string.h>

#include "t/host/random_kernel.h"
#include "t/host/support.h"

enum { BLOCKS = 3, WORDS = BLOCKS * 1024 + 2, WAS_CUT = 0, HAS_FORKED = 1 };

static const uint32_t shapes[][3] = {{64, 1, 1}, {7, 5, 3}, {16, 16, 1}, {1, 1, 1}, {1024, 1, 1}};

typedef struct pair {
  const t_fixture *t;
  gpx_module *cut, *uncut;
  uint32_t *input;
  uint64_t launch_flags;
} pair;

static gpx_module *module_with(const char *source, const char *option) {
  gpx_module_options options = {
      .struct_size = sizeof options, .options = &option, .option_count = 1};
  return t_module_from(source, &options);
}

static pair pair_from(const t_fixture *t, const char *source) {
  uint32_t words[WORDS];
  uint64_t state = 1;
  for (size_t i = 0; i < WORDS; i++) words[i] = (uint32_t)t_random(&state) % 100000;
  pair p = {t, t_module_from(source, NULL), module_with(source, "-DGPX_HOST_UNCUT"),
            t_upload(t, words, sizeof words), 0};
  OK(gpx_stream_sync(t->stream));
  return p;
}

static char *read_kernels(void) { return t_read_file(t_source_path("t/host/cutting.cu"), NULL); }

static gpx_status launch(const pair *p, gpx_stream *stream, gpx_module *module, const char *kernel,
                         size_t shape, uint32_t *output) {
  gpx_dims dims = {{BLOCKS, 1, 1}, {shapes[shape][0], shapes[shape][1], shapes[shape][2]}, 0};
  gpx_launch_options options = {sizeof options, p->launch_flags};
  OK(gpx_launch_with(stream, t_kernel(module, kernel), dims, &options,
                     GPX_ARGS(p->input, output, 4)));
  return gpx_stream_sync(stream);
}

static const uint32_t *run(const pair *p, gpx_module *module, const char *kernel, size_t shape) {
  uint32_t *output = t_upload(p->t, t_malloc(sizeof(uint32_t[WORDS])), sizeof(uint32_t[WORDS]));
  OK(launch(p, p->t->stream, module, kernel, shape, output));
  return t_download(p->t, output, sizeof(uint32_t[WORDS]));
}

/* Says whether any block forked. */
static bool compare(const pair *p, const char *kernel, bool is_cut) {
  bool has_forked = false;
  for (size_t shape = 0; shape < GPXI_COUNT(shapes); shape++) {
    const uint32_t *got = run(p, p->cut, kernel, shape), *want = run(p, p->uncut, kernel, shape);
    size_t i = 2;
    while (i < WORDS - 1 && got[i] == want[i]) i++;
    CHECKF(got[i] == want[i], "%s in shape %zu: thread %zu has %u, not %u", kernel, shape, i - 2,
           got[i], want[i]);
    CHECKF(got[WAS_CUT] == is_cut && !want[WAS_CUT], "%s is %scut", kernel, is_cut ? "not " : "");
    has_forked |= got[HAS_FORKED];
  }
  return has_forked;
}

static void blocks_that_keep_together_run_as_a_whole(const t_fixture *t) {
  static const char *const kernels[] = {
      "helpers", "variables",      "jumps",  "warp_operations",           "volatile_sums",
      "groups",  "atomics",        "scopes", "continue_in_a_bare_branch", "misleading_names",
      "guards",  "large_variables"};
  pair p = pair_from(t, read_kernels());
  for (size_t i = 0; i < GPXI_COUNT(kernels); i++)
    CHECKF(!compare(&p, kernels[i], true), "%s forked", kernels[i]);
  p.launch_flags = GPX_LAUNCH_COOPERATIVE;
  if (t->info->multiprocessors > 1) CHECK(!compare(&p, "grid_barrier", true));
}

static void blocks_that_part_fork(const t_fixture *t) {
  pair p = pair_from(t, read_kernels());
  CHECK(compare(&p, "waits_for_a_later_thread", true));
  CHECK(compare(&p, "barrier_in_a_branch", true));
  CHECK(compare(&p, "mask_across_a_branch", true));
}

static void some_kernels_are_not_cut(const t_fixture *t) {
  static const char *const kernels[] = {"recursion",
                                        "short_circuit",
                                        "comparisons_like_a_template",
                                        "comma_in_parentheses",
                                        "read_before_a_barrier",
                                        "anonymous_union",
                                        "jump_in_an_expression",
                                        "hidden_type",
                                        "temporary_of_a_derived_class",
                                        "spin"};
  pair p = pair_from(t, read_kernels());
  for (size_t i = 0; i < GPXI_COUNT(kernels); i++) compare(&p, kernels[i], false);
}

static void the_log_names_the_general_path_once(const t_fixture *t) {
  pair p = pair_from(t, read_kernels());
  t_setting("GPUPLEX_LOG", "info");
  t_log_capture();
  run(&p, p.cut, "helpers", 0);
  CHECK(!strstr(t_log_text(), "general path"));
  run(&p, p.cut, "short_circuit", 0);
  run(&p, p.cut, "short_circuit", 0);
  const char *line = strstr(t_log_text(), "short_circuit takes the general path: ");
  REQUIRE(line);
  CHECK_CONTAINS(line, ": a call that waits comes after `?`");
  CHECK(!strstr(line + 1, "short_circuit"));
  run(&p, p.cut, "barrier_in_a_branch", 0);
  CHECK_CONTAINS(t_log_text(), "barrier_in_a_branch takes the general path: in some blocks");
}

static char *failure_of(const pair *p, gpx_module *module, const char *kernel) {
  gpx_stream *stream = NULL;
  OK(gpx_stream_create(p->t->device, &stream));
  CHECK_EQ(launch(p, stream, module, kernel, 1, NULL), GPX_ERROR_DEVICE_LOST);
  char *detail = t_format("%s", gpx_last_error());
  gpx_stream_release(stream);
  return detail;
}

static void faults_are_the_same(const t_fixture *t) {
  static const char *const kernels[] = {"traps", "deadlocks", "lacks_its_own_lane"};
  pair p = pair_from(t, read_kernels());
  for (size_t i = 0; i < GPXI_COUNT(kernels); i++)
    CHECK_CONTAINS(failure_of(&p, p.cut, kernels[i]), failure_of(&p, p.uncut, kernels[i]));
}

static char *after_shared_part(const char *kernels) {
  return t_format("#define ONLY_RANDOM_KERNELS\n%s\n%s", read_kernels(), kernels);
}

/* The rewriter cannot tell that the variable has a destructor. */
static void a_cut_that_does_not_compile_is_dropped(const t_fixture *t) {
  pair p =
      pair_from(t, after_shared_part(
                       "struct Note { unsigned *p; __device__ ~Note() { ++*p; } };\n"
                       "KERNEL(dropped) { BEGIN; Note note{&OUT}; __syncthreads(); OUT = IN; }\n"
                       "KERNEL(kept) { BEGIN; __syncthreads(); OUT = IN; }"));
  compare(&p, "dropped", false);
  compare(&p, "kept", true);
}

static void a_default_argument_may_wait(const t_fixture *t) {
  pair p =
      pair_from(t, after_shared_part("__device__ unsigned lanes(unsigned mask = __activemask());"
                                     "KERNEL(k) { BEGIN; __syncthreads(); OUT = lanes(); }"
                                     "__device__ unsigned lanes(unsigned mask) { return mask; }"));
  compare(&p, "k", false);
}

/* The user's function of the same name takes no reference. */
static void a_system_function_may_change_its_argument(const t_fixture *t) {
  pair p = pair_from(t, after_shared_part("# 1 \"system.h\" 3\n"
                                          "inline void raise(int &x) { x++; }\n"
                                          "# 1 \"user.cu\"\n"
                                          "__device__ void raise(float *) {}"
                                          "KERNEL(k) { BEGIN; int x = 1; raise(x);"
                                          "__syncthreads(); OUT = x; }"));
  compare(&p, "k", true);
}

static void vectors_and_references_hide_in_types(const t_fixture *t) {
  pair p = pair_from(
      t, after_shared_part("typedef unsigned four __attribute__((vector_size(16))); __constant__ "
                           "four ones = {1, 1, 1, 1};"
                           "template <class T> __device__ void add(T x) { x += threadIdx.x; }"
                           "KERNEL(k) { BEGIN; four v = ones; v[1] = IN; unsigned x = 1;"
                           "  add<unsigned &>(x); __syncthreads(); OUT = v[1] + x; }"));
  compare(&p, "k", true);
}

/* The operator is not commutative. Only the second of the shapes is the class's own. */
static void cub_reduces_whole_blocks(const t_fixture *t) {
  pair p = pair_from(
      t, after_shared_part(
             "#include <cub/block/block_reduce.cuh>\n"
             "struct Mix { __device__ unsigned operator()(unsigned a, unsigned b) { return 3 * a + "
             "b + threadIdx.y; } };"
             "KERNEL(k) { BEGIN; using Block = cub::BlockReduce<unsigned, 7, "
             "cub::BLOCK_REDUCE_RAKING, 5, 3>;"
             "  __shared__ Block::TempStorage room[3]; Block named(room[0]); unsigned both[2] = "
             "{IN, 9};"
             "  if (blockDim.x != 7) return;"
             "  OUT = named.Reduce(IN, Mix(), 70) + 3 * Block(room[1]).Sum(both);"
             "  OUT += Block(room[2]).Reduce(IN, cub::Max()); END; }"
             "KERNEL(partial) { BEGIN; using Block = cub::BlockReduce<unsigned, 1024>;"
             "  if (blockDim.x == threads()) OUT = Block().Reduce(IN, Mix(), threads()); END; }"));
  CHECK(!compare(&p, "k", true));
  CHECK(compare(&p, "partial", true));
}

static void shared_memory_is_counted_once(const t_fixture *t) {
  gpx_module *module =
      t_module_from("extern \"C\" __global__ void k(int *out) { __shared__ int s[12000];"
                    "int x = *out; s[x] = x; __syncthreads(); *out = s[1] + x; }",
                    NULL);
  const gpx_kernel_info *info = NULL;
  OK(gpx_kernel_get_info(t_kernel(module, "k"), t->device, &info));
  CHECK_EQ(info->static_shared_bytes, 48000);
}

static void free_buffer(void *buffer) { gpxi_buffer_free(buffer); }

static void random_kernels_agree(const t_fixture *t) {
  enum { IN_A_MODULE = 8 };
  unsigned forked = 0, count = t_long() ? 400 : IN_A_MODULE;
  for (uint64_t first = 0; first < count; first += IN_A_MODULE) {
    gpxi_buffer *source = t_defer(free_buffer, t_malloc(sizeof *source));
    for (uint64_t seed = first; seed < first + IN_A_MODULE; seed++)
      random_kernel_write(seed, source);
    pair p = pair_from(t, after_shared_part(gpxi_buffer_text(source)));
    for (uint64_t seed = first; seed < first + IN_A_MODULE; seed++)
      forked += compare(&p, t_format("random_%" PRIu64, seed), true);
  }
  CHECKF(forked > 0 && forked < count, "%u of %u forked", forked, count);
}

int main(void) {
  static const t_case cases[] = {T_CASE(blocks_that_keep_together_run_as_a_whole),
                                 T_CASE(blocks_that_part_fork),
                                 T_CASE(some_kernels_are_not_cut),
                                 T_CASE(the_log_names_the_general_path_once),
                                 T_CASE(a_default_argument_may_wait),
                                 T_CASE(a_system_function_may_change_its_argument),
                                 T_CASE(cub_reduces_whole_blocks),
                                 T_CASE(vectors_and_references_hide_in_types),
                                 T_CASE(faults_are_the_same),
                                 T_CASE(a_cut_that_does_not_compile_is_dropped),
                                 T_CASE(shared_memory_is_counted_once),
                                 T_CASE(random_kernels_agree)};
  setenv("GPUPLEX_CHECK", "off", 1); /* few checked kernels are cut */
  t_run_on_host(cases, GPXI_COUNT(cases));
  return t_done();
}
