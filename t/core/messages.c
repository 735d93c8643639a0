/* Each message reaches stderr in one write, or those of ranks that share a file would mix. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/log.h"
#include "t/harness/tap.h"

/* Longer than the pieces in which any release of glibc's fprintf() writes. */
enum { WORD_LENGTH = 10000, MOST_BYTES = 3 * WORD_LENGTH };

static char *long_word(void) { return memset(t_malloc(WORD_LENGTH + 1), 'x', WORD_LENGTH); }

/* What `speak` puts on stderr, write by write: this kind of socket keeps writes apart. */
static void check_one_write_has(void (*speak)(const char *), const char *words, const char *part) {
  int ends[2], saved = dup(STDERR_FILENO);
  REQUIRE(saved >= 0 && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0);
  dup2(ends[1], STDERR_FILENO);
  speak(words);
  dup2(saved, STDERR_FILENO);
  close(saved);

  char *piece = t_malloc(MOST_BYTES + 1);
  int whole = 0;
  for (ssize_t size; (size = read(ends[0], piece, MOST_BYTES)) > 0;) {
    piece[size] = '\0';
    whole += gpxi_starts_with(piece, "gpuplex: ") && strstr(piece, part) && piece[size - 1] == '\n';
  }
  CHECK_EQ(whole, 1);
  close(ends[0]);
  close(ends[1]);
}

static void warn(const char *words) { gpxi_log(GPX_LOG_WARNING, "%s", words); }

static void run_command(const char *words) {
  CHECK(system(t_format("GPUPLEX_STATS=1 '%s' %s", t_build_path("tools/gpuplex"), words)) > 0);
}

static void a_log_message_is_one_write(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_LOG", "warning");
  check_one_write_has(warn, long_word(), long_word());
}

static void the_counters_are_one_write(const t_fixture *t) {
  (void)t;
  check_one_write_has(run_command, "", " graph_launches=0");
}

static void an_error_of_the_command_is_one_write(const t_fixture *t) {
  (void)t;
  check_one_write_has(run_command, long_word(), long_word());
  check_one_write_has(run_command, t_format("run %s", long_word()), long_word());
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(a_log_message_is_one_write),
      T_CASE(the_counters_are_one_write),
      T_CASE(an_error_of_the_command_is_one_write),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
