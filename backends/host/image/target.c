#include "backends/host/image/target.h"

#include <stdio.h>
#include <string.h>

#include "backends/common/services.h"

#if defined __x86_64__
#include <cpuid.h>
#elif defined __aarch64__
#include <sys/auxv.h>
#endif

enum { X86_64, X86_64_V2, X86_64_V3, X86_64_V4, AARCH64, AARCH64_V8_1, LEVEL_COUNT };

/* Each level adds to those before it in its family. The flags are spelt out for compilers older
 * than the levels' names. */
static const struct {
  const char *name, *flags;
  size_t family;
} levels[LEVEL_COUNT] = {
    [X86_64] = {"x86-64", "-march=x86-64", X86_64},
    [X86_64_V2] = {"x86-64-v2", "-msse4.2 -mpopcnt -mcx16", X86_64},
    [X86_64_V3] = {"x86-64-v3", "-mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt", X86_64},
    [X86_64_V4] = {"x86-64-v4", "-mavx512f -mavx512bw -mavx512cd -mavx512dq -mavx512vl", X86_64},
    [AARCH64] = {"aarch64", "-march=armv8-a", AARCH64},
    [AARCH64_V8_1] = {"aarch64-v8.1", "-march=armv8.1-a", AARCH64}};

#if defined __x86_64__

static bool cpuid_has(unsigned leaf, unsigned ecx_bits) {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && (ecx & ecx_bits) == ecx_bits;
}

#define HAS(feature) __builtin_cpu_supports(feature)

static size_t detect_level(void) {
  __builtin_cpu_init();
  if (!cpuid_has(1, bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B))
    return X86_64;
  if (!(HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2") && cpuid_has(1, bit_F16C) &&
        cpuid_has(0x80000001, bit_LZCNT)))
    return X86_64_V2;
  if (!(HAS("avx512f") && HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl")))
    return X86_64_V3;
  return X86_64_V4;
}

#else

static size_t detect_level(void) {
  unsigned long needed = HWCAP_ATOMICS | HWCAP_CRC32 | HWCAP_ASIMDRDM;
  return (getauxval(AT_HWCAP) & needed) == needed ? AARCH64_V8_1 : AARCH64;
}

#endif

/* Asked once, because cpuid is slow in a virtual machine. */
static size_t detected_level;
static void remember_level(void) { detected_level = detect_level(); }

static size_t native_level(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, remember_level);
  return detected_level;
}

static bool is_word(const char *text, size_t length, const char *word) {
  return strlen(word) == length && strncmp(text, word, length) == 0;
}

static size_t parse_level(const char *text, size_t length) {
  if (length == 0 || is_word(text, length, "native")) return native_level();
  if (is_word(text, length, "portable")) return levels[native_level()].family;
  size_t level = 0;
  while (level < LEVEL_COUNT && !is_word(text, length, levels[level].name)) level++;
  return level;
}

static unsigned parse_width(const char *text, size_t length) {
  if (!length) return plugin_services->setting_number("GPUPLEX_HOST_WARP_SIZE") ? 64 : 32;
  size_t colon = *text == ':';
  if (is_word(text + colon, length - colon, "warp32")) return 32;
  return is_word(text + colon, length - colon, "warp64") ? 64 : 0;
}

gpx_status host_target_parse(const char *text, host_target *target) {
  bool is_checked = strcmp(text, "checked") == 0 || gpxi_ends_with(text, ":checked");
  size_t whole = strlen(text) - (is_checked ? GPXI_MIN(strlen(text), strlen(":checked")) : 0);
  size_t length = gpxi_starts_with(text, "warp") ? 0 : GPXI_MIN(strcspn(text, ":"), whole);
  *target = (host_target){parse_level(text, length), parse_width(text + length, whole - length),
                          is_checked};
  if (target->level < LEVEL_COUNT && target->warp_size) return GPX_OK;
  gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
           "\"%s\" is not a host target: write native, portable, x86-64, x86-64-v2, x86-64-v3, "
           "x86-64-v4, aarch64 or aarch64-v8.1, with an optional :warp32 or :warp64, and then an "
           "optional :checked",
           text);
  return GPX_ERROR_INVALID_ARGUMENT;
}

void host_target_name(host_target target, char name[HOST_TARGET_SIZE]) {
  snprintf(name, HOST_TARGET_SIZE, "%s:warp%u%s", levels[target.level].name, target.warp_size,
           target.is_checked ? ":checked" : "");
}

host_target host_target_portable(host_target target) {
  target.level = levels[target.level].family;
  return target;
}

host_target host_target_usual(host_target target) {
  target.level = levels[target.level].family == X86_64 ? X86_64_V3 : AARCH64_V8_1;
  return target;
}

gpx_status host_target_check_buildable(host_target target) {
  size_t family = levels[native_level()].family;
  if (levels[target.level].family == family) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNSUPPORTED, "this %s machine cannot compile for %s: use one that is",
                  levels[family].name, levels[target.level].name);
}

void host_target_add_flags(host_target target, gpxi_strings *command) {
  for (size_t level = levels[target.level].family; level <= target.level; level++)
    gpxi_strings_split(command, levels[level].flags, ' ');
}

bool host_target_runs_on(host_target code, host_target machine) {
  return levels[code.level].family == levels[machine.level].family && code.level <= machine.level &&
         code.warp_size == machine.warp_size && code.is_checked <= machine.is_checked;
}
