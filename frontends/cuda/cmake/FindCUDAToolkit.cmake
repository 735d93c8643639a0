# Under toolchain.cmake, find_package(CUDAToolkit) finds gpuplex's runtime. A library that gpuplex
# lacks is an empty target, since projects list more than they use. Its headers refuse a real use.
set(CUDAToolkit_FOUND TRUE)
set(CUDAToolkit_VERSION 12.8.0)
set(CUDAToolkit_VERSION_MAJOR 12)
set(CUDAToolkit_VERSION_MINOR 8)
set(CUDAToolkit_VERSION_PATCH 0)
set(CUDAToolkit_NVCC_EXECUTABLE "${GPUPLEX_CC}")
set(CUDAToolkit_INCLUDE_DIRS "${GPUPLEX_LIBRARY_DIR}/gpuplex/include")
set(CUDAToolkit_LIBRARY_DIR "${GPUPLEX_LIBRARY_DIR}")

foreach(gpuplex_name toolkit cudart cudart_static cublas cublas_static)
  if(NOT TARGET CUDA::${gpuplex_name})
    add_library(CUDA::${gpuplex_name} SHARED IMPORTED)
    set_target_properties(CUDA::${gpuplex_name} PROPERTIES
      IMPORTED_LOCATION "${GPUPLEX_LIBRARY_DIR}/libgpuplex-cudart.so"
      INTERFACE_INCLUDE_DIRECTORIES "${CUDAToolkit_INCLUDE_DIRS}")
  endif()
endforeach()

foreach(gpuplex_name cuda_driver cublasLt cufft cufftw cupti curand cusolver cusparse nvml nvrtc
        nvToolsExt nvtx3)
  if(NOT TARGET CUDA::${gpuplex_name})
    add_library(CUDA::${gpuplex_name} INTERFACE IMPORTED)
    target_link_libraries(CUDA::${gpuplex_name} INTERFACE CUDA::toolkit)
  endif()
endforeach()
