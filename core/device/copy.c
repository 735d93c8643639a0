/* Copies and fills. */
#include "core/base/process.h"
#include "core/base/region.h"
#include "core/device/private.h"

static bool fits_address_space(const void *start, size_t bytes) {
  return bytes <= PTRDIFF_MAX && bytes <= UINTPTR_MAX - (uintptr_t)start;
}

static gpx_status fail_too_long(const char *what) {
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "the %s runs past the end of the address space: was a size negative?", what);
}

/* A source in ordinary host memory is the caller's again on return, yet earlier work on the stream
 * may still have to write it. Unless the driver sees to both, the copy runs between two waits. */
static bool needs_waits(const gpx_stream *stream, const void *from) {
  const gpx_device *device = stream->device;
  bool needed = device->vtable->copy_needs_waits
                    ? device->vtable->copy_needs_waits(device->handle, from)
                    : !gpxi_memory_is_ours(device, from);
  return needed && !gpxi_stream_is_capturing(stream);
}

static gpx_status queue_box(const gpx_stream *stream, char *to, const char *from,
                            const gpx_copy_box *box) {
  const gpx_device *device = stream->device;
  const gpx_backend *vtable = device->vtable;
  if (vtable->copy_box && (box->rows > 1 || box->slices > 1))
    return vtable->copy_box(device->handle, stream->native, to, from, box);
  for (size_t slice = 0; slice < box->slices; slice++) {
    for (size_t row = 0; row < box->rows; row++)
      GPXI_TRY(vtable->copy(device->handle, stream->native,
                            to + slice * box->to_slice_pitch + row * box->to_row_pitch,
                            from + slice * box->from_slice_pitch + row * box->from_row_pitch,
                            box->row_bytes));
  }
  return GPX_OK;
}

static gpx_status copy_box(const gpx_stream *stream, void *to, const void *from,
                           const gpx_copy_box *box) {
  const gpx_device *device = stream->device;
  if (!needs_waits(stream, from)) return queue_box(stream, to, from, box);
  GPXI_TRY(device->vtable->stream_sync(device->handle, stream->native));
  gpx_status queued = queue_box(stream, to, from, box);
  gpx_status finished = device->vtable->stream_sync(device->handle, stream->native);
  return queued != GPX_OK ? queued : finished;
}

gpx_status gpx_copy(gpx_stream *stream, void *to, const void *from, size_t bytes) {
  GPXI_REQUIRE(stream);
  GPXI_TRY(gpxi_process_check());
  if (!bytes) return GPX_OK;
  GPXI_REQUIRE(to);
  GPXI_REQUIRE(from);
  if (!fits_address_space(to, bytes) || !fits_address_space(from, bytes))
    return fail_too_long("copy");
  uintptr_t a = (uintptr_t)to, b = (uintptr_t)from, distance = a > b ? a - b : b - a;
  if (!distance) return GPX_OK;
  if (distance < bytes)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "the ranges of a copy of %zu bytes from %p to %p overlap: go through a "
                    "temporary",
                    bytes, from, to);
  return copy_box(stream, to, from, &(gpx_copy_box){.row_bytes = bytes, .rows = 1, .slices = 1});
}

/* Fills in one side's defaults, and checks that its rows and slices do not run into another. */
static gpx_status settle_pitches(const gpx_copy_box *box, const char *side, const void *start,
                                 size_t *row_pitch, size_t *slice_pitch) {
  if (!*row_pitch || box->rows == 1) *row_pitch = box->row_bytes;
  if (*row_pitch < box->row_bytes)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s_row_pitch is %zu, less than row_bytes, %zu",
                    side, *row_pitch, box->row_bytes);
  size_t packed, whole;
  if (__builtin_mul_overflow(*row_pitch, box->rows, &packed)) return fail_too_long("copy");
  size_t slice_bytes = packed - *row_pitch + box->row_bytes;
  if (!*slice_pitch || box->slices == 1) *slice_pitch = packed;
  if (*slice_pitch < slice_bytes)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "%s_slice_pitch is %zu, less than the %zu bytes that a slice spans", side,
                    *slice_pitch, slice_bytes);
  if (__builtin_mul_overflow(*slice_pitch, box->slices, &whole) ||
      !fits_address_space(start, whole))
    return fail_too_long("copy");
  return GPX_OK;
}

