// A library's header, which the test reaches through -isystem.
#pragma once

template <class T> __global__ void sum_in_system_header(T *out) {
  __shared__ T ones[64];
  ones[threadIdx.x] = 1;
  __syncthreads();
  atomicAdd(out, ones[63 - threadIdx.x]);
}
