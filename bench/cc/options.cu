// Prices a book of Asian call options by Monte Carlo, with one launch for each option.
// Usage: options [OPTIONS PATHS DATES]
#include "common.h"

struct Option {
  float spot, strike, volatility, years;
};

// A permuted congruential generator.
class Generator {
  unsigned long long state;

public:
  __device__ Generator(unsigned seed, unsigned stream) {
    state = (unsigned long long)seed << 32 | stream;
    state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9ull;
    state = (state ^ state >> 27) * 0x94d049bb133111ebull;
  }
  __device__ float uniform() {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    unsigned bits = (unsigned)((state >> 18 ^ state) >> 27), turn = (unsigned)(state >> 59);
    bits = bits >> turn | bits << (-turn & 31);
    return ((bits >> 8) + 0.5f) / (1 << 24);
  }
  __device__ float normal() {
    float radius = sqrtf(-2 * logf(uniform()));
    return radius * cosf(6.2831853f * uniform());
  }
};

// Adds up the payoffs on the geometric and on the arithmetic mean of the prices.
template <int BLOCK>
__global__ void simulate(Option option, float rate, int dates, int paths, unsigned seed,
                         double *totals) {
  __shared__ float2 payoffs[BLOCK];
  int path = blockIdx.x * BLOCK + threadIdx.x;
  Generator generator(seed, path);
  float dt = option.years / dates;
  float drift = (rate - 0.5f * option.volatility * option.volatility) * dt;
  float log_price = logf(option.spot), log_sum = 0, sum = 0;
  for (int date = 0; date < dates; date++) {
    log_price += drift + option.volatility * sqrtf(dt) * generator.normal();
    log_sum += log_price;
    sum += expf(log_price);
  }
  float geometric = fmaxf(expf(log_sum / dates) - option.strike, 0);
  float arithmetic = fmaxf(sum / dates - option.strike, 0);
  payoffs[threadIdx.x] = path < paths ? make_float2(geometric, arithmetic) : make_float2(0, 0);
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      payoffs[threadIdx.x].x += payoffs[threadIdx.x + half].x;
      payoffs[threadIdx.x].y += payoffs[threadIdx.x + half].y;
    }
  }
  if (threadIdx.x == 0) {
    atomicAdd(&totals[0], (double)payoffs[0].x);
    atomicAdd(&totals[1], (double)payoffs[0].y);
  }
}

// The geometric mean is log-normal, so its expected payoff has a closed form.
static double geometric_payoff(const Option &o, double rate, int dates) {
  double square = (double)o.volatility * o.volatility;
  double mean = log(o.spot) + (rate - square / 2) * o.years * (dates + 1) / (2 * dates);
  double variance = square * o.years * (dates + 1) * (2 * dates + 1) / (6.0 * dates * dates);
  double d = (mean - log(o.strike)) / sqrt(variance);
  auto normal = [](double x) { return erfc(-x / sqrt(2.0)) / 2; };
  return exp(mean + variance / 2) * normal(d + sqrt(variance)) - o.strike * normal(d);
}

int main(int argc, char **argv) {
  int count = argument(argc, argv, 1, 100), paths = argument(argc, argv, 2, 1000000);
  int dates = argument(argc, argv, 3, 52);
  float rate = 0.03f;
  std::vector<Option> book(count);
  for (Option &option : book)
    option = {random_float(90, 110), random_float(90, 110), random_float(0.1f, 0.4f),
              random_float(0.5f, 2)};
  double *totals = device_array<double>(2 * count);

  auto work = [&] {
    CHECK(cudaMemset(totals, 0, 2 * count * sizeof(double)));
    for (int i = 0; i < count; i++)
      simulate<256>
          <<<blocks_for(paths, 256), 256>>>(book[i], rate, dates, paths, i, totals + 2 * i);
  };
  auto verify = [&] {
    std::vector<double> total = download(totals, 2 * count);
    for (int i = 0; i < count; i++) {
      double geometric = total[2 * i] / paths, arithmetic = total[2 * i + 1] / paths;
      double error = book[i].spot * book[i].volatility * sqrt(book[i].years / paths);
      if (!is_near(geometric, geometric_payoff(book[i], rate, dates), 3 * error) ||
          !is_near(arithmetic, geometric + 2, 2))
        return false;
    }
    return true;
  };
  return run_rounds(work, verify);
}
