/* A program's life and its modules. */
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/program/ir/ir.h"

static const char *keep_folder(gpxi_pool *pool, const char *path) {
  char *folder = gpxi_path_folder(path);
  char *absolute = folder ? gpxi_path_absolute(folder) : NULL;
  const char *kept = absolute ? gpxi_keep_text(pool, absolute, strlen(absolute)) : NULL;
  free(absolute);
  free(folder);
  return kept;
}

gpx_status gpxi_program_create(const char *path, const char *text, size_t size,
                               gpx_program **program) {
  gpx_program *made = calloc(1, sizeof *made);
  if (!made) return gpxi_no_memory();
  atomic_init(&made->references, 1);
  pthread_mutex_init(&made->lock, NULL);
  if (!path) path = "<program>";
  made->folder = keep_folder(&made->pool, path);
  made->source.name = gpxi_keep_text(&made->pool, path, strlen(path));
  made->source.text = gpxi_keep_text(&made->pool, text, size);
  made->source.size = size;
  if (!made->folder || !made->source.name || !made->source.text) {
    gpx_program_release(made);
    return gpxi_no_memory();
  }
  *program = made;
  return GPX_OK;
}

gpx_status gpx_program_create(gpx_program **program) {
  GPXI_REQUIRE(program);
  *program = NULL;
  return gpxi_program_create(NULL, "", 0, program);
}

gpx_program *gpx_program_retain(gpx_program *program) {
  if (program) atomic_fetch_add(&program->references, 1);
  return program;
}

void gpx_program_release(gpx_program *program) {
  if (!program || atomic_fetch_sub(&program->references, 1) != 1) return;
  for (size_t i = 0; i < program->module_count; i++)
    gpx_module_release(program->modules[i]->module);
  for (size_t i = 0; i < program->entry_count; i++) {
    gpxi_entry_clear(program->entries[i]);
    free(program->entries[i]);
  }
  free(program->modules);
  free(program->entries);
  gpxi_map_clear(&program->modules_by_name, NULL);
  gpxi_map_clear(&program->entries_by_name, NULL);
  gpxi_pool_free(&program->pool);
  pthread_mutex_destroy(&program->lock);
  free(program);
}

const char *gpx_program_entry_name(const gpx_program *program, size_t index) {
  return program && index < program->entry_count ? program->entries[index]->name : NULL;
}

gpx_status gpxi_program_declare_module(gpx_program *program, const char *name, const char *path,
                                       gpxi_location place) {
  const gpxi_program_text *source = &program->source;
  if (!gpxi_is_identifier(name))
    return gpxi_source_fail(source, place, GPX_ERROR_INVALID_ARGUMENT,
                            "a module's name is a C identifier, not \"%s\"", name);
  if (gpxi_map_get(&program->modules_by_name, name, strlen(name)))
    return gpxi_source_fail(source, place, GPX_ERROR_ALREADY_EXISTS,
                            "there is already a module named %s", name);
  if (!*path)
    return gpxi_source_fail(source, place, GPX_ERROR_INVALID_ARGUMENT,
                            "the path of module %s is empty", name);

  gpxi_module_decl *decl = gpxi_pool_array(&program->pool, 1, sizeof *decl);
  if (!decl) return GPX_ERROR_OUT_OF_MEMORY;
  decl->name = gpxi_keep_text(&program->pool, name, strlen(name));
  decl->path = gpxi_keep_text(&program->pool, path, strlen(path));
  decl->place = place;
  if (!decl->name || !decl->path) return GPX_ERROR_OUT_OF_MEMORY;
  GPXI_TRY(gpxi_reserve(&program->modules, &program->module_capacity, program->module_count + 1,
                        sizeof decl));
  GPXI_TRY(gpxi_map_put(&program->modules_by_name, name, strlen(name), decl));
  program->modules[program->module_count++] = decl;
  return GPX_OK;
}

gpx_status gpx_program_add_module(gpx_program *program, const char *name, const char *path) {
  GPXI_REQUIRE(program);
  GPXI_REQUIRE(name);
  GPXI_REQUIRE(path);
  return gpxi_program_declare_module(program, name, path, (gpxi_location){0});
}

gpx_status gpx_program_set_module(gpx_program *program, const char *name, gpx_module *module) {
  GPXI_REQUIRE(program);
  GPXI_REQUIRE(name);
  GPXI_REQUIRE(module);
  GPXI_TRY(gpxi_process_check());
  gpxi_module_decl *decl = gpxi_map_get(&program->modules_by_name, name, strlen(name));
  if (!decl)
    return gpx_fail(GPX_ERROR_NOT_FOUND,
                    "the program has no module named %s: declare it with gpx_program_add_module()",
                    name);
  pthread_mutex_lock(&program->lock);
  gpx_module *before = decl->module;
  decl->module = gpx_module_retain(module);
  pthread_mutex_unlock(&program->lock);
  gpx_module_release(before);
  return GPX_OK;
}

static gpx_status read_module(const gpx_program *program, gpxi_module_decl *decl) {
  char *path =
      decl->path[0] == '/' ? strdup(decl->path) : gpxi_format("%s/%s", program->folder, decl->path);
  if (!path) return gpxi_no_memory();
  gpx_status status = gpx_module_from_file(path, NULL, &decl->module);
  free(path);
  return status;
}

gpx_status gpxi_program_open_module(gpx_program *program, gpxi_module_decl *decl,
                                    gpx_module **module) {
  pthread_mutex_lock(&program->lock);
  gpx_status status = decl->module ? GPX_OK : read_module(program, decl);
  *module = decl->module ? gpx_module_retain(decl->module) : NULL;
  pthread_mutex_unlock(&program->lock);
  return status;
}
