// The acoustic wave equation in a periodic box, by finite differences of any even order.
// Usage: wave [SIDE RADIUS STEPS]
#include <utility>

#include "common.h"

const int max_radius = 8;
__constant__ float coefficients[max_radius + 1];

struct Box {
  int nx, ny, nz;
  __host__ __device__ int at(int x, int y, int z) const { return (z * ny + y) * nx + x; }
};

// Overwrites the previous field with the next one.
__global__ void propagate(const float *__restrict__ now, float *__restrict__ previous, Box box,
                          int radius, float courant2) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= box.nx || y >= box.ny || z >= box.nz) return;
  int i = box.at(x, y, z);
  float laplacian = 3 * coefficients[0] * now[i];
  for (int r = 1; r <= radius; r++) {
    float around = now[box.at((x + r) % box.nx, y, z)];
    around += now[box.at((x - r + box.nx) % box.nx, y, z)];
    around += now[box.at(x, (y + r) % box.ny, z)];
    around += now[box.at(x, (y - r + box.ny) % box.ny, z)];
    around += now[box.at(x, y, (z + r) % box.nz)];
    around += now[box.at(x, y, (z - r + box.nz) % box.nz)];
    laplacian += coefficients[r] * around;
  }
  previous[i] = 2 * now[i] - previous[i] + courant2 * laplacian;
}

// Those of the central second derivative.
static std::vector<float> difference_weights(int radius) {
  std::vector<float> weights(radius + 1);
  double ratio = 1;
  for (int r = 1; r <= radius; r++) {
    ratio *= -(double)(radius - r + 1) / (radius + r);
    weights[r] = (float)(-2 * ratio / (r * r));
    weights[0] -= 2 * weights[r];
  }
  return weights;
}

int main(int argc, char **argv) {
  int side = argument(argc, argv, 1, 240), radius = argument(argc, argv, 2, 4);
  int steps = argument(argc, argv, 3, 120);
  if (radius > max_radius) return EXIT_FAILURE;
  Box box = {side, side, side};
  size_t cells = (size_t)side * side * side;
  float courant2 = 0.1f;
  std::vector<float> weights = difference_weights(radius);
  CHECK(cudaMemcpyToSymbol(coefficients, weights.data(), weights.size() * sizeof(float)));

  // A standing wave keeps its shape, and its amplitude follows a recurrence.
  std::vector<float> profile[3], start(cells);
  double eigenvalue = 0;
  for (std::vector<float> &along : profile) {
    double k = 2 * M_PI * (1 + side / 16 + random_bits() % (side / 4)) / side;
    double phase = random_float(0, 6);
    for (int i = 0; i < side; i++) along.push_back((float)cos(k * i + phase));
    for (int r = -radius; r <= radius; r++) eigenvalue += weights[abs(r)] * cos(k * r);
  }
  for (int z = 0; z < side; z++)
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++)
        start[box.at(x, y, z)] = profile[0][x] * profile[1][y] * profile[2][z];
  float *initial = upload(start);
  float *now = device_array<float>(cells), *previous = device_array<float>(cells);

  auto work = [&] {
    dim3 block(32, 4, 2), grid(blocks_for(side, 32), blocks_for(side, 4), blocks_for(side, 2));
    CHECK(cudaMemcpy(now, initial, cells * sizeof(float), cudaMemcpyDeviceToDevice));
    CHECK(cudaMemcpy(previous, initial, cells * sizeof(float), cudaMemcpyDeviceToDevice));
    for (int step = 0; step < steps; step++) {
      propagate<<<grid, block>>>(now, previous, box, radius, courant2);
      std::swap(now, previous);
    }
  };
  auto verify = [&] {
    double amplitude = 1, before = 1;
    for (int step = 0; step < steps; step++)
      before = std::exchange(amplitude, (2 + courant2 * eigenvalue) * amplitude - before);
    std::vector<float> result = download(now, cells);
    for (size_t i = 0; i < cells; i += 7)
      if (!is_near(result[i], amplitude * start[i], 1e-3)) return false;
    return true;
  };
  return run_rounds(work, verify);
}
