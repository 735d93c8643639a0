// Generators as values, so that a sequence of calls fits in an expression.
#define GENERATOR(name, State)                                                                     \
  __device__ __noinline__ State name(ull seed, ull subsequence = 0, ull offset = 0) {              \
    State state;                                                                                   \
    curand_init(seed, subsequence, offset, &state);                                                \
    return state;                                                                                  \
  }
GENERATOR(xorwow, curandStateXORWOW_t)
GENERATOR(philox, curandStatePhilox4_32_10_t)

#define NTH(generator, count, call)                                                                \
  [&] {                                                                                            \
    auto storage = generator;                                                                      \
    auto *state = &storage;                                                                        \
    for (int left = count;; left--) {                                                              \
      auto result = call;                                                                          \
      if (!left) return result;                                                                    \
    }                                                                                              \
  }()
