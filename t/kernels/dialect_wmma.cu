// nvcuda::wmma, in a block of 128. The matrices hold small whole numbers, so that every sum is
// exact, and the expected values come from plain loops.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "dialect_check.h"

#ifndef LANES
#define LANES 32
#endif

using namespace nvcuda::wmma;

enum { STRIDE = 48, ROOM = 32 * STRIDE };

__device__ int lane() { return threadIdx.x % LANES; }
__device__ int warp() { return threadIdx.x / LANES; }

__device__ int element(int matrix, int row, int column, int least) {
  unsigned seed = unsigned(warp() * 4096 + matrix * 1024 + row * 32 + column + 1);
  return int(seed * 2654435761u >> 29) + least;
}

template <class T> __device__ T *room(unsigned *scratch, int matrix) {
  return reinterpret_cast<T *>(scratch + (warp() * 4 + matrix) * ROOM * 2);
}

template <class T>
__device__ __noinline__ T *fill(unsigned *scratch, int matrix, bool by_rows, int least) {
  T *values = room<T>(scratch, matrix);
  for (int i = lane(); i < 32 * 32; i += LANES)
    values[by_rows ? i / 32 * STRIDE + i % 32 : i % 32 * STRIDE + i / 32] =
        T(float(element(matrix, i / 32, i % 32, least)));
  __syncwarp();
  return values;
}

template <class Sum>
__device__ __noinline__ void compare(Report *report, const Sum *got, bool by_rows, int rows,
                                     int columns, int depth, int least) {
  __syncwarp();
  for (int i = lane(); i < rows * columns; i += LANES) {
    int row = i / columns, column = i % columns, want = element(2, row, column, -3);
    for (int k = 0; k < depth; k++)
      want += element(0, row, k, least) * element(1, k, column, least);
    EXPECT(float(got[by_rows ? row * STRIDE + column : column * STRIDE + row]) == float(2 * want));
  }
  __syncwarp();
}

template <class> constexpr bool by_rows = false;
template <> constexpr bool by_rows<row_major> = true;

template <int M, int N, int K, class T, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ void check_product(Report *report, unsigned *scratch, int least = -3) {
  fragment<matrix_a, M, N, K, T, LayoutA> a;
  fragment<matrix_b, M, N, K, T, LayoutB> b;
  fragment<accumulator, M, N, K, Sum> c;
  load_matrix_sync(a, fill<Stored>(scratch, 0, by_rows<LayoutA>, least), STRIDE);
  load_matrix_sync(b, fill<Stored>(scratch, 1, by_rows<LayoutB>, least), STRIDE);
  load_matrix_sync(c, fill<Sum>(scratch, 2, by_rows<LayoutA>, -3), STRIDE,
                   by_rows<LayoutA> ? mem_row_major : mem_col_major);
  mma_sync(c, a, b, c);
  for (int i = 0; i < c.num_elements; i++) c.x[i] = Sum(2 * float(c.x[i]));
  store_matrix_sync(room<Sum>(scratch, 3), c, STRIDE,
                    by_rows<LayoutB> ? mem_row_major : mem_col_major);
  compare(report, room<Sum>(scratch, 3), by_rows<LayoutB>, M, N, K, least);
}

CASE(products) {
  typedef __nv_bfloat16 bf16;
  typedef signed char s8;
  typedef unsigned char u8;
  check_product<16, 16, 16, half, half, float, row_major, col_major>(report, scratch);
  check_product<32, 8, 16, half, half, half, col_major, row_major>(report, scratch);
  check_product<8, 32, 16, bf16, bf16, float, row_major, row_major>(report, scratch);
  check_product<16, 16, 16, s8, s8, int, col_major, col_major>(report, scratch);
  check_product<8, 32, 16, u8, u8, int, row_major, col_major>(report, scratch, 200);
  check_product<16, 16, 8, precision::tf32, float, float, row_major, row_major>(report, scratch);
  check_product<8, 8, 4, double, double, double, col_major, col_major>(report, scratch);
}

