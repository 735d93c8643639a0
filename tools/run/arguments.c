/* Matching the command line's words to the entry's arguments. */
#include "tools/run/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/map.h"
#include "tools/command.h"

gpx_status arguments_create(arguments *args, const gpx_entry_desc *entry) {
  size_t buffers = 0, variables = entry->variable_count;
  while (buffers < entry->buffer_count && entry->buffers[buffers].access) buffers++;
  *args = (arguments){.entry = entry,
                      .buffers = calloc(buffers + 1, sizeof *args->buffers),
                      .memory = calloc(buffers + 1, sizeof *args->memory),
                      .variables = calloc(variables + 1, sizeof *args->variables),
                      .dimensions = calloc(variables + 1, sizeof *args->dimensions),
                      .scalars = calloc(variables + 1, sizeof *args->scalars)};
  if (!args->buffers || !args->memory || !args->variables || !args->dimensions || !args->scalars)
    return gpxi_no_memory();
  for (; args->buffer_count < buffers; args->buffer_count++)
    args->buffers[args->buffer_count].decl = &entry->buffers[args->buffer_count];
  return GPX_OK;
}

void arguments_free(arguments *args) {
  for (size_t i = 0; i < args->buffer_count; i++) {
    gpxi_buffer_free(&args->buffers[i].file);
    gpxi_replacement_free(&args->buffers[i].replacement);
  }
  free(args->buffers);
  free(args->memory);
  free(args->variables);
  free(args->dimensions);
  free(args->scalars);
}

void arguments_add_type(gpxi_buffer *out, const gpx_entry_desc *entry,
                        const gpx_buffer_decl *decl) {
  const char **names = calloc(entry->variable_count + 1, sizeof *names);
  for (size_t i = 0; names && i < entry->variable_count; i++) names[i] = entry->variables[i].name;
  gpxi_buffer_printf(out, "%s[", gpx_type_name(decl->type));
  for (size_t i = 0; i < decl->rank; i++) {
    char *text = NULL;
    gpx_expr_print(&decl->shape[i], names, names ? entry->variable_count : 0, &text);
    gpxi_buffer_printf(out, "%s%s", i ? "," : "", text ? text : "?");
    gpx_bytes_free(text);
  }
  gpxi_buffer_add_text(out, "]");
  free(names);
}

/* Ends `complaint` with a list of what the entry takes. */
static gpx_status refuse_usage(const arguments *args, const char *complaint, int length,
                               const char *name) {
  static const char *const access_words[] = {"", "in", "out", "inout"};
  const gpx_entry_desc *entry = args->entry;
  gpxi_buffer list = {0};
  for (size_t i = 0; i < args->buffer_count; i++) {
    const gpx_buffer_decl *decl = &entry->buffers[i];
    gpxi_buffer_printf(&list, "\n  %s=FILE.npy  (%s ", decl->name, access_words[decl->access]);
    arguments_add_type(&list, entry, decl);
    gpxi_buffer_add_text(&list, ")");
  }
  for (size_t i = 0; i < entry->variable_count; i++)
    if (entry->variables[i].role == GPX_VARIABLE_SCALAR)
      gpxi_buffer_printf(&list, "\n  %s=NUMBER  (%s)", entry->variables[i].name,
                         gpx_type_name(entry->variables[i].type));
  gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%.*s %s. Entry %s takes%s%s", length, name, complaint,
           entry->name, list.size ? ":" : " nothing", gpxi_buffer_text(&list));
  gpxi_buffer_free(&list);
  return GPX_ERROR_INVALID_ARGUMENT;
}

/* Maps each name to where its value goes. */
static gpx_status list_slots(arguments *args, gpxi_map *slots) {
  const gpx_entry_desc *entry = args->entry;
  for (size_t i = 0; i < args->buffer_count; i++)
    GPXI_TRY(gpxi_map_put(slots, entry->buffers[i].name, strlen(entry->buffers[i].name),
                          &args->buffers[i].path));
  for (size_t i = 0; i < entry->variable_count; i++)
    if (entry->variables[i].role != GPX_VARIABLE_COUNTER)
      GPXI_TRY(gpxi_map_put(slots, entry->variables[i].name, strlen(entry->variables[i].name),
                            &args->variables[i].text));
  return GPX_OK;
}

