#include "t/hip/machine/syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define SCALAR_AT(place, registers)                                                                \
  { .kind = IN_SCALARS, .reg = (place), .count = (registers) }
#define APERTURE(upper_half)                                                                       \
  { .kind = IS_CONSTANT, .value = (u64)(upper_half) << 32 }

static const struct {
  const char *name;
  operand operand;
} named_operands[] = {
    {"vcc", SCALAR_AT(VCC, 2)},
    {"vcc_lo", SCALAR_AT(VCC, 1)},
    {"vcc_hi", SCALAR_AT(VCC + 1, 1)},
    {"exec", SCALAR_AT(EXEC, 2)},
    {"exec_lo", SCALAR_AT(EXEC, 1)},
    {"exec_hi", SCALAR_AT(EXEC + 1, 1)},
    {"flat_scratch", SCALAR_AT(FLAT_SCRATCH, 2)},
    {"flat_scratch_lo", SCALAR_AT(FLAT_SCRATCH, 1)},
    {"flat_scratch_hi", SCALAR_AT(FLAT_SCRATCH + 1, 1)},
    {"m0", SCALAR_AT(M0, 1)},
    {"scc", SCALAR_AT(SCC, 1)},
    {"src_scc", SCALAR_AT(SCC, 1)},
    {"src_shared_base", APERTURE(MACHINE_SHARED_APERTURE)},
    {"src_private_base", APERTURE(MACHINE_PRIVATE_APERTURE)},
    {"null", {.kind = IS_CONSTANT, .reg = DISCARDED, .count = 1}},
    {"off", {.kind = IS_ABSENT}},
};

static bool skip(const char **text, const char *prefix) {
  bool is_there = gpxi_starts_with(*text, prefix);
  if (is_there) *text += strlen(prefix);
  return is_there;
}

/* `v7`, `s[4:5]` or `v0.h`. */
static bool parse_registers(const char *text, operand *o) {
  unsigned long first = 0;
  o->kind = *text == 'v' || *text == 'a' ? IN_VECTORS : IN_SCALARS;
  if (skip(&text, "ttmp")) first = TTMP;
  else if (skip(&text, "a")) first = FIRST_AGPR;
  else if (!skip(&text, "v") && !skip(&text, "s")) return false;

  bool is_range = skip(&text, "[");
  if (!isdigit(*text)) return false;
  char *end;
  unsigned long low = strtoul(text, &end, 10), high = is_range ? strtoul(end + 1, &end, 10) : low;
  o->reg = (u16)(first + low);
  o->count = (u8)(high - low + 1);
  if (*end == '.') o->part = end[1] == 'h' ? HIGH_HALF : LOW_HALF;
  return is_range ? !strcmp(end, "]") : !*end || *end == '.';
}

static bool parse_number(const char *text, written_operand *o) {
  char *end;
  if (!isdigit(text[*text == '-'])) return false;
  o->plain = (operand){.kind = IS_CONSTANT};
  o->is_real = strchr(text, '.');
  o->is_literal = gpxi_starts_with(text, "0x");
  if (o->is_real) o->real = strtod(text, &end);
  else o->plain.value = strtoull(text, &end, 0);
  /* 1 / (2 pi) is printed with few digits. The hardware's double is one place short of it. */
  if (gpxi_starts_with(text, "0.159")) o->real = 0x1.45f306dc9c882p-3;
  return !*end;
}

static bool parse_operand(const char *word, written_operand *o) {
  *o = (written_operand){0};
  o->is_negated = skip(&word, "neg(") || (*word == '-' && !isdigit(word[1]) && skip(&word, "-"));
  bool sign_extends = skip(&word, "sext(");
  o->is_absolute = skip(&word, "|");
  char text[32];
  snprintf(text, sizeof text, "%.*s", (int)strcspn(word, "|)"), word);

  size_t i = 0;
  while (i < GPXI_COUNT(named_operands) && strcmp(text, named_operands[i].name) != 0) i++;
  if (i < GPXI_COUNT(named_operands)) o->plain = named_operands[i].operand;
  else if (!parse_registers(text, &o->plain) && !parse_number(text, o)) return false;
  o->plain.sign_extends = sign_extends;
  return true;
}

