// A whole CUDA program for MPI, with nothing of gpuplex in it. Heat diffuses around a ring, of
// which each rank holds an arc on a device of its own.
//
//   gpuplex-cc -O3 -ccbin mpicxx ring.cu -o ring
//   mpirun -n 4 ./ring
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <mpi.h>
#include <utility>
#include <vector>

const int cells = 6000, steps = 100, waves = 200;
const double rate = 0.25;

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "ring: %s\n", cudaGetErrorString(error));
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// An arc has a halo cell at each end.
__global__ void diffuse(double *next, const double *u, int count, double rate) {
  int i = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= count) next[i] = u[i] + rate * (u[i - 1] - 2 * u[i] + u[i + 1]);
}

// The ranks of a node share out its devices.
static int choose_device() {
  MPI_Comm node;
  int rank_in_node, devices;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &rank_in_node);
  MPI_Comm_free(&node);
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank_in_node % devices));
  return rank_in_node % devices;
}

// The cell goes through the host, so that any MPI will do.
static void pass_cell(const double *mine, int to, double *halo, int from) {
  double value;
  check(cudaMemcpy(&value, mine, sizeof value, cudaMemcpyDeviceToHost));
  MPI_Sendrecv_replace(&value, 1, MPI_DOUBLE, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(cudaMemcpy(halo, &value, sizeof value, cudaMemcpyHostToDevice));
}

int main(int argc, char **argv) {
  int rank, size, threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int device = choose_device();
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, device));
  printf("rank %d is on device %d, %s\n", rank, device, properties.name);

  int first = cells * rank / size, count = cells * (rank + 1) / size - first;
  int left = (rank + size - 1) % size, right = (rank + 1) % size;
  double angle = 2 * M_PI * waves / cells, *u, *next;
  std::vector<double> start(count), end(count);
  for (int i = 0; i < count; i++) start[i] = cos(angle * (first + i) + 1);
  check(cudaMalloc(&u, (count + 2) * sizeof(double)));
  check(cudaMalloc(&next, (count + 2) * sizeof(double)));
  check(cudaMemcpy(u + 1, start.data(), count * sizeof(double), cudaMemcpyHostToDevice));
  for (int step = 0; step < steps; step++) {
    pass_cell(u + 1, left, u + count + 1, right);
    pass_cell(u + count, right, u, left);
    diffuse<<<(count + 255) / 256, 256>>>(next, u, count, rate);
    check(cudaGetLastError());
    std::swap(u, next);
  }
  check(cudaMemcpy(end.data(), u + 1, count * sizeof(double), cudaMemcpyDeviceToHost));
  check(cudaFree(u));
  check(cudaFree(next));

  // A cosine keeps its shape, and fades by the same factor at each step.
  double fading = pow(1 - 2 * rate * (1 - cos(angle)), steps);
  int wrong = 0;
  for (int i = 0; i < count; i++) wrong += !(fabs(end[i] - fading * start[i]) < 1e-9);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("%d ranks: %d of %d cells are wrong\n", size, wrong, cells);
  MPI_Finalize();
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
