#include "backends/cuda/cubin.h"

#include <stdlib.h>
#include <string.h>

#include "backends/common/elf_file.h"
#include "backends/cuda/constants.h"
#include "core/base/buffer.h"

enum {
  MACHINE_CUDA = 190,
  FIRST_WIDE_FLAGS_ABI = 8, /* toolkit 13, and 12.8 for Blackwell: e_flags was laid out anew */
  OLD_FLAG_ARCH_SPECIFIC = 0x800,
  NEW_FLAG_ARCH_SPECIFIC = 0x8,
  SECTION_INFO = SHT_LOPROC,
  SYMBOL_IS_KERNEL = 0x10, /* in st_other */

  FORMAT_SIZED = 4,
  ATTRIBUTE_ARCH_SPECIFIC = 0x09, /* in .nv.compat */
  ATTRIBUTE_PARAM = 0x17,         /* in .nv.info.KERNEL */
  ATTRIBUTE_LARGE_PARAM = 0x45,
  PARAM_RECORD_BYTES = 12,
  NOTE_HEADER_BYTES = 24
};

/* A record of .nv.info or .nv.compat. */
typedef struct attribute {
  uint32_t id, value;
  gpxi_reader data;
} attribute;

static bool next_attribute(gpxi_reader *records, attribute *record) {
  if (!records->left) return false;
  uint32_t word = gpxi_read_u32(records);
  *record = (attribute){.id = word >> 8 & 0xff, .value = word >> 16};
  if ((word & 0xff) == FORMAT_SIZED)
    record->data = (gpxi_reader){gpxi_read_bytes(records, record->value), record->value, false};
  return !records->failed;
}

static gpxi_reader records_of(elf_section section) {
  return (gpxi_reader){section.contents.data, section.contents.size, false};
}

static bool compat_says_arch_specific(const elf_file *file) {
  elf_section compat;
  if (!elf_find_section(file, ".nv.compat", &compat)) return false;
  gpxi_reader records = records_of(compat);
  for (attribute record; next_attribute(&records, &record);)
    if (record.id == ATTRIBUTE_ARCH_SPECIFIC) return record.value & 0xff;
  return false;
}

static cuda_arch arch_of(const elf_file *file) {
  uint32_t flags = file->header.e_flags;
  if (file->header.e_ident[EI_ABIVERSION] < FIRST_WIDE_FLAGS_ABI)
    return (cuda_arch){flags & 0xff, {flags & OLD_FLAG_ARCH_SPECIFIC ? 'a' : '\0'}};
  bool specific = (flags & NEW_FLAG_ARCH_SPECIFIC) || compat_says_arch_specific(file);
  return (cuda_arch){flags >> 8 & 0xff, {specific ? 'a' : '\0'}};
}

static gpx_status damaged(void) {
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "a cubin that is damaged");
}

gpx_status cubin_rank(gpx_image cubin, cuda_arch device, uint32_t *rank) {
  elf_file file;
  GPXI_TRY(elf_open(cubin, &file));
  if (file.header.e_machine != MACHINE_CUDA)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "an ELF file that is not a cubin (machine %u)",
                    file.header.e_machine);
  if (!elf_symbol_count(&file)) return damaged();
  cuda_arch arch = arch_of(&file);
  if (file.header.e_type == ET_REL)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE,
                    "a relocatable cubin for " ARCH_FORMAT ", which nvlink must link first",
                    ARCH_ARGS(arch));
  *rank = arch_rank_native(arch, device);
  return *rank ? GPX_OK
               : gpx_fail(GPX_ERROR_INVALID_IMAGE, "a cubin for " ARCH_FORMAT, ARCH_ARGS(arch));
}

static bool is_param(const attribute *record) {
  return record->id == ATTRIBUTE_PARAM || record->id == ATTRIBUTE_LARGE_PARAM;
}

/* Fills the zeroed `params`; false unless each is described exactly once. */
static bool read_params(gpxi_reader records, gpx_param *params, size_t count) {
  for (attribute record; next_attribute(&records, &record);) {
    if (!is_param(&record)) continue;
    if (record.data.left < PARAM_RECORD_BYTES) return false;
    gpxi_read_u32(&record.data);
    uint32_t ordinal = gpxi_read_u32(&record.data) & 0xffff;
    uint32_t bits = gpxi_read_u32(&record.data);
    uint32_t size = record.id == ATTRIBUTE_PARAM ? bits >> 18 : bits & 0xffff;
    if (ordinal >= count || params[ordinal].size || !size) return false;
    params[ordinal].size = size;
  }
  return !records.failed;
}