// Kernels that work on rows of an accumulator rely on where its elements are.
CASE(places_of_elements) {
  int quad = lane() % 32 / 4, pair = lane() % 4 * 2;
  fragment<accumulator, 16, 16, 16, float> c;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  static_assert(c.num_elements == 8 && b.num_elements == 16);
  load_matrix_sync(c, fill<float>(scratch, 2, true, 0), STRIDE, mem_row_major);
  load_matrix_sync(b, fill<half>(scratch, 1, true, 0), STRIDE);
  for (int i = 0; i < 8; i++)
    EXPECT(c.x[i] == element(2, quad + i / 2 % 2 * 8, pair + i % 2 + i / 4 * 8, 0));
  for (int i = 0; i < 16; i++)
    EXPECT(float(b.x[i]) == element(1, pair + i % 2 + i / 2 % 2 * 8, quad + i / 4 % 2 * 8, 0));
}

CASE(rounding_and_saturation) {
  EXPECT(__float_to_tf32(opaque(1 + 0x1p-11f)) == 1 + 0x1p-10f);
  EXPECT(__float_to_tf32(opaque(-1 - 0x1.fp-12f)) == -1);
  fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
  fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> b;
  fragment<accumulator, 16, 16, 8, float> c;
  float *ones = room<float>(scratch, 0);
  for (int i = lane(); i < 16 * 8; i += LANES) ones[i] = 1 + 0x1.fp-11f;
  __syncwarp();
  load_matrix_sync(a, ones, 8);
  fill_fragment(b, 1.0f);
  fill_fragment(c, 0.0f);
  mma_sync(c, a, b, c);
  EXPECT(c.x[5] == 8);

  fragment<matrix_a, 16, 16, 16, signed char, row_major> p;
  fragment<matrix_b, 16, 16, 16, signed char, col_major> q;
  fragment<accumulator, 16, 16, 16, int> start, result;
  fill_fragment(p, 2);
  fill_fragment(q, 3);
  fill_fragment(start, 0x7fffffff - 5);
  mma_sync(result, p, q, start, true);
  EXPECT(result.x[0] == 0x7fffffff);
  mma_sync(result, p, q, start);
  EXPECT(unsigned(result.x[7]) == 0x7fffffffu + 91);
}

CASE(bits_and_nibbles) {
  namespace small = experimental::precision;
  unsigned *words = room<unsigned>(scratch, 0);
  int *got = room<int>(scratch, 1);
  for (unsigned i = lane(); i < 64; i += LANES) words[i] = (i + 1) * 2654435761u;
  __syncwarp();
  fragment<matrix_a, 8, 8, 128, small::b1, row_major> a;
  fragment<matrix_b, 8, 8, 128, small::b1, col_major> b;
  fragment<accumulator, 8, 8, 128, int> counts;
  load_matrix_sync(a, words, 128);
  load_matrix_sync(b, words + 32, 128);
  fill_fragment(counts, 1);
  bmma_sync(counts, a, b, counts, experimental::bmmaBitOpAND);
  store_matrix_sync(got, counts, 8, mem_row_major);

  fragment<matrix_a, 8, 8, 32, small::s4, row_major> p;
  fragment<matrix_b, 8, 8, 32, small::s4, col_major> q;
  fragment<accumulator, 8, 8, 32, int> sums;
  load_matrix_sync(p, words, 32);
  load_matrix_sync(q, words + 32, 32);
  fill_fragment(sums, 0);
  mma_sync(sums, p, q, sums);
  store_matrix_sync(got + 64, sums, 8, mem_row_major);
  __syncwarp();

  for (int i = lane(); i < 64; i += LANES) {
    const unsigned *row = words + i / 8 * 4, *column = words + 32 + i % 8 * 4;
    int count = 1, sum = 0;
    for (int k = 0; k < 4; k++) count += __popc(row[k] & column[k]);
    for (int k = 0; k < 32; k++)
      sum += (int((row[k / 8] >> k % 8 * 4 & 15) ^ 8) - 8) *
             (int((column[k / 8] >> k % 8 * 4 & 15) ^ 8) - 8);
    EXPECT(got[i] == count && got[64 + i] == sum);
  }
}
