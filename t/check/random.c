/* The checker's verdicts on generated kernels. */
#include <inttypes.h>
#include <string.h>

#include "t/check/support.h"
#include "t/host/random_kernel.h"

enum { BLOCKS = 3, BLOCK = 96, THREADS = BLOCKS * BLOCK, STEPS = 12, WORDS = 2, TRIES = 60 };
enum { READ = 1, WRITE, ATOMIC };
enum { BARRIER = 1, WHOLE_WARPS, HALF_WARPS, ALTERNATE_LANES };

/* The first WORDS words are shared memory, and as many more are global. */
typedef struct action {
  unsigned thread, step, word, kind;
} action;

typedef struct script {
  uint64_t meetings;
  action actions[TRIES];
  size_t count;
} script;

/* Threads of a block take part in a meeting together if this is the same for them. */
static unsigned group_of(unsigned meeting, unsigned thread) {
  switch (meeting) {
  case BARRIER: return 0;
  case WHOLE_WARPS: return thread / 32;
  case HALF_WARPS: return thread / 16;
  case ALTERNATE_LANES: return thread / 32 * 2 + thread % 2;
  default: return thread;
  }
}

/* By following every chain of meetings. */
static bool is_before(const script *s, action a, action b) {
  bool knows[BLOCK] = {0};
  knows[a.thread % BLOCK] = true;
  for (unsigned step = a.step; step < b.step; step++) {
    unsigned meeting = (s->meetings >> 4 * step) % 16;
    bool group_knows[BLOCK] = {0};
    for (unsigned t = 0; t < BLOCK; t++) group_knows[group_of(meeting, t)] |= knows[t];
    for (unsigned t = 0; t < BLOCK; t++) knows[t] = group_knows[group_of(meeting, t)];
  }
  return a.thread / BLOCK == b.thread / BLOCK && knows[b.thread % BLOCK];
}

static bool race(const script *s, action a, action b) {
  bool is_same_word = a.word == b.word && (a.word >= WORDS || a.thread / BLOCK == b.thread / BLOCK);
  return is_same_word && (a.kind != b.kind || a.kind == WRITE) && !is_before(s, a, b) &&
         !is_before(s, b, a);
}

/* A thread has one action in a step. Its read beside its own atomic operation is only a guess. */
static bool clash(action a, action b) {
  return a.thread == b.thread &&
         (a.step == b.step || (a.word == b.word && a.kind * b.kind == READ * ATOMIC));
}

/* Few threads take part, so that they often meet. */
static action random_action(uint64_t *seed, unsigned blocks) {
  static const unsigned threads[] = {0, 1, 2, 16, 17, 31, 32, 33, 50, 64, 95};
  static const unsigned kinds[] = {READ, READ, READ, WRITE, ATOMIC};
  action a = {.thread = threads[t_random(seed) % GPXI_COUNT(threads)]};
  a.thread += BLOCK * (unsigned)(t_random(seed) % blocks);
  a.step = (unsigned)(t_random(seed) % STEPS);
  a.word = (unsigned)(t_random(seed) % (WORDS + WORDS));
  a.kind = kinds[t_random(seed) % GPXI_COUNT(kinds)];
  return a;
}

/* Adds an action if it has exactly that many races. */
static bool try_action(script *s, action a, size_t races) {
  for (size_t i = 0; i < s->count; i++) {
    if (clash(a, s->actions[i])) return false;
    races -= race(s, a, s->actions[i]);
  }
  if (!races) s->actions[s->count++] = a;
  return !races;
}

/* Says whether the script has a race, which is then between only two of its actions. */
static bool write_script(uint64_t seed, unsigned kinds_of_meeting, script *s) {
  *s = (script){0};
  for (unsigned step = 0; step < STEPS; step++)
    s->meetings |= t_random(&seed) % (kinds_of_meeting + 1) << 4 * step;
  unsigned blocks = 1 + (unsigned)(t_random(&seed) % BLOCKS);
  for (int i = 1; i < TRIES; i++) try_action(s, random_action(&seed, blocks), 0);
  for (int i = t_random(&seed) % 2 ? TRIES : 0; i < TRIES; i++)
    if (try_action(s, random_action(&seed, blocks), 1)) return true;
  return false;
}

