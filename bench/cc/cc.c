/* Whole programs built by gpuplex-cc, with and without GPUPLEX_SPECIALIZE=auto, against nvcc -O3.
 * The three processes of a program stay alive together and take turns, one round at a time. */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/harness.h"

enum { WARM_UP_ROUNDS = 3, ROUNDS = 5 };
enum { NVCC, GENERIC, SPECIALIZED, SIDES };

static const char *const programs[] = {"bilateral", "cg",      "cnn",  "kmeans",
                                       "nbody",     "options", "sort", "wave"};

typedef struct process {
  char *path;
  pid_t pid;
  int turns;
  FILE *output;
} process;

/* A prebuilt program in BENCH_CC_DIR comes before that of this build. NULL if there is neither. */
static char *find_program(const char *name, int side) {
  const char *folders[] = {getenv("BENCH_CC_DIR"), T_BUILD_DIR "/bench/cc"};
  for (size_t i = 0; i < GPXI_COUNT(folders); i++) {
    if (!folders[i] || !*folders[i]) continue;
    char *path = gpxi_format("%s/%s%s", folders[i], name, side == NVCC ? "-nvcc" : "");
    bench_require(path, "out of memory");
    if (access(path, X_OK) == 0) return path;
    free(path);
  }
  return NULL;
}

static void start(process *p, int side) {
  int in[2], out[2];
  bench_require(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0, "cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
  if (side == SPECIALIZED) setenv("GPUPLEX_SPECIALIZE", "auto", true);
  else unsetenv("GPUPLEX_SPECIALIZE");
  int error = posix_spawn(&p->pid, p->path, &actions, NULL, (char *[]){p->path, NULL}, environ);
  bench_require(!error, "cannot run %s: %s", p->path, strerror(error));
  posix_spawn_file_actions_destroy(&actions);
  close(in[0]);
  close(out[1]);
  p->turns = in[1];
  p->output = fdopen(out[0], "r");
  bench_require(p->output, "out of memory");
}

static void give_turn(const process *p) {
  bench_require(write(p->turns, "\n", 1) == 1, "%s has ended", p->path);
}

static double read_seconds(const process *p) {
  char line[64];
  double seconds = fgets(line, sizeof line, p->output) ? strtod(line, NULL) : 0;
  bench_require(seconds > 0, "%s failed", p->path);
  return seconds;
}

/* Its exit status says whether the last round's results were right. */
static void finish(process *p) {
  int status;
  bench_require(waitpid(p->pid, &status, 0) == p->pid && status == 0, "%s failed", p->path);
  fclose(p->output);
  free(p->path);
}

static void measure(process sides[SIDES], double medians[SIDES]) {
  double seconds[SIDES][ROUNDS];
  for (int side = 0; side < SIDES; side++) start(&sides[side], side);
  /* The first round includes starting up, which they may do side by side. */
  for (int side = 0; side < SIDES; side++) give_turn(&sides[side]);
  for (int side = 0; side < SIDES; side++) read_seconds(&sides[side]);
  for (int round = 1; round < WARM_UP_ROUNDS + ROUNDS; round++)
    for (int turn = 0; turn < SIDES; turn++) {
      int side = (round + turn) % SIDES;
      give_turn(&sides[side]);
      double taken = read_seconds(&sides[side]);
      if (round >= WARM_UP_ROUNDS) seconds[side][round - WARM_UP_ROUNDS] = taken;
    }
  for (int side = 0; side < SIDES; side++) close(sides[side].turns);
  for (int side = 0; side < SIDES; side++) {
    finish(&sides[side]);
    medians[side] = bench_median(seconds[side], ROUNDS);
  }
}

/* nvcc's programs use the first visible device, so all three are given that one. Prebuilt programs
 * are run with this build's libraries. */
static void set_environment(const bench *b) {
  if (b->info->ordinal != 0) bench_skip("it runs on cuda:0; choose that with CUDA_VISIBLE_DEVICES");
  const char *others = getenv("LD_LIBRARY_PATH");
  char *path = gpxi_format(T_BUILD_DIR "/.libs%s%s", others ? ":" : "", others ? others : "");
  bench_require(path, "out of memory");
  setenv("LD_LIBRARY_PATH", path, true);
  setenv("GPUPLEX_BACKEND", "cuda:0", true);
  setenv("BENCH_TURNS", "1", true);
  free(path);
}

int main(void) {
  bench b = bench_open_gpu();
  if (strcmp(b.info->backend, "cuda") != 0) bench_skip("its baseline is nvcc's code");
  set_environment(&b);
  signal(SIGPIPE, SIG_IGN);
  const size_t count = GPXI_COUNT(programs);
  double logs[SIDES] = {0};
  for (size_t i = 0; i < count; i++) {
    process sides[SIDES];
    for (int side = 0; side < SIDES; side++)
      if (!(sides[side].path = find_program(programs[i], side)))
        bench_skip("it needs nvcc and gpuplex-cc, or the programs that they built in BENCH_CC_DIR");
    if (!i) printf("%-12s%10s%20s%20s\n", "program", "nvcc", "gpuplex-cc", "with auto");
    double medians[SIDES];
    measure(sides, medians);
    printf("%-12s%7.2f ms", programs[i], 1e3 * medians[NVCC]);
    for (int side = GENERIC; side < SIDES; side++) {
      printf("%10.2f ms %5.2fx", 1e3 * medians[side], medians[NVCC] / medians[side]);
      logs[side] += log(medians[NVCC] / medians[side]) / (double)count;
    }
    printf("\n");
  }
  bench_report_ratio("cc_kernels", exp(logs[GENERIC]));
  bench_report_ratio("cc_specialized", exp(logs[SPECIALIZED]));
  return 0;
}
