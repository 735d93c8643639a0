/* Every call that the cuda plugin binds, unless mock_cuda.c defines it. */
#define SYMBOL(member, name, optional)                                                             \
  __attribute__((weak, visibility("default"))) int name(void);                                     \
  int name(void) { return 0; }

#include "backends/cuda/driver.def"
#include "backends/cuda/rtc.def"
