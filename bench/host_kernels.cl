// The kernels of host_kernels.cu in OpenCL C.

#define TX get_local_id(0)
#define TY get_local_id(1)
#define BX get_group_id(0)
#define BY get_group_id(1)
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

kernel void stencil(global const float *a, global float *b, int n) {
  int x = BX * get_local_size(0) + TX, y = BY * get_local_size(1) + TY;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    b[y * n + x] =
        .25f * (a[y * n + x - 1] + a[y * n + x + 1] + a[(y - 1) * n + x] + a[(y + 1) * n + x]);
}

kernel void product(global const float *a, global float *b, int n) {
  local float p[16][16], q[16][16];
  int x = BX * 16 + TX, y = BY * 16 + TY;
  float s = 0;
  for (int t = 0; t < n; t += 16) {
    p[TY][TX] = a[y * n + t + TX];
    q[TY][TX] = a[(t + TY) * n + x];
    SYNC();
    for (int k = 0; k < 16; k++) s += p[TY][k] * q[k][TX];
    SYNC();
  }
  b[y * n + x] = s;
}

kernel void sums(global const float *a, global float *b, int n) {
  local float s[256];
  s[TX] = a[BX * 256 + TX];
  SYNC();
  for (int d = 128; d; d /= 2) {
    if (TX < d) s[TX] += s[TX + d];
    SYNC();
  }
  if (!TX) b[BX] = s[0];
}

kernel void transpose(global const float *a, global float *b, int n) {
  local float t[16][17];
  t[TY][TX] = a[(BY * 16 + TY) * n + BX * 16 + TX];
  SYNC();
  b[(BX * 16 + TY) * n + BY * 16 + TX] = t[TX][TY];
}

kernel void scan(global const float *a, global float *b, int n) {
  local float s[256];
  int t = TX, i = BX * 256 + t;
  s[t] = a[i];
  SYNC();
  for (int d = 1; d < 256; d *= 2) {
    float earlier = t >= d ? s[t - d] : 0;
    SYNC();
    s[t] += earlier;
    SYNC();
  }
  b[i] = s[t];
}

// PoCL 3.1 has no shuffles, so these reductions are the usual trees in local memory.
kernel void softmax(global const float *a, global float *b, int n) {
  local float maxima[128], partial[128];
  global const float *in = a + BX * 1024;
  global float *out = b + BX * 1024;
  float most = -INFINITY, sum = 0;
  for (int i = TX; i < 1024; i += get_local_size(0)) most = fmax(most, in[i]);
  maxima[TX] = most;
  SYNC();
  for (int d = 64; d; d /= 2) {
    if (TX < d) maxima[TX] = fmax(maxima[TX], maxima[TX + d]);
    SYNC();
  }
  most = maxima[0];
  for (int i = TX; i < 1024; i += get_local_size(0)) sum += out[i] = exp(in[i] - most);
  partial[TX] = sum;
  SYNC();
  for (int d = 64; d; d /= 2) {
    if (TX < d) partial[TX] += partial[TX + d];
    SYNC();
  }
  sum = partial[0];
  for (int i = TX; i < 1024; i += get_local_size(0)) out[i] /= sum;
}
