#include "core/specialize/marks.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/log.h"
#include "core/base/setting_syntax.h"
#include "core/base/settings.h"
#include "core/kernel/demangle.h"

gpx_status gpxi_marks_begin(gpxi_marks *marks, const char *name, uint64_t flags) {
  *marks = (gpxi_marks){.flags = flags};
  if (!(flags & ~(uint64_t)(GPXI_FOLD_DIMS | GPX_FOLD_WAIT | GPX_FOLD_IN_GRAPHS))) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNSUPPORTED, "%s: the flags 0x%llx need a newer gpuplex", name,
                  (unsigned long long)flags);
}

gpx_status gpxi_marks_add(gpxi_marks *marks, const char *name, uint32_t index) {
  if (index >= GPXI_MAX_MARKED_ARGS)
    return gpx_fail(GPX_ERROR_LIMIT,
                    "%s: argument %u cannot be marked; only the first %d can: move it forward",
                    name, index, GPXI_MAX_MARKED_ARGS);
  marks->args |= (uint64_t)1 << index;
  return GPX_OK;
}

gpx_status gpx_kernel_specialize(gpx_kernel *kernel, const uint32_t *args, size_t count,
                                 uint64_t flags) {
  GPXI_REQUIRE(kernel);
  if (count) GPXI_REQUIRE(args);
  gpxi_marks marks;
  GPXI_TRY(gpxi_marks_begin(&marks, kernel->name, flags));
  for (size_t i = 0; i < count; i++) GPXI_TRY(gpxi_marks_add(&marks, kernel->name, args[i]));
  gpxi_marks_store(&kernel->marks, marks);
  return GPX_OK;
}

static void add_word(gpxi_marks *marks, const char *kernel, const char *word) {
  static const char *const flag_words[] = {"block", "grid", "bounds", "wait", "graphs"};
  for (size_t bit = 0; bit < GPXI_COUNT(flag_words); bit++)
    if (strncasecmp(word, flag_words[bit], strlen(flag_words[bit])) == 0) {
      marks->flags |= (uint64_t)1 << bit;
      return;
    }
  unsigned long index = strtoul(word, NULL, 10);
  if (gpxi_marks_add(marks, kernel, (uint32_t)GPXI_MIN(index, UINT32_MAX)) != GPX_OK)
    gpxi_log(GPX_LOG_WARNING, "GPUPLEX_SPECIALIZE: %s", gpx_last_error());
}

/* A template's bare name stands for all of its instances. */
static bool is_called(const gpxi_demangled *kernel, const char *wanted) {
  return gpxi_same_name(kernel->name, kernel->name_length, wanted) ||
         gpxi_same_name(kernel->name, strlen(kernel->name), wanted) ||
         gpxi_same_name(kernel->name, strcspn(kernel->name, "<"), wanted);
}

/* `list` has passed the setting's check, and is taken apart. */
static gpxi_marks search(char *list, const char *name, const char *symbol,
                         const gpxi_demangled *demangled) {
  gpxi_marks marks = {0};
  for (char *entry; (entry = strsep(&list, ";"));) {
    char *words = strrchr(entry, ':');
    if (!words) continue;
    *words++ = '\0';
    entry += strspn(entry, " \t");
    if (!gpxi_same_name(name, strlen(name), entry) &&
        !gpxi_same_name(symbol, strlen(symbol), entry) && !is_called(demangled, entry))
      continue;
    for (char *word; (word = strsep(&words, ","));) {
      const char *start = word;
      gpxi_trim(&start, strlen(word));
      add_word(&marks, name, start);
    }
  }
  return marks;
}

GPXI_COLD static void refresh(gpxi_listing *listing, const char *list, const char *name,
                              const char *symbol) {
  /* A linker may have put a prefix of its own before the symbol of a static kernel. */
  const char *prefixed = gpxi_starts_with(symbol, "_Z") ? NULL : strstr(symbol, "__Z");
  gpxi_demangled demangled = {0};
  char *copy = strdup(list);
  if (copy && gpxi_demangle(prefixed ? prefixed + 1 : symbol, &demangled) == GPX_OK) {
    gpxi_marks_store(&listing->marks, search(copy, name, symbol, &demangled));
    listing->list = list;
  }
  free(demangled.text);
  free(copy);
}

gpxi_marks gpxi_marks_listed(gpxi_listing *listing, const char *name, const char *symbol) {
  if (gpxi_setting_number(GPXI_SETTING_SPECIALIZE) != GPXI_SPECIALIZE_LIST) return (gpxi_marks){0};
  const char *list = gpxi_setting_text(GPXI_SETTING_SPECIALIZE);
  if (atomic_load_explicit(&listing->list, memory_order_acquire) != list)
    refresh(listing, list, name, symbol);
  return gpxi_marks_load(&listing->marks);
}
