#include "backends/host/compile/object.h"

#include <stdlib.h>
#include <string.h>

#include "backends/common/elf_file.h"
#include "backends/host/rewrite/cut.h"
#include "backends/host/rewrite/kernels.h"
#include "backends/host/rewrite/variables.h"
#include "core/base/map.h"

typedef struct section_facts {
  gpx_image relocations;
  const char *function;
  bool is_ours;
  size_t visit; /* the number of the last kernel that reached it */
  size_t next_to_visit;
} section_facts;

typedef struct reader {
  elf_file object, library;
  section_facts *sections;
  gpxi_map object_symbols, library_symbols; /* from a name to its index */
  gpxi_map kernels;
  host_image *image;
} reader;

static gpx_status unexpected(const char *symbol) {
  gpx_fail(GPX_ERROR_COMPILE,
           "the C++ compiler's output lacks the description of %s: remove any option that strips "
           "symbols or defers code generation",
           symbol);
  return GPX_ERROR_COMPILE;
}

static gpx_status index_symbols(const elf_file *file, gpxi_map *map) {
  for (size_t i = 1; i < elf_symbol_count(file); i++) {
    elf_symbol symbol = elf_symbol_at(file, i);
    if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_OBJECT)
      GPXI_TRY(gpxi_map_put(map, symbol.name, strlen(symbol.name), (void *)i));
  }
  return GPX_OK;
}

static elf_symbol find_symbol(const elf_file *file, const gpxi_map *map, const char *name) {
  return elf_symbol_at(file, (size_t)gpxi_map_get(map, name, strlen(name)));
}

static section_facts *facts_of(const reader *r, size_t section) {
  return &r->sections[section < r->object.header.e_shnum ? section : 0];
}

static gpx_status index_object(reader *r) {
  r->sections = calloc(r->object.header.e_shnum + 1u, sizeof *r->sections);
  if (!r->sections) return gpxi_no_memory();
  for (size_t i = 0; i < r->object.header.e_shnum; i++) {
    elf_section section = elf_section_at(&r->object, i);
    if (section.header.sh_type == SHT_RELA)
      facts_of(r, section.header.sh_info)->relocations = section.contents;
  }
  for (size_t i = 1; i < elf_symbol_count(&r->object); i++) {
    elf_symbol symbol = elf_symbol_at(&r->object, i);
    section_facts *facts = facts_of(r, symbol.entry.st_shndx);
    if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC) facts->function = symbol.name;
    facts->is_ours |=
        gpxi_starts_with(symbol.name, "gpx.") || gpxi_starts_with(symbol.name, "_ZGV") ||
        !strcmp(symbol.name, "__tls_guard") || gpxi_starts_with(symbol.name, "__hip_cuid_");
  }
  GPXI_TRY(index_symbols(&r->object, &r->object_symbols));
  return index_symbols(&r->library, &r->library_symbols);
}

/* The section that a relocation refers to, with its place; false past the last. */
static bool relocation_at(const reader *r, size_t section, size_t index, uint64_t *offset,
                          size_t *target) {
  gpx_image table = facts_of(r, section)->relocations;
  Elf64_Rela entry;
  if (index >= table.size / sizeof entry) return false;
  memcpy(&entry, (const char *)table.data + index * sizeof entry, sizeof entry);
  *offset = entry.r_offset;
  *target = elf_symbol_at(&r->object, ELF64_R_SYM(entry.r_info)).entry.st_shndx;
  return true;
}

static const char *bytes_of(const reader *r, elf_symbol symbol, size_t at_least) {
  gpx_image contents = elf_section_at(&r->object, symbol.entry.st_shndx).contents;
  bool fits = symbol.entry.st_size >= at_least && symbol.entry.st_value <= contents.size &&
              symbol.entry.st_size <= contents.size - symbol.entry.st_value;
  return fits ? (const char *)contents.data + symbol.entry.st_value : NULL;
}

static uint64_t shared_bytes_in(const reader *r, size_t section) {
  Elf64_Shdr header = elf_section_at(&r->object, section).header;
  bool is_reference =
      header.sh_size == sizeof(void *) && header.sh_addralign >= DYNAMIC_SHARED_ALIGNMENT;
  bool is_shared = (header.sh_flags & SHF_TLS) && !is_reference && !facts_of(r, section)->is_ours;
  return is_shared ? header.sh_size : 0;
}

/* The __shared__ variables that the kernel's code can reach. Its cut code has copies of them. */
static uint64_t static_shared_bytes(const reader *r, size_t code) {
  size_t visit = r->image->kernel_count + 1, last = code, target = 0;
  uint64_t bytes = 0, offset = 0;
  facts_of(r, 0)->visit = facts_of(r, code)->visit = visit;
  for (size_t section = code;; section = facts_of(r, section)->next_to_visit) {
    bytes += shared_bytes_in(r, section);
    for (size_t i = 0; relocation_at(r, section, i, &offset, &target); i++) {
      const char *function = facts_of(r, target)->function;
      if (facts_of(r, target)->visit == visit || (function && strstr(function, CUT_SYMBOL)))
        continue;
      facts_of(r, target)->visit = visit;
      last = facts_of(r, last)->next_to_visit = target;
    }
    if (section == last) return bytes;
  }
}

