/* Reads the form that save.c writes. This only takes the bytes apart: what they mean is
 * checked by the code that checks a caller's thunks and entries. */
#include <stdlib.h>
#include <string.h>

#include "core/base/element.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/gemm/gemm.h"
#include "core/runtime/executable/executable.h"
#include "core/runtime/executable/format.h"

static const size_t max_file_bytes = (size_t)4 << 30;

/* The fewest bytes that each thing takes, so that a count cannot ask for much memory. */
enum {
  BLOB = 9,
  EXPR = 4,
  OPERAND = 37,
  ATTRIBUTE = 38,
  THUNK = 78,
  BUFFER = 41,
  VARIABLE = 25,
  CONSTANT = 17,
  ENTRY = 103
};

typedef struct loader {
  gpxi_reader in;
  uint64_t version;
  gpx_executable *executable;
  bool out_of_memory;
} loader;

/* Stops the reading if it fails. */
static void *allocate(loader *l, gpxi_pool *pool, size_t count, size_t item_size) {
  void *items = l->in.failed ? NULL : gpxi_pool_array(pool, count, item_size);
  if (!items && !l->in.failed) l->out_of_memory = l->in.failed = true;
  return items;
}

#define READ_ARRAY(pool, items, count, item_bytes)                                                 \
  do {                                                                                             \
    (count) = gpxi_read_count(&l->in, item_bytes);                                                 \
    (items) = allocate(l, pool, count, sizeof *(items));                                           \
    if (!(items)) (count) = 0;                                                                     \
  } while (0)

static gpx_status reading_status(const loader *l) {
  if (l->out_of_memory) return gpxi_no_memory();
  return l->in.failed ? gpx_fail(GPX_ERROR_INVALID_IMAGE, "its contents are malformed") : GPX_OK;
}

static void read_expr(loader *l, gpxi_pool *pool, gpx_expr *expr, size_t *nodes) {
  l->in.failed |= ++*nodes > GPX_MAX_EXPR_NODES;
  expr->op = gpxi_read_u32(&l->in);
  if (expr->op <= GPX_EXPR_VARIABLE) {
    if (expr->op) expr->value = (int64_t)gpxi_read_u64(&l->in);
    return;
  }
  gpx_expr *pair = allocate(l, pool, 2, sizeof *pair);
  if (!pair) return;
  expr->left = &pair[0];
  expr->right = &pair[1];
  read_expr(l, pool, &pair[0], nodes);
  read_expr(l, pool, &pair[1], nodes);
}

static const gpx_expr *read_exprs(loader *l, gpxi_pool *pool, size_t *count) {
  gpx_expr *exprs;
  READ_ARRAY(pool, exprs, *count, EXPR);
  for (size_t i = 0; i < *count; i++) read_expr(l, pool, &exprs[i], &(size_t){0});
  return exprs;
}

static void read_operands(loader *l, gpxi_pool *pool, gpx_thunk_info *info) {
  gpx_operand *operands;
  READ_ARRAY(pool, operands, info->operand_count, OPERAND);
  info->operands = operands;
  for (size_t i = 0; i < info->operand_count; i++) {
    gpx_operand *o = &operands[i];
    o->kind = gpxi_read_u32(&l->in);
    o->type = gpxi_read_u32(&l->in);
    o->access = gpxi_read_u32(&l->in);
    o->buffer = gpxi_read_u32(&l->in);
    read_expr(l, pool, &o->value, &(size_t){0});
    o->shape = read_exprs(l, pool, &o->rank);
    o->bytes = gpxi_read_blob(&l->in, &o->size);
  }
}

static void read_attributes(loader *l, gpxi_pool *pool, gpx_thunk_info *info) {
  gpx_attribute *attributes;
  READ_ARRAY(pool, attributes, info->attribute_count, ATTRIBUTE);
  info->attributes = attributes;
  for (size_t i = 0; i < info->attribute_count; i++) {
    gpx_attribute *a = &attributes[i];
    a->name = gpxi_read_string(&l->in);
    a->kind = gpxi_read_u32(&l->in);
    a->integer = (int64_t)gpxi_read_u64(&l->in);
    a->real = gpxi_load_number(&(uint64_t){gpxi_read_u64(&l->in)}, GPX_F64);
    a->text = gpxi_read_string(&l->in);
  }
}

