/* Writes a random program and, as it goes, works out with reference.h what the program computes.
 * The text depends only on the seed. Its entry takes
 *
 *   inout b0 ... b3: TYPE[n<=96,COLUMNS], in ga: f32[n,4], in gw: f32[4,COLUMNS],
 *   in gb: f32[COLUMNS], in gp: f32[COLUMNS,COLUMNS], in rounds: i32, in gain: f32
 *
 * GEMMs multiply ga by gw, which hold small odd integers, or any buffer by gp, which permutes the
 * columns and changes some signs. So every result is exact. */
#ifndef GPX_T_PROGRAM_GENERATOR_H
#define GPX_T_PROGRAM_GENERATOR_H

#include "core/base/buffer.h"
#include "t/program/reference.h"

enum {
  T_RESULTS = 4, /* b0 to b3; the temporaries b4 and on follow */
  T_BUFFER_COUNT = T_RESULTS + 7,
  T_GEMM_DEPTH = 4
};

typedef struct t_array {
  gpx_type type;
  size_t count;
  void *initial;       /* of an argument */
  long double *values; /* by the reference, so far */
} t_array;

/* The shapes that an operation may work on. */
typedef enum t_form { T_WHOLE, T_MOST_ROWS, T_THREE_ROWS, T_MOST_FLAT, T_FORM_COUNT } t_form;

typedef struct t_generator {
  /* Set by the caller. */
  uint64_t seed;
  size_t operations, rows;
  int32_t rounds;
  bool has_maps;  /* a program without them needs no kernel to be compiled for it */
  bool text_only; /* nothing is computed, so GEMMs need not be exact */

  size_t columns;
  float gain;
  t_array buffers[T_BUFFER_COUNT], ga, gw, gb, gp;
  gpxi_buffer text;

  /* A loop's body is generated again for each round, from the same `state`. */
  struct t_generator_state {
    uint64_t random;
    bool readable[T_BUFFER_COUNT]; /* some part has been written, if only in a loop of no rounds */
    bool defined[T_BUFFER_COUNT];  /* all of it has been, for certain */
    size_t latest;                 /* the buffer written last */
    t_form form;
    size_t operations_left;
  } state;
  bool mute, skipped;    /* no text is written; nothing is computed */
  size_t depth, counter; /* of the innermost loop */
} t_generator;

/* Its memory is released when the case ends. */
void t_generate(t_generator *g);

/* generator_maps.c */

/* Rows and columns of 1 are broadcast. */
typedef struct t_view {
  size_t buffer, offset, rows, columns;
} t_view;

size_t t_choose(t_generator *g, size_t count);
void t_emit(t_generator *g, const char *format, ...) GPX_PRINTF(2, 3);

/* One whose contents may be read, of the given type unless that is GPX_TYPE_NONE. */
size_t t_choose_source(t_generator *g, gpx_type type);
t_view t_emit_view(t_generator *g, size_t buffer, t_form form);
void t_emit_map(t_generator *g, size_t target, t_form form);

#endif
