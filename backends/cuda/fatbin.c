#include "backends/cuda/fatbin.h"

#include <string.h>

#include "backends/common/library.h"

#define FATBIN_MAGIC 0xba55ed50u
#define MAX_UNPACKED_BYTES ((uint64_t)INT32_MAX)

enum {
  KIND_GROUP = 0x100,
  FLAG_LZ4 = 0x2000,
  FLAG_ZSTD = 0x8000,
  FLAG_ARCH_SPECIFIC = 0x100000,
  FLAG_FAMILY_SPECIFIC = 0x200000
};

typedef struct file_header {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t entries_size;
} file_header;

typedef struct entry_header {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t padded_size;
  uint32_t compressed_size;
  uint32_t options_at; /* from this header's start: the options' own offset and size */
  uint32_t code_version, arch;
  uint32_t name_at, name_size;
  uint64_t flags, reserved, unpacked_size;
} entry_header;

_Static_assert(sizeof(file_header) == 16 && sizeof(entry_header) == 64, "the stored layout");

bool fatbin_has_magic(gpx_image image) {
  return gpxi_read_u32(&(gpxi_reader){image.data, image.size, false}) == FATBIN_MAGIC;
}

static gpx_status damaged(void) {
  return gpx_fail(GPX_ERROR_INVALID_IMAGE, "a fatbin that is cut short or damaged");
}

/* A walk over the entries, in which a group stands for its members. A group is one compressed entry
 * whose header goes on with a count, a size and the header of each member. In those, `header_size`
 * is the member's offset in the unpacked group. */
typedef struct walk {
  gpxi_reader entries, members;
  uint32_t members_left;
  fatbin_entry group;
} walk;

static walk entries_of(gpx_image fatbin) {
  file_header header = {0};
  if (fatbin.size >= sizeof header) memcpy(&header, fatbin.data, sizeof header);
  gpxi_reader file = {fatbin.data, fatbin.size, header.header_size < sizeof header};
  gpxi_read_bytes(&file, header.header_size);
  const char *entries = gpxi_read_bytes(&file, header.entries_size);
  return (walk){.entries = {entries, file.failed ? 0 : header.entries_size, file.failed}};
}

static entry_header peek_header(const gpxi_reader *from) {
  entry_header header = {0};
  if (!from->failed && from->left >= sizeof header) memcpy(&header, from->next, sizeof header);
  return header;
}

/* The bytes that `options_at` leads to within `whole`, which starts with the header. */
static gpx_image options_of(gpx_image whole, const entry_header *header) {
  gpxi_reader place = {whole.data, whole.size, !header->options_at};
  gpxi_read_bytes(&place, header->options_at);
  uint32_t offset = gpxi_read_u32(&place), size = gpxi_read_u32(&place);
  gpxi_reader text = {whole.data, whole.size, place.failed};
  gpxi_read_bytes(&text, offset);
  const char *options = gpxi_read_bytes(&text, size);
  return (gpx_image){options, options ? size : 0};
}

static void describe_code(gpx_image whole, const entry_header *header, fatbin_entry *entry) {
  gpx_image options = options_of(whole, header);
  entry->kind = header->kind;
  entry->arch = (cuda_arch){.number = header->arch};
  if (header->flags & FLAG_FAMILY_SPECIFIC) entry->arch.suffix[0] = 'f';
  if (header->flags & FLAG_ARCH_SPECIFIC) entry->arch.suffix[0] = 'a';
  entry->options = header->kind == FATBIN_PTX && options.size
                       ? (gpx_image){options.data, strnlen(options.data, options.size)}
                       : (gpx_image){"", 0};
}

/* A member's header does not say how long it is. Its name, its options and zeros follow it. */
static size_t member_header_size(gpx_image rest, const entry_header *header) {
  static const char zeros[8];
  const char *start = rest.data;
  gpx_image options = options_of(rest, header);
  size_t size = GPXI_MAX(sizeof *header, (size_t)header->name_at + header->name_size);
  if (options.data)
    size = GPXI_MAX(size, (size_t)((const char *)options.data - start) + options.size);
  size = gpxi_round_up(size, sizeof zeros);
  while (size + sizeof zeros <= rest.size && memcmp(start + size, zeros, sizeof zeros) == 0)
    size += sizeof zeros;
  return size;
}

