#include "backends/cuda/ptx_values.h"

#include <stdlib.h>

#include "backends/cuda/ptx_real.h"

enum { WARP_THREADS = 32, MOST_THREADS = 1024, MOST_ROWS = 65535 };

static const ptx_value unknown = {INT64_MIN, INT64_MAX, 0};

size_t ptx_split_operands(ptx_span text, ptx_span operands[PTX_MAX_OPERANDS]) {
  size_t count = 0, depth = 0;
  bool starts = true;
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&text));) {
    depth += strchr("{[(", *word.begin) != NULL;
    depth -= strchr("}])", *word.begin) != NULL;
    if (!depth && ptx_is(word, ",")) starts = true;
    else if (!starts) operands[count - 1].end = word.end;
    else if (count == PTX_MAX_OPERANDS) return 0;
    else operands[count++] = word, starts = false;
  }
  return count;
}

static uint64_t extend(uint64_t bits, ptx_span type) {
  uint64_t top = (uint64_t)1 << (8 * ptx_type_size(type) - 1);
  bits &= top | (top - 1);
  return type.begin[1] == 's' ? (bits ^ top) - top : bits;
}

bool ptx_known_dimension(const gpx_variant_request *request, ptx_span word, uint64_t *value) {
  const uint32_t *known = ptx_starts_with(word, "%ntid.")     ? request->block
                          : ptx_starts_with(word, "%nctaid.") ? request->grid
                                                              : NULL;
  if (!known || !known[0] || word.end[-1] < 'x' || word.end[-1] > 'z') return false;
  *value = known[word.end[-1] - 'x'];
  return true;
}

/* The special registers that tell a thread its place. */
static ptx_range range_of_place(const gpx_variant_request *request, ptx_span word) {
  const ptx_range any = {unknown.low, unknown.high};
  if (ptx_is(word, "%laneid")) return (ptx_range){0, WARP_THREADS - 1};
  if (ptx_is(word, "WARP_SZ")) return ptx_exactly(WARP_THREADS);
  if (ptx_length(word) < 2 || word.end[-2] != '.' || word.end[-1] < 'x' || word.end[-1] > 'z')
    return any;
  int axis = word.end[-1] - 'x';
  ptx_range block = {1, MOST_THREADS}, grid = {1, axis ? MOST_ROWS : INT32_MAX};
  if (request->block[0]) block = ptx_exactly(request->block[axis]);
  if (request->grid[0]) grid = ptx_exactly(request->grid[axis]);
  else if (!axis && (request->flags & GPX_VARIANT_SMALL_GRID)) grid.high = (1 << 30) / block.low;
  word.end -= 2;
  if (ptx_is(word, "%ntid")) return block;
  if (ptx_is(word, "%nctaid")) return grid;
  if (ptx_is(word, "%tid")) return (ptx_range){0, block.high - 1};
  return ptx_is(word, "%ctaid") ? (ptx_range){0, grid.high - 1} : any;
}

static ptx_value *find_register(const ptx_values *values, ptx_span name) {
  size_t number = (uintptr_t)gpxi_map_get(&values->numbers, name.begin, ptx_length(name));
  return number && values->now ? &values->now[number - 1] : NULL;
}

static ptx_range range_of(const ptx_values *values, ptx_span operand) {
  const ptx_value *known = find_register(values, operand);
  if (known && !known->param) return (ptx_range){known->low, known->high};
  bool negative = ptx_starts_with(operand, "-");
  uint64_t number;
  if (ptx_number((ptx_span){operand.begin + negative, operand.end}, &number))
    return ptx_exactly(negative ? -(ptx_integer)number : number);
  return range_of_place(values->request, operand);
}

ptx_range ptx_range_of(const ptx_values *values, ptx_span operand, ptx_type type) {
  return ptx_wrap(range_of(values, operand), type);
}

ptx_range ptx_guard_of(const ptx_values *values, const ptx_statement *statement) {
  ptx_span guard = statement->guard;
  if (ptx_is_empty(ptx_next(&guard))) return ptx_exactly(1);
  ptx_span word = ptx_next(&guard);
  bool is_negated = ptx_is(word, "!");
  ptx_range holds =
      ptx_range_of(values, is_negated ? ptx_next(&guard) : word, (ptx_type){1, false});
  return is_negated ? (ptx_range){1 - holds.high, 1 - holds.low} : holds;
}

/* A parameter's name, or a register that points into a parameter, as a value. */
static bool find_param_address(const ptx_values *values, ptx_span word, ptx_value *address) {
  const ptx_value *known = find_register(values, word);
  if (known) *address = *known;
  if (known) return known->param != 0;
  ptx_span params = values->kernel->params;
  ptx_data param;
  for (uint32_t i = 0; i < values->request->arg_count && ptx_next_param(&params, &param); i++) {
    if (!ptx_equal(param.name, word)) continue;
    *address = (ptx_value){0, 0, i + 1};
    return values->request->args[i].value && values->request->args[i].size == param.size;
  }
  return false;
}

