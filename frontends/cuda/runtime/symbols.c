/* The device's variables, which a program names by their addresses on the host. */
#include "frontends/cuda/binaries/binaries.h"
#include "frontends/cuda/runtime/copies.h"

/* The variable is recorded like an allocation, so that copies know it for device memory. A
 * __managed__ one is not, since the host may look at it as soon as a copy returns. */
static cudaError_t find(const void *symbol, char **address, size_t *bytes) {
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  void *found = NULL;
  gpx_status status = binaries_find_variable(symbol, device->core, &found, bytes);
  if (status == GPX_ERROR_NOT_FOUND) return cudaErrorInvalidSymbol;
  RT_TRY(rt_check(device, status));
  *address = found;
  rt_allocation known = rt_allocation_at(found);
  if (!*bytes || found == symbol || (known.start == found && known.bytes == *bytes))
    return cudaSuccess;
  return rt_allocation_add((rt_allocation){found, *bytes, RT_VARIABLE, device, .reachable = found});
}

cudaError_t rt_check_on_device(const void *pointer, rt_memory_kind kind) {
  if (kind != RT_PAGEABLE) return cudaSuccess;
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  if (!binaries_is_placeholder(pointer, device->core)) return cudaSuccess;
  return rt_fail(
      cudaErrorInvalidValue,
      "host code's address of a __device__ or __constant__ variable is not the device's: "
      "use cudaMemcpyToSymbol(), cudaMemcpyFromSymbol() or cudaGetSymbolAddress()");
}

static cudaError_t describe(const void *symbol, void **address, size_t *bytes) {
  RT_REQUIRE(address || bytes);
  char *start;
  size_t size;
  RT_TRY(find(symbol, &start, &size));
  if (address) *address = start;
  if (bytes) *bytes = size;
  return cudaSuccess;
}

/* `direction` is the kind of a copy between the variable and the host. */
static cudaError_t find_part(const void *symbol, size_t bytes, size_t offset,
                             enum cudaMemcpyKind kind, enum cudaMemcpyKind direction, char **part) {
  size_t size;
  RT_TRY(find(symbol, part, &size));
  if (!bytes) return cudaSuccess;
  if (offset > size || bytes > size - offset)
    return rt_fail(cudaErrorInvalidValue, "a variable of %zu bytes has no %zu from offset %zu",
                   size, bytes, offset);
  if (kind != direction && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    return rt_fail(cudaErrorInvalidMemcpyDirection, "a variable is on the device");
  *part += offset;
  return cudaSuccess;
}

static cudaError_t copy_to(const void *symbol, const void *from, size_t bytes, size_t offset,
                           enum cudaMemcpyKind kind, cudaStream_t stream, rt_waiting waiting) {
  char *to;
  RT_TRY(find_part(symbol, bytes, offset, kind, cudaMemcpyHostToDevice, &to));
  return rt_copy(to, from, bytes, kind, stream, waiting);
}

static cudaError_t copy_from(void *to, const void *symbol, size_t bytes, size_t offset,
                             enum cudaMemcpyKind kind, cudaStream_t stream, rt_waiting waiting) {
  char *from;
  RT_TRY(find_part(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost, &from));
  return rt_copy(to, from, bytes, kind, stream, waiting);
}

RT_DEFINE(cudaGetSymbolAddress, (void **address, const void *symbol),
          describe(symbol, address, NULL))
RT_DEFINE(cudaGetSymbolSize, (size_t * bytes, const void *symbol), describe(symbol, NULL, bytes))
RT_DEFINE_ON_STREAM(cudaMemcpyToSymbol,
                    (const void *symbol, const void *from, size_t bytes, size_t offset,
                     enum cudaMemcpyKind kind),
                    copy_to(symbol, from, bytes, offset, kind, DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpyFromSymbol,
                    (void *to, const void *symbol, size_t bytes, size_t offset,
                     enum cudaMemcpyKind kind),
                    copy_from(to, symbol, bytes, offset, kind, DEFAULT_STREAM, RT_SYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpyToSymbolAsync,
                    (const void *symbol, const void *from, size_t bytes, size_t offset,
                     enum cudaMemcpyKind kind, cudaStream_t stream),
                    copy_to(symbol, from, bytes, offset, kind, STREAM(stream), RT_ASYNCHRONOUS))
RT_DEFINE_ON_STREAM(cudaMemcpyFromSymbolAsync,
                    (void *to, const void *symbol, size_t bytes, size_t offset,
                     enum cudaMemcpyKind kind, cudaStream_t stream),
                    copy_from(to, symbol, bytes, offset, kind, STREAM(stream), RT_ASYNCHRONOUS))
