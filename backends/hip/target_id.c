#include "backends/hip/target_id.h"

#include <stdio.h>
#include <string.h>

static const char *const feature_names[TARGET_ID_FEATURES] = {"sramecc", "xnack"};

/* Code for a generic processor runs on each of its members. */
static const struct {
  const char *name, *members;
} families[] = {
    {"gfx9-generic", " gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c "},
    {"gfx9-4-generic", " gfx942 gfx950 "},
    {"gfx10-1-generic", " gfx1010 gfx1011 gfx1012 gfx1013 "},
    {"gfx10-3-generic", " gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 "},
    {"gfx11-generic", " gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 "},
    {"gfx11-7-generic", " gfx1170 gfx1171 gfx1172 "},
    {"gfx12-generic", " gfx1200 gfx1201 "},
    {"gfx12-5-generic", " gfx1250 gfx1251 "},
};

static bool is_processor(const char *name) {
  if (!gpxi_starts_with(name, "gfx")) return false;
  const char *version = name + strlen("gfx");
  if (*version < '1' || *version > '9') return false;
  if (gpxi_ends_with(version, "-generic"))
    return strcmp(version + strspn(version, "0123456789-"), "generic") == 0;
  size_t digits = strspn(version, "0123456789abcdef");
  const char *rest = version + digits;
  /* A word after the number, as in gfx1250-strict, makes it another processor. */
  if (*rest == '-' && rest[1]) rest += 1 + strspn(rest + 1, "abcdefghijklmnopqrstuvwxyz");
  return !*rest && (digits == 3 || digits == 4);
}

static bool parse_feature(const char *text, target_id *id) {
  for (size_t i = 0; i < TARGET_ID_FEATURES; i++) {
    if (id->modes[i] || !gpxi_starts_with(text, feature_names[i])) continue;
    const char *mode = text + strlen(feature_names[i]);
    id->modes[i] = *mode;
    return strcmp(mode, "+") == 0 || strcmp(mode, "-") == 0;
  }
  return false;
}

bool target_id_parse(const char *text, size_t size, target_id *id) {
  char copy[TARGET_ID_TEXT_SIZE] = "", *rest = copy;
  *id = (target_id){0};
  if (size >= sizeof copy || memchr(text, '\0', size)) return false;
  memcpy(copy, text, size);
  const char *processor = strsep(&rest, ":");
  if (strlen(processor) >= sizeof id->processor || !is_processor(processor)) return false;
  memcpy(id->processor, processor, strlen(processor));
  while (rest) {
    if (!parse_feature(strsep(&rest, ":"), id)) return false;
  }
  return true;
}

gpx_status target_id_read(const char *text, target_id *id) {
  if (target_id_parse(text, strlen(text), id)) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "\"%s\" is not an AMD target. Name a processor and, if need be, its modes, as "
                  "in hip:gfx1100 or hip:gfx90a:sramecc+:xnack-",
                  text);
}

const char *target_id_format(const target_id *id, char text[TARGET_ID_TEXT_SIZE]) {
  size_t used = (size_t)snprintf(text, TARGET_ID_TEXT_SIZE, "%s", id->processor);
  for (size_t i = 0; i < TARGET_ID_FEATURES; i++) {
    if (id->modes[i])
      used += (size_t)snprintf(text + used, TARGET_ID_TEXT_SIZE - used, ":%s%c", feature_names[i],
                               id->modes[i]);
  }
  return text;
}

static bool is_member(const char *processor, const char *family) {
  char word[TARGET_ID_TEXT_SIZE];
  snprintf(word, sizeof word, " %s ", processor);
  for (size_t i = 0; i < GPXI_COUNT(families); i++) {
    if (strcmp(families[i].name, family) == 0) return strstr(families[i].members, word);
  }
  return false;
}

uint32_t target_id_match(const target_id *code, const target_id *device) {
  enum { SAME_FAMILY = 1, SAME_PROCESSOR = 10 };
  bool same = strcmp(code->processor, device->processor) == 0;
  if (!same && !is_member(device->processor, code->processor)) return 0;
  uint32_t closeness = same ? SAME_PROCESSOR : SAME_FAMILY;
  for (size_t i = 0; i < TARGET_ID_FEATURES; i++) {
    if (code->modes[i] && code->modes[i] != device->modes[i]) return 0;
    closeness += code->modes[i] != 0;
  }
  return closeness;
}

/* HIP runs generations up to 9 at width 64, and those from 10 on at width 32. */
uint32_t target_id_warp_size(const target_id *id) {
  return id->processor[strlen("gfx")] < '6' ? 32 : 64;
}
