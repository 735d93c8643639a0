// What the table's expressions may use, and how their results are reported.
typedef signed char schar;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef long long ll;
typedef unsigned long long ull;

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;

// For functions that give a result through a pointer.
struct outputs {
  float f, g;
  double d, e;
  int i;
  bool p, q;
};

// The low bytes of `from`, as another type.
template <class To, class From> __device__ To as(From from) {
  static_assert(sizeof(To) <= sizeof(From), "too few bytes");
  To to;
  memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

// Keeps an operand in the range where a function is defined.
template <class T, class Bound> __device__ T within(T x, Bound least, Bound most) {
  return x >= least && x <= most ? x : T(1);
}

template <class T> struct triple { T at[3]; };
template <class T> __device__ triple<T> list(T a, T b, T c) { return {{a, b, c}}; }

// Something to assign to, which lasts until the end of the expression.
template <class T> __device__ T &copy(T value, T &&storage = T()) { return storage = value; }

template <class T> __device__ int layout() { return int(100 * sizeof(T) + alignof(T)); }

// The test specialises this for each type that it can compare.
template <class T> struct type_number;

template <class T> __device__ ull report(T value, int *type) {
  ull bits = 0;
  memcpy(&bits, &value, sizeof value);
  *type = type_number<T>::value;
  return bits;
}
