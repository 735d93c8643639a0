#include "backends/host/check/code.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/check/hooks.h"
#include "backends/host/check/layout.h"

char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status); // NOLINT

char *check_demangle(const char *symbol) {
  char *text = gpxi_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
  if (!text) return strdup(symbol);
  char *name = strdup(text + (gpxi_starts_with(text, "void ") ? strlen("void ") : 0));
  free(text);
  return name;
}

/* Without the function or namespace that it is in. */
static char *variable_name(const char *symbol) {
  char *text = check_demangle(symbol);
  const char *colon = text && !gpxi_ends_with(text, ">") ? strrchr(text, ':') : NULL;
  if (colon) memmove(text, colon + 1, strlen(colon + 1) + 1);
  return text;
}

/* The reference that stands for an `extern __shared__` array has been given no size. */
static bool is_ours(elf_symbol symbol) {
  return gpxi_starts_with(symbol.name, "gpx.") || gpxi_starts_with(symbol.name, "_ZGV") ||
         gpxi_starts_with(symbol.name, "_ZZN5__gpxL6__slot") ||
         strcmp(symbol.name, "__tls_guard") == 0 || !symbol.entry.st_size;
}

static bool is_variable_section(elf_section section) {
  return gpxi_starts_with(section.name, ".bss") || strcmp(section.name, ".data") == 0;
}

static block_variable extent_of(const elf_file *file, elf_symbol symbol) {
  bool is_zeros = elf_section_at(file, symbol.entry.st_shndx).header.sh_type == SHT_NOBITS;
  return (block_variable){.offset = symbol.entry.st_value,
                          .bytes = symbol.entry.st_size ? symbol.entry.st_size : sizeof(void *),
                          .before = is_zeros ? CHECK_ZONE_BYTES : 0,
                          .after = is_zeros ? CHECK_ZONE_BYTES : CHECK_INITIALIZED_ZONE_BYTES};
}

static gpx_status add_block_variable(check_code *code, const elf_file *file, elf_symbol symbol) {
  block_variable variable = extent_of(file, symbol);
  GPXI_TRY(gpxi_reserve(&code->variables, &code->variable_capacity, code->variable_count + 1,
                        sizeof variable));
  if (!is_ours(symbol) && !(variable.name = variable_name(symbol.name))) return gpxi_no_memory();
  code->variables[code->variable_count++] = variable;
  return GPX_OK;
}

/* Takes the name. A second symbol for the same memory is left out. */
static gpx_status add_region(check_code *code, region_kind kind, block_variable extent) {
  check_region *region = check_region_create(kind, code->base + extent.offset, extent.bytes);
  if (!region) {
    free(extent.name);
    return gpxi_no_memory();
  }
  region->name = extent.name;
  region->before = extent.before;
  region->after = extent.after;
  gpx_status status = gpxi_reserve(&code->regions, &code->region_capacity, code->region_count + 1,
                                   sizeof(check_region *));
  if (status == GPX_OK) status = check_region_publish(region);
  if (status == GPX_OK) code->regions[code->region_count++] = region;
  else check_region_destroy(region);
  return status == GPX_ERROR_ALREADY_EXISTS ? GPX_OK : status;
}

static gpx_status add_variable(check_code *code, const elf_file *file, elf_symbol symbol) {
  block_variable extent = extent_of(file, symbol);
  if (is_ours(symbol)) return add_region(code, REGION_PRIVATE, extent);
  extent.name = variable_name(symbol.name);
  return extent.name ? add_region(code, REGION_VARIABLE, extent) : gpxi_no_memory();
}

static gpx_status connect_hook(const check_code *code, elf_symbol symbol) {
  const char *name = symbol.name + strlen(CHECK_HOOK_PREFIX);
  check_hook hook = check_hook_named(name);
  if (!hook)
    return gpx_fail(GPX_ERROR_UNSUPPORTED,
                    "its code calls %s, which this release of gpuplex cannot check", name);
  memcpy((char *)code->base + symbol.entry.st_value, &hook, sizeof hook);
  return GPX_OK;
}

static gpx_status read_symbols(check_code *code, const elf_file *file) {
  for (size_t i = 1; i < elf_symbol_count(file); i++) {
    elf_symbol symbol = elf_symbol_at(file, i);
    unsigned type = ELF64_ST_TYPE(symbol.entry.st_info);
    if (gpxi_starts_with(symbol.name, CHECK_HOOK_PREFIX)) GPXI_TRY(connect_hook(code, symbol));
    else if (type == STT_TLS && *symbol.name != '$' &&
             strcmp(symbol.name, "_TLS_MODULE_BASE_") != 0)
      GPXI_TRY(add_block_variable(code, file, symbol));
    else if (type == STT_OBJECT && is_variable_section(elf_section_at(file, symbol.entry.st_shndx)))
      GPXI_TRY(add_variable(code, file, symbol));
  }
  return GPX_OK;
}

