// Conjugate gradients in double precision, on a sparse matrix in compressed rows.
// Usage: cg [SIDE ITERATIONS]
#include "common.h"

struct Matrix {
  int rows;
  const int *starts, *columns;
  const double *values;
};

__device__ double warp_sum(double value) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(0xffffffff, value, lanes);
  return value;
}

__global__ void multiply(Matrix a, const double *__restrict__ x, double *__restrict__ y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= a.rows) return;
  double sum = 0;
  for (int i = a.starts[row]; i < a.starts[row + 1]; i++) sum += a.values[i] * x[a.columns[i]];
  y[row] = sum;
}

__global__ void dot(const double *x, const double *y, int count, double *result) {
  __shared__ double partial[32];
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += x[i] * y[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = warp_sum(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

__global__ void descend(double *x, double *r, const double *p, const double *ap, int count,
                        const double *rr, const double *pap) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  double alpha = *rr / *pap;
  x[i] += alpha * p[i];
  r[i] -= alpha * ap[i];
}

__global__ void turn(double *p, const double *r, int count, const double *rr) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) p[i] = r[i] + rr[1] / rr[0] * p[i];
}

int main(int argc, char **argv) {
  int side = argument(argc, argv, 1, 100), iterations = argument(argc, argv, 2, 250);
  int n = side * side * side;

  // A Laplacian in three dimensions, with a random absorption on its diagonal.
  std::vector<int> starts = {0}, columns;
  std::vector<double> values, b;
  for (int row = 0; row < n; row++) {
    auto add = [&](int column, double value) {
      columns.push_back(column);
      values.push_back(value);
    };
    for (int stride = side * side; stride >= 1; stride /= side)
      if (row / stride % side > 0) add(row - stride, -1);
    add(row, 6 + random_float(0, 0.05f));
    for (int stride = 1; stride < n; stride *= side)
      if (row / stride % side < side - 1) add(row + stride, -1);
    starts.push_back((int)columns.size());
    b.push_back(random_float(-1, 1));
  }
  Matrix a = {n, upload(starts), upload(columns), upload(values)};
  double *rhs = upload(b), *x = device_array<double>(n), *r = device_array<double>(n);
  double *p = device_array<double>(n), *ap = device_array<double>(n);
  double *rr = device_array<double>(iterations + 1), *pap = device_array<double>(iterations);

  auto work = [&] {
    int block = 256, grid = blocks_for(n, block), dot_grid = blocks_for(grid, 4);
    CHECK(cudaMemset(x, 0, n * sizeof(double)));
    CHECK(cudaMemset(rr, 0, (iterations + 1) * sizeof(double)));
    CHECK(cudaMemset(pap, 0, iterations * sizeof(double)));
    CHECK(cudaMemcpy(r, rhs, n * sizeof(double), cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy(p, rhs, n * sizeof(double), cudaMemcpyDeviceToDevice));
    dot<<<dot_grid, block>>>(r, r, n, rr);
    for (int k = 0; k < iterations; k++) {
      multiply<<<grid, block>>>(a, p, ap);
      dot<<<dot_grid, block>>>(p, ap, n, pap + k);
      descend<<<grid, block>>>(x, r, p, ap, n, rr + k, pap + k);
      dot<<<dot_grid, block>>>(r, r, n, rr + k + 1);
      turn<<<grid, block>>>(p, r, n, rr + k);
    }
  };
  auto verify = [&] {
    std::vector<double> solution = download(x, n);
    for (int row = 0; row < n; row++) {
      double sum = 0;
      for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * solution[columns[i]];
      if (!is_near(sum, b[row], 1e-6)) return false;
    }
    return true;
  };
  return run_rounds(work, verify);
}
