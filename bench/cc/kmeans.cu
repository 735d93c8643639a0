// Lloyd's algorithm for k-means. Points are stored feature by feature.
// Usage: kmeans [POINTS FEATURES CLUSTERS ITERATIONS]
#include <algorithm>
#include <cfloat>

#include "common.h"

__global__ void assign(const float *__restrict__ points, const float *__restrict__ centres,
                       int *__restrict__ labels, int count, int features, int clusters) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float least = FLT_MAX;
  int nearest = 0;
  for (int c = 0; c < clusters; c++) {
    float distance = 0;
    for (int f = 0; f < features; f++) {
      float difference = points[f * count + i] - centres[c * features + f];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      nearest = c;
    }
  }
  labels[i] = nearest;
}

// A cluster's row of `sums` has the sum of each feature, and then the number of points.
__global__ void accumulate(const float *__restrict__ points, const int *__restrict__ labels,
                           float *sums, int count, int features, int clusters) {
  extern __shared__ float local[];
  int size = clusters * (features + 1);
  for (int j = threadIdx.x; j < size; j += blockDim.x) local[j] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    float *row = local + labels[i] * (features + 1);
    for (int f = 0; f < features; f++) atomicAdd(&row[f], points[f * count + i]);
    atomicAdd(&row[features], 1.0f);
  }
  __syncthreads();
  for (int j = threadIdx.x; j < size; j += blockDim.x) atomicAdd(&sums[j], local[j]);
}

__global__ void recentre(const float *sums, float *centres, int features, int clusters) {
  int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (j >= clusters * features) return;
  const float *row = sums + j / features * (features + 1);
  if (row[features] > 0) centres[j] = row[j % features] / row[features];
}

int main(int argc, char **argv) {
  int count = argument(argc, argv, 1, 1000000), features = argument(argc, argv, 2, 12);
  int clusters = argument(argc, argv, 3, 50), iterations = argument(argc, argv, 4, 80);
  int size = clusters * features;
  std::vector<float> data = random_floats((size_t)count * features, 0, 1);
  float *points = upload(data), *initial = upload(random_floats(size, 0.25f, 0.75f));
  float *centres = device_array<float>(size), *previous = device_array<float>(size);
  float *sums = device_array<float>(size + clusters);
  int *labels = device_array<int>(count);

  auto work = [&] {
    int block = 256, grid = blocks_for(count, block);
    size_t bytes = size * sizeof(float), sum_bytes = (size + clusters) * sizeof(float);
    CHECK(cudaMemcpy(centres, initial, bytes, cudaMemcpyDeviceToDevice));
    for (int iteration = 0; iteration < iterations; iteration++) {
      assign<<<grid, block>>>(points, centres, labels, count, features, clusters);
      CHECK(cudaMemset(sums, 0, sum_bytes));
      accumulate<<<blocks_for(grid, 8), block, sum_bytes>>>(points, labels, sums, count, features,
                                                            clusters);
      if (iteration == iterations - 1)
        CHECK(cudaMemcpy(previous, centres, bytes, cudaMemcpyDeviceToDevice));
      recentre<<<blocks_for(size, block), block>>>(sums, centres, features, clusters);
    }
  };
  // The last iteration gave each point its nearest centre, and each centre its points' mean.
  auto verify = [&] {
    std::vector<int> label = download(labels, count), members(clusters);
    std::vector<float> before = download(previous, size), after = download(centres, size);
    for (int i = 0; i < count; i += 1 + count / 2000) {
      std::vector<double> distance(clusters);
      for (int j = 0; j < size; j++)
        distance[j / features] += pow(data[(size_t)(j % features) * count + i] - before[j], 2);
      if (!is_near(distance.at(label[i]), *std::min_element(distance.begin(), distance.end()),
                   1e-5))
        return false;
    }
    std::vector<double> sum(size);
    for (int i = 0; i < count; i++) members.at(label[i])++;
    for (int f = 0; f < features; f++)
      for (int i = 0; i < count; i++) sum[label[i] * features + f] += data[(size_t)f * count + i];
    for (int j = 0; j < size; j++)
      if (members[j / features] && !is_near(after[j], sum[j] / members[j / features], 1e-4))
        return false;
    return true;
  };
  return run_rounds(work, verify);
}