/* No script may raise a false alarm. Gives the fraction of the races that were missed. */
static double play_scripts(const t_fixture *t, const char *name, unsigned kinds_of_meeting) {
  const char *defines[] = {t_format("-DSTEPS=%d", STEPS), t_format("-DWORDS=%d", WORDS)};
  gpx_module_options options = {
      .struct_size = sizeof options, .options = defines, .option_count = GPXI_COUNT(defines)};
  gpx_kernel *kernel = t_kernel(t_module("../check/random.cu", &options), name);
  int(*orders)[THREADS] = t_malloc(sizeof(int[STEPS][THREADS]));
  int *given = t_upload(t, NULL, sizeof(int[STEPS][THREADS]));
  int *global = t_upload(t, NULL, sizeof(int[WORDS])), *sums = t_upload(t, NULL, sizeof *orders);
  t_log_capture();
  unsigned races = 0, missed = 0;
  for (uint64_t seed = 0; seed < (t_long() ? 20000 : 300); seed++) {
    script s;
    bool has_race = write_script(seed, kinds_of_meeting, &s);
    memset(orders, 0, sizeof(int[STEPS][THREADS]));
    for (const action *a = s.actions; a < s.actions + s.count; a++)
      orders[a->step][a->thread] = (int)(a->kind * 256 + a->word);
    OK(gpx_copy(t->stream, given, orders, sizeof(int[STEPS][THREADS])));
    OK(gpx_fill(t->stream, global, "", 1, sizeof(int[WORDS])));
    OK(gpx_launch(t->stream, kernel, gpx_dims_1d(THREADS, BLOCK),
                  GPX_ARGS(given, (unsigned long long)s.meetings, global, sums)));
    gpx_status status = gpx_stream_sync(t->stream);
    CHECKF(status == GPX_OK || (has_race && status == GPX_ERROR_CHECK), "script %" PRIu64 ": %s",
           seed, gpx_last_error());
    races += has_race;
    missed += has_race && status == GPX_OK;
  }
  REQUIRE(races > 100);
  return (double)missed / races;
}

static void races_around_barriers(const t_fixture *t) {
  CHECK(play_scripts(t, "with_barriers", BARRIER) == 0);
}

/* A word's shadow holds three accesses, which is not always enough among parts of warps. */
static void races_around_warp_operations(const t_fixture *t) {
  double missed = play_scripts(t, "with_warps", ALTERNATE_LANES);
  CHECKF(missed < .005, "%.1f%% are missed", 100 * missed);
}

static void free_buffer(void *buffer) { gpxi_buffer_free(buffer); }

/* These kernels have no race, but they do part at barriers and shuffle from absent lanes. */
static void run_kernels_without_races(const t_fixture *unused) {
  (void)unused;
  enum { IN_A_MODULE = 12, BYTES = 4 * (2 + 1024 * BLOCKS) };
  setenv("GPUPLEX_CHECK", "bounds,races,uninitialised", 1);
  t_fixture t = t_open("host");
  uint64_t state = 1;
  uint32_t *words = t_malloc(BYTES);
  for (size_t i = 0; i < BYTES / sizeof *words; i++) words[i] = (uint32_t)t_random(&state);
  uint32_t *in = t_upload(&t, words, BYTES), *out = t_upload(&t, words, BYTES);
  for (uint64_t first = 0; first < (t_long() ? 240 : IN_A_MODULE); first += IN_A_MODULE) {
    gpxi_buffer *source = t_defer(free_buffer, t_malloc(sizeof *source));
    gpxi_buffer_printf(source, "#define ONLY_RANDOM_KERNELS\n%s\n",
                       t_read_file(t_source_path("t/host/cutting.cu"), NULL));
    for (uint64_t seed = first; seed < first + IN_A_MODULE; seed++)
      random_kernel_write(seed, source);
    gpx_module *module = t_module_from(gpxi_buffer_text(source), NULL);
    for (uint64_t seed = first; seed < first + IN_A_MODULE; seed++) {
      OK(gpx_launch(t.stream, t_kernel(module, t_format("random_%" PRIu64, seed)),
                    (gpx_dims){{BLOCKS, 1, 1}, {7, 5, 3}, 0}, GPX_ARGS(in, out, 4)));
      CHECK_OK(gpx_stream_sync(t.stream));
    }
  }
}

static void threads_that_part_and_meet(const t_fixture *t) {
  t_in_child(run_kernels_without_races, t);
}

int main(void) {
  static const t_case cases[] = {T_CASE(races_around_barriers),
                                 T_CASE(races_around_warp_operations)};
  static const t_case first = T_CASE(threads_that_part_and_meet);
  t_run_unit(&first, 1);
  t_run_checked(cases, GPXI_COUNT(cases));
  return t_done();
}
