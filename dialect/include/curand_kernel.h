// cuRAND's XORWOW and Philox generators, and its distributions over them. Each distribution draws
// as many numbers as NVIDIA's does and uses them in the same way, so the sequences are the same.
#pragma once

#include <gpuplex/numerics/philox.h>
#include <gpuplex/numerics/xorwow.h>

namespace __gpx {

constexpr double __per_word = 1 / 4294967296.0;

// In (0, 1], from 32 bits and from 53.
__GPX_HD_BUILTIN float __uniform(unsigned __x) {
  return float(__x) * float(__per_word) + float(__per_word / 2);
}
__GPX_HD_BUILTIN double __uniform(unsigned __x, unsigned __y) {
  const double __step = 1 / 9007199254740992.0;
  return double(__x ^ __u64(__y) << 21) * __step + __step / 2;
}

// The Box-Muller transform of two uniform numbers into two normal ones.
__GPX_HD_BUILTIN float2 __two_normals(unsigned __x, unsigned __y) {
  const float __radius = ::sqrtf(-2 * ::logf(__uniform(__x))),
              __angle = __uniform(__y) * 6.28318531f;
  return {__radius * ::__sinf(__angle), __radius * ::__cosf(__angle)};
}
__GPX_HD_BUILTIN double2 __two_normals(uint4 __x) {
  const double __radius = ::sqrt(-2 * ::log(__uniform(__x.x, __x.y)));
  const double __half_turns = 2 * __uniform(__x.z, __x.w);
  return {__radius * ::sinpi(__half_turns), __radius * ::cospi(__half_turns)};
}

__GPX_HD_BUILTIN uint4 __draw_four(curandStatePhilox4_32_10 *__state) { return ::curand4(__state); }
__GPX_HD_BUILTIN uint4 __draw_four(curandStateXORWOW *__state) {
  return {::curand(__state), ::curand(__state), ::curand(__state), ::curand(__state)};
}

template <class _Pair, class _Real>
__GPX_HD_INLINE _Pair __log_normals(_Pair __x, _Real __mean, _Real __deviation) {
  return {::exp(__mean + __deviation * __x.x), ::exp(__mean + __deviation * __x.y)};
}

// Normal numbers come in pairs, and a state keeps the second for the next call of the same kind.
enum { __no_spare, __normal_spare, __log_normal_spare };

template <class _Real, class _Draw>
__GPX_HD_INLINE _Real __one_of_pair(int &__kept_kind, _Real &__kept, int __kind, _Draw __draw) {
  if (__kept_kind == __kind) return __kept_kind = __no_spare, __kept;
  const auto __pair = __draw();
  __kept_kind = __kind, __kept = __pair.y;
  return __pair.x;
}

} // namespace __gpx

__GPX_HD_BUILTIN double curand_uniform_double(curandStateXORWOW *__state) {
  const unsigned __first = curand(__state);
  return __gpx::__uniform(__first, curand(__state));
}
__GPX_HD_BUILTIN double curand_uniform_double(curandStatePhilox4_32_10 *__state) {
  return (curand(__state) + 1.0) * __gpx::__per_word;
}

#define __GPX_DISTRIBUTIONS(State)                                                                 \
  __GPX_HD_BUILTIN float curand_uniform(State *__state) {                                          \
    return __gpx::__uniform(curand(__state));                                                      \
  }                                                                                                \
  __GPX_HD_BUILTIN float2 curand_normal2(State *__state) {                                         \
    const unsigned __first = curand(__state);                                                      \
    return __gpx::__two_normals(__first, curand(__state));                                         \
  }                                                                                                \
  __GPX_HD_BUILTIN double2 curand_normal2_double(State *__state) {                                 \
    return __gpx::__two_normals(__gpx::__draw_four(__state));                                      \
  }                                                                                                \
  __GPX_NORMALS(State, float, float2, )                                                            \
  __GPX_NORMALS(State, double, double2, _double)
