# Makes gpuplex-cc the CUDA compiler of a project that is otherwise unchanged:
#
#   cmake -S . -B build --toolchain PREFIX/lib/cmake/gpuplex/cc/toolchain.cmake
#
# CMake would probe the compiler for a toolkit of NVIDIA's, so this gives the answers instead.
get_filename_component(GPUPLEX_LIBRARY_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
find_program(GPUPLEX_CC gpuplex-cc
  HINTS "${GPUPLEX_LIBRARY_DIR}/../bin" "${GPUPLEX_LIBRARY_DIR}/../../bin" REQUIRED)

set(CMAKE_CUDA_COMPILER "${GPUPLEX_CC}")
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION 12.8.0)
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION 12.8.0)
set(CMAKE_CUDA_COMPILER_ID_RUN TRUE)
set(CMAKE_CUDA_COMPILER_FORCED TRUE)
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT ON)
set(CMAKE_CUDA_COMPILE_FEATURES cuda_std_03 cuda_std_11 cuda_std_14 cuda_std_17 cuda_std_20)
set(CMAKE_CUDA_SIMULATE_ID GNU)
set(CMAKE_CUDA_SIZEOF_DATA_PTR 8)
set(CMAKE_CUDA_COMPILER_ABI ELF)
set(CMAKE_CUDA_ARCHITECTURES_ALL 75 80 90)
set(CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR 75 80 90)
set(CMAKE_CUDA_ARCHITECTURES_NATIVE 75)
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "CUDA architectures")
endif()

# CMake reads the headers' folder and the command that links from what `nvcc -v` would print.
set(CMAKE_CUDA_COMPILER_PRODUCED_OUTPUT "
#$ INCLUDES=\"-I${GPUPLEX_LIBRARY_DIR}/gpuplex/include\"
#$ LIBRARIES=-lcudart
#$ \"${GPUPLEX_CC}\" -lcudart
")

# A target with C++ sources is linked by the C++ compiler, which has to be told of the runtime.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES "${GPUPLEX_LIBRARY_DIR}/libgpuplex-cudart.so" stdc++ m)
list(APPEND CMAKE_BUILD_RPATH "${GPUPLEX_LIBRARY_DIR}")

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
