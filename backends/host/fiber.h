/* Switching between a scheduler and code that runs on a second stack. */
#ifndef GPX_BACKENDS_HOST_FIBER_H
#define GPX_BACKENDS_HOST_FIBER_H

#include "backends/host/dialect/abi.h"

typedef struct host_fiber {
  char *scheduler;
  char *stopped_at; /* all its state lies between here and `top`; NULL once it has returned */
  char *top;        /* aligned to 16 bytes */
} host_fiber;

/* Both return when the code yields or returns. */
void host_fiber_start(host_fiber *fiber, void (*code)(struct gpx_host_work *),
                      struct gpx_host_work *work);
void host_fiber_resume(host_fiber *fiber);

void host_fiber_yield(void *fiber);

/* Defines a function in assembly, at which a debugger's backtrace ends. */
#ifdef __x86_64__
#define HOST_RETURN_ADDRESS "rip"
#else
#define HOST_RETURN_ADDRESS "x30"
#endif
// clang-format off
#define HOST_ASSEMBLY_FUNCTION(name, code)                                                         \
  __asm__(".pushsection .text\n .p2align 4\n"                                                      \
          ".globl " #name "\n .hidden " #name "\n .type " #name ", %function\n"                    \
          #name ":\n .cfi_startproc\n .cfi_undefined " HOST_RETURN_ADDRESS "\n"                    \
          code                                                                                     \
          ".cfi_endproc\n .size " #name ", .-" #name "\n .popsection\n")
// clang-format on

#endif
