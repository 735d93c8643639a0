/* Runs a program's IR on symbols instead of numbers: each element is a hash of how it was computed.
 * So two forms of a program can be compared exactly, without compiling a kernel. */
#ifndef GPX_T_PROGRAM_INTERPRETER_H
#define GPX_T_PROGRAM_INTERPRETER_H

#include "core/program/passes/lowering.h"

/* Gives a hash of the arguments after a run, and of all that the launches and calls were given.
 * `variables` has the dimensions and integer scalars, by index.
 *
 * An entry that has only been verified runs as the manual says: each operation reads everything
 * first, and temporaries start as zeros. One that has been lowered runs as a device would run it:
 * element by element, in the order that `backwards` says, in an arena that starts with rubbish. */
uint64_t t_interpret(const gpxi_lowering *lowering, const int64_t *variables, bool backwards);

#endif