static gpx_status read_sections(check_code *code, const elf_file *file) {
  for (size_t i = 1; i < file->header.e_shnum; i++) {
    elf_section section = elf_section_at(file, i);
    block_variable extent = {.offset = section.header.sh_addr, .bytes = section.header.sh_size};
    if (section.header.sh_flags & SHF_EXECINSTR)
      code->code_end = GPXI_MAX(code->code_end, code->base + extent.offset + extent.bytes);
    if (extent.bytes && (!strcmp(section.name, ".rodata") || !strcmp(section.name, ".data.rel.ro")))
      GPXI_TRY(add_region(code, REGION_CONSTANT, extent));
  }
  return GPX_OK;
}

gpx_status check_code_open(gpx_image library, char *base, check_code **result) {
  check_code *code = *result = malloc(sizeof *code);
  if (!code) return gpxi_no_memory();
  *code = (check_code){.references = 1, .base = (uintptr_t)base, .lock = PTHREAD_MUTEX_INITIALIZER};
  elf_file file;
  GPXI_TRY(elf_open(library, &file));
  GPXI_TRY(dwarf_read(&file, &code->lines));
  GPXI_TRY(read_sections(code, &file));
  return read_symbols(code, &file);
}

void check_code_close(check_code *code) {
  if (!code) return;
  for (size_t i = 0; i < code->region_count; i++) check_region_withdraw(code->regions[i]);
  check_code_release(code);
}

void check_code_release(check_code *code) {
  if (--code->references) return;
  for (check_kernel *kernel; (kernel = code->kernels); free(kernel)) {
    code->kernels = kernel->next;
    for (size_t i = 0; i < GPXI_COUNT(kernel->sites); i++) free(kernel->sites[i]);
    gpxi_map_clear(&kernel->numbers, NULL);
    free(kernel->name);
  }
  for (size_t i = 0; i < code->variable_count; i++) free(code->variables[i].name);
  free(code->variables);
  free(code->regions);
  dwarf_free(&code->lines);
  pthread_mutex_destroy(&code->lock);
  free(code);
}

check_kernel *check_code_add_kernel(check_code *code, const char *symbol) {
  check_kernel *kernel = malloc(sizeof *kernel);
  if (!kernel) return NULL;
  *kernel = (check_kernel){.code = code,
                           .name = check_demangle(symbol),
                           .site_count = FIRST_KNOWN_SITE,
                           .next = code->kernels};
  code->kernels = kernel;
  return kernel->name ? kernel : NULL;
}

static check_site unknown_sites[FIRST_KNOWN_SITE];

__attribute__((constructor)) static void describe_unknown_sites(void) {
  for (unsigned i = 0; i < FIRST_KNOWN_SITE; i++) unknown_sites[i].access = i;
}

check_site *check_kernel_site(const check_kernel *kernel, unsigned number) {
  if (number < FIRST_KNOWN_SITE) return &unknown_sites[number];
  return &kernel->sites[number / SITES_IN_GROUP][number % SITES_IN_GROUP];
}

static unsigned add_site(check_kernel *kernel, const uintptr_t key[2]) {
  unsigned number = kernel->site_count, access = (unsigned)key[1];
  if (number >> SITE_BITS) return access;
  check_site **group = &kernel->sites[number / SITES_IN_GROUP];
  if (!*group) *group = calloc(SITES_IN_GROUP, sizeof **group);
  if (!*group ||
      gpxi_map_put(&kernel->numbers, key, 2 * sizeof *key, (void *)(uintptr_t)number) != GPX_OK)
    return access;
  check_site *site = check_kernel_site(kernel, kernel->site_count++);
  site->access = access;
  site->is_in_library =
      !dwarf_find_users_place(&kernel->code->lines, key[0] - 1 - kernel->code->base, &site->place);
  return number;
}

unsigned check_kernel_number_site(check_kernel *kernel, uintptr_t address, unsigned access) {
  const uintptr_t key[] = {address, access};
  pthread_mutex_lock(&kernel->code->lock);
  unsigned number = (unsigned)(uintptr_t)gpxi_map_get(&kernel->numbers, key, sizeof key);
  if (!number) number = add_site(kernel, key);
  pthread_mutex_unlock(&kernel->code->lock);
  return number;
}
