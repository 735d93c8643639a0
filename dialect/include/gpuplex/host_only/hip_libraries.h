// Stands for the headers of AMD's libraries, with the types that declarations mention.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <hip/hip_runtime.h>
#include <stdint.h>

typedef float hipfftReal;
typedef double hipfftDoubleReal;
typedef float2 hipfftComplex;
typedef double2 hipfftDoubleComplex;
typedef void *hipblasHandle_t, *hipsparseHandle_t;
