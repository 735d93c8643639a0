/* The dialect's headers take no name from the user, and go together in any order. These cases only
 * compile, so they need each backend's compiler but no device. */
#include <ctype.h>
#include <glob.h>
#include <string.h>

#include "core/base/strings.h"
#include "dialect/headers.h"
#include "t/harness/tap.h"

/* A way to compile. On cuda the dialect's own headers can stand in for the toolkit's. */
typedef struct way {
  const char *backend, *target, *option;
} way;

static const way on_host = {"host", "host", "-DUNUSED"}, on_hip = {"hip", "hip:gfx90a", "-DUNUSED"},
                 on_cuda = {"cuda", "cuda:sm_80", "-DUNUSED"},
                 on_cuda_with_own = {"cuda", "cuda:sm_80", "-DGPX_OWN_HEADERS"};

/* Uses the macros that are expanded only where they are used. */
static const char kernel[] =
    "__constant__ int _Table[2]; __device__ int _Count;\n"
    "struct __align__(16) _Aligned { int _Member; };\n"
    "__device__ __noinline__ int _Apart(int _Value) { return _Value ? _Apart(_Value - 1) : 0; }\n"
    "__device__ __attribute__((__noinline__)) int _Also() { return offsetof(_Aligned, _Member); }\n"
    "__device__ __forceinline__ int _Within() { return _Table[threadIdx.x]; }\n"
    "__global__ void __launch_bounds__(64, 2) _Kernel(volatile int *__restrict__ _Out) {\n"
    "  __shared__ int _Fixed[2];\n"
    "  extern __shared__ int _Dynamic[];\n"
    "  while (*_Out) _Fixed[0] = __shfl_down(_Within(), 1) + __ballot(_Also());\n"
    "  __syncthreads();\n"
    "  assert(_Out[blockIdx.x * blockDim.x + threadIdx.x] = _Fixed[0] + _Apart(_Dynamic[0]));\n"
    "}\n";

static void free_strings(void *strings) { gpxi_strings_free(strings); }
static void free_matches(void *matches) { globfree(matches); }
static void release_future(void *future) { gpx_future_release(future); }

static gpxi_strings *new_strings(void) {
  return t_defer(free_strings, t_malloc(sizeof(gpxi_strings)));
}

static gpx_future *start(const way *how, const char *includes, const gpxi_strings *macros) {
  gpxi_strings *all = new_strings();
  gpxi_strings_add(all, how->option);
  if (macros) gpxi_strings_add_all(all, gpxi_strings_view(macros), macros->count);
  gpx_module_options options = {
      .struct_size = sizeof options, .options = gpxi_strings_view(all), .option_count = all->count};
  gpx_future *done;
  OK(gpx_module_prepare_for(t_module_from(t_format("%s%s", includes, kernel), &options),
                            how->target, &done));
  return t_defer(release_future, done);
}

static void check_compiles(gpx_future *done, const way *how, const char *what) {
  gpx_status status = gpx_future_wait(done, GPX_FOREVER, NULL);
  CHECKF(status == GPX_OK, "%s, for %s with %s:\n%.3000s", what, how->target, how->option,
         gpx_last_error());
}

/* A line that includes each header of a user's. With `distinct`, only one of those that have the
 * same text. */
static gpxi_strings *include_lines(bool distinct) {
  gpxi_strings *lines = new_strings();
  const gpx_header *lists[] = {dialect_headers, dialect_toolkit_headers};
  for (size_t i = 0; i < GPXI_COUNT(lists); i++) {
    gpxi_strings *texts = new_strings();
    for (const gpx_header *header = lists[i]; header->name; header++) {
      if (gpxi_starts_with(header->name, "gpuplex/")) continue;
      if (distinct && gpxi_strings_contain(texts, header->text)) continue;
      gpxi_strings_add(texts, header->text);
      gpxi_strings_addf(lines, "#include <%s>\n", header->name);
    }
  }
  return lines;
}

static char *joined(const gpxi_strings *lines, bool backwards) {
  gpxi_buffer text = {0};
  for (size_t i = 0; i < lines->count; i++)
    gpxi_buffer_add_text(&text, lines->items[backwards ? lines->count - 1 - i : i]);
  char *copy = t_format("%s", gpxi_buffer_text(&text));
  gpxi_buffer_free(&text);
  return copy;
}

/* Names */

static bool is_reserved(const char *word) {
  return *word == '_' || gpxi_starts_with(word, "GPX_") || gpxi_starts_with(word, "gpx_");
}

/* Every word counts, even one in a comment: that only makes the test stricter. */
static void add_words(const char *text, gpxi_strings *words) {
  while (*text) {
    int length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    if (length && !isdigit((unsigned char)*text) && !is_reserved(text))
      gpxi_strings_addf(words, "%.*s", length, text);
    text += length ? length : 1;
  }
}

static void add_words_of_files(const char *pattern, gpxi_strings *words) {
  glob_t *files = t_malloc(sizeof *files);
  REQUIRE(glob(t_source_path(pattern), 0, NULL, files) == 0);
  t_defer(free_matches, files);
  for (size_t i = 0; i < files->gl_pathc; i++)
    add_words(t_read_file(files->gl_pathv[i], NULL), words);
}

