#include "frontends/cuda/cc/words.h"

#include <ctype.h>
#include <string.h>

#include "core/base/file.h"

enum { MOST_NESTED_FILES = 16, MOST_WORDS = 1 << 20, MOST_FILE_BYTES = 64 << 20 };

/* The commas of -Wl,-rpath,DIR and of -fsanitize=address,undefined are the option's own. */
static bool starts_an_option(const char *at, const gpxi_buffer *word) {
  const char *text = gpxi_buffer_text(word);
  bool is_a_list = word->size >= 3 && gpxi_starts_with(text, "-W") && strchr("lpa", text[2]) &&
                   (text[3] == ',' || !text[3]);
  return *at == ',' && !is_a_list && (!at[1] || strchr("-\"' ,", at[1]));
}

static void split(gpxi_strings *words, const char *text, bool at_commas) {
  gpxi_buffer word = {0};
  char quote = 0;
  for (const char *at = text;; at++) {
    if (!*at ||
        (!quote && (isspace((unsigned char)*at) || (at_commas && starts_an_option(at, &word))))) {
      if (word.size) gpxi_strings_add(words, word.data);
      gpxi_buffer_truncate(&word, 0);
      if (!*at) break;
    } else if (*at == '\\' && at[1] && quote != '\'') gpxi_buffer_add(&word, ++at, 1);
    else if (*at == quote) quote = 0;
    else if (!quote && (*at == '"' || *at == '\'')) quote = *at;
    else gpxi_buffer_add(&word, at, 1);
  }
  words->failed |= word.failed;
  gpxi_buffer_free(&word);
}

void cc_split_words(gpxi_strings *words, const char *text) { split(words, text, false); }
void cc_split_options(gpxi_strings *words, const char *text) { split(words, text, true); }

static gpx_status expand(gpxi_strings *expanded, char *const *words, size_t count, int depth);

static gpx_status expand_file(gpxi_strings *expanded, const char *path, int depth) {
  if (depth == MOST_NESTED_FILES || expanded->count > MOST_WORDS)
    return gpx_fail(GPX_ERROR_LIMIT, "%s: files of options nest %d deep and hold %d words at most",
                    path, MOST_NESTED_FILES, MOST_WORDS);
  gpxi_buffer contents = {0};
  gpxi_strings words = {0};
  gpx_status status = gpxi_file_read(path, MOST_FILE_BYTES, &contents);
  const char *text = gpxi_buffer_text(&contents);
  size_t size = contents.size;
  if (status == GPX_OK) status = gpxi_text_begin(path, &text, &size);
  if (status == GPX_OK) cc_split_words(&words, text);
  if (status == GPX_OK) status = gpxi_strings_status(&words);
  if (status == GPX_OK) status = expand(expanded, words.items, words.count, depth + 1);
  gpxi_strings_free(&words);
  gpxi_buffer_free(&contents);
  return status;
}

static gpx_status expand(gpxi_strings *expanded, char *const *words, size_t count, int depth) {
  for (size_t i = 0; i < count; i++) {
    const char *word = words[i], *file = NULL;
    if (*word == '@') file = word + 1;
    else if (gpxi_starts_with(word, "--options-file=") || gpxi_starts_with(word, "-optf="))
      file = strchr(word, '=') + 1;
    else if (i + 1 < count && (strcmp(word, "--options-file") == 0 || strcmp(word, "-optf") == 0))
      file = words[++i];
    if (file) GPXI_TRY(expand_file(expanded, file, depth));
    else gpxi_strings_add(expanded, word);
  }
  return gpxi_strings_status(expanded);
}

gpx_status cc_expand_option_files(gpxi_strings *expanded, char *const *words, size_t count) {
  return expand(expanded, words, count, 0);
}
