/* The checker's own memory stays within the multiples that docs/checking.md states. */
#include <stdio.h>
#include <unistd.h>

#include "t/check/support.h"

enum { TOUCHED = 2 << 20, ALLOCATED = 256 << 20, SLACK = 2 << 20, THREADS = 256 };

static const char source[] =
    "template <class T> __global__ void touch(char *bytes) {\n"
    "  reinterpret_cast<T *>(bytes)[blockIdx.x * blockDim.x + threadIdx.x] = T{1};\n"
    "}\n"
    "template __global__ void touch<int4>(char *);\n"
    "template __global__ void touch<long>(char *);\n"
    "template __global__ void touch<int>(char *);\n"
    "template __global__ void touch<short>(char *);\n"
    "template __global__ void touch<char>(char *);\n";

static size_t resident_bytes(void) {
  char *rest = NULL;
  strtoul(t_read_file("/proc/self/statm", NULL), &rest, 10);
  return strtoul(rest, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

typedef struct subject {
  t_fixture t;
  gpx_module *module;
  char *memory;
  size_t resident_at_first;
} subject;

static void touch(const subject *s, const char *type, size_t size, size_t bytes) {
  OK(gpx_launch(s->t.stream, t_kernel(s->module, t_format("touch<%s>", type)),
                gpx_dims_1d(bytes / size, THREADS), GPX_ARGS(s->memory)));
  OK(gpx_stream_sync(s->t.stream));
}

static subject begin(void) {
  subject s = {.t = t_open("host"), .module = t_module_from(source, NULL)};
  OK(gpx_alloc(s.t.stream, THREADS, &s.memory));
  touch(&s, "char", 1, THREADS);
  OK(gpx_free(s.t.stream, s.memory));
  s.resident_at_first = resident_bytes();
  OK(gpx_alloc(s.t.stream, ALLOCATED, &s.memory));
  return s;
}

/* The multiple includes the touched memory itself. */
static void check_multiple(const subject *s, size_t most) {
  size_t grown = resident_bytes() - s->resident_at_first;
  CHECKF(grown >= TOUCHED && grown <= most * TOUCHED + SLACK,
         "it takes %.1f times, not at most %zu", (double)grown / TOUCHED, most);
}

static void touch_words(const t_fixture *unused) {
  (void)unused;
  subject s = begin();
  OK(gpx_fill(s.t.stream, s.memory, "x", 1, TOUCHED));
  OK(gpx_stream_sync(s.t.stream));
  check_multiple(&s, 2);
  for (int i = 0; i < 12; i++) touch(&s, "int", sizeof(int), TOUCHED);
  check_multiple(&s, 8);
}

/* Each finer size leaves the coarser shadow behind, which is the worst case. */
static void touch_each_size(const t_fixture *unused) {
  (void)unused;
  subject s = begin();
  touch(&s, "int4", 16, TOUCHED);
  touch(&s, "long", sizeof(long), TOUCHED);
  touch(&s, "int", sizeof(int), TOUCHED);
  check_multiple(&s, 14);
  touch(&s, "short", sizeof(short), TOUCHED);
  touch(&s, "char", 1, TOUCHED);
  check_multiple(&s, 50);
}

static void measure(void (*body)(const t_fixture *), const t_fixture *t) {
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
  t_skip("a sanitizer's own memory would be counted");
#endif
  t_in_child(body, t);
}

static void however_often_words_are_touched(const t_fixture *t) { measure(touch_words, t); }
static void accesses_of_every_size(const t_fixture *t) { measure(touch_each_size, t); }

int main(void) {
  static const t_case cases[] = {T_CASE(however_often_words_are_touched),
                                 T_CASE(accesses_of_every_size)};
  setenv("GPUPLEX_CHECK", "all", 1);
  setenv("GPUPLEX_HOST_THREADS", "2", 1);
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