/* An option for each word in the dialect that is not in those `lists` of public names,
 * which makes it an error wherever it is used. The host's compiler writes C++ of its own. */
static gpxi_strings *hostile_macros(const way *how, const char *lists) {
  gpxi_strings *words = new_strings(), *public = new_strings(), *macros = new_strings();
  for (const gpx_header *h = dialect_headers; h->name; h++) add_words(h->text, words);
  for (const gpx_header *h = dialect_toolkit_headers; h->name; h++) add_words(h->text, words);
  add_words_of_files("backends/*/dialect/*.h", words);
  add_words_of_files("backends/host/*/*.[ch]", words);
  add_words_of_files(t_format("t/dialect/names/%s.txt", lists), public);
  /* NVRTC's own macros, such as __shared__, expand to these. */
  if (strcmp(how->backend, "cuda") == 0)
    add_words("aligned always_inline device global host constant shared launch_bounds noinline",
              public);
  gpxi_strings_sort(words);
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    bool is_repeated = i && strcmp(word, words->items[i - 1]) == 0;
    if (!is_repeated && !gpxi_strings_contain(public, word))
      gpxi_strings_addf(macros, "-D%s=@", word);
  }
  REQUIRE(gpxi_strings_contain(macros, "-DN=@") && gpxi_strings_contain(macros, "-DT=@"));
  return macros;
}

static void check_names(const way *how) {
  t_need_compiler(how->backend);
  gpx_future *prelude = start(how, "", hostile_macros(how, "prelude*"));
  gpx_future *all =
      start(how, t_format("%s#include <gpuplex/implicit.h>\n", joined(include_lines(true), false)),
            hostile_macros(how, "*"));
  check_compiles(prelude, how, "a name is neither reserved nor in t/dialect/names/prelude*.txt");
  check_compiles(all, how, "a name is neither reserved nor in t/dialect/names/*.txt");
}

/* Order */

/* When each header in turn leads all the others, every pair has come in either order, and no header
 * can lean on another that it does not include. A sample of pairs is also compiled by itself. */
static void check_orders(const way *how, size_t sampled_pairs) {
  t_need_compiler(how->backend);
  gpxi_strings *lines = include_lines(true), *sources = new_strings();
  gpxi_strings_add(sources, joined(include_lines(false), true));
  for (size_t i = 0; t_long() && i < lines->count; i++)
    gpxi_strings_addf(sources, "%s%s", lines->items[i], joined(lines, i % 2));
  uint64_t seed = strlen(how->target) + strlen(how->option);
  size_t count = lines->count, pairs = t_long() ? 16 * sampled_pairs : sampled_pairs;
  REQUIRE(count > 0);
  for (size_t i = 0; i < pairs; i++) {
    size_t first = t_random(&seed) % count, second = t_random(&seed) % count;
    gpxi_strings_addf(sources, "%s%s", lines->items[first], lines->items[second]);
  }
  gpx_future **done = t_malloc(sources->count * sizeof(gpx_future *));
  for (size_t i = 0; i < sources->count; i++) done[i] = start(how, sources->items[i], NULL);
  for (size_t i = 0; i < sources->count; i++)
    check_compiles(done[i], how, t_format("%.200s", sources->items[i]));
}

#define CASES(how)                                                                                 \
  static void no_name_is_taken_##how(const t_fixture *t) { (void)t, check_names(&(how)); }         \
  static void any_order_compiles_##how(const t_fixture *t) { (void)t, check_orders(&(how), 2); }
CASES(on_host)
CASES(on_hip)
CASES(on_cuda_with_own)

static void any_order_compiles_on_cuda(const t_fixture *t) { (void)t, check_orders(&on_cuda, 2); }

static void any_order_compiles_for_old_gpus(const t_fixture *t) {
  static const way old[] = {{"cuda", "cuda:sm_52", "-DUNUSED"},
                            {"cuda", "cuda:sm_52", "-DGPX_OWN_HEADERS"},
                            {"cuda", "cuda:sm_61", "-DUNUSED"},
                            {"cuda", "cuda:sm_60", "-DGPX_OWN_HEADERS"}};
  (void)t;
  t_need_compiler("cuda");
  if (!strstr(t_library_path("cuda", "compiler"), ".so.12"))
    t_skip("only CUDA 12 compiles for GPUs before sm_75: name it in CUDA_HOME");
  for (size_t i = 0; i < GPXI_COUNT(old); i++) check_orders(&old[i], 1);
  check_compiles(start(old, "#include <cuda/barrier>\n", NULL), old, "a header for sm_70");
  check_compiles(start(old, "#include <mma.h>\n", NULL), old, "a header that needs nvcc's");
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(no_name_is_taken_on_host),          T_CASE(no_name_is_taken_on_hip),
      T_CASE(no_name_is_taken_on_cuda_with_own), T_CASE(any_order_compiles_on_host),
      T_CASE(any_order_compiles_on_hip),         T_CASE(any_order_compiles_on_cuda_with_own),
      T_CASE(any_order_compiles_on_cuda),        T_CASE(any_order_compiles_for_old_gpus)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
