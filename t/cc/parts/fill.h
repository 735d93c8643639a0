// A kernel that several files instantiate, so that they all register one address.
#pragma once

template <class T> __global__ void fill(T *out, T value) { out[threadIdx.x] = value; }
