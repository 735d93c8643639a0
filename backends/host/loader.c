#include "backends/host/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backends/common/elf_file.h"
#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/base/observer.h"

#define TOO_MANY "release some modules, or raise vm.max_map_count"

enum { SECTION_OF_PACKED_RELOCATIONS = 19 }; /* SHT_RELR, which older headers lack */

/* A module that debuggers can see holds a descriptor, of which a process often has only 1024. */
enum { MOST_VISIBLE = 512 };

static atomic_uint_fast64_t serial;
static atomic_size_t visible;

/* Copies entry `index` of a table that may be unaligned. False past its end. */
static bool read_entry(gpx_image table, size_t index, void *entry, size_t size) {
  if (index >= table.size / size) return false;
  memcpy(entry, (const char *)table.data + index * size, size);
  return true;
}

static bool segment_at(const elf_file *file, size_t index, Elf64_Phdr *segment) {
  size_t start = GPXI_MIN(file->header.e_phoff, file->image.size);
  gpx_image table = {(const char *)file->image.data + start, file->image.size - start};
  return index < file->header.e_phnum && read_entry(table, index, segment, sizeof *segment);
}

/* Code and constants come first, and then what is writable. */
typedef struct layout {
  uint64_t code_bytes, bytes;
} layout;

static bool find_layout(const elf_file *file, layout *l) {
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  Elf64_Phdr s;
  for (size_t i = 0; segment_at(file, i, &s); i++) {
    if (s.p_type != PT_LOAD) continue;
    if (s.p_align > page || s.p_filesz > s.p_memsz || s.p_offset > file->image.size ||
        s.p_filesz > file->image.size - s.p_offset || (s.p_vaddr | s.p_memsz) >> 46)
      return false;
    bool is_writable = s.p_flags & PF_W;
    if (is_writable ? s.p_vaddr < l->code_bytes : l->bytes > l->code_bytes) return false;
    l->bytes = GPXI_MAX(l->bytes, gpxi_round_up(s.p_vaddr + s.p_memsz, page));
    if (!is_writable) l->code_bytes = l->bytes;
  }
  return l->code_bytes != 0;
}

static void copy_segments(const elf_file *file, host_library *library) {
  Elf64_Phdr s;
  for (size_t i = 0; segment_at(file, i, &s); i++) {
    if (s.p_type == PT_LOAD)
      memcpy(library->base + s.p_vaddr, (const char *)file->image.data + s.p_offset, s.p_filesz);
    else if (s.p_type == PT_TLS)
      library->tls = (host_tls_image){++serial, library->base + s.p_vaddr, s.p_filesz, s.p_memsz,
                                      GPXI_MAX(s.p_align, 1)};
  }
}

#ifdef __x86_64__

static uintptr_t address_of(const host_library *library, Elf64_Sym symbol, const char *name) {
  if (symbol.st_shndx != SHN_UNDEF) return (uintptr_t)library->base + symbol.st_value;
  if (strcmp(name, "__tls_get_addr") == 0) return (uintptr_t)host_tls_address;
  return (uintptr_t)dlsym(RTLD_DEFAULT, name);
}

static bool apply(const host_library *library, Elf64_Rela r, Elf64_Sym symbol, const char *name) {
  uint64_t words[2] = {0}, addend = (uint64_t)r.r_addend, type = ELF64_R_TYPE(r.r_info);
  size_t size = type == R_X86_64_TLSDESC ? sizeof words : sizeof *words;
  bool is_foreign = *name && symbol.st_shndx == SHN_UNDEF;
  switch (type) {
  case R_X86_64_NONE: return true;
  case R_X86_64_RELATIVE: words[0] = (uintptr_t)library->base + addend; break;
  case R_X86_64_64:
  case R_X86_64_GLOB_DAT:
  case R_X86_64_JUMP_SLOT:
    words[0] = address_of(library, symbol, name);
    if (!words[0] && ELF64_ST_BIND(symbol.st_info) != STB_WEAK) return false;
    words[0] += addend;
    is_foreign = false;
    break;
  case R_X86_64_DTPMOD64: break;
  case R_X86_64_DTPOFF64: words[0] = symbol.st_value + addend; break;
  case R_X86_64_TLSDESC:
    words[0] = (uintptr_t)host_tls_offset;
    words[1] = symbol.st_value + addend;
    break;
  default: return false;
  }
  if (is_foreign || r.r_offset > library->mapped_bytes - size) return false;
  memcpy(library->base + r.r_offset, words, size);
  return true;
}

#else

static bool apply(const host_library *library, Elf64_Rela r, Elf64_Sym symbol, const char *name) {
  (void)library, (void)r, (void)symbol, (void)name;
  return false;
}

#endif

static bool apply_all(const elf_file *file, elf_section relocations, const host_library *library) {
  elf_file dynamic = *file;
  dynamic.symbols = elf_section_at(file, relocations.header.sh_link).header;
  Elf64_Rela r;
  for (size_t i = 0; read_entry(relocations.contents, i, &r, sizeof r); i++) {
    elf_symbol symbol = elf_symbol_at(&dynamic, ELF64_R_SYM(r.r_info));
    if (!apply(library, r, symbol.entry, symbol.name)) return false;
  }
  return true;
}