static gpx_status read_max_threads(const reader *r, host_kernel *kernel) {
  const char *constant = MAX_THREADS_CONSTANT, *symbol = kernel->symbol;
  char *name =
      gpxi_starts_with(symbol, "_Z")
          ? gpxi_format("_ZZ%sE%zu%s", symbol + 2, strlen(constant), constant)
          : gpxi_format("_ZZ%zu%sE%zu%s", strlen(symbol), symbol, strlen(constant), constant);
  if (!name) return gpxi_no_memory();
  uint32_t bound = 0;
  const char *bytes = bytes_of(r, find_symbol(&r->object, &r->object_symbols, name), sizeof bound);
  free(name);
  if (!bytes) return gpx_fail(GPX_ERROR_COMPILE, "%s is not a __global__ function", symbol);
  memcpy(&bound, bytes, sizeof bound);
  kernel->max_block_threads =
      bound && bound < GPX_HOST_MAX_BLOCK_THREADS ? bound : GPX_HOST_MAX_BLOCK_THREADS;
  return GPX_OK;
}

static gpx_status read_params(const reader *r, elf_symbol symbol, host_kernel *kernel) {
  struct gpx_host_entries entries;
  const char *bytes = bytes_of(r, symbol, sizeof entries);
  if (!bytes) return unexpected(kernel->symbol);
  memcpy(&entries, bytes, sizeof entries);
  if (entries.param_count > (symbol.entry.st_size - sizeof entries) / sizeof(struct gpx_host_param))
    return unexpected(kernel->symbol);
  kernel->params = bytes + sizeof entries;
  kernel->param_count = (uint32_t)entries.param_count;
  return GPX_OK;
}

static gpx_status add_kernel(reader *r, elf_symbol entries, size_t code) {
  host_image *image = r->image;
  host_kernel kernel = {.symbol = facts_of(r, code)->function};
  if (gpxi_map_get(&r->kernels, &code, sizeof code)) return GPX_OK;
  GPXI_TRY(gpxi_map_put(&r->kernels, &code, sizeof code, r));
  kernel.entries = find_symbol(&r->library, &r->library_symbols, entries.name).entry.st_value;
  if (!kernel.entries) return unexpected(kernel.symbol);
  kernel.static_shared_bytes = static_shared_bytes(r, code);
  GPXI_TRY(read_params(r, entries, &kernel));
  GPXI_TRY(read_max_threads(r, &kernel));
  return host_image_add_kernel(image, kernel);
}

static gpx_status read_entries(reader *r, elf_symbol entries, const gpx_compile_request *request,
                               gpx_compile_sink *sink) {
  uint64_t offset = 0, instance = UINT64_MAX;
  size_t target = 0, code = 0;
  for (size_t i = 0; relocation_at(r, entries.entry.st_shndx, i, &offset, &target); i++)
    if (offset == entries.entry.st_value) code = target;
  if (!code || !facts_of(r, code)->function) return unexpected(entries.name);
  GPXI_TRY(add_kernel(r, entries, code));
  if (!gpxi_starts_with(entries.name, INSTANCE_ENTRIES) ||
      !gpxi_parse_u64(entries.name + strlen(INSTANCE_ENTRIES), &instance) ||
      instance >= request->instance_count)
    return GPX_OK;
  return sink->instance(sink, request->instances[instance], facts_of(r, code)->function);
}

static bool is_variable(const reader *r, elf_symbol symbol) {
  elf_section section = elf_section_at(&r->object, symbol.entry.st_shndx);
  return (section.header.sh_flags & SHF_WRITE) && !gpxi_starts_with(section.name, ".data.rel.ro") &&
         !facts_of(r, symbol.entry.st_shndx)->is_ours;
}

static gpx_status read_symbols(reader *r, const gpx_compile_request *request,
                               gpx_compile_sink *sink) {
  for (size_t i = 1; i < elf_symbol_count(&r->object); i++) {
    elf_symbol symbol = elf_symbol_at(&r->object, i);
    if (ELF64_ST_TYPE(symbol.entry.st_info) != STT_OBJECT) continue;
    bool is_entries = gpxi_starts_with(symbol.name, KERNEL_ENTRIES) ||
                      gpxi_starts_with(symbol.name, INSTANCE_ENTRIES) ||
                      strstr(symbol.name, ENTRIES_CLASS);
    if (is_entries) GPXI_TRY(read_entries(r, symbol, request, sink));
    if (is_entries || !is_variable(r, symbol)) continue;
    Elf64_Sym linked = find_symbol(&r->library, &r->library_symbols, symbol.name).entry;
    if (!linked.st_value) return unexpected(symbol.name);
    GPXI_TRY(host_image_add_variable(
        r->image, (host_variable){symbol.name, linked.st_value, linked.st_size}));
  }
  return GPX_OK;
}

gpx_status object_describe(gpx_image object, const gpx_compile_request *request,
                           gpx_compile_sink *sink, host_image *image) {
  reader r = {.image = image};
  if (elf_open(object, &r.object) != GPX_OK || elf_open(image->library, &r.library) != GPX_OK)
    return gpx_fail(GPX_ERROR_INTERRUPTED, "the C++ compiler left %s; try again", gpx_last_error());
  gpx_status status = index_object(&r);
  if (status == GPX_OK) status = read_symbols(&r, request, sink);
  gpxi_map_clear(&r.kernels, NULL);
  gpxi_map_clear(&r.library_symbols, NULL);
  gpxi_map_clear(&r.object_symbols, NULL);
  free(r.sections);
  return status;
}