/* Fewer, longer rows and slices copy the same bytes faster. */
static void merge_axes(gpx_copy_box *box) {
  if (box->rows == 1) {
    box->to_row_pitch = box->to_slice_pitch;
    box->from_row_pitch = box->from_slice_pitch;
  }
  if (box->to_slice_pitch == box->to_row_pitch * box->rows &&
      box->from_slice_pitch == box->from_row_pitch * box->rows) {
    box->rows *= box->slices;
    box->to_slice_pitch *= box->slices;
    box->from_slice_pitch *= box->slices;
    box->slices = 1;
  }
}

static gpx_status check_sides_apart(const void *to, const void *from, const gpx_copy_box *b) {
  gpxi_region written = {
      to, b->row_bytes, {{b->rows, b->to_row_pitch}, {b->slices, b->to_slice_pitch}}};
  gpxi_region read = {
      from, b->row_bytes, {{b->rows, b->from_row_pitch}, {b->slices, b->from_slice_pitch}}};
  if (!gpxi_regions_overlap(&written, &read)) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "the rows of a strided copy from %p to %p overlap: go through a temporary", from,
                  to);
}

gpx_status gpx_copy_3d(gpx_stream *stream, void *to, const void *from, const gpx_copy_box *box) {
  GPXI_REQUIRE(stream);
  GPXI_REQUIRE(box);
  GPXI_TRY(gpxi_process_check());
  gpx_copy_box b;
  GPXI_TRY(gpxi_struct_in(&b, sizeof b, box, GPXI_SIZE_THROUGH(gpx_copy_box, from_slice_pitch),
                          "gpx_copy_box"));
  if (!b.row_bytes || !b.rows || !b.slices) return GPX_OK;
  GPXI_REQUIRE(to);
  GPXI_REQUIRE(from);
  GPXI_TRY(settle_pitches(&b, "to", to, &b.to_row_pitch, &b.to_slice_pitch));
  GPXI_TRY(settle_pitches(&b, "from", from, &b.from_row_pitch, &b.from_slice_pitch));
  merge_axes(&b);

  if (b.slices == 1 && b.to_row_pitch == b.row_bytes && b.from_row_pitch == b.row_bytes)
    return gpx_copy(stream, to, from, b.row_bytes * b.rows);
  if (to == from && b.to_row_pitch == b.from_row_pitch && b.to_slice_pitch == b.from_slice_pitch)
    return GPX_OK;
  GPXI_TRY(check_sides_apart(to, from, &b));
  return copy_box(stream, to, from, &b);
}

gpx_status gpx_copy_2d(gpx_stream *stream, void *to, size_t to_pitch, const void *from,
                       size_t from_pitch, size_t row_bytes, size_t rows) {
  gpx_copy_box box = {.struct_size = sizeof box,
                      .row_bytes = row_bytes,
                      .rows = rows,
                      .slices = 1,
                      .to_row_pitch = to_pitch,
                      .from_row_pitch = from_pitch};
  return gpx_copy_3d(stream, to, from, &box);
}

gpx_status gpx_fill(gpx_stream *stream, void *to, const void *pattern, size_t pattern_bytes,
                    size_t count) {
  GPXI_REQUIRE(stream);
  GPXI_REQUIRE(pattern);
  GPXI_TRY(gpxi_process_check());
  if (!pattern_bytes || pattern_bytes > 16 || (pattern_bytes & (pattern_bytes - 1)))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "a fill's pattern has 1, 2, 4, 8 or 16 bytes, not %zu", pattern_bytes);
  if (!count) return GPX_OK;
  GPXI_REQUIRE(to);
  size_t bytes, alignment = GPXI_MIN(pattern_bytes, 4);
  if (__builtin_mul_overflow(pattern_bytes, count, &bytes) || !fits_address_space(to, bytes))
    return fail_too_long("fill");
  if ((uintptr_t)to % alignment)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "%p is not aligned to %zu bytes, as a fill with a pattern of %zu needs", to,
                    alignment, pattern_bytes);
  const gpx_device *device = stream->device;
  return device->vtable->fill(device->handle, stream->native, to, pattern, pattern_bytes, count);
}
