#include "core/kernel/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "core/kernel/demangle.h"

typedef struct collector {
  gpx_symbol_sink sink;
  const gpxi_binary *binary;
  gpxi_symbols *symbols;
  size_t next_signature; /* they tend to come in the image's order */
} collector;

static gpx_status add_symbol(gpxi_symbol_list *list, const char *symbol, gpxi_symbol **added) {
  GPXI_TRY(gpxi_reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items));
  *added = &list->items[list->count++];
  **added = (gpxi_symbol){.symbol = strdup(symbol)};
  return (*added)->symbol ? GPX_OK : gpxi_no_memory();
}

static void take_compilers_kinds(collector *c, gpxi_symbol *kernel) {
  size_t count = c->binary->signature_count;
  for (size_t tried = 0; tried < count; tried++) {
    const gpxi_signature *signature = &c->binary->signatures[c->next_signature++ % count];
    if (strcmp(signature->symbol, kernel->symbol) != 0) continue;
    for (size_t i = 0; i < kernel->param_count && signature->param_count == kernel->param_count;
         i++)
      if (signature->params[i].size == kernel->params[i].size && signature->params[i].kind)
        kernel->params[i].kind = signature->params[i].kind;
    return;
  }
}

static gpx_status add_kernel(gpx_symbol_sink *sink, const char *symbol, const gpx_param *params,
                             size_t count) {
  collector *c = (collector *)sink;
  gpxi_symbol *kernel;
  GPXI_TRY(add_symbol(&c->symbols->kernels, symbol, &kernel));
  kernel->params = gpxi_duplicate(params, count * sizeof *params);
  kernel->unfit_buffer_types = calloc(count + 1, sizeof *kernel->unfit_buffer_types);
  if (!kernel->params || !kernel->unfit_buffer_types) return gpxi_no_memory();
  kernel->param_count = count;
  take_compilers_kinds(c, kernel);

  gpxi_demangled demangled;
  GPXI_TRY(gpxi_demangle(symbol, &demangled));
  gpxi_read_params(demangled.params, kernel->params, kernel->unfit_buffer_types, count);
  free(demangled.text);
  return GPX_OK;
}

static gpx_status add_variable(gpx_symbol_sink *sink, const char *symbol, size_t size) {
  gpxi_symbols *symbols = ((collector *)sink)->symbols;
  if (strcmp(symbol, GPX_WARPS_OF_32_SYMBOL) == 0) {
    symbols->has_warps_of_32 = true;
    return GPX_OK;
  }
  gpxi_symbol *variable;
  GPXI_TRY(add_symbol(&symbols->variables, symbol, &variable));
  variable->size = size;
  return GPX_OK;
}

gpx_status gpxi_symbols_read(const gpxi_plugin *plugin, const char *target,
                             const gpxi_binary *binary, gpxi_symbols *symbols) {
  collector c = {
      .sink = {.struct_size = sizeof c.sink, .kernel = add_kernel, .variable = add_variable},
      .binary = binary,
      .symbols = symbols};
  return plugin->images.reflect(binary->image, target, &c.sink);
}

static void free_list(gpxi_symbol_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    free(list->items[i].symbol);
    free(list->items[i].params);
    free(list->items[i].unfit_buffer_types);
  }
  free(list->items);
}

void gpxi_symbols_free(gpxi_symbols *symbols) {
  free_list(&symbols->kernels);
  free_list(&symbols->variables);
}

/* A mangled symbol holds its identifier as it is, so most need no demangling. */
static bool may_match(const char *symbol, const char *name) {
  const char *end = name + strcspn(name, "<( "), *start = end;
  while (start > name && start[-1] != ':') start--;
  return memmem(symbol, strlen(symbol), start, (size_t)(end - start)) != NULL;
}

static gpx_status matches(const char *symbol, const char *name, bool *match) {
  *match = false;
  if (!may_match(symbol, name)) return GPX_OK;
  gpxi_demangled d;
  GPXI_TRY(gpxi_demangle(symbol, &d));
  *match =
      gpxi_same_name(d.name, d.name_length, name) || gpxi_same_name(d.name, strlen(d.name), name);
  free(d.text);
  return GPX_OK;
}

/* Lists the names, or with `only` the whole signatures of those that match it. */
static void list_names(const gpxi_symbol_list *list, const char *only, gpxi_buffer *text) {
  enum { MOST_LISTED = 20 };
  size_t listed = 0;
  for (size_t i = 0; i < list->count && listed <= MOST_LISTED; i++) {
    bool match = !only;
    if (only) matches(list->items[i].symbol, only, &match);
    gpxi_demangled d;
    if (!match || gpxi_demangle(list->items[i].symbol, &d) != GPX_OK) continue;
    if (listed++ == MOST_LISTED) gpxi_buffer_add_text(text, "\n  and more");
    else gpxi_buffer_printf(text, "\n  %.*s%s", (int)d.name_length, d.name, only ? d.params : "");
    free(d.text);
  }
}

gpx_status gpxi_symbols_find(const gpxi_symbol_list *list, const char *name, const char *what,
                             const char *module_name, const gpxi_symbol **found) {
  for (size_t i = 0; i < list->count; i++) {
    *found = &list->items[i];
    if (strcmp(list->items[i].symbol, name) == 0) return GPX_OK;
  }
  size_t count = 0;
  for (size_t i = 0; i < list->count; i++) {
    bool match;
    GPXI_TRY(matches(list->items[i].symbol, name, &match));
    if (match) *found = &list->items[i];
    count += match;
  }
  if (count == 1) return GPX_OK;

  gpxi_buffer names = {0};
  list_names(list, count ? name : NULL, &names);
  gpx_status status = count ? GPX_ERROR_INVALID_ARGUMENT : GPX_ERROR_NOT_FOUND;
  if (count)
    gpx_fail(status, "%s has %zu %ss called \"%s\"; name one in full:%s", module_name, count, what,
             name, gpxi_buffer_text(&names));
  else
    gpx_fail(status, "%s has no %s \"%s\"; it has%s%s", module_name, what, name,
             list->count ? ":" : " none. A template needs its arguments, as in \"name<float>\"",
             gpxi_buffer_text(&names));
  gpxi_buffer_free(&names);
  return status;
}