static void read_member(walk *w, fatbin_entry *entry) {
  entry_header header = peek_header(&w->members);
  gpx_image whole = {w->members.next, w->members.left};
  whole.size = member_header_size(whole, &header);
  gpxi_read_bytes(&w->members, whole.size);
  w->members_left--;
  w->entries.failed |= w->members.failed || !header.padded_size ||
                       header.padded_size > w->group.unpacked_size ||
                       header.header_size > w->group.unpacked_size - header.padded_size;
  if (w->entries.failed) return;
  *entry = w->group;
  entry->member_header = whole;
  entry->member_offset = header.header_size;
  entry->member_size = header.padded_size;
  describe_code(whole, &header, entry);
}

static void read_entry(walk *w, fatbin_entry *entry) {
  entry_header header = peek_header(&w->entries);
  bool compressed = header.flags & (FLAG_LZ4 | FLAG_ZSTD);
  w->entries.failed |= header.header_size < sizeof header ||
                       (compressed && header.compressed_size > header.padded_size);
  gpx_image whole = {gpxi_read_bytes(&w->entries, header.header_size), header.header_size};
  const char *stored = gpxi_read_bytes(&w->entries, header.padded_size);
  if (w->entries.failed) return;
  *entry =
      (fatbin_entry){.flags = header.flags,
                     .stored = {stored, compressed ? header.compressed_size : header.padded_size},
                     .unpacked_size = compressed ? header.unpacked_size : header.padded_size};
  describe_code(whole, &header, entry);
  if (header.kind != KIND_GROUP) return;
  w->group = *entry;
  w->members = (gpxi_reader){whole.data, whole.size, false};
  gpxi_read_bytes(&w->members, header.options_at);
  w->members_left = gpxi_read_u32(&w->members);
  gpxi_read_u32(&w->members);
  w->entries.failed |= w->members.failed || !w->members_left;
}

/* False at the end, and after setting `w->entries.failed`. */
static bool next_entry(walk *w, fatbin_entry *entry) {
  if (!w->members_left && !w->entries.left) return false;
  if (!w->members_left) read_entry(w, entry);
  if (w->members_left && !w->entries.failed) read_member(w, entry);
  return !w->entries.failed;
}

static gpx_status describe_contents(gpx_image fatbin) {
  gpxi_buffer list = {0};
  walk w = entries_of(fatbin);
  for (fatbin_entry entry; next_entry(&w, &entry);) {
    const char *what = entry.kind == FATBIN_PTX     ? "PTX"
                       : entry.kind == FATBIN_CUBIN ? "a cubin"
                                                    : "unlinked code";
    gpxi_buffer_printf(&list, "%s%s for " ARCH_FORMAT, list.size ? ", " : "", what,
                       ARCH_ARGS(entry.arch));
  }
  gpx_status status = gpxi_buffer_status(&list);
  if (status == GPX_OK)
    status = gpx_fail(GPX_ERROR_INVALID_IMAGE, "a fatbin with %s",
                      list.size ? list.data : "nothing in it");
  gpxi_buffer_free(&list);
  return status;
}

gpx_status fatbin_find(gpx_image fatbin, cuda_arch device, fatbin_entry *best) {
  uint32_t best_rank = 0;
  walk w = entries_of(fatbin);
  for (fatbin_entry entry; next_entry(&w, &entry);) {
    uint32_t rank = entry.kind == FATBIN_PTX     ? arch_rank_ptx(entry.arch, device)
                    : entry.kind == FATBIN_CUBIN ? arch_rank_native(entry.arch, device)
                                                 : 0;
    if (rank <= best_rank) continue;
    best_rank = rank;
    *best = entry;
  }
  if (w.entries.failed) return damaged();
  return best_rank ? GPX_OK : describe_contents(fatbin);
}

