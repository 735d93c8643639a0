#include "frontends/cuda/cc/leniency.h"

#include <string.h>

enum { MOST_SIGNS = 8 };

/* A log calls for a leniency if it has one of the signs, and the context if there is one. */
static const struct {
  unsigned bit;
  const char *options, *context, *signs[MOST_SIGNS];
} leniencies[] = {
    {CC_DEVICE_TEMPLATES,
     "-foffload-implicit-host-device-templates",
     "/c++/",
     {" __host__ function"}},
    {CC_LOOSE_ALIGNAS, "-include gpuplex/loose_alignas.h", "", {"alignas"}},
    {CC_OWN_INTEGERS, "-D__GPX_NO_STDINT", "/stdint", {"redefinition"}},
    {CC_SHORT_LONG_DOUBLE, "", "", {"requires 128 bit size", "unsupported libcall legalization"}},
    {CC_IMPLICIT_HEADERS,
     "-D__GPX_IMPLICIT_HEADERS",
     "",
     {"undeclared identifier", "no member named", "no type named", "no template named",
      "unknown type name", "undefined template", "incomplete type"}},
};

/* A header of HIP's stops the compiler with the first of these, unless the source is known to be
 * HIP's. The others are names that need no header. */
static const char *const hip_signs[MOST_SIGNS] = {"__gpx_source_is_in_hip_spelling",
                                                  "'hipThreadIdx_",
                                                  "'hipBlockIdx_",
                                                  "'hipBlockDim_",
                                                  "'hipGridDim_",
                                                  "HIP_DYNAMIC_SHARED("};

static bool has_any(const char *log, const char *const signs[MOST_SIGNS]) {
  for (size_t i = 0; i < MOST_SIGNS && signs[i]; i++)
    if (strstr(log, signs[i])) return true;
  return false;
}

bool cc_learn(cc_pass *how, const char *log) {
  if (how->source.language != CC_HIP && has_any(log, hip_signs)) {
    how->source.language = CC_HIP;
    return true;
  }
  unsigned before = how->leniency;
  for (size_t i = 0; i < GPXI_COUNT(leniencies); i++)
    if (strstr(log, leniencies[i].context) && has_any(log, leniencies[i].signs))
      how->leniency |= leniencies[i].bit;
  return how->source.language >= CC_CUDA && how->leniency != before;
}

void cc_add_granted(unsigned leniency, gpxi_strings *command) {
  for (size_t i = 0; i < GPXI_COUNT(leniencies); i++)
    if (leniency & leniencies[i].bit) cc_add_words(command, leniencies[i].options);
}
