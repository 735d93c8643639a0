/* An interpreter of AMD's machine code for gfx90a, gfx942, gfx1100 and gfx1201. The simulated
 * driver in ../sim gives it each kernel that the runtime dispatches.
 *
 * An instruction is decoded when it is first reached: comgr disassembles it (code.c), the text is
 * split into operands and modifiers (syntax.c), and a row of the table of instructions turns those
 * into a function to call (decode.c). Each family of instructions has a file that holds its rows.
 * run.c starts the waves and takes turns among them.
 *
 * Every instruction takes effect at once, so caches, memory ordering and waits are not modelled. */
#ifndef GPX_T_HIP_MACHINE_MACHINE_H
#define GPX_T_HIP_MACHINE_MACHINE_H

#include <hsa/hsa.h>

#include "core/base/hash.h"

/* A flat address whose upper half is one of these lies in shared or in private memory. */
enum { MACHINE_SHARED_APERTURE = 0x10000, MACHINE_PRIVATE_APERTURE = 0x20000 };

/* The 64 bytes to which a dispatch packet's kernel_object points. */
typedef struct machine_descriptor {
  uint32_t shared_bytes, private_bytes, argument_bytes, reserved;
  int64_t code_offset; /* from the descriptor to the first instruction */
  uint32_t reserved_too[5], rsrc3, rsrc1, rsrc2;
  uint16_t properties, preload;
} machine_descriptor;

/* A range of the device's addresses, and where its bytes are in this process. */
typedef struct machine_region {
  uint64_t address, bytes;
  char *data;
} machine_region;

typedef struct machine_launch {
  const char *processor, *kernel;
  const hsa_kernel_dispatch_packet_t *packet; /* in the queue's ring, where kernels may read it */
  const void *queue;
  bool is_cooperative;

  /* The loaded code object. Objects with the same digest share their decoded instructions. */
  const char *code;
  uint64_t code_bytes;
  gpxi_digest code_digest;

  /* Finds the region that holds `address`, if `device` may use it. */
  int device;
  bool (*find_region)(int device, uint64_t address, machine_region *region);
  const _Atomic uint64_t *withdrawals; /* grows whenever a region may have gone */
  /* Tells the host that a kernel has changed a signal. */
  void (*interrupt)(void);
} machine_launch;

/* Runs the kernel to its end. At a trap, an access out of bounds or an instruction that is not in
 * the table, it says which on stderr and aborts. */
void machine_run(const machine_launch *launch);

#endif
