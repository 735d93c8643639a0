// An edge-preserving filter over the frames of a video.
// Usage: bilateral [WIDTH HEIGHT RADIUS FRAMES]
#include "common.h"

__host__ __device__ inline int mirror(int i, int size) {
  return i < 0 ? -i : i >= size ? 2 * size - 2 - i : i;
}

__global__ void bilateral(const float *__restrict__ in, float *__restrict__ out, int width,
                          int height, int radius, float sigma_space, float sigma_value) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float centre = in[y * width + x], sum = 0, total = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      float value = in[mirror(y + dy, height) * width + mirror(x + dx, width)];
      float space = (dx * dx + dy * dy) / (2 * sigma_space * sigma_space);
      float range = (value - centre) * (value - centre) / (2 * sigma_value * sigma_value);
      float weight = expf(-space - range);
      sum += weight * value;
      total += weight;
    }
  }
  out[y * width + x] = sum / total;
}

int main(int argc, char **argv) {
  int width = argument(argc, argv, 1, 3840), height = argument(argc, argv, 2, 2160);
  int radius = argument(argc, argv, 3, 3), frames = argument(argc, argv, 4, 50);
  float sigma_space = 0.6f * radius, sigma_value = 0.15f;
  std::vector<float> image = random_floats((size_t)width * height, 0, 1);
  float *in = upload(image), *out = device_array<float>(image.size());

  auto work = [&] {
    dim3 block(16, 16), grid(blocks_for(width, 16), blocks_for(height, 16));
    for (int frame = 0; frame < frames; frame++)
      bilateral<<<grid, block>>>(in, out, width, height, radius, sigma_space, sigma_value);
  };
  auto verify = [&] {
    std::vector<float> result = download(out, image.size());
    for (int sample = 0; sample < 2000; sample++) {
      int x = sample % 7 ? random_bits() % width : 0;
      int y = sample % 5 ? random_bits() % height : height - 1;
      double sum = 0, total = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
          double value = image[mirror(y + dy, height) * width + mirror(x + dx, width)];
          double step = (value - image[y * width + x]) / sigma_value;
          double weight = exp(-0.5 * ((dx * dx + dy * dy) / pow(sigma_space, 2) + step * step));
          sum += weight * value;
          total += weight;
        }
      if (!is_near(result[y * width + x], sum / total, 1e-5)) return false;
    }
    return true;
  };
  return run_rounds(work, verify);
}
