/* The one table of element types. Ask it about a type rather than comparing enum values. */
#ifndef GPX_CORE_BASE_TYPES_H
#define GPX_CORE_BASE_TYPES_H

#include "core/base/util.h"
#include "gpuplex/types.h"

typedef enum gpxi_type_class {
  GPXI_CLASS_NONE,
  GPXI_CLASS_SIGNED,
  GPXI_CLASS_UNSIGNED,
  GPXI_CLASS_REAL,
  GPXI_CLASS_COMPLEX,
  GPXI_CLASS_BOOL
} gpxi_type_class;

typedef struct gpxi_type_info {
  const char *name; /* its spelling in programs, in generated kernels and on the command line */
  uint8_t size, alignment;
  gpxi_type_class type_class;
} gpxi_type_info;

enum { GPXI_TYPE_COUNT = GPX_U64 + 1 };

/* A value that is not a type gets the row of GPX_TYPE_NONE, which is all zeros. */
static inline const gpxi_type_info *gpxi_type(uint32_t type) {
  static const gpxi_type_info table[GPXI_TYPE_COUNT] = {
      [GPX_F16] = {"f16", 2, 2, GPXI_CLASS_REAL},
      [GPX_BF16] = {"bf16", 2, 2, GPXI_CLASS_REAL},
      [GPX_F32] = {"f32", 4, 4, GPXI_CLASS_REAL},
      [GPX_F64] = {"f64", 8, 8, GPXI_CLASS_REAL},
      [GPX_I8] = {"i8", 1, 1, GPXI_CLASS_SIGNED},
      [GPX_U8] = {"u8", 1, 1, GPXI_CLASS_UNSIGNED},
      [GPX_I32] = {"i32", 4, 4, GPXI_CLASS_SIGNED},
      [GPX_U32] = {"u32", 4, 4, GPXI_CLASS_UNSIGNED},
      [GPX_I64] = {"i64", 8, 8, GPXI_CLASS_SIGNED},
      [GPX_COMPLEX_F32] = {"cf32", 8, 4, GPXI_CLASS_COMPLEX},
      [GPX_COMPLEX_F64] = {"cf64", 16, 8, GPXI_CLASS_COMPLEX},
      [GPX_BOOL] = {"bool", 1, 1, GPXI_CLASS_BOOL},
      [GPX_I16] = {"i16", 2, 2, GPXI_CLASS_SIGNED},
      [GPX_U16] = {"u16", 2, 2, GPXI_CLASS_UNSIGNED},
      [GPX_U64] = {"u64", 8, 8, GPXI_CLASS_UNSIGNED},
  };
  return &table[type < GPXI_TYPE_COUNT ? type : GPX_TYPE_NONE];
}

static inline bool gpxi_type_is_real(uint32_t type) {
  return gpxi_type(type)->type_class == GPXI_CLASS_REAL;
}

static inline bool gpxi_type_is_integer(uint32_t type) {
  gpxi_type_class type_class = gpxi_type(type)->type_class;
  return type_class == GPXI_CLASS_SIGNED || type_class == GPXI_CLASS_UNSIGNED;
}

static inline bool gpxi_type_is_complex(uint32_t type) {
  return gpxi_type(type)->type_class == GPXI_CLASS_COMPLEX;
}

/* The type of a complex number's two parts. Any other type is its own. */
static inline gpx_type gpxi_type_real_part(uint32_t type) {
  return type == GPX_COMPLEX_F32 ? GPX_F32 : type == GPX_COMPLEX_F64 ? GPX_F64 : (gpx_type)type;
}

static inline bool gpxi_type_is_bool(uint32_t type) {
  return gpxi_type(type)->type_class == GPXI_CLASS_BOOL;
}

/* Whether it is a real or an integer type. Bool is neither. */
static inline bool gpxi_type_is_number(uint32_t type) {
  return gpxi_type_is_real(type) || gpxi_type_is_integer(type);
}

/* Whether it is f16 or bf16. */
static inline bool gpxi_type_is_half(uint32_t type) {
  return gpxi_type_is_real(type) && gpxi_type(type)->size == 2;
}

#endif
