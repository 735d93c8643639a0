// The C-like forms of pipelines and of barriers in shared memory. Copies are done at once.
#pragma once

#include <cuda/barrier>

typedef __gpx::__u64 __mbarrier_t, __mbarrier_token_t;

namespace __gpx {
typedef cuda::barrier<cuda::thread_scope_block> __block_barrier;
__GPX_BUILTIN __block_barrier *__as_barrier(__mbarrier_t *__place) {
  return reinterpret_cast<__block_barrier *>(__place);
}
} // namespace __gpx

__GPX_BUILTIN unsigned __mbarrier_maximum_count() {
  return unsigned(__gpx::__block_barrier::max());
}
__GPX_BUILTIN void __mbarrier_init(__mbarrier_t *__place, unsigned __count) {
  init(__gpx::__as_barrier(__place), __count);
}
__GPX_BUILTIN void __mbarrier_inval(__mbarrier_t *) {}
__GPX_BUILTIN __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *__place) {
  return __gpx::__as_barrier(__place)->arrive();
}
__GPX_BUILTIN __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *__place) {
  return __gpx::__as_barrier(__place)->__drop();
}
__GPX_BUILTIN bool __mbarrier_test_wait(__mbarrier_t *__place, __mbarrier_token_t __token) {
  if (__gpx::__as_barrier(__place)->__has_passed(__token != 0)) return true;
  __gpx::__nap();
  return false;
}

// The last `__zeros` bytes are not copied but cleared.
__GPX_BUILTIN void __pipeline_memcpy_async(void *__to, const void *__from, size_t __bytes,
                                           size_t __zeros = 0) {
  __gpx::__copy_share(__to, __from, __bytes - __zeros, 0, 1);
  for (size_t __i = __bytes - __zeros; __i < __bytes; __i++) static_cast<char *>(__to)[__i] = 0;
}
__GPX_BUILTIN void __pipeline_commit() {}
__GPX_BUILTIN void __pipeline_wait_prior(size_t) {}
__GPX_BUILTIN void __pipeline_arrive_on(__mbarrier_t *) {}