static void read_own_parts(loader *l, gpxi_pool *pool, gpx_thunk_info *info) {
  uint32_t module = 0;
  uint32_t *fields[] = {&info->kind,       &info->flags,      &info->unroll, &info->counter,
                        &info->swapped[0], &info->swapped[1], &module};
  for (size_t i = 0; i < GPXI_COUNT(fields); i++) *fields[i] = gpxi_read_u32(&l->in);
  if (module > l->executable->module_count) l->in.failed = true;
  else if (module) info->module = l->executable->modules[module - 1];
  info->label = gpxi_read_string(&l->in);
  info->name = gpxi_read_string(&l->in);
  if (!*info->name) info->name = NULL;
  read_operands(l, pool, info);
  info->exprs = read_exprs(l, pool, &info->expr_count);
  read_attributes(l, pool, info);
}

static gpx_status read_thunk(loader *l, size_t depth, gpx_thunk **thunk) {
  gpxi_pool pool = {0};
  gpx_thunk_info info = {0};
  gpx_thunk **body;
  l->in.failed |= depth > GPX_MAX_NESTING;
  read_own_parts(l, &pool, &info);
  READ_ARRAY(&pool, body, info.body_count, THUNK);
  info.body = body;
  gpx_status status = reading_status(l);
  for (size_t i = 0; i < info.body_count && status == GPX_OK; i++)
    status = read_thunk(l, depth + 1, &body[i]);
  if (status == GPX_OK) status = gpxi_thunk_create(&info, thunk);
  for (size_t i = 0; i < info.body_count; i++) gpx_thunk_release(body[i]);
  gpxi_pool_free(&pool);
  return status;
}

static void read_declarations(loader *l, gpxi_pool *pool, gpx_entry_desc *desc) {
  gpx_buffer_decl *buffers;
  READ_ARRAY(pool, buffers, desc->buffer_count, BUFFER);
  desc->buffers = buffers;
  for (size_t i = 0; i < desc->buffer_count; i++) {
    gpx_buffer_decl *b = &buffers[i];
    b->name = gpxi_read_string(&l->in);
    b->access = gpxi_read_u32(&l->in);
    b->type = gpxi_read_u32(&l->in);
    b->arena_offset = gpxi_read_u64(&l->in);
    b->arena_bytes = gpxi_read_u64(&l->in);
    b->shape = read_exprs(l, pool, &b->rank);
  }
  gpx_variable_decl *variables;
  READ_ARRAY(pool, variables, desc->variable_count, VARIABLE);
  desc->variables = variables;
  for (size_t i = 0; i < desc->variable_count; i++) {
    gpx_variable_decl *v = &variables[i];
    v->name = gpxi_read_string(&l->in);
    v->role = gpxi_read_u32(&l->in);
    v->type = gpxi_read_u32(&l->in);
    v->limit = (int64_t)gpxi_read_u64(&l->in);
  }
}

static void read_constants(loader *l, gpxi_pool *pool, gpx_entry_desc *desc) {
  gpx_constant_decl *constants;
  READ_ARRAY(pool, constants, desc->constant_count, CONSTANT);
  desc->constants = constants;
  for (size_t i = 0; i < desc->constant_count; i++) {
    constants[i].buffer = gpxi_read_u64(&l->in);
    constants[i].data = gpxi_read_blob(&l->in, &constants[i].bytes);
  }
}

static gpx_status read_entry(loader *l) {
  gpxi_pool pool = {0};
  gpx_thunk *body = NULL;
  gpx_entry_desc desc = {.name = gpxi_read_string(&l->in)};
  read_declarations(l, &pool, &desc);
  if (l->version >= 2) read_constants(l, &pool, &desc);
  gpx_status status = read_thunk(l, 0, &body);
  if (status == GPX_OK && body->info.kind != GPX_THUNK_SEQUENCE)
    status = gpx_fail(GPX_ERROR_INVALID_IMAGE, "an entry's body is not a sequence");
  if (status == GPX_OK) status = gpxi_executable_add_entry(l->executable, &desc, body, NULL);
  gpx_thunk_release(body);
  gpxi_pool_free(&pool);
  return status;
}

