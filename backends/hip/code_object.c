#include "backends/hip/code_object.h"

#include <stdlib.h>
#include <string.h>

#include "backends/hip/loadable.h"
#include "backends/hip/msgpack.h"
#include "core/base/map.h"

enum {
  MACHINE_AMDGPU = 224,
  OS_ABI_HSA = 64,
  ABI_OF_VERSION_4 = 2, /* the first whose metadata names the target */
  NOTE_METADATA = 32,
  MAX_ARGUMENT_BYTES = 1 << 20
};

static gpx_status fail_damaged(const char *part) {
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "an AMD code object with damaged %s", part);
}

static gpxi_reader find_in_notes(gpx_image notes) {
  static const char owner[] = "AMDGPU";
  gpxi_reader reader = {.next = notes.data, .left = notes.size};
  while (reader.left && !reader.failed) {
    uint32_t name_size = gpxi_read_u32(&reader), size = gpxi_read_u32(&reader);
    uint32_t type = gpxi_read_u32(&reader);
    const char *name = gpxi_read_bytes(&reader, gpxi_round_up(name_size, 4));
    const char *contents = gpxi_read_bytes(&reader, gpxi_round_up(size, 4));
    if (!reader.failed && type == NOTE_METADATA && name_size == sizeof owner &&
        memcmp(name, owner, sizeof owner) == 0)
      return (gpxi_reader){.next = contents, .left = size};
  }
  return (gpxi_reader){.failed = true};
}

gpxi_reader code_object_find_metadata(const elf_file *elf) {
  gpxi_reader metadata = {.failed = true};
  for (size_t i = 0; i < elf->header.e_shnum && metadata.failed; i++) {
    elf_section section = elf_section_at(elf, i);
    if (section.header.sh_type == SHT_NOTE) metadata = find_in_notes(section.contents);
  }
  return metadata;
}

/* Kernels */

/* These fail `map` when the key is missing or its value is of another type. */
static uint64_t number_in(gpxi_reader *map, const char *key) {
  gpxi_reader value = msgpack_find(*map, key);
  uint64_t number = msgpack_read_unsigned(&value);
  map->failed |= value.failed;
  return number;
}

static msgpack_text text_in(gpxi_reader *map, const char *key) {
  gpxi_reader value = msgpack_find(*map, key);
  msgpack_text text = msgpack_read_text(&value);
  map->failed |= value.failed || !text.size || memchr(text.data, '\0', text.size);
  return text;
}

/* The metadata tells pointers from the rest, but not integers from floats or small structs. */
static gpx_arg_kind kind_of(msgpack_text value_kind, uint64_t size) {
  if (msgpack_text_is(value_kind, "global_buffer")) return GPX_ARG_POINTER;
  bool fits_a_number = size == 1 || size == 2 || size == 4 || size == 8;
  return fits_a_number && msgpack_text_is(value_kind, "by_value") ? GPX_ARG_NUMBER : GPX_ARG_ANY;
}

/* Adds a gpx_param for each argument but the hidden ones, which the runtime supplies. */
static bool read_params(gpxi_reader kernel, gpxi_buffer *params) {
  uint64_t total = number_in(&kernel, ".kernarg_segment_size"), end = 0;
  if (kernel.failed || total > MAX_ARGUMENT_BYTES) return false;
  gpxi_reader args = msgpack_find(kernel, ".args");
  if (args.failed) return total == 0;
  for (size_t left = msgpack_read_array(&args); left; left--, msgpack_skip(&args)) {
    uint64_t offset = number_in(&args, ".offset"), size = number_in(&args, ".size");
    msgpack_text value_kind = text_in(&args, ".value_kind");
    if (args.failed || offset < end || offset > total || size > total - offset) return false;
    end = offset + size;
    gpx_param param = {(uint32_t)size, kind_of(value_kind, size)};
    if (!msgpack_text_starts_with(value_kind, "hidden_"))
      gpxi_buffer_add(params, &param, sizeof param);
  }
  return !args.failed;
}

static gpx_status read_kernel(gpxi_reader kernel, const gpxi_map *descriptors,
                              gpx_symbol_sink *sink) {
  msgpack_text name = text_in(&kernel, ".name"), descriptor = text_in(&kernel, ".symbol");
  char *symbol = gpxi_duplicate(name.data, name.size);
  gpxi_buffer params = {0};
  gpx_status status = GPX_OK;
  if (!read_params(kernel, &params) || !gpxi_map_get(descriptors, descriptor.data, descriptor.size))
    status = fail_damaged("metadata");
  else if (!symbol || params.failed) status = gpxi_no_memory();
  else if (sink)
    status = sink->kernel(sink, symbol, (void *)params.data, params.size / sizeof(gpx_param));
  gpxi_buffer_free(&params);
  free(symbol);
  return status;
}

