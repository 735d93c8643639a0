#ifndef GPX_T_DIALECT_COVERAGE_H
#define GPX_T_DIALECT_COVERAGE_H

/* Checks that `tests`, which is C++ text, names each function that the dialect's headers of numbers
 * and vectors declare. Returns how many declarations there are. */
int check_coverage(const char *tests);

#endif