static bool add_word(syntax *s, const char *word) {
  written_operand parsed;
  if (parse_operand(word, &parsed)) {
    if (s->operand_count == GPXI_COUNT(s->operands)) return false;
    s->operands[s->operand_count++] = parsed;
    return true;
  }
  if (s->modifier_count == GPXI_COUNT(s->modifiers)) return false;
  modifier *added = &s->modifiers[s->modifier_count++];
  size_t length = strcspn(word, ":(");
  snprintf(added->key, sizeof added->key, "%.*s", (int)length, word);
  snprintf(added->value, sizeof added->value, "%s", word + length + (word[length] == ':'));
  return true;
}

/* A word ends at a blank or a comma that is not in brackets. */
static size_t word_length(const char *text) {
  size_t length = 0;
  for (int depth = 0; text[length] && (depth || !strchr(" ,", text[length])); length++)
    depth += !!strchr("([", text[length]) - !!strchr(")]", text[length]);
  return length;
}

bool syntax_parse(syntax *s, const char *text) {
  for (size_t length; *(text += strspn(text, " ,\t")); text += length) {
    char word[MAX_NAME];
    length = word_length(text);
    snprintf(word, sizeof word, "%.*s", (int)length, text);
    if (!*s->mnemonic) memcpy(s->mnemonic, word, sizeof word);
    else if (!add_word(s, word)) return false;
  }
  memcpy(s->name, s->mnemonic, sizeof s->name);
  return true;
}

operand syntax_operand(const syntax *s, size_t index, value_type type) {
  if (index >= s->operand_count) return (operand){.kind = IS_ABSENT};
  const written_operand *written = &s->operands[index];
  operand o = written->plain;
  o.type = type;
  if (written->is_real)
    o.value = type_bits(type) == 64                  ? f64_bits(written->real)
              : type == TYPE_f16 || type == TYPE_b16 ? f16_bits(written->real)
                                                     : f32_bits((f32)written->real);
  /* A literal has 32 bits, which are the upper ones of a double. */
  if (written->is_literal && type == TYPE_f64 && o.value <= UINT32_MAX) o.value <<= 32;
  if (written->is_absolute) o.cleared = sign_bit(type);
  if (written->is_negated) o.flipped = sign_bit(type);
  return o;
}

const char *take_text(syntax *s, const char *key) {
  for (modifier *m = s->modifiers; m < s->modifiers + s->modifier_count; m++) {
    if (strcmp(m->key, key) != 0) continue;
    m->is_taken = true;
    return m->value;
  }
  return NULL;
}

bool take_flag(syntax *s, const char *key) { return take_text(s, key) != NULL; }

i64 take_number(syntax *s, const char *key, i64 otherwise) {
  const char *text = take_text(s, key);
  return text ? strtoll(text, NULL, 0) : otherwise;
}

u32 take_list(syntax *s, const char *key, unsigned bits, u32 otherwise) {
  const char *text = take_text(s, key);
  if (!text) return otherwise;
  u32 packed = 0;
  for (unsigned shift = 0; *text; text++) {
    if (!isdigit(*text)) continue;
    packed |= (u32)(*text - '0') << shift;
    shift += bits;
  }
  return packed;
}

bool respell(char *name, const char *from, const char *to) {
  const char *at = strstr(name, from);
  if (!at) return false;
  char changed[MAX_NAME];
  snprintf(changed, sizeof changed, "%.*s%s%s", (int)(at - name), name, to, at + strlen(from));
  memcpy(name, changed, strlen(changed) + 1);
  return true;
}
