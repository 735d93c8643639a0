// The Philox4x32-10 generator (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3",
// 2011). It encrypts a counter under the seed, and so makes four numbers at a time. The counter's
// upper half is the subsequence.
#pragma once

// The layout is cuRAND's, so that states can be shared with code that uses NVIDIA's header.
struct curandStatePhilox4_32_10 {
  uint4 __counter, __block;
  uint2 __key;
  unsigned __used;
  int __spare_kind, __spare_double_kind;
  float __spare;
  double __spare_double;
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

__GPX_HD_BUILTIN uint4 curand_Philox4x32_10(uint4 __block, uint2 __key) {
  for (int __pass = 0; __pass < 10; __pass++) {
    const __gpx::__u64 __first = __block.x * 0xd2511f53ull, __second = __block.z * 0xcd9e8d57ull;
    __block = {unsigned(__second >> 32) ^ __block.y ^ __key.x, unsigned(__second),
               unsigned(__first >> 32) ^ __block.w ^ __key.y, unsigned(__first)};
    __key = {__key.x + 0x9e3779b9u, __key.y + 0xbb67ae85u};
  }
  return __block;
}

namespace __gpx {

// Adds to the two halves of the counter, and makes its block.
__GPX_HD_BUILTIN void __advance_blocks(curandStatePhilox4_32_10 *__state, __u64 __blocks,
                                       __u64 __subsequences) {
  uint4 &__counter = __state->__counter;
  const __u64 __low = (__u64(__counter.y) << 32 | __counter.x) + __blocks;
  const __u64 __high =
      (__u64(__counter.w) << 32 | __counter.z) + __subsequences + (__low < __blocks);
  __counter = {unsigned(__low), unsigned(__low >> 32), unsigned(__high), unsigned(__high >> 32)};
  __state->__block = curand_Philox4x32_10(__counter, __state->__key);
}

} // namespace __gpx

__GPX_HD_BUILTIN unsigned curand(curandStatePhilox4_32_10 *__state) {
  const uint4 __block = __state->__block;
  const unsigned __used = __state->__used;
  __state->__used = (__used + 1) % 4;
  if (__used == 3) __gpx::__advance_blocks(__state, 1, 0);
  return __used == 0 ? __block.x : __used == 1 ? __block.y : __used == 2 ? __block.z : __block.w;
}

__GPX_HD_BUILTIN uint4 curand4(curandStatePhilox4_32_10 *__state) {
  const uint4 __old = __state->__block;
  __gpx::__advance_blocks(__state, 1, 0);
  const uint4 __next = __state->__block;
  switch (__state->__used) {
  case 0: return __old;
  case 1: return {__old.y, __old.z, __old.w, __next.x};
  case 2: return {__old.z, __old.w, __next.x, __next.y};
  default: return {__old.w, __next.x, __next.y, __next.z};
  }
}

__GPX_HD_BUILTIN void skipahead(unsigned long long __count, curandStatePhilox4_32_10 *__state) {
  const unsigned __used = __state->__used + unsigned(__count % 4);
  __state->__used = __used % 4;
  __gpx::__advance_blocks(__state, __count / 4 + __used / 4, 0);
}

__GPX_HD_BUILTIN void skipahead_sequence(unsigned long long __count,
                                         curandStatePhilox4_32_10 *__state) {
  __gpx::__advance_blocks(__state, 0, __count);
}

__GPX_HD_BUILTIN void curand_init(unsigned long long __seed, unsigned long long __subsequence,
                                  unsigned long long __offset, curandStatePhilox4_32_10 *__state) {
  *__state = {};
  __state->__key = {unsigned(__seed), unsigned(__seed >> 32)};
  __state->__used = unsigned(__offset % 4);
  __gpx::__advance_blocks(__state, __offset / 4, __subsequence);
}