static bool is_object(elf_symbol symbol) {
  return ELF64_ST_TYPE(symbol.entry.st_info) == STT_OBJECT && symbol.entry.st_shndx != SHN_UNDEF;
}

/* Collects the objects whose names end with `suffix`, keyed by all but `dropped` characters. */
static gpx_status index_objects(const elf_file *elf, const char *suffix, size_t dropped,
                                gpxi_map *index) {
  for (size_t i = 0; i < elf_symbol_count(elf); i++) {
    elf_symbol symbol = elf_symbol_at(elf, i);
    if (is_object(symbol) && symbol.entry.st_size && gpxi_ends_with(symbol.name, suffix))
      GPXI_TRY(gpxi_map_put(index, symbol.name, strlen(symbol.name) - dropped,
                            (void *)(uintptr_t)symbol.entry.st_size));
  }
  return GPX_OK;
}

/* Without a sink it only checks them. */
static gpx_status read_kernels(const code_object *object, gpx_symbol_sink *sink) {
  gpxi_reader kernels = msgpack_find(object->metadata, "amdhsa.kernels");
  size_t left = msgpack_read_array(&kernels);
  if (kernels.failed) return fail_damaged("metadata");
  gpxi_map descriptors = {0};
  gpx_status status = index_objects(&object->elf, ".kd", 0, &descriptors);
  for (; left && status == GPX_OK; left--, msgpack_skip(&kernels))
    status = read_kernel(kernels, &descriptors, sink);
  gpxi_map_clear(&descriptors, NULL);
  return status;
}

/* Variables */

/* What the compilers add: ids, the maths library's switches, threadIdx, template instances. */
static bool is_the_compilers(const char *name) {
  static const char *const parts[] = {"__hip_cuid_", "__oclc_",         "__HIP_Coordinates",
                                      "__hiprtc_",   "__gpx_instance_", "__amdgcn_name_expr"};
  for (size_t i = 0; i < GPXI_COUNT(parts); i++) {
    if (strstr(name, parts[i])) return true;
  }
  return gpxi_ends_with(name, ".kd") || gpxi_ends_with(name, ".managed") ||
         gpxi_starts_with(name, "_ZTV");
}

/* A __constant__ variable may be read-only to kernels; being exported tells it from a literal. */
static bool is_variable(const elf_file *elf, elf_symbol symbol) {
  if (!is_object(symbol) || is_the_compilers(symbol.name)) return false;
  return (elf_section_at(elf, symbol.entry.st_shndx).header.sh_flags & SHF_WRITE) ||
         ELF64_ST_BIND(symbol.entry.st_info) != STB_LOCAL;
}

/* A __managed__ variable NAME is only a pointer; NAME.managed has its size. */
static gpx_status read_variables(const elf_file *elf, gpx_symbol_sink *sink) {
  gpxi_map managed = {0};
  gpx_status status = index_objects(elf, ".managed", strlen(".managed"), &managed);
  for (size_t i = 0; i < elf_symbol_count(elf) && status == GPX_OK; i++) {
    elf_symbol symbol = elf_symbol_at(elf, i);
    if (!is_variable(elf, symbol)) continue;
    size_t managed_size = (uintptr_t)gpxi_map_get(&managed, symbol.name, strlen(symbol.name));
    status = sink->variable(sink, symbol.name, managed_size ? managed_size : symbol.entry.st_size);
  }
  gpxi_map_clear(&managed, NULL);
  return status;
}

gpx_status code_object_reflect(const code_object *object, gpx_symbol_sink *sink) {
  GPXI_TRY(read_kernels(object, sink));
  return read_variables(&object->elf, sink);
}

static gpx_status check_header(const Elf64_Ehdr *header) {
  if (header->e_machine != MACHINE_AMDGPU || header->e_ident[EI_OSABI] != OS_ABI_HSA)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "an ELF file that is not an AMD code object");
  if (header->e_type != ET_DYN)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "an AMD code object that has not been linked");
  if (header->e_ident[EI_ABIVERSION] < ABI_OF_VERSION_4)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE,
                    "an AMD code object older than version 4 (see -mcode-object-version)");
  return GPX_OK;
}

static bool read_target(code_object *object) {
  gpxi_reader top = object->metadata;
  msgpack_text name = text_in(&top, "amdhsa.target");
  size_t skipped = strlen(TARGET_ID_TRIPLE);
  msgpack_skip(&top);
  return !top.failed && msgpack_text_starts_with(name, TARGET_ID_TRIPLE) &&
         target_id_parse(name.data + skipped, name.size - skipped, &object->target);
}

gpx_status code_object_open(gpx_image image, code_object *object) {
  GPXI_TRY(elf_open(image, &object->elf));
  GPXI_TRY(check_header(&object->elf.header));
  if (!elf_is_loadable(&object->elf)) return fail_damaged("tables");
  object->metadata = code_object_find_metadata(&object->elf);
  if (!read_target(object)) return fail_damaged("metadata");
  return read_kernels(object, NULL);
}