static gpx_status reflect_kernel(const char *symbol, elf_section info, gpx_symbol_sink *sink) {
  if (info.header.sh_type != SECTION_INFO) return damaged();
  size_t count = 0;
  gpxi_reader records = records_of(info);
  for (attribute record; next_attribute(&records, &record);) count += is_param(&record);
  gpx_param *params = calloc(count + 1, sizeof *params);
  if (!params) return gpxi_no_memory();
  gpx_status status = read_params(records_of(info), params, count)
                          ? sink->kernel(sink, symbol, params, count)
                          : damaged();
  free(params);
  return status;
}

static bool is_variable(const elf_file *file, elf_symbol symbol) {
  if (ELF64_ST_TYPE(symbol.entry.st_info) != STT_OBJECT) return false;
  const char *section = elf_section_at(file, symbol.entry.st_shndx).name;
  return (gpxi_starts_with(section, ".nv.global") || strcmp(section, ".nv.constant3") == 0) &&
         !symbol_is_compiler_constant(symbol.name, strlen(symbol.name), symbol.entry.st_size);
}

static bool is_kernel(const elf_file *file, Elf64_Sym symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & SYMBOL_IS_KERNEL) &&
         symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < file->header.e_shnum;
}

gpx_status cubin_reflect(gpx_image cubin, gpx_symbol_sink *sink) {
  elf_file file;
  GPXI_TRY(elf_open(cubin, &file));
  size_t section_count = file.header.e_shnum;
  size_t *info_of_code = calloc(section_count + 1, sizeof *info_of_code);
  if (!info_of_code) return gpxi_no_memory();
  for (size_t i = 0; i < section_count; i++) {
    Elf64_Shdr header = elf_section_at(&file, i).header;
    if (header.sh_type == SECTION_INFO && header.sh_info < section_count)
      info_of_code[header.sh_info] = i;
  }

  gpx_status status = GPX_OK;
  for (size_t i = 0; status == GPX_OK && i < elf_symbol_count(&file); i++) {
    elf_symbol symbol = elf_symbol_at(&file, i);
    if (is_kernel(&file, symbol.entry)) {
      elf_section info = elf_section_at(&file, info_of_code[symbol.entry.st_shndx]);
      status = reflect_kernel(symbol.name, info, sink);
    } else if (is_variable(&file, symbol)) {
      status = sink->variable(sink, symbol.name, symbol.entry.st_size);
    }
  }
  free(info_of_code);
  return status;
}

gpx_status cubin_source_arch(gpx_image cubin, cuda_arch *arch) {
  elf_file file;
  GPXI_TRY(elf_open(cubin, &file));
  *arch = arch_of(&file);
  elf_section note;
  if (file.header.e_ident[EI_ABIVERSION] < FIRST_WIDE_FLAGS_ABI) {
    arch->number = file.header.e_flags >> 16 & 0xff;
  } else if (elf_find_section(&file, ".note.nv.cuinfo", &note) ||
             elf_find_section(&file, ".note.nv.cuver", &note)) {
    gpxi_reader fields = records_of(note);
    gpxi_read_bytes(&fields, NOTE_HEADER_BYTES);
    arch->number = gpxi_read_u32(&fields) >> 16;
  }
  return GPX_OK;
}

/* The note holds its own version, the source's architecture and ten times the toolkit's version. */
int cubin_toolkit_major(gpx_image cubin) {
  elf_file file;
  elf_section note;
  if (elf_open(cubin, &file) != GPX_OK || !elf_find_section(&file, ".note.nv.cuinfo", &note))
    return 0;
  gpxi_reader fields = records_of(note);
  gpxi_read_bytes(&fields, NOTE_HEADER_BYTES + sizeof(uint32_t));
  return (int)(gpxi_read_u32(&fields) & 0xffff) / 10;
}

static gpx_status bind_slot(const elf_file *file, elf_symbol slot, gpx_resolve_fn resolve,
                            void *user) {
  if (!gpxi_starts_with(slot.name, ADDRESS_SLOT))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "it would have its own copy of %s", slot.name);
  char *symbol;
  size_t size = strtoull(slot.name + strlen(ADDRESS_SLOT), &symbol, 10);
  gpx_image bank = elf_section_at(file, slot.entry.st_shndx).contents;
  void *address;
  if (*symbol != '_' || bank.size < sizeof address ||
      slot.entry.st_value > bank.size - sizeof address)
    return damaged();
  GPXI_TRY(resolve(symbol + 1, size, &address, user));
  memcpy((char *)bank.data + slot.entry.st_value, &address, sizeof address);
  return GPX_OK;
}

gpx_status cubin_bind_variables(void *cubin, size_t size, gpx_resolve_fn resolve, void *user) {
  elf_file file;
  GPXI_TRY(elf_open((gpx_image){cubin, size}, &file));
  for (size_t i = 0; i < elf_symbol_count(&file); i++) {
    elf_symbol symbol = elf_symbol_at(&file, i);
    if (is_variable(&file, symbol)) GPXI_TRY(bind_slot(&file, symbol, resolve, user));
  }
  return GPX_OK;
}