#define __GPX_NORMALS(State, Real, Pair, suffix)                                                   \
  __GPX_HD_BUILTIN Real curand_normal##suffix(State *__state) {                                    \
    return __gpx::__one_of_pair(__state->__spare##suffix##_kind, __state->__spare##suffix,         \
                                __gpx::__normal_spare,                                             \
                                [=] { return curand_normal2##suffix(__state); });                  \
  }                                                                                                \
  __GPX_HD_BUILTIN Pair curand_log_normal2##suffix(State *__state, Real __mean,                    \
                                                   Real __deviation) {                             \
    return __gpx::__log_normals(curand_normal2##suffix(__state), __mean, __deviation);             \
  }                                                                                                \
  __GPX_HD_BUILTIN Real curand_log_normal##suffix(State *__state, Real __mean, Real __deviation) { \
    return __gpx::__one_of_pair(                                                                   \
        __state->__spare##suffix##_kind, __state->__spare##suffix, __gpx::__log_normal_spare,      \
        [=] { return curand_log_normal2##suffix(__state, __mean, __deviation); });                 \
  }
__GPX_DISTRIBUTIONS(curandStateXORWOW)
__GPX_DISTRIBUTIONS(curandStatePhilox4_32_10)
#undef __GPX_NORMALS
#undef __GPX_DISTRIBUTIONS

namespace __gpx {

// Hormann's transformed rejection ("The transformed rejection method for generating Poisson random
// variables", 1993), for means of at least 10.
template <class _State>
__GPX_HOST_DEVICE unsigned __poisson_by_rejection(_State *__state, double __mean) {
  const double __b = 0.931 + 2.53 * ::sqrt(__mean), __a = -0.059 + 0.02483 * __b;
  const double __scale = 1.1239 + 1.1328 / (__b - 3.4), __surely = 0.9277 - 3.6224 / (__b - 2);
  for (;;) {
    const double __u = (::curand(__state) + 0.5) * __per_word - 0.5, __edge = 0.5 - ::fabs(__u);
    const double __v = (::curand(__state) + 0.5) * __per_word;
    const double __k = ::floor((2 * __a / __edge + __b) * __u + __mean + 0.43);
    if (__edge >= 0.07 && __v <= __surely) return unsigned(__k);
    if (__k < 0 || (__edge < 0.013 && __v > __edge)) continue;
    if (::log(__v * __scale / (__a / (__edge * __edge) + __b)) <=
        __k * ::log(__mean) - __mean - ::lgamma(__k + 1))
      return unsigned(__k);
  }
}

constexpr double __least_normal_poisson = 4000;

__GPX_HD_BUILTIN unsigned __poisson_from_normal(double __x, double __mean) {
  return __saturate<unsigned>(::sqrt(__mean) * __x + __mean + 0.5);
}

// cuRAND documents Knuth's method for small means, and the normal approximation for large ones. Its
// method between those is not documented, so another one serves only where the user has asked for
// it.
template <class _State> __GPX_HOST_DEVICE unsigned __poisson(_State *__state, double __mean) {
  if (__mean > __least_normal_poisson)
    return __poisson_from_normal(::curand_normal_double(__state), __mean);
#ifndef GPX_OWN_POISSON
  if (__mean >= 64)
    __fault("curand_poisson lacks NVIDIA's sequence for means from 64 to 4000. Compile with "
            "-DGPX_OWN_POISSON for the same distribution in another sequence");
#endif
  if (__mean >= 64) return __poisson_by_rejection(__state, __mean);
  unsigned __count = 0;
  for (float __product = ::expf(float(__mean)); (__product *= ::curand_uniform(__state)) > 1;)
    __count++;
  return __count;
}

} // namespace __gpx

__GPX_HD_BUILTIN unsigned curand_poisson(curandStateXORWOW *__state, double __mean) {
  return __gpx::__poisson(__state, __mean);
}
__GPX_HD_BUILTIN unsigned curand_poisson(curandStatePhilox4_32_10 *__state, double __mean) {
  return __gpx::__poisson(__state, __mean);
}

// Only Philox gives several uniform numbers, or four of any kind, at once.
__GPX_HD_BUILTIN float4 curand_uniform4(curandStatePhilox4_32_10 *__state) {
  const uint4 __x = curand4(__state);
  return {__gpx::__uniform(__x.x), __gpx::__uniform(__x.y), __gpx::__uniform(__x.z),
          __gpx::__uniform(__x.w)};
}
__GPX_HD_BUILTIN double2 curand_uniform2_double(curandStatePhilox4_32_10 *__state) {
  const uint4 __x = curand4(__state);
  return {__gpx::__uniform(__x.x, __x.y), __gpx::__uniform(__x.z, __x.w)};
}

#define __GPX_TWO_PAIRS(Four, name, pair, parameters, ...)                                         \
  __GPX_HD_BUILTIN Four name parameters {                                                          \
    const auto __first = pair(__VA_ARGS__), __second = pair(__VA_ARGS__);                          \
    return {__first.x, __first.y, __second.x, __second.y};                                         \
  }
#define __GPX_FOUR(Four, name, pair)                                                               \
  __GPX_TWO_PAIRS(Four, name, pair, (curandStatePhilox4_32_10 * __state), __state)
#define __GPX_FOUR_SHAPED(Four, Real, name, pair)                                                  \
  __GPX_TWO_PAIRS(Four, name, pair,                                                                \
                  (curandStatePhilox4_32_10 * __state, Real __mean, Real __deviation), __state,    \
                  __mean, __deviation)
__GPX_FOUR(double4, curand_uniform4_double, curand_uniform2_double)
__GPX_FOUR(float4, curand_normal4, curand_normal2)
__GPX_FOUR(double4, curand_normal4_double, curand_normal2_double)
__GPX_FOUR_SHAPED(float4, float, curand_log_normal4, curand_log_normal2)
__GPX_FOUR_SHAPED(double4, double, curand_log_normal4_double, curand_log_normal2_double)
#undef __GPX_FOUR_SHAPED
#undef __GPX_FOUR
#undef __GPX_TWO_PAIRS

__GPX_HD_BUILTIN uint4 curand_poisson4(curandStatePhilox4_32_10 *__state, double __mean) {
  if (__mean > __gpx::__least_normal_poisson) {
    const double4 __x = curand_normal4_double(__state);
    return {
        __gpx::__poisson_from_normal(__x.x, __mean), __gpx::__poisson_from_normal(__x.y, __mean),
        __gpx::__poisson_from_normal(__x.z, __mean), __gpx::__poisson_from_normal(__x.w, __mean)};
  }
  return {curand_poisson(__state, __mean), curand_poisson(__state, __mean),
          curand_poisson(__state, __mean), curand_poisson(__state, __mean)};
}

// The other generators need NVIDIA's tables. A use of one of their states fails with this advice.
namespace __gpx {
struct __use_curandStateXORWOW_or_curandStatePhilox4_32_10_instead;
}
typedef __gpx::__use_curandStateXORWOW_or_curandStatePhilox4_32_10_instead curandStateMRG32k3a,
    curandStateMRG32k3a_t, curandStateMtgp32, curandStateMtgp32_t, curandStateSobol32,
    curandStateSobol32_t, curandStateSobol64, curandStateSobol64_t, curandStateScrambledSobol32,
    curandStateScrambledSobol32_t, curandStateScrambledSobol64, curandStateScrambledSobol64_t;
__GPX_REFUSED(curand_discrete, "use curand_poisson()")
__GPX_REFUSED(curand_discrete4, "use curand_poisson4()")