/* The bytes of a known argument from an address such as "[k_param_3+8]" or "[%rd1+8]" on. */
static gpx_image known_bytes(const ptx_values *values, ptx_span address) {
  uint64_t offset = 0;
  ptx_value base;
  bool good =
      ptx_is(ptx_next(&address), "[") && find_param_address(values, ptx_next(&address), &base);
  ptx_span word = ptx_next(&address);
  if (ptx_is(word, "+") && ptx_number(ptx_next(&address), &offset)) word = ptx_next(&address);
  if (!good || !ptx_is(word, "]")) return (gpx_image){NULL, 0};
  const gpx_arg *arg = &values->request->args[base.param - 1];
  offset += (uint64_t)base.low;
  if (offset >= arg->size) return (gpx_image){NULL, 0};
  return (gpx_image){(const char *)arg->value + offset, arg->size - offset};
}

/* Folding would let a NaN's payload through where the hardware replaces it. */
static bool is_nan(ptx_span type, uint64_t bits) {
  if (ptx_is(type, ".f32")) return (bits & INT32_MAX) > 0x7f800000;
  return ptx_is(type, ".f64") && (bits & INT64_MAX) > 0x7ff0000000000000;
}

bool ptx_known_load(const ptx_values *values, const ptx_statement *statement, ptx_load *load) {
  ptx_span operands[PTX_MAX_OPERANDS], type = ptx_type_of(statement->opcode);
  if (!ptx_is_empty(statement->guard) || !ptx_starts_with(statement->opcode, "ld.param") ||
      ptx_split_operands(statement->operands, operands) != 2)
    return false;
  ptx_span targets = operands[0];
  if (*targets.begin == '{' && targets.end[-1] == '}') targets.begin++, targets.end--;
  load->lanes = ptx_split_operands(targets, load->targets);
  gpx_image bytes = known_bytes(values, operands[1]);
  size_t size = ptx_type_size(type);
  if (!bytes.data || !size || size > sizeof *load->bits || load->lanes * size > bytes.size)
    return false;
  for (size_t i = 0; i < load->lanes; i++) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)bytes.data + i * size, size);
    if (is_nan(type, bits)) return false;
    load->bits[i] = extend(bits, type);
  }
  return load->lanes > 0;
}

/* clang reads a struct argument through its address. */
static bool evaluate_address(const ptx_values *values, ptx_span name, const ptx_span *operands,
                             size_t count, ptx_value *result) {
  bool is_move = ptx_is(name, "mov") && count == 2, is_sum = ptx_is(name, "add") && count == 3;
  if (!(is_move || is_sum) || !find_param_address(values, operands[1], result)) return false;
  ptx_range offset = is_sum ? range_of(values, operands[2]) : ptx_exactly(0);
  if (!ptx_is_exact(offset) || offset.low < -INT32_MAX || offset.low > INT32_MAX) return false;
  result->low = result->high = result->low + (int64_t)offset.low;
  return true;
}

static bool select_between(const ptx_range in[3], ptx_type type, ptx_range *result) {
  ptx_range which = ptx_wrap(in[2], (ptx_type){1, false});
  *result = ptx_either(ptx_wrap(in[!which.low], type), ptx_wrap(in[!which.high], type));
  return true;
}

/* Puts out the type of the result too. */
static bool evaluate_integers(ptx_span name, ptx_type *type, const ptx_range in[3],
                              ptx_range *result) {
  ptx_span part = ptx_type_of(name), stem = {name.begin, part.begin};
  ptx_type from = *type;
  if (ptx_is(stem, "setp")) {
    *type = (ptx_type){1, false};
    return ptx_compare(part, from, in, result);
  }
  if (ptx_is(stem, "cvt")) {
    *type = ptx_integer_type(part);
    *result = ptx_wrap(in[0], from);
    return type->bits != 0;
  }
  if (ptx_is(name, "mul.wide")) type->bits *= 2;
  return ptx_is(name, "selp") ? select_between(in, from, result)
                              : ptx_compute(name, from, in, result);
}

static ptx_value real_result_of(const ptx_values *values, ptx_span opcode, const ptx_span *operands,
                                size_t count) {
  uint64_t in[PTX_MAX_OPERANDS], bits;
  for (size_t i = 1; i < count; i++) {
    if (ptx_real_literal(operands[i], ptx_type_of(opcode), &in[i - 1])) continue;
    const ptx_value *known = find_register(values, operands[i]);
    if (!known || known->param || known->low != known->high) return unknown;
    in[i - 1] = (uint64_t)known->low;
  }
  if (!ptx_compute_real(opcode, in, count - 1, &bits)) return unknown;
  return (ptx_value){(int64_t)bits, (int64_t)bits, 0};
}

