// Gravity between all pairs of bodies, in tiles through shared memory.
// Usage: nbody [BODIES STEPS]
#include "common.h"

// A body's w is its mass.
__global__ void accelerate(const float4 *bodies, float3 *accelerations, int count,
                           float softening) {
  extern __shared__ float4 tile[];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[min(i, count - 1)];
  float3 a = make_float3(0, 0, 0);
  for (int first = 0; first < count; first += blockDim.x) {
    int other = first + threadIdx.x;
    tile[threadIdx.x] = other < count ? bodies[other] : make_float4(0, 0, 0, 0);
    __syncthreads();
    for (int j = 0; j < blockDim.x; j++) {
      float dx = tile[j].x - self.x, dy = tile[j].y - self.y, dz = tile[j].z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening * softening);
      float pull = tile[j].w * inverse * inverse * inverse;
      a.x += dx * pull;
      a.y += dy * pull;
      a.z += dz * pull;
    }
    __syncthreads();
  }
  if (i < count) accelerations[i] = a;
}

__global__ void advance(float4 *bodies, float3 *velocities, const float3 *accelerations, int count,
                        float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float3 v = velocities[i], a = accelerations[i];
  v = make_float3(v.x + a.x * dt, v.y + a.y * dt, v.z + a.z * dt);
  velocities[i] = v;
  bodies[i].x += v.x * dt;
  bodies[i].y += v.y * dt;
  bodies[i].z += v.z * dt;
}

int main(int argc, char **argv) {
  int count = argument(argc, argv, 1, 32768), steps = argument(argc, argv, 2, 40);
  const int block = 256;
  float softening = 0.05f, dt = 0.005f;
  std::vector<float4> start(count);
  for (float4 &body : start) {
    std::vector<float> r = random_floats(4, -1, 1);
    body = make_float4(r[0], r[1], r[2], (1.5f + r[3]) / count);
  }
  float4 *initial = upload(start), *bodies = device_array<float4>(count);
  float3 *velocities = device_array<float3>(count), *accelerations = device_array<float3>(count);

  auto work = [&] {
    int grid = blocks_for(count, block);
    CHECK(cudaMemcpy(bodies, initial, count * sizeof(float4), cudaMemcpyDeviceToDevice));
    CHECK(cudaMemset(velocities, 0, count * sizeof(float3)));
    for (int step = 0; step <= steps; step++) {
      if (step) advance<<<grid, block>>>(bodies, velocities, accelerations, count, dt);
      accelerate<<<grid, block, block * sizeof(float4)>>>(bodies, accelerations, count, softening);
    }
  };
  // The last forces are those of the last positions, and the cloud has begun to fall inwards.
  auto verify = [&] {
    std::vector<float4> end = download(bodies, count);
    std::vector<float3> got = download(accelerations, count);
    for (int sample = 0; sample < 50; sample++) {
      int i = random_bits() % count;
      double a[3] = {};
      for (const float4 &other : end) {
        double d[3] = {other.x - end[i].x, other.y - end[i].y, other.z - end[i].z};
        double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening * softening;
        for (int axis = 0; axis < 3; axis++) a[axis] += other.w * d[axis] / (square * sqrt(square));
      }
      if (!is_near(got[i].x, a[0], 1e-3) || !is_near(got[i].y, a[1], 1e-3) ||
          !is_near(got[i].z, a[2], 1e-3))
        return false;
    }
    double growth = 0;
    for (int i = 0; i < count; i++) growth += fabs(end[i].x) - fabs(start[i].x);
    return growth < 0;
  };
  return run_rounds(work, verify);
}