static bool relocate(const elf_file *file, const host_library *library) {
  for (size_t i = 0; i < file->header.e_shnum; i++) {
    elf_section section = elf_section_at(file, i);
    uint32_t type = section.header.sh_type;
    if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SECTION_OF_PACKED_RELOCATIONS ||
        (type == SHT_RELA && !apply_all(file, section, library)))
      return false;
  }
  return true;
}

static void unmap(host_library *library) {
  if (library->mapped_bytes) munmap(library->base, library->mapped_bytes);
  *library = (host_library){.fd = -1};
}

/* Succeeds with nothing mapped if the file needs the system's loader. */
static gpx_status map(gpx_image image, host_library *library) {
  elf_file file;
  layout l = {0};
  if (elf_open(image, &file) != GPX_OK || !find_layout(&file, &l)) return GPX_OK;
  void *base = mmap(NULL, l.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int error = errno;
  if (base != MAP_FAILED) {
    library->base = base;
    library->mapped_bytes = l.bytes;
    copy_segments(&file, library);
    bool is_relocated = relocate(&file, library);
    if (is_relocated && mprotect(base, l.code_bytes, PROT_READ | PROT_EXEC) == 0) return GPX_OK;
    error = is_relocated ? errno : 0;
    unmap(library);
  }
  if (error != ENOMEM) return GPX_OK;
  return gpx_fail(GPX_ERROR_OUT_OF_MEMORY, "cannot map a module of %zu bytes: " TOO_MANY,
                  (size_t)l.bytes);
}

/* The loader hands back any object that it has under the same path, and descriptors are reused:
 * so a serial number is spelt into the path, in steps that lead nowhere. It names the process,
 * because /proc/self means something else to a debugger. */
static void add_unique_path(gpxi_buffer *path, int fd) {
  char process[32] = {0};
  bool named = readlink("/proc/self", process, sizeof process - 1) > 0;
  gpxi_buffer_printf(path, "/proc/%s/fd/", named ? process : "self");
  for (uint64_t bits = ++serial; bits; bits >>= 1)
    gpxi_buffer_add_text(path, bits & 1 ? "./" : "/");
  gpxi_buffer_printf(path, "%d", fd);
}

static gpx_status open_path(const char *path, host_library *library) {
  library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  struct link_map *loaded = NULL;
  if (library->handle && dlinfo(library->handle, RTLD_DI_LINKMAP, &loaded) == 0) {
    library->base = (char *)loaded->l_addr;
    return GPX_OK;
  }
  const char *why = dlerror();
  if (!why) why = "no reason was given";
  if (strstr(why, "allocate") || strstr(why, "out of memory") || strstr(why, "failed to map"))
    return gpx_fail(GPX_ERROR_OUT_OF_MEMORY, "cannot load a module (%s): " TOO_MANY, why);
  return gpx_fail(GPX_ERROR_INVALID_IMAGE,
                  "cannot load a host image (%s): compile it on this system", why);
}

static gpx_status open_from_memory(gpx_image file, host_library *library) {
  library->fd = memfd_create("gpuplex-kernels", MFD_CLOEXEC);
  if (library->fd < 0 || !gpxi_fd_write(library->fd, file.data, file.size))
    return gpx_fail(GPX_ERROR_IO, "cannot make a file in memory for a module: %s", strerror(errno));
  gpxi_buffer path = {0};
  add_unique_path(&path, library->fd);
  gpx_status status = gpxi_buffer_status(&path);
  if (status == GPX_OK) status = open_path(path.data, library);
  gpxi_buffer_free(&path);
  return status;
}

/* Each load needs variables of its own, and so a file that this process has not loaded. */
static char *unused_path(const char *folder, gpx_image file) {
  uint64_t hash = gpxi_hash64(file.data, file.size);
  for (unsigned copy = 0;; copy++) {
    char *path = gpxi_format("%s/kernels-%016" PRIx64 "-%u.so", folder, hash, copy);
    void *loaded = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!loaded) return path;
    dlclose(loaded);
    free(path);
  }
}

/* perf reads a program's files after it has ended, so they go beside its own copies of programs.
 * Files are named by their contents, so that running a program again adds none. */
static bool open_for_perf(gpx_image file, host_library *library) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  char *folder = gpxi_format("%s/gpuplex", gpxi_perf_folder());
  if (!folder) return false;
  mkdir(gpxi_perf_folder(), 0755);
  mkdir(folder, 0700);
  pthread_mutex_lock(&lock);
  char *path = unused_path(folder, file);
  bool is_open = path && gpxi_file_replace(path, file.data, file.size) == GPX_OK &&
                 open_path(path, library) == GPX_OK;
  pthread_mutex_unlock(&lock);
  free(path);
  free(folder);
  return is_open;
}

gpx_status host_library_open(gpx_image file, bool has_line_info, host_library *library) {
  *library = (host_library){.fd = -1};
  library->is_visible = (has_line_info || gpxi_is_observed()) && visible < MOST_VISIBLE;
  if (library->is_visible) {
    visible++;
    if (gpxi_perf_folder() && open_for_perf(file, library)) return GPX_OK;
    return open_from_memory(file, library); /* a debugger reads it through the descriptor */
  }
  GPXI_TRY(map(file, library));
  if (library->base) return GPX_OK;
  GPXI_TRY(open_from_memory(file, library));
  close(library->fd);
  library->fd = -1;
  return GPX_OK;
}

void host_library_close(host_library *library) {
  if (library->is_visible) visible--;
  if (library->handle) dlclose(library->handle);
  if (library->fd >= 0) close(library->fd);
  unmap(library);
}
