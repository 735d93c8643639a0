/* What loads, stores and atomics share: their operands, and the checking of their addresses. */
#ifndef GPX_T_HIP_MACHINE_MEMORY_H
#define GPX_T_HIP_MACHINE_MEMORY_H

#include "t/hip/machine/instruction.h"

/* gfx90a reaches private memory through a buffer whose descriptor has this in its last word. */
enum { BUFFER_IS_PRIVATE = 1 << 23 };

/* Gives `in` an access in the space that starts the name, and takes that off the name. */
void decode_space(syntax *s, instruction *in);

/* Decodes the result if there is one, the address, `data_count` sources, and the modifiers. */
bool decode_access(syntax *s, instruction *in, bool has_result, size_t data_count);

/* The bytes that each active lane reaches in access number `index`. Stops the kernel if they are
 * out of bounds, except that in a buffer that gives NULL: there a load gives 0 and a store nothing.
 */
void locate_lanes(wave *w, const memory_access *access, size_t index, char *places[MAX_LANES]);

/* The same for one global address. */
char *locate_global(wave *w, const memory_access *access, u64 lane, u64 address);

#endif