static gpx_status assign_word(const arguments *args, const gpxi_map *slots, const char *word) {
  int length = (int)strcspn(word, "=");
  if (!word[length] || !word[length + 1])
    return refuse_usage(args, "is not NAME=VALUE", (int)strlen(word), word);
  const char **slot = gpxi_map_get(slots, word, (size_t)length);
  if (!slot || *slot)
    return refuse_usage(args, slot ? "is given twice" : "is not an argument", length, word);
  *slot = word + length + 1;
  return GPX_OK;
}

static gpx_status check_complete(const arguments *args) {
  const char *missing = NULL;
  for (size_t i = args->entry->variable_count; i-- > 0;)
    if (args->entry->variables[i].role == GPX_VARIABLE_SCALAR && !args->variables[i].text)
      missing = args->entry->variables[i].name;
  for (size_t i = args->buffer_count; i-- > 0;)
    if (!args->buffers[i].path) missing = args->buffers[i].decl->name;
  return missing ? refuse_usage(args, "is missing", (int)strlen(missing), missing) : GPX_OK;
}

/* The same for two paths to one regular file, whether or not it exists yet. Empty for a device. */
static void add_identity(gpxi_buffer *out, const char *path) {
  struct stat about;
  const char *slash = strrchr(path, '/');
  char *folder = gpxi_path_folder(path);
  bool exists = stat(path, &about) == 0;
  if (exists ? S_ISREG(about.st_mode) : folder && stat(folder, &about) == 0)
    gpxi_buffer_printf(out, "%ju %ju %s", (uintmax_t)about.st_dev, (uintmax_t)about.st_ino,
                       exists  ? ""
                       : slash ? slash + 1
                               : path);
  free(folder);
}

static gpx_status claim_file(gpxi_map *owners, const char *path, const char *owner) {
  char *target = access(path, F_OK) == 0 ? strdup(path) : gpxi_path_follow(path);
  if (!target) return gpxi_no_memory();
  gpxi_buffer identity = {0};
  add_identity(&identity, target);
  free(target);
  gpx_status status = GPX_OK;
  if (identity.size) {
    const char *other = gpxi_map_get(owners, identity.data, identity.size);
    status =
        other ? gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s=%s would overwrite %s", owner, path, other)
              : gpxi_map_put(owners, identity.data, identity.size, (void *)owner);
  }
  gpxi_buffer_free(&identity);
  return status;
}

static gpx_status check_outputs_apart(const arguments *args, const char *program_path) {
  gpxi_map owners = {0};
  gpx_status status = claim_file(&owners, program_path, "the program");
  for (size_t i = 0; status == GPX_OK && i < args->buffer_count; i++) {
    const buffer_argument *buffer = &args->buffers[i];
    if (!(buffer->decl->access & GPX_ACCESS_WRITE)) continue;
    status = claim_file(&owners, buffer->path, buffer->decl->name);
    if (status == GPX_OK && command_holds_source(buffer->path))
      status = gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s=%s would overwrite a source file",
                        buffer->decl->name, buffer->path);
  }
  gpxi_map_clear(&owners, NULL);
  return status;
}

gpx_status arguments_assign(arguments *args, const gpxi_strings *words, const char *program_path) {
  gpxi_map slots = {0};
  gpx_status status = list_slots(args, &slots);
  for (size_t i = 0; status == GPX_OK && i < words->count; i++)
    status = assign_word(args, &slots, words->items[i]);
  gpxi_map_clear(&slots, NULL);
  GPXI_TRY(status);
  GPXI_TRY(check_complete(args));
  return check_outputs_apart(args, program_path);
}
