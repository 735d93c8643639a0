// Names that differ only in "half" and "bfloat16", for the table's `$`.
typedef __half half_t;
typedef __half2 half2_t;
typedef __half_raw half_raw;
typedef __half2_raw half2_raw;
typedef __nv_bfloat16 bfloat16_t;
typedef __nv_bfloat162 bfloat162_t;
typedef __nv_bfloat16_raw bfloat16_raw;
typedef __nv_bfloat162_raw bfloat162_raw;
