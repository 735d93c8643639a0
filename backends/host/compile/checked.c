#include "backends/host/compile/checked.h"

#include <string.h>

#include "backends/common/elf_file.h"
#include "backends/host/check/layout.h"
#include "backends/host/compile/workspace.h"
#include "backends/host/rewrite/variables.h"
#include "core/base/buffer.h"

#ifdef __x86_64__
#define JUMP_THROUGH "jmp *%1$s%2$s(%%rip)"
#else
#define JUMP_THROUGH "adrp x16, %1$s%2$s\n ldr x16, [x16, :lo12:%1$s%2$s]\n br x16"
#endif

static bool is_hook(const char *name) {
  return gpxi_starts_with(name, "__tsan_") || gpxi_starts_with(name, "__ubsan_") ||
         gpxi_starts_with(name, "__gpx_check_") || strcmp(name, "__stack_chk_fail") == 0;
}

static bool is_hooked_in_libc(const char *name) {
  static const char *const names[] = {"memcpy", "memmove", "memset", "malloc", "free"};
  for (size_t i = 0; i < GPXI_COUNT(names); i++)
    if (strcmp(name, names[i]) == 0) return true;
  return false;
}

/* The stubs are hidden, so a real ThreadSanitizer in the process never sees these calls. Until the
 * plugin connects them, as while constructors run, they do what the unchecked code would. */
static void add_stub(gpxi_buffer *stubs, const char *name, gpxi_strings *command) {
  bool is_wrapped = is_hooked_in_libc(name);
  const char *prefix = is_wrapped ? "__wrap_" : "";
  if (is_wrapped) gpxi_strings_addf(command, "-Wl,--wrap=%s", name);
  gpxi_buffer_printf(stubs, ".data\n.balign 8\n" CHECK_HOOK_PREFIX "%s: .quad %s%s\n", name,
                     is_wrapped ? "__real_" : "gpx.no_hook", is_wrapped ? name : "");
  gpxi_buffer_printf(
      stubs, ".text\n.balign 16\n.globl %1$s%2$s\n.hidden %1$s%2$s\n%1$s%2$s: ", prefix, name);
  gpxi_buffer_printf(stubs, JUMP_THROUGH "\n", CHECK_HOOK_PREFIX, name);
}

/* This file is linked first, so it gives the first variables their leading red zone. */
static void write_stubs(const elf_file *object, gpxi_buffer *stubs, gpxi_strings *command) {
  gpxi_buffer_printf(stubs,
                     ".section .tbss,\"awT\",%%nobits\n.zero %1$d\n.bss\n.zero %1$d\n"
                     ".text\ngpx.no_hook: ret\n",
                     2 * CHECK_ZONE_BYTES);
  for (size_t i = 1; i < elf_symbol_count(object); i++) {
    elf_symbol symbol = elf_symbol_at(object, i);
    if (symbol.entry.st_shndx == SHN_UNDEF &&
        (is_hook(symbol.name) || is_hooked_in_libc(symbol.name)))
      add_stub(stubs, symbol.name, command);
  }
}

static void replace_header(const elf_file *object, size_t index, Elf64_Shdr header,
                           gpxi_buffer *copy) {
  if (!copy->failed)
    memcpy(copy->data + object->header.e_shoff + index * sizeof header, &header, sizeof header);
}

/* Each variable has a section to itself. That of one with contents moves to the end of the file. */
static void add_red_zone(const elf_file *object, size_t index, gpxi_buffer *copy) {
  elf_section section = elf_section_at(object, index);
  if (!(section.header.sh_flags & SHF_WRITE) || gpxi_starts_with(section.name, ".data.rel.ro"))
    return;
  if (section.header.sh_type == SHT_NOBITS) section.header.sh_size += 2 * CHECK_ZONE_BYTES;
  else {
    section.header.sh_offset = copy->size;
    section.header.sh_size += CHECK_INITIALIZED_ZONE_BYTES;
    gpxi_buffer_add(copy, section.contents.data, section.contents.size);
    void *zone = gpxi_buffer_extend(copy, CHECK_INITIALIZED_ZONE_BYTES);
    if (zone) memset(zone, 0, CHECK_INITIALIZED_ZONE_BYTES);
  }
  replace_header(object, index, section.header, copy);
}

static void adapt_variable(const elf_file *object, size_t index, gpxi_buffer *copy) {
  Elf64_Sym symbol = elf_symbol_at(object, index).entry;
  unsigned type = ELF64_ST_TYPE(symbol.st_info);
  if ((type != STT_OBJECT && type != STT_TLS) || !symbol.st_size) return;
  add_red_zone(object, symbol.st_shndx, copy);
  bool is_dynamic_shared =
      type == STT_TLS && symbol.st_size == sizeof(void *) &&
      elf_section_at(object, symbol.st_shndx).header.sh_addralign >= DYNAMIC_SHARED_ALIGNMENT;
  if (!is_dynamic_shared || copy->failed) return;
  symbol.st_size = 0; /* which tells check/code.c that it is only a reference */
  memcpy(copy->data + object->symbols.sh_offset + index * sizeof symbol, &symbol, sizeof symbol);
}

/* The constructor that starts ThreadSanitizer would make the module need the system's loader. */
static void drop_sanitizers_constructor(const elf_file *object, gpxi_buffer *copy) {
  for (size_t i = 1; i < object->header.e_shnum; i++) {
    elf_section section = elf_section_at(object, i);
    if (strcmp(section.name, ".init_array.00099") != 0 &&
        strcmp(section.name, ".init_array.0") != 0)
      continue;
    section.header.sh_flags |= SHF_EXCLUDE;
    replace_header(object, i, section.header, copy);
  }
}

static gpx_status add_file(const char *folder, const char *name, const gpxi_buffer *contents,
                           gpxi_strings *command) {
  gpxi_strings_addf(command, "%s/%s", folder, name);
  GPXI_TRY(gpxi_buffer_status(contents));
  return workspace_write(folder, name, contents->data, contents->size);
}

gpx_status checked_add_inputs(gpx_image bytes, const char *folder, gpxi_strings *command) {
  elf_file object;
  if (elf_open(bytes, &object) != GPX_OK)
    return gpx_fail(GPX_ERROR_INTERRUPTED, "the C++ compiler left %s; try again", gpx_last_error());
  gpxi_buffer stubs = {0}, copy = {0};
  write_stubs(&object, &stubs, command);
  gpxi_buffer_add(&copy, bytes.data, bytes.size);
  for (size_t i = 1; i < elf_symbol_count(&object); i++) adapt_variable(&object, i, &copy);
  drop_sanitizers_constructor(&object, &copy);
  gpx_status status = add_file(folder, "hooks.s", &stubs, command);
  if (status == GPX_OK) status = add_file(folder, "checked.o", &copy, command);
  gpxi_buffer_free(&copy);
  gpxi_buffer_free(&stubs);
  return status;
}
