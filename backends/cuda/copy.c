/* Copies. Addresses are unified, so the driver knows where each lies; but pooled memory of two
 * devices that cannot reach each other has to be copied by the call that names both. */
#include "backends/gpu/gpu.h"

/* The device that holds `pointer`, or -1 for host and managed memory. */
static int owner_of(const void *pointer) {
  CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0, managed = 0;
  int ordinal = -1;
  void *values[] = {&type, &managed, &ordinal};
  CUresult result =
      gpu.pointer_attributes(GPXI_COUNT(wanted), wanted, values, (CUdeviceptr)pointer);
  return result == CUDA_SUCCESS && type == CU_MEMORYTYPE_DEVICE && !managed ? ordinal : -1;
}

bool gpu_is_ordinary_memory(const void *pointer) {
  CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  gpu.pointer_attributes(1, &wanted, &(void *){&type}, (CUdeviceptr)pointer);
  return type == 0;
}

/* The calls that name both devices cannot be captured. */
static bool needs_peer_call(CUstream stream, const void *to, const void *from, int owners[2]) {
  int count = 0;
  if (gpu.device_count(&count) != CUDA_SUCCESS || count < 2) return false;
  owners[0] = owner_of(to);
  owners[1] = owner_of(from);
  if (owners[0] < 0 || owners[1] < 0 || owners[0] == owners[1]) return false;
  CUstreamCaptureStatus capture = GPU_NOT_CAPTURING;
  return gpu.stream_is_capturing(stream, &capture) != CUDA_SUCCESS || capture == GPU_NOT_CAPTURING;
}

/* Retained once and kept, like the contexts of open devices. */
static gpx_status primary_context(int ordinal, CUcontext *context) {
  enum { REMEMBERED = 64 };
  static _Atomic(CUcontext) contexts[REMEMBERED];
  *context = ordinal < REMEMBERED ? contexts[ordinal] : NULL;
  if (*context) return GPX_OK;
  CUdevice device = 0;
  GPXI_TRY(GPU_CALL(device_get, &device, ordinal));
  GPXI_TRY(GPU_CALL(context_retain, context, device));
  if (ordinal < REMEMBERED) contexts[ordinal] = *context;
  return GPX_OK;
}

gpx_status gpu_copy_bytes(CUstream stream, void *to, const void *from, size_t bytes) {
  int owners[2];
  if (!needs_peer_call(stream, to, from, owners))
    return GPU_CALL(copy, (CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
  CUcontext to_context, from_context;
  GPXI_TRY(primary_context(owners[0], &to_context));
  GPXI_TRY(primary_context(owners[1], &from_context));
  return GPU_CALL(copy_peer, (CUdeviceptr)to, to_context, (CUdeviceptr)from, from_context, bytes,
                  stream);
}

static gpx_status copy_box_across(CUstream stream, const CUDA_MEMCPY3D *box, const int owners[2]) {
  CUDA_MEMCPY3D_PEER peer = {
      .srcMemoryType = CU_MEMORYTYPE_DEVICE,
      .srcDevice = box->srcDevice,
      .srcPitch = box->srcPitch,
      .srcHeight = box->srcHeight,
      .dstMemoryType = CU_MEMORYTYPE_DEVICE,
      .dstDevice = box->dstDevice,
      .dstPitch = box->dstPitch,
      .dstHeight = box->dstHeight,
      .WidthInBytes = box->WidthInBytes,
      .Height = box->Height,
      .Depth = box->Depth,
  };
  GPXI_TRY(primary_context(owners[0], &peer.dstContext));
  GPXI_TRY(primary_context(owners[1], &peer.srcContext));
  return GPU_CALL(copy_3d_peer, &peer, stream);
}

gpx_status gpu_copy_pitched(CUstream stream, void *to, const void *from, const gpx_copy_box *box) {
  CUDA_MEMCPY3D copy = {
      .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
      .srcDevice = (CUdeviceptr)from,
      .srcPitch = box->from_row_pitch,
      .srcHeight = box->from_slice_pitch / box->from_row_pitch,
      .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
      .dstDevice = (CUdeviceptr)to,
      .dstPitch = box->to_row_pitch,
      .dstHeight = box->to_slice_pitch / box->to_row_pitch,
      .WidthInBytes = box->row_bytes,
      .Height = box->rows,
      .Depth = box->slices,
  };
  int owners[2];
  if (needs_peer_call(stream, to, from, owners)) return copy_box_across(stream, &copy, owners);
  return GPU_CALL(copy_3d, &copy, stream);
}
