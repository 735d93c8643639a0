// The runtime's types and functions that declarations beside kernels name. No kernel can use
// textures off NVIDIA, nor call the runtime anywhere.
#pragma once

#if __GPX_DEFINE_BUILTINS

// A whole program has the runtime's own.
#ifndef __GPX_CC
typedef enum cudaError { cudaSuccess } cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPitchedPtr {
  void *ptr;
  size_t pitch, xsize, ysize;
};
#endif

#ifdef __GPX_CC
#define __GPX_LACKER "gpuplex-cc"
#else
#define __GPX_LACKER "this backend"
#endif

// A template that no kernel uses may mention these.
#define __GPX_TEXTURE(name)                                                                        \
  template <class _Texel = void, class... _Args> __GPX_DEVICE _Texel name(_Args...) {              \
    static_assert(sizeof...(_Args) + 1 == 0, __GPX_LACKER " has no " #name "()");                  \
    return _Texel();                                                                               \
  }
#define __GPX_TEXTURES(shape)                                                                      \
  __GPX_TEXTURE(tex##shape)                                                                        \
  __GPX_TEXTURE(tex##shape##Lod)                                                                   \
  __GPX_TEXTURE(tex##shape##Grad)                                                                  \
  __GPX_TEXTURE(surf##shape##read)                                                                 \
  __GPX_TEXTURE(surf##shape##write)
__GPX_TEXTURES(1D)
__GPX_TEXTURES(2D)
__GPX_TEXTURES(3D)
__GPX_TEXTURES(1DLayered)
__GPX_TEXTURES(2DLayered)
__GPX_TEXTURE(tex1Dfetch)
__GPX_TEXTURE(tex2Dgather)
__GPX_TEXTURE(texCubemap)
#undef __GPX_TEXTURES
#undef __GPX_TEXTURE

#endif

#ifndef __GPX_CC
// These have no definitions, so a module links only if no kernel reaches them.
__GPX_DEVICE const char *cudaGetErrorName(cudaError_t);
__GPX_DEVICE const char *cudaGetErrorString(cudaError_t);
__GPX_DEVICE cudaError_t cudaGetLastError();
__GPX_DEVICE cudaError_t cudaPeekAtLastError();
#endif
