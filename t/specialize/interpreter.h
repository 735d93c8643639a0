/* Runs one thread of a PTX kernel that has only integer instructions and branches, so that a
 * variant can be compared with its generic kernel without a GPU. It shares no code with the plugin.
 */
#ifndef GPX_T_SPECIALIZE_INTERPRETER_H
#define GPX_T_SPECIALIZE_INTERPRETER_H

#include <stdint.h>

typedef struct ptx_thread {
  uint32_t tid, ntid, ctaid;
  const void *argument; /* the bytes of the one parameter */
} ptx_thread;

/* `text` has one statement on a line. Returns a hash of all that the thread stored, in order. */
uint64_t interpret(const char *text, ptx_thread thread);

#endif
