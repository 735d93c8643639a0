/* A stand-in for both NVIDIA's driver and NVRTC, with one sm_90 device that runs nothing. */
#ifndef GPX_T_PLUGINS_MOCK_CUDA_H
#define GPX_T_PLUGINS_MOCK_CUDA_H

#define MOCK_CUDA_LIBRARY T_BUILD_DIR "/t/plugins/mock/.libs/libcuda.so.1"

/* What its NVRTC makes of any source. */
#define MOCK_CUDA_PTX ".version 8.0\n.target sm_90\n.address_size 64\n"

/* The library exports one of these as `mock_cuda`. */
typedef struct mock_cuda_control {
  int driver_version; /* as CUDA_VERSION counts */
  int initialisations, loads;
  unsigned char loaded[64]; /* how the latest image began */
} mock_cuda_control;

#endif
