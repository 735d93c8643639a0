/* Checks calls against what their handlers were registered to take. */
#include <stdlib.h>
#include <string.h>

#include "core/runtime/call/handler.h"
#include "core/runtime/thunk/thunk.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static const char *type_text(uint32_t type) {
  return gpx_type_name(type) ? gpx_type_name(type) : "untyped";
}

static gpx_status check_arg(const gpx_handler_param *param, const gpx_call_arg *arg, size_t index) {
  static const char *const roles[] = {"a scalar", "an `in` buffer", "an `out` buffer",
                                      "a buffer that is read and written"};
  if (!param->access != !arg->access || param->access & ~arg->access)
    return REFUSE("takes %s as argument %zu, not %s", roles[param->access], index,
                  roles[arg->access & GPX_ACCESS_READ_WRITE]);
  if (param->type && param->type != arg->type)
    return REFUSE("takes %s as argument %zu, not %s", type_text(param->type), index,
                  type_text(arg->type));
  if (param->rank && param->rank != arg->rank)
    return REFUSE("takes %zu dimensions in argument %zu, not %zu", param->rank, index, arg->rank);
  return GPX_OK;
}

static gpx_status check_attribute(const gpx_handler_desc *handler, const gpx_attribute *given) {
  static const char *const kinds[] = {[GPX_ATTRIBUTE_INTEGER] = "an integer",
                                      [GPX_ATTRIBUTE_REAL] = "a real number",
                                      [GPX_ATTRIBUTE_TEXT] = "text",
                                      [GPX_ATTRIBUTE_BOOL] = "true or false"};
  for (size_t i = 0; i < handler->attribute_count; i++) {
    const gpx_handler_attribute *wanted = &handler->attributes[i];
    if (strcmp(wanted->name, given->name) != 0) continue;
    bool widened = wanted->kind == GPX_ATTRIBUTE_REAL && given->kind == GPX_ATTRIBUTE_INTEGER;
    if (wanted->kind == given->kind || widened) return GPX_OK;
    return REFUSE("takes %s for attribute `%s`", kinds[wanted->kind], given->name);
  }
  if (handler->flags & GPX_HANDLER_MORE_ATTRIBUTES) return GPX_OK;
  return REFUSE("has no attribute `%s`", given->name);
}

static gpx_status check(const gpx_handler_desc *handler, const gpx_call *call) {
  bool more = handler->flags & GPX_HANDLER_MORE_ARGS;
  if (call->arg_count < handler->param_count || (call->arg_count > handler->param_count && !more))
    return REFUSE("takes %s%zu arguments, not %zu", more ? "at least " : "", handler->param_count,
                  call->arg_count);
  for (size_t i = 0; i < handler->param_count; i++)
    GPXI_TRY(check_arg(&handler->params[i], &call->args[i], i));
  for (size_t i = 0; i < call->attribute_count; i++)
    GPXI_TRY(check_attribute(handler, &call->attributes[i]));
  for (size_t i = 0; i < handler->attribute_count; i++)
    if (!handler->attributes[i].optional && !gpx_call_attribute(call, handler->attributes[i].name))
      return REFUSE("needs attribute `%s`", handler->attributes[i].name);
  return GPX_OK;
}

gpx_status gpxi_signature_check(const gpx_handler_desc *handler, const gpx_call *call) {
  gpx_status status = check(handler, call);
  if (status == GPX_OK) return GPX_OK;
  return gpx_fail(status, "handler `%s`%s%s %s", handler->name, handler->backend ? " for " : "",
                  handler->backend ? handler->backend : "", gpx_last_error());
}

gpx_status gpxi_signature_check_thunk(const gpx_handler_desc *handler, const gpx_thunk *thunk) {
  const gpx_thunk_info *info = &thunk->info;
  gpx_call_arg *args = calloc(info->operand_count + 1, sizeof *args);
  if (!args) return gpxi_no_memory();
  for (size_t i = 0; i < info->operand_count; i++) {
    const gpx_operand *o = &info->operands[i];
    args[i] = (gpx_call_arg){.type = o->type, .access = o->access, .rank = o->rank};
  }
  gpx_call call = {.args = args,
                   .arg_count = info->operand_count,
                   .attributes = info->attributes,
                   .attribute_count = info->attribute_count};
  gpx_status status = gpxi_signature_check(handler, &call);
  free(args);
  return status;
}
