/* What is known of a loaded module that was compiled for checking: its variables, and the places
 * in its source. */
#ifndef GPX_BACKENDS_HOST_CHECK_CODE_H
#define GPX_BACKENDS_HOST_CHECK_CODE_H

#include <stdatomic.h>

#include "backends/host/check/dwarf.h"
#include "backends/host/check/regions.h"
#include "core/base/map.h"

/* What happens at a site. */
enum {
  ACCESS_READS = 1,
  ACCESS_WRITES = 2,
  ACCESS_VOLATILE = 4,
  ACCESS_ATOMIC = 8,
  ACCESS_BLOCK_SCOPE = 16, /* it is atomic only among the threads of a block */
  ACCESS_AGGREGATE = 32,   /* it may cover padding, which nothing need have written */
  ACCESS_BLIND = 64        /* it is atomic, and its result is discarded */
};

/* An instruction of a kernel that accesses memory or waits. Its number fits in a record. */
typedef struct check_site {
  source_place place;
  unsigned access;
  bool is_in_library;   /* so the user's line is in a function that has called this one */
  atomic_bool is_guess; /* a read that has been seen to lead to an atomic operation there */
} check_site;

enum {
  SITE_BITS = 14,
  SITES_IN_GROUP = 128,
  /* The first numbers stand for an unknown place with each kind of access. */
  FIRST_KNOWN_SITE = 2 * ACCESS_BLIND
};

typedef struct check_code check_code;

typedef struct check_kernel {
  check_code *code;
  char *name;
  gpxi_map numbers; /* of sites, by their address and access */
  unsigned site_count;
  check_site *sites[(1 << SITE_BITS) / SITES_IN_GROUP];
  struct check_kernel *next;
} check_kernel;

/* A variable of which each block has its own. */
typedef struct block_variable {
  uint64_t offset, bytes, before, after;
  char *name; /* NULL if it is the dialect's own, such as threadIdx */
} block_variable;

struct check_code {
  atomic_size_t references;
  uintptr_t base, code_end;
  dwarf_table lines;
  block_variable *variables;
  size_t variable_count, variable_capacity;
  check_region **regions;
  size_t region_count, region_capacity;
  pthread_mutex_t lock; /* guards the kernels' sites */
  check_kernel *kernels;
};

/* Connects the hooks of `library`, which is loaded at `base`, and makes its variables known. */
gpx_status check_code_open(gpx_image library, char *base, check_code **code);

/* For when the module is unloaded. Findings may need its places for longer. Accepts NULL. */
void check_code_close(check_code *code);
void check_code_release(check_code *code);

/* The result belongs to the code. NULL when there is no memory. */
check_kernel *check_code_add_kernel(check_code *code, const char *symbol);

/* The number of the site whose call of a hook returns to `address`. */
unsigned check_kernel_number_site(check_kernel *kernel, uintptr_t address, unsigned access);

/* `kernel` is NULL for a copy or the like. */
check_site *check_kernel_site(const check_kernel *kernel, unsigned number);

/* A kernel's name with its parameters, for free(). NULL when there is no memory. */
char *check_demangle(const char *symbol);

#endif