static gpx_status read_modules(loader *l) {
  size_t size = 0;
  const void *image = gpxi_read_blob(&l->in, &size);
  if (size) GPXI_TRY(gpx_module_from_image(image, size, &l->executable->support));
  for (size_t left = gpxi_read_count(&l->in, BLOB); left; left--) {
    gpx_module *module = NULL;
    image = gpxi_read_blob(&l->in, &size);
    GPXI_TRY(reading_status(l));
    GPXI_TRY(gpx_module_from_image(image, size, &module));
    gpx_status status = gpxi_executable_add_module(l->executable, module);
    gpx_module_release(module);
    GPXI_TRY(status);
  }
  return GPX_OK;
}

/* They are adopted only when an entry is initialised, so loading changes nothing in the process. */
static gpx_status read_gemm_kernels(loader *l) {
  const char *begin = l->in.next;
  for (size_t left = gpxi_read_count(&l->in, BLOB); left; left--)
    gpxi_read_blob(&l->in, &(size_t){0});
  GPXI_TRY(reading_status(l));
  gpxi_buffer_add(&l->executable->gemm_kernels, begin, (size_t)(l->in.next - begin));
  return gpxi_buffer_status(&l->executable->gemm_kernels);
}

gpx_status gpxi_executable_adopt_gemm_kernels(const gpx_executable *executable) {
  gpxi_reader in = {executable->gemm_kernels.data, executable->gemm_kernels.size, false};
  for (size_t left = in.left ? gpxi_read_count(&in, BLOB) : 0; left; left--) {
    size_t size = 0;
    const void *kernels = gpxi_read_blob(&in, &size);
    if (size) GPXI_TRY(gpxi_gemm_adopt(kernels, size));
  }
  return GPX_OK;
}

static gpx_status read_all(loader *l, gpx_executable **executable) {
  uint32_t as_calls = gpxi_read_u32(&l->in);
  GPXI_TRY(gpxi_executable_begin(&l->executable));
  GPXI_TRY(read_modules(l));
  GPXI_TRY(read_gemm_kernels(l));
  size_t entry_count = gpxi_read_count(&l->in, ENTRY);
  GPXI_TRY(reading_status(l));
  GPXI_TRY(gpxi_executable_expect_entries(l->executable, entry_count));
  for (size_t i = 0; i < entry_count; i++) GPXI_TRY(read_entry(l));
  l->in.failed |= l->in.left || as_calls > 1;
  GPXI_TRY(reading_status(l));
  if (as_calls) return gpx_executable_to_calls(l->executable, executable);
  *executable = gpx_executable_retain(l->executable);
  return GPX_OK;
}

bool gpx_executable_has_magic(const void *data, size_t size) {
  return data && gpxi_has_magic(data, size, &gpxi_executable_format);
}

gpx_status gpx_executable_from_image(const void *data, size_t size, gpx_executable **executable) {
  GPXI_REQUIRE(executable);
  *executable = NULL;
  GPXI_REQUIRE(data);
  GPXI_TRY(gpxi_process_check());
  /* What jax.export serialises has the bytecode inside it. */
  static const char mlir_magic[] = {'M', 'L', (char)0xef, 'R'};
  if (!gpx_executable_has_magic(data, size) && memmem(data, size, mlir_magic, sizeof mlir_magic))
    return gpx_fail(GPX_ERROR_INVALID_IMAGE,
                    "not a gpuplex executable, but StableHLO bytecode: make one with "
                    "`gpuplex compile MODEL -o MODEL.gpxe`");
  loader l = {0};
  GPXI_TRY(gpxi_unseal(data, size, &gpxi_executable_format, &l.version, &l.in));
  gpx_status status = read_all(&l, executable);
  gpx_executable_release(l.executable);
  if (status == GPX_OK || status == GPX_ERROR_OUT_OF_MEMORY) return status;
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "the executable is damaged; compile it again (%s)",
                  gpx_last_error());
}

gpx_status gpx_executable_from_file(const char *path, gpx_executable **executable) {
  GPXI_REQUIRE(executable);
  *executable = NULL;
  GPXI_REQUIRE(path);
  gpxi_buffer contents = {0};
  gpx_status status = gpxi_file_read(path, max_file_bytes, &contents);
  if (status == GPX_OK) {
    status = gpx_executable_from_image(gpxi_buffer_text(&contents), contents.size, executable);
    if (status != GPX_OK) gpx_fail(status, "%s: %s", path, gpx_last_error());
  }
  gpxi_buffer_free(&contents);
  return status;
}
