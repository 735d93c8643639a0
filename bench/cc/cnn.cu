// Classifies images with a small convolutional network. Each kernel serves several layers.
// Usage: cnn [BATCH BATCHES]
#include <cfloat>

#include "common.h"

// Tensors are square images, indexed by image, channel, row and column.
__host__ __device__ inline float convolve_at(int i, const float *in, const float *weights,
                                             const float *bias, int channels, int side, int filters,
                                             int window, int pad) {
  int out_side = side + 2 * pad - window + 1;
  int x = i % out_side, y = i / out_side % out_side;
  int filter = i / (out_side * out_side) % filters, image = i / (out_side * out_side * filters);
  float sum = bias[filter];
  for (int c = 0; c < channels; c++)
    for (int ky = 0; ky < window; ky++)
      for (int kx = 0; kx < window; kx++) {
        int row = y + ky - pad, column = x + kx - pad;
        if (row >= 0 && row < side && column >= 0 && column < side)
          sum += in[((image * channels + c) * side + row) * side + column] *
                 weights[((filter * channels + c) * window + ky) * window + kx];
      }
  return sum;
}

__host__ __device__ inline float pool_at(int i, const float *in, int side, int window) {
  int out_side = side / window;
  int x = i % out_side, y = i / out_side % out_side, plane = i / (out_side * out_side);
  float most = -FLT_MAX;
  for (int ky = 0; ky < window; ky++)
    for (int kx = 0; kx < window; kx++)
      most = fmaxf(most, in[(plane * side + y * window + ky) * side + x * window + kx]);
  return most;
}

__global__ void convolve(int count, const float *in, const float *weights, const float *bias,
                         float *out, int channels, int side, int filters, int window, int pad,
                         bool relu) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x) {
    float sum = convolve_at(i, in, weights, bias, channels, side, filters, window, pad);
    out[i] = relu ? fmaxf(sum, 0) : sum;
  }
}

__global__ void pool(int count, const float *in, float *out, int side, int window) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += blockDim.x * gridDim.x)
    out[i] = pool_at(i, in, side, window);
}

struct Layer {
  int channels, side, filters, window, pad, pooling; // without pooling there is no ReLU either
  std::vector<float> weights, bias;
  float *device_weights, *device_bias;

  int out_side() const { return side + 2 * pad - window + 1; }
  int outputs() const { return filters * out_side() * out_side(); }
};

static std::vector<float> classify_on_cpu(const std::vector<Layer> &layers, std::vector<float> in) {
  for (const Layer &l : layers) {
    std::vector<float> out(l.outputs());
    for (int i = 0; i < l.outputs(); i++)
      out[i] = convolve_at(i, in.data(), l.weights.data(), l.bias.data(), l.channels, l.side,
                           l.filters, l.window, l.pad);
    if (!l.pooling) return out;
    in.resize(out.size() / (l.pooling * l.pooling));
    for (size_t i = 0; i < in.size(); i++)
      in[i] = fmaxf(pool_at((int)i, out.data(), l.out_side(), l.pooling), 0);
  }
  return in;
}

int main(int argc, char **argv) {
  int batch = argument(argc, argv, 1, 128), batches = argument(argc, argv, 2, 40);
  const int pixels = 3 * 32 * 32, classes = 10, block = 256;
  std::vector<Layer> layers = {
      {3, 32, 16, 5, 2, 2}, {16, 16, 32, 3, 1, 2}, {32, 8, 64, 3, 1, 2}, {64, 4, classes, 4, 0, 0}};
  for (Layer &l : layers) {
    int inputs = l.channels * l.window * l.window;
    l.weights = random_floats(l.filters * inputs, -2 / sqrtf(inputs), 2 / sqrtf(inputs));
    l.bias = random_floats(l.filters, -0.1f, 0.1f);
    l.device_weights = upload(l.weights);
    l.device_bias = upload(l.bias);
  }
  std::vector<float> data = random_floats((size_t)batch * pixels, -1, 1);
  float *images = upload(data), *convolved = device_array<float>(batch * layers[0].outputs());
  float *pooled = device_array<float>(batch * layers[0].outputs());

  auto work = [&] {
    for (int b = 0; b < batches; b++) {
      const float *in = images;
      for (const Layer &l : layers) {
        int count = batch * l.outputs();
        convolve<<<blocks_for(count, block), block>>>(count, in, l.device_weights, l.device_bias,
                                                      convolved, l.channels, l.side, l.filters,
                                                      l.window, l.pad, l.pooling != 0);
        if (!l.pooling) break;
        count /= l.pooling * l.pooling;
        pool<<<blocks_for(count, block), block>>>(count, convolved, pooled, l.out_side(),
                                                  l.pooling);
        in = pooled;
      }
    }
  };
  auto verify = [&] {
    std::vector<float> scores = download(convolved, batch * classes);
    for (int image : {0, batch / 2, batch - 1}) {
      const float *first = &data[(size_t)image * pixels];
      std::vector<float> expected = classify_on_cpu(layers, {first, first + pixels});
      for (int c = 0; c < classes; c++)
        if (!is_near(scores[image * classes + c], expected[c], 1e-3)) return false;
    }
    return true;
  };
  return run_rounds(work, verify);
}
