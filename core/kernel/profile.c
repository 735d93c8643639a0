#include "core/kernel/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/settings.h"
#include "core/kernel/demangle.h"

struct gpxi_profile_row {
  char *name;
  uint64_t calls, total, least, most; /* the times are in nanoseconds */
};

static struct table {
  gpxi_map by_name;
  gpxi_profile_row **rows;
  size_t count, capacity;
  uint64_t missed;
} tables[GPXI_MAX_DEVICES];

static char *readable(const char *name) {
  gpxi_demangled demangled = {0};
  if (gpxi_demangle(name, &demangled) != GPX_OK || !demangled.text) return strdup(name);
  char *copy = strdup(demangled.name);
  free(demangled.text);
  return copy;
}

gpxi_profile_row *gpxi_profile_row_of(const gpx_device *device, const char *name) {
  struct table *t = &tables[device->index];
  gpxi_profile_row *row = gpxi_map_get(&t->by_name, name, strlen(name));
  if (row || !(row = malloc(sizeof *row))) return row;
  *row = (gpxi_profile_row){.name = readable(name), .least = UINT64_MAX};
  if (row->name && gpxi_reserve(&t->rows, &t->capacity, t->count + 1, sizeof(void *)) == GPX_OK &&
      gpxi_map_put(&t->by_name, name, strlen(name), row) == GPX_OK)
    return t->rows[t->count++] = row;
  free(row->name);
  free(row);
  return NULL;
}

const char *gpxi_profile_name(const gpxi_profile_row *row) { return row->name; }

void gpxi_profile_add(gpxi_profile_row *row, uint64_t ns) {
  row->calls++;
  row->total += ns;
  row->least = GPXI_MIN(row->least, ns);
  row->most = GPXI_MAX(row->most, ns);
}

void gpxi_profile_miss(const gpx_device *device) { tables[device->index].missed++; }

static int longest_first(const void *a, const void *b) {
  const gpxi_profile_row *left = *(gpxi_profile_row *const *)a,
                         *right = *(gpxi_profile_row *const *)b;
  if (left->total == right->total) return strcmp(left->name, right->name);
  return left->total < right->total ? 1 : -1;
}

/* Not "%f", which follows the application's locale. */
static void add_tenths(gpxi_buffer *out, int width, uint64_t tenths) {
  gpxi_buffer_printf(out, "%*" PRIu64 ".%" PRIu64, width - 2, tenths / 10, tenths % 10);
}

static void add_row(gpxi_buffer *out, const gpxi_profile_row *row, uint64_t all) {
  gpxi_buffer_printf(out, "%8" PRIu64 ".%03" PRIu64, row->total / 1000000,
                     row->total / 1000 % 1000);
  add_tenths(out, 7, all ? (uint64_t)(1000 * (double)row->total / (double)all + 0.5) : 0);
  gpxi_buffer_printf(out, "%% %8" PRIu64, row->calls);
  const uint64_t each[] = {row->total / row->calls, row->least, row->most};
  for (size_t i = 0; i < GPXI_COUNT(each); i++) add_tenths(out, 12, (each[i] + 50) / 100);
  gpxi_buffer_printf(out, "  %s\n", row->name);
}

void gpxi_profile_print(const gpx_device *device) {
  struct table *t = &tables[device->index];
  if (!gpxi_setting_number(GPXI_SETTING_PROFILE) || !t->count) return;
  qsort(t->rows, t->count, sizeof(void *), longest_first);
  uint64_t all = 0;
  for (size_t i = 0; i < t->count; i++) all += t->rows[i]->total;
  gpxi_buffer out = {0};
  gpxi_buffer_printf(&out, "gpuplex: time on %s:%d (%s)\n%12s%8s%9s%12s%12s%12s  kernel\n",
                     device->info.backend, device->info.ordinal, device->info.name, "total ms",
                     "share", "calls", "mean us", "min us", "max us");
  for (size_t i = 0; i < t->count; i++)
    if (t->rows[i]->calls) add_row(&out, t->rows[i], all);
  if (t->missed)
    gpxi_buffer_printf(&out, "calls left out because they failed or did not end: %" PRIu64 "\n",
                       t->missed);
  gpxi_print_error("%s", gpxi_buffer_text(&out));
  gpxi_buffer_free(&out);
}