bool fatbin_find_ptx(gpx_image fatbin, cuda_arch arch, fatbin_entry *entry) {
  for (walk w = entries_of(fatbin); next_entry(&w, entry);)
    if (entry->kind == FATBIN_PTX && entry->arch.number == arch.number &&
        entry->arch.suffix[0] == arch.suffix[0])
      return true;
  return false;
}

static size_t (*zstd_decompress)(void *to, size_t capacity, const void *from, size_t size);
static int (*lz4_decompress)(const char *from, char *to, int size, int capacity);

static vendor_library zstd = {
    .title = "zstd",
    .advice = "Install libzstd, or compile with nvcc --no-compress.",
    .names = (const char *const[]){"libzstd.so.1", NULL},
    .symbols = (const library_symbol[]){{"ZSTD_decompress", &zstd_decompress, false}},
    .symbol_count = 1,
    LIBRARY_UNOPENED};

static vendor_library lz4 = {
    .title = "LZ4",
    .advice = "Install liblz4, or compile with nvcc --no-compress.",
    .names = (const char *const[]){"liblz4.so.1", NULL},
    .symbols = (const library_symbol[]){{"LZ4_decompress_safe", &lz4_decompress, false}},
    .symbol_count = 1,
    LIBRARY_UNOPENED};

static gpx_status decompress(const fatbin_entry *entry, gpxi_buffer *contents) {
  gpx_image from = entry->stored;
  size_t size = entry->unpacked_size;
  if (!size || size > MAX_UNPACKED_BYTES || from.size > MAX_UNPACKED_BYTES) return damaged();
  bool is_zstd = entry->flags & FLAG_ZSTD;
  gpx_status status = library_open(is_zstd ? &zstd : &lz4);
  if (status == GPX_ERROR_UNAVAILABLE)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "a compressed fatbin that cannot be read here (%s)",
                    gpx_last_error());
  GPXI_TRY(status);
  char *to = gpxi_buffer_extend(contents, size);
  if (!to) return gpxi_no_memory();
  size_t made = is_zstd ? zstd_decompress(to, size, from.data, from.size)
                        : (size_t)lz4_decompress(from.data, to, (int)from.size, (int)size);
  return made == size ? GPX_OK : damaged();
}

static gpx_status unpack_stored(const fatbin_entry *entry, gpxi_buffer *contents) {
  if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD)) return decompress(entry, contents);
  if (!entry->stored.size) return damaged();
  gpxi_buffer_add(contents, entry->stored.data, entry->stored.size);
  return gpxi_buffer_status(contents);
}

gpx_status fatbin_unpack(const fatbin_entry *entry, gpxi_buffer *contents) {
  GPXI_TRY(unpack_stored(entry, contents));
  if (!entry->member_header.size) return GPX_OK;
  memmove(contents->data, contents->data + entry->member_offset, entry->member_size);
  gpxi_buffer_truncate(contents, entry->member_size);
  return GPX_OK;
}

gpx_status fatbin_of_member(const fatbin_entry *member, gpx_image contents, gpxi_buffer *fatbin) {
  gpx_image whole = member->member_header;
  entry_header header;
  memcpy(&header, whole.data, sizeof header);
  header.header_size = (uint32_t)whole.size;
  header.flags &= ~(uint64_t)(FLAG_LZ4 | FLAG_ZSTD);
  file_header file = {FATBIN_MAGIC, 1, sizeof file, whole.size + contents.size};
  gpxi_buffer_add(fatbin, &file, sizeof file);
  gpxi_buffer_add(fatbin, &header, sizeof header);
  gpxi_buffer_add(fatbin, (const char *)whole.data + sizeof header, whole.size - sizeof header);
  gpxi_buffer_add(fatbin, contents.data, contents.size);
  return gpxi_buffer_status(fatbin);
}
