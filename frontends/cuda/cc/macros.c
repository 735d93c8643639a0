#include "frontends/cuda/cc/macros.h"

#include <ctype.h>
#include <string.h>

#include "frontends/cuda/cc/system.h"

/* Cuts at each comma that is outside quotes and brackets and has no backslash before it. */
static void cut_at_commas(gpxi_strings *pieces, const char *text) {
  char *piece = (char *)cc_text("%s", text), *to = piece, quote = 0;
  for (int depth = 0; *text; text++) {
    if (*text == '\\' && text[1]) {
      if (text[1] != ',') *to++ = *text;
      *to++ = *++text;
    } else if (*text == ',' && !quote && !depth) {
      gpxi_strings_addf(pieces, "%.*s", (int)(to - piece), piece);
      to = piece;
    } else {
      if (*text == quote) quote = 0;
      else if (!quote && (*text == '"' || *text == '\'')) quote = *text;
      else if (!quote) depth += (strchr("([{<", *text) != NULL) - (depth && strchr(")]}>", *text));
      *to++ = *text;
    }
  }
  gpxi_strings_addf(pieces, "%.*s", (int)(to - piece), piece);
}

static bool is_definition(const char *text) {
  const char *end = text;
  while (isalnum((unsigned char)*end) || *end == '_') end++;
  return end > text && !isdigit((unsigned char)*text) && (!*end || *end == '=');
}

/* A list such as A=1,2,3 is no use to nvcc, so it stays whole. */
static bool suits_nvcc(const gpxi_strings *pieces) {
  for (size_t i = 1; i < pieces->count; i++)
    if (!is_definition(pieces->items[i])) return false;
  return true;
}

static bool may_be_one_macro(const gpxi_strings *pieces) {
  for (size_t i = 1; i < pieces->count; i++)
    if (strchr(pieces->items[i], '=')) return false;
  return pieces->count > 1 && strchr(pieces->items[0], '=');
}

static gpx_status add_macros(const char *option, const char *value, cc_input source,
                             gpxi_strings *command) {
  gpxi_strings pieces = {0};
  cut_at_commas(&pieces, value);
  bool is_list = source.language != CC_HIP && suits_nvcc(&pieces);
  bool is_doubtful = is_list && source.language != CC_CUDA && may_be_one_macro(&pieces);
  for (size_t i = 0; i < (is_list ? pieces.count : 1); i++)
    gpxi_strings_add_all(command, (const char *[]){option, is_list ? pieces.items[i] : value}, 2);
  command->failed |= pieces.failed;
  gpxi_strings_free(&pieces);
  if (!is_doubtful) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "%s: -D%s is several macros to nvcc, but one to other compilers. Give each macro "
                  "a -D of its own, or put a backslash before a comma that is part of the value",
                  source.word, value);
}

gpx_status cc_add_shared_options(const cc_options *options, cc_input source,
                                 gpxi_strings *command) {
  const gpxi_strings *shared = &options->shared;
  for (size_t i = 0; i < shared->count; i++) {
    const char *word = shared->items[i];
    if (i + 1 < shared->count && (strcmp(word, "-D") == 0 || strcmp(word, "-U") == 0))
      GPXI_TRY(add_macros(word, shared->items[++i], source, command));
    else gpxi_strings_add(command, word);
  }
  return GPX_OK;
}
