/* In assembly because swapcontext() makes a system call, and so that the second stack holds no
 * frame that a sanitizer knows of. Only the registers that a call preserves need saving. */
#include "backends/host/fiber.h"

#include <stddef.h>

_Static_assert(offsetof(host_fiber, scheduler) == 0 && offsetof(host_fiber, stopped_at) == 8 &&
                   offsetof(host_fiber, top) == 16,
               "the code below uses these offsets");

// clang-format off
#define FUNCTION HOST_ASSEMBLY_FUNCTION

#if defined __x86_64__

#define SAVE "push %rbp\n push %rbx\n push %r12\n push %r13\n push %r14\n push %r15\n"
/* A `ret` would always be predicted to go to the other side. */
#define RESTORE                                                                                    \
  "pop %r15\n pop %r14\n pop %r13\n pop %r12\n pop %rbx\n pop %rbp\n pop %rcx\n jmp *%rcx\n"

FUNCTION(host_fiber_start,
         SAVE "mov %rsp, (%rdi)\n mov 16(%rdi), %rsp\n mov %rdi, %rbx\n mov %rdx, %rdi\n"
         "xor %ebp, %ebp\n call *%rsi\n movq $0, 8(%rbx)\n mov (%rbx), %rsp\n" RESTORE);
FUNCTION(host_fiber_resume, SAVE "mov %rsp, (%rdi)\n mov 8(%rdi), %rsp\n" RESTORE);
FUNCTION(host_fiber_yield, SAVE "mov %rsp, 8(%rdi)\n mov (%rdi), %rsp\n" RESTORE);

#elif defined __aarch64__

#define EACH_PAIR(op)                                                                              \
  op " x19, x20, [sp, #0]\n"  op " x21, x22, [sp, #16]\n"  op " x23, x24, [sp, #32]\n"             \
  op " x25, x26, [sp, #48]\n" op " x27, x28, [sp, #64]\n"  op " x29, x30, [sp, #80]\n"             \
  op " d8, d9, [sp, #96]\n"   op " d10, d11, [sp, #112]\n" op " d12, d13, [sp, #128]\n"            \
  op " d14, d15, [sp, #144]\n"
/* Hint 34 is `bti c`. The stack pointer to store is left in x9, and the one to load taken from it. */
#define SAVE "hint 34\n sub sp, sp, #160\n" EACH_PAIR("stp") "mov x9, sp\n"
#define RESTORE "mov sp, x9\n" EACH_PAIR("ldp") "add sp, sp, #160\n ret\n"

FUNCTION(host_fiber_start,
         SAVE "str x9, [x0]\n ldr x9, [x0, #16]\n mov sp, x9\n mov x19, x0\n mov x0, x2\n"
         "mov x29, xzr\n blr x1\n str xzr, [x19, #8]\n ldr x9, [x19]\n" RESTORE);
FUNCTION(host_fiber_resume, SAVE "str x9, [x0]\n ldr x9, [x0, #8]\n" RESTORE);
FUNCTION(host_fiber_yield, SAVE "str x9, [x0, #8]\n ldr x9, [x0]\n" RESTORE);

#else
#error "the host backend runs on x86-64 and aarch64"
#endif
// clang-format on
