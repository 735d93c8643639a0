#include "backends/hip/instances.h"

#include <stdlib.h>
#include <string.h>

#include "backends/common/elf_file.h"

#define POINTER "__gpx_instance_"

void instances_request(const gpx_compile_request *request, gpxi_buffer *source) {
  for (size_t i = 0; i < request->instance_count; i++) {
    gpxi_buffer_add_text(source, "#line 1 ");
    gpxi_buffer_add_c_string(source, request->instances[i]);
    gpxi_buffer_printf(source, "\n__device__ __attribute__((__used__)) auto " POINTER "%zu = %s;\n",
                       i, request->instances[i]);
  }
}

/* The address that the loader stores in the pointer at `place`, or 0. */
static uint64_t pointee(const elf_file *file, uint64_t place) {
  elf_section table;
  if (!elf_find_section(file, ".rela.dyn", &table)) return 0;
  Elf64_Rela entry;
  for (size_t at = 0; at + sizeof entry <= table.contents.size; at += sizeof entry) {
    memcpy(&entry, (const char *)table.contents.data + at, sizeof entry);
    if (entry.r_offset == place) return (uint64_t)entry.r_addend;
  }
  return 0;
}

static const char *function_at(const elf_file *file, uint64_t address) {
  for (size_t i = 0; address && i < elf_symbol_count(file); i++) {
    elf_symbol symbol = elf_symbol_at(file, i);
    if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC && symbol.entry.st_value == address &&
        ELF64_ST_BIND(symbol.entry.st_info) != STB_LOCAL)
      return symbol.name;
  }
  return NULL;
}

gpx_status instances_report(const gpx_compile_request *request, gpx_image code,
                            gpx_compile_sink *sink) {
  if (!request->instance_count) return GPX_OK;
  elf_file file;
  GPXI_TRY(elf_open(code, &file));
  for (size_t i = 0; i < elf_symbol_count(&file); i++) {
    elf_symbol pointer = elf_symbol_at(&file, i);
    if (!gpxi_starts_with(pointer.name, POINTER)) continue;
    size_t index = strtoul(pointer.name + strlen(POINTER), NULL, 10);
    if (index >= request->instance_count) continue;
    const char *name = request->instances[index];
    const char *symbol = function_at(&file, pointee(&file, pointer.entry.st_value));
    if (!symbol) return gpx_fail(GPX_ERROR_NOT_FOUND, "%s is not a __global__ function", name);
    GPXI_TRY(sink->instance(sink, name, symbol));
  }
  return GPX_OK;
}
