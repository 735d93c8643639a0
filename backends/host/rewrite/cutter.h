/* What the files that cut one function share: see cut.h.
 *
 * The function's statements are copied in order. Those that do not stop gather in a region, which
 * becomes one loop over the threads that are awake. What lies between regions is the block's own
 * code, and runs once. */
#ifndef GPX_BACKENDS_HOST_REWRITE_CUTTER_H
#define GPX_BACKENDS_HOST_REWRITE_CUTTER_H

#include "backends/host/rewrite/cut.h"
#include "backends/host/rewrite/uses.h"

/* Where a variable is, if it is declared beside statements that stop. */
typedef enum storage {
  STORAGE_BLOCK,      /* in the block's code, like shared memory */
  STORAGE_UNIFORM,    /* likewise, and it has one value for all threads, which they cannot change */
  STORAGE_RECOMPUTED, /* declared again in each region: it follows from the thread's indices */
  STORAGE_KEPT,       /* in a column: see dialect/cut.h */
  STORAGE_TEMPORARY   /* only in the region that declares it */
} storage;

typedef struct local {
  variable v;
  storage storage;
  size_t region;        /* the number of the one that declares it */
  bool is_used;         /* by the open region */
  bool is_used_by_type; /* see declare_type() */
} local;

/* A call that stops, from `begin` to its parenthesis `close`. It is made before its statement,
 * which then takes its result. One without a `name` stands for any value that is computed early. */
typedef struct hoisted_call {
  size_t begin, name, close;
  size_t column; /* where the result is */
} hoisted_call;

/* Each is the number for which a thread sleeps after such a jump. */
typedef struct jumps {
  size_t on_break, on_continue;
  bool breaks, continues;
} jumps;

#define MAY_SPIN "it may spin until another thread has done something"

enum { MAX_LOCALS = 512, MAX_CALLS = 32, MAX_NESTING = 64 };

typedef struct text {
  gpxi_buffer buffer;
  const token *last; /* whose line the text has reached, or NULL if that is unknown */
} text;

/* A region such as `if (threadIdx.x < n) ...` has nothing to do past some thread. */
typedef struct guard {
  size_t bound, bound_end; /* the tokens of `n`, which are none in `if (!threadIdx.x)` */
  bool is_inclusive;
  size_t region_size; /* it holds only while the region's text has this size */
} guard;

typedef struct cutter {
  token_list *tokens;
  const declaration *f;
  bool is_checked;     /* for GPUPLEX_CHECK, under which only the plainest kernels are cut */
  const char *refusal; /* why the function cannot be cut */
  size_t refused_at;

  text block, region;
  size_t region_number, region_begin;
  guard guard;
  bool region_sleeps;  /* it may send threads to sleep */
  bool is_last_region; /* nothing of the function follows it */

  local locals[MAX_LOCALS];
  size_t local_count;
  hoisted_call calls[MAX_CALLS];
  size_t call_count;

  jumps loop; /* the innermost that stops */
  bool returns_early;
  bool may_part; /* a thread may be asleep at a barrier, or the block may have forked */
  unsigned nesting, sites;
} cutter;

/* cut_refusals.c */

/* Why none of the source's kernels can be cut, and at which token; or NULL. */
const char *cut_vet_source(const outline *source, size_t *at);
void cut_vet_function(cutter *c);
/* A token of the function on a line that the compiler has complained of, or 0. */
size_t cut_find_blame(const token_list *tokens, const declaration *f, const cut_attempt *attempt);

/* Whether it is the function's name in the message of the C library's assert(). */
static inline bool cut_is_name_in_assertion(const token_list *tokens, size_t at) {
  return token_is(tokens, at, "__PRETTY_FUNCTION__") &&
         token_is(tokens, token_at(tokens, at)->parent - 1, "__assert_fail");
}

/* cut_regions.c */

void cut_refuse(cutter *c, size_t at, const char *why);
void cut_print(text *out, const char *format, ...) GPX_PRINTF(2, 3);
/* A line marker, after which the text is at the line of `at`. It may turn off warnings. */
void cut_mark_line(const token_list *tokens, text *out, size_t at, bool is_quiet);
/* Copies from `begin` up to but not including `end`, with results in place of hoisted calls. */
void cut_copy(cutter *c, text *out, size_t begin, size_t end);
/* The same, but its own name is no use of a variable that it hides. */
void cut_copy_declarator(cutter *c, text *out, const variable *v);
/* Copies only what has been inserted after a token. */
void cut_copy_after(const cutter *c, text *out, size_t at);
/* The same as cut_copy() for the block's own code, which has no thread's variables. */
void cut_copy_to_block(cutter *c, size_t begin, size_t end);
/* Ends the open region. The next begins at the token `next`. */
void cut_end_region(cutter *c, size_t next);

/* cut_locals.c */

local *cut_find_local(cutter *c, size_t at);
bool cut_is_uniform(cutter *c, size_t begin, size_t end);
/* `boundary` is where the statements that stop begin again, or 0, and `scope_end` their end. */
void cut_declare(cutter *c, size_t begin, size_t end, size_t boundary, size_t scope_end);
/* Declares a loop's counters in the block's code, if they are uniform. Its head has semicolons at
 * `first` and `second`. */
bool cut_declare_counters(cutter *c, size_t open, size_t first, size_t second, size_t loop_end);
void cut_declare_parameter(cutter *c, variable v, bool is_kept);
/* Declares again the locals that a region, or a type, uses. */
void cut_bind_locals(cutter *c, text *out, bool for_type);
/* Ends a checked region, which has worked on copies of the variables that are kept. */
void cut_store_locals(const cutter *c, text *out);

/* cut_calls.c */

/* The first token from `begin` up to but not including `end` at which a thread stops, or 0. */
size_t cut_find_stop(const token_list *tokens, size_t begin, size_t end);
/* Makes the expression's calls that stop, and keeps its volatile accesses in lock step. Says
 * whether anything of it is left to copy. cut_finish_expression() follows that copy. */
bool cut_begin_expression(cutter *c, size_t begin, size_t end);
void cut_finish_expression(cutter *c, size_t begin, size_t end);
void cut_spell_call(cutter *c, text *out, const hoisted_call *call);
/* Whether the dialect has a cut form of the function that is named at `at`. */
bool cut_is_built_in(const token_list *tokens, size_t at);
/* Whether it names one of CUB's operators, or else a member of the same name that stops. */
bool cut_is_cub_operator(const token_list *tokens, size_t at);

/* cut_guards.c */

/* The open region is so far a branch without `else`, whose test is in the parenthesis `open`. */
void cut_note_guard(cutter *c, size_t open);
/* Declares `__gpx_limit`, the first threadIdx.x for which the open region does nothing. */
void cut_declare_limit(cutter *c);

/* cut_statements.c */

void cut_body(cutter *c);

#endif
