/* Preprocessed C++ as a list of tokens that can be edited without moving any to another line. The
 * text may be malformed in any way: saying how is the compiler's job. */
#ifndef GPX_BACKENDS_HOST_REWRITE_TOKENS_H
#define GPX_BACKENDS_HOST_REWRITE_TOKENS_H

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/map.h"

/* The folder, in the line markers, that holds the dialect's own headers. */
#define DIALECT_FOLDER "gpuplex-dialect/"

/* The last is the user's too: see host_code.h. */
typedef enum token_origin { FROM_USER, FROM_DIALECT, FROM_SYSTEM, FROM_HOST_CODE } token_origin;

/* What is known of a name. Scopes are ignored, so it holds for everything of that spelling. */
typedef struct name_facts {
  unsigned effects; /* of calling it: see effects.h */
  bool is_user_function, is_kernel, is_called, is_bit_field, is_defined_variable, is_needed;
  bool is_volatile, takes_volatile, is_device_function, is_named_on_device;
  bool is_function_argument, is_function_parameter; /* see function_arguments.h */
  bool has_twin;                                    /* see cut.h */
  unsigned traits;                                  /* see declarations.h */
  size_t volatile_in; /* the body of the function in which it is a volatile local or parameter */
} name_facts;

typedef struct token {
  const char *text;
  size_t size;
  size_t partner;   /* the index of the matching bracket; for any other token, its own */
  size_t parent;    /* the open bracket around it, or 0 */
  name_facts *name; /* NULL unless it is an identifier or a keyword */
  char *before, *after;
  unsigned marked_before, marked_after; /* their lengths at tokens_mark_edits() */
  const char *file;                     /* in its quotes, from the last line marker; or NULL */
  unsigned file_size, line;
  token_origin origin;
  bool dropped;
  bool pruned;         /* dropped, with all that was inserted at it */
  bool opens_function; /* it is the brace of a function's or a lambda's body */
  bool is_volatile;    /* see volatiles.h */
  bool naps;           /* it starts a loop that progress.h has given a nap */
  bool stays;          /* it starts a marker that is left for the compiler */
} token;

/* The first and the last token are empty, and an index out of range stands for the last. */
typedef struct token_list {
  token *items;
  size_t count, capacity;
  gpxi_buffer spelling;
  gpxi_map names; /* of name_facts */
  bool failed;    /* an edit found no memory */
} token_list;

/* `text` must outlive the list. Its pragmas for loops, which are tuned for a GPU, are blanked. */
gpx_status tokens_read(char *text, token_list *list);
gpx_status tokens_write(const token_list *list, gpxi_buffer *out);
void tokens_free(token_list *list);

static inline token *token_at(const token_list *list, size_t at) {
  return &list->items[GPXI_MIN(at, list->count - 1)];
}

static inline bool token_is(const token_list *list, size_t at, const char *text) {
  const token *t = token_at(list, at);
  return t->size == strlen(text) && memcmp(t->text, text, strlen(text)) == 0;
}

/* `texts` is separated by spaces. One that ends in `*`, other than "*" itself, is a prefix. */
bool token_is_any(const token_list *list, size_t at, const char *texts);
bool token_is_edge(const token_list *list, size_t at);
bool tokens_have_name(const token_list *list, const char *name);
bool token_is_number(const token_list *list, size_t at);
/* Whether it is the single character `c` with no space before it, as in the halves of `>>`. */
bool token_is_joined(const token_list *list, size_t at, char c);

/* The name of its file without the folder, which is not terminated and is escaped as in C. */
const char *token_file_name(const token *t, int *size);

/* The next or previous index, passing over a whole group if `at` is the bracket that leads in. */
size_t token_next(const token_list *list, size_t at);
size_t token_previous(const token_list *list, size_t at);

/* These take the tokens from `begin` up to but not including `end`. */
size_t tokens_find(const token_list *list, size_t begin, size_t end, const char *texts); /* or 0 */
void tokens_drop(token_list *list, size_t begin, size_t end);
/* Leaves out those that were dropped. The text lasts until the next call. */
const char *tokens_spell(token_list *list, size_t begin, size_t end);

/* Each adds to the end of what has been inserted there before. */
void token_insert_before(token_list *list, size_t at, const char *format, ...) GPX_PRINTF(3, 4);
void token_insert_after(token_list *list, size_t at, const char *format, ...) GPX_PRINTF(3, 4);

/* Notes how much has been inserted so far, to tell it from what is inserted later. */
void tokens_mark_edits(token_list *list);

#endif
