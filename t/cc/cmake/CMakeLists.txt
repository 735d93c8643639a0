# A project as it would be written for nvcc.
cmake_minimum_required(VERSION 3.21)
project(parts LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(kernels STATIC ../parts/scale.cu)
target_compile_features(kernels PRIVATE cuda_std_17)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "60;80")

add_executable(parts ../parts/main.cpp ../parts/count.c)
target_link_libraries(parts PRIVATE kernels CUDA::cudart CUDA::cuda_driver ${CMAKE_DL_LIBS})

add_library(plugin MODULE ../parts/plugin.cu)