ptx_value ptx_result_of(const ptx_values *values, const ptx_statement *statement) {
  ptx_span operands[PTX_MAX_OPERANDS], opcode = statement->opcode, last = ptx_type_of(opcode);
  ptx_span name = {opcode.begin, last.begin};
  ptx_type type = ptx_integer_type(last);
  ptx_range in[3] = {0}, result;
  size_t count = ptx_split_operands(statement->operands, operands);
  if (count < 2 || count > GPXI_COUNT(in) + 1 || !find_register(values, operands[0]))
    return unknown;
  if (!type.bits || ptx_starts_with(ptx_type_of(name), ".f"))
    return real_result_of(values, opcode, operands, count);
  ptx_value address;
  if (type.bits == 64 && evaluate_address(values, name, operands, count, &address)) return address;
  for (size_t i = 1; i < count; i++) in[i - 1] = range_of(values, operands[i]);
  if (!evaluate_integers(name, &type, in, &result)) return unknown;
  /* A narrow result may be extended into a wider register, so it keeps its own signedness. */
  type.is_signed |= type.bits == 64;
  result = ptx_wrap(result, type);
  return (ptx_value){(int64_t)result.low, (int64_t)result.high, 0};
}

/* Whatever is named in a first operand, other than as an address, may be written. Takes the next
 * such name off `operands`, and returns an empty span after the last. */
static ptx_span next_written(ptx_span *operands, size_t *depth) {
  ptx_span word = ptx_next(operands), none = {word.begin, word.begin};
  if (ptx_is_empty(word) || ptx_is(word, "[") || (!*depth && ptx_is(word, ","))) return none;
  *depth += strchr("{(", *word.begin) != NULL;
  *depth -= strchr("})", *word.begin) != NULL;
  const char *dot = memchr(word.begin + 1, '.', ptx_length(word) - 1);
  if (dot) word.end = dot;
  return word;
}

void ptx_forget_written(const ptx_values *values, const ptx_statement *statement) {
  ptx_span operands = statement->operands;
  size_t depth = 0;
  for (ptx_span word; !ptx_is_empty(word = next_written(&operands, &depth));) {
    ptx_value *written = find_register(values, word);
    if (written) *written = unknown;
  }
}

static ptx_value either(ptx_value a, ptx_value b) {
  if (a.param != b.param || (a.param && a.low != b.low)) return unknown;
  return (ptx_value){GPXI_MIN(a.low, b.low), GPXI_MAX(a.high, b.high), a.param};
}

bool ptx_execute(const ptx_values *values, const ptx_statement *statement) {
  ptx_load load;
  if (ptx_known_load(values, statement, &load)) {
    for (size_t i = 0; i < load.lanes; i++) {
      ptx_value *lane = find_register(values, load.targets[i]);
      if (lane) *lane = (ptx_value){(int64_t)load.bits[i], (int64_t)load.bits[i], 0};
    }
    return true;
  }
  ptx_value result = ptx_result_of(values, statement);
  ptx_value *target = find_register(values, ptx_peek(statement->operands));
  if (target && !ptx_guard_of(values, statement).low) result = either(result, *target);
  ptx_forget_written(values, statement);
  if (target) *target = result;
  return result.low == result.high;
}

bool ptx_uses_known_values(const ptx_values *values) {
  ptx_span body = values->kernel->body;
  for (ptx_span word; !ptx_is_empty(word = ptx_next(&body));)
    if (ptx_known_dimension(values->request, word, &(uint64_t){0}) ||
        find_param_address(values, word, &(ptx_value){0}))
      return true;
  return false;
}

ptx_value *ptx_state_new(const ptx_values *values, const ptx_value *like) {
  ptx_value *state = malloc((values->numbers.count + 1) * sizeof *state);
  for (size_t i = 0; state && i < values->numbers.count; i++) state[i] = like ? like[i] : unknown;
  return state;
}

void ptx_state_merge(const ptx_values *values, ptx_value *state, const ptx_value *other) {
  for (size_t i = 0; i < values->numbers.count; i++) state[i] = either(state[i], other[i]);
}

gpx_status ptx_values_find(ptx_values *values) {
  gpxi_map *numbers = &values->numbers;
  ptx_statement statement;
  for (ptx_span body = values->kernel->body; ptx_next_statement(&body, &statement);) {
    if (ptx_starts_with(statement.opcode, ".")) continue;
    size_t depth = 0;
    for (ptx_span word; !ptx_is_empty(word = next_written(&statement.operands, &depth));)
      if (!strchr("0123456789", *word.begin) &&
          !gpxi_map_get(numbers, word.begin, ptx_length(word)))
        GPXI_TRY(gpxi_map_put(numbers, word.begin, ptx_length(word),
                              (void *)(uintptr_t)(numbers->count + 1)));
  }
  return GPX_OK;
}

void ptx_values_free(ptx_values *values) { gpxi_map_clear(&values->numbers, NULL); }
