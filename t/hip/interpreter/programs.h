/* Functions of two numbers, in the subset that C and the kernel dialect share. programs.c runs each
 * as the host's compiler built it, and as AMD machine code. It defines FUNCTION. */

typedef unsigned char byte;
typedef unsigned long long word;

FUNCTION word mix(word hash, word value) {
  return (hash ^ value ^ hash >> 29) * 0x9e3779b97f4a7c15;
}

/* Every NaN counts as the same. */
FUNCTION word mix_real(word hash, double value) {
  word bits = 1;
  if (value == value) __builtin_memcpy(&bits, &value, sizeof bits);
  return mix(hash, bits);
}

FUNCTION word divisions(word x, word y) {
  word divisor = (y >> (y & 63)) | 2;
  long long negative = -(long long)(x >> 1);
  word hash = mix(mix(x / divisor, x % divisor), (word)(negative / (long long)(divisor >> 1)));
  hash = mix(hash, (unsigned)x / ((unsigned)divisor | 1));
  hash = mix(hash, (word)((int)negative % (((int)y & 0xffff) + 1)));
  return mix(hash, x / 1000003 + (unsigned)y % 7 + (word)((short)x / ((signed char)y | 1)));
}

FUNCTION word wide_products(word x, word y) {
  unsigned __int128 product = (unsigned __int128)x * y + x;
  __int128 of_signs = (__int128)(long long)x * (long long)y;
  word hash = mix((word)(product >> (y & 127)), (word)(of_signs >> (x & 127)));
  return mix(hash, (word)((long long)(int)x * (int)y) + (x & 0xffffff) * (y & 0xffffff));
}

FUNCTION word bits(word x, word y) {
  unsigned a = (unsigned)x, b = (unsigned)y, by = b & 31;
  word hash = mix(a << by | a >> (-by & 31), x << (y & 63) ^ (word)((long long)x >> (b >> 8 & 63)));
  hash = mix(hash, (word)__builtin_popcountll(x) << 8 | (word)__builtin_clzll(y >> (a & 63) | 1));
  hash = mix(hash, (word)__builtin_ctz(a | 1u << by) << 8 | (word)__builtin_clrsb((int)b >> by));
  hash = mix(hash, __builtin_bswap64(x) ^ __builtin_bswap32(b));
  return mix(hash, (word)((int)(a << 7) >> 19) + ((a & b) | (~a & (unsigned)(x >> 32))));
}

FUNCTION int limit(int x, int least, int most) { return x < least ? least : x > most ? most : x; }

FUNCTION word narrow_integers(word x, word y) {
  word hash = 0;
  for (int shift = 0; shift < 64; shift += 16) {
    short a = (short)(x >> shift), b = (short)(y >> shift);
    unsigned short u = (unsigned short)a, v = (unsigned short)b;
    hash = mix(hash, (word)limit(a + b, -32768, 32767) << 16 ^ (word)limit(u - v, 0, 65535));
    hash = mix(hash, (unsigned short)((unsigned)u * v + 7) ^ (word)(short)(a >> (v & 15)) << 16);
    hash = mix(hash, (word)((signed char)a * (byte)(v >> 8)) + (u < v ? u : v) + (word)(a > b));
  }
  return hash;
}

/* The operands are any bits at all, so they include subnormal, infinite and NaN values. */
FUNCTION word floats(word x, word y) {
  float pair[2], c = (float)(int)y / 4096;
  __builtin_memcpy(pair, &x, sizeof pair);
  float a = pair[0], b = pair[1];
  word hash = mix_real(mix_real(mix_real(0, a / b), a * b), __builtin_fmaf(a, b, c));
  hash = mix_real(mix_real(hash, __builtin_sqrtf(a)), a < b ? a - c : __builtin_floorf(c));
  hash = mix_real(mix_real(hash, (float)x), (float)(long long)y + __builtin_rintf(c));
  return mix(hash, (word)(long long)c + (word)(a >= c) + 2 * (word) !(a <= b));
}

FUNCTION word doubles(word x, word y) {
  double a, b, c = (double)(long long)y / 1048576;
  __builtin_memcpy(&a, &x, sizeof a);
  __builtin_memcpy(&b, &y, sizeof b);
  word hash = mix_real(mix_real(mix_real(0, a / b), a * b), __builtin_fma(a, c, b));
  hash = mix_real(mix_real(hash, __builtin_sqrt(a)), (float)c - __builtin_ceil(c));
  return mix(mix_real(hash, (double)x + __builtin_trunc(c)), (word)(long long)c + (word)(a != b));
}

/* The large array lives in private memory, and the small one in registers picked at run time. */
FUNCTION word arrays(word x, word y) {
  short sorted[150];
  unsigned few[16];
  int count = 3 + (int)(y % 20);
  for (int i = 0; i < 16; i++) few[i] = (unsigned)(y >> i);
  for (int i = 0; i < count; i++, x = mix(x, 1)) {
    int place = i;
    for (; place && sorted[7 * place - 7] > (short)x; place--)
      sorted[7 * place] = sorted[7 * place - 7];
    sorted[7 * place] = (short)x;
    few[x >> 60] += few[x >> 56 & 15];
  }
  for (int i = 0; i < count; i++) x = mix(x, (word)sorted[7 * i] + few[i & 15]);
  return x;
}

FUNCTION word branches(word x, word y) {
  for (unsigned steps = 0; steps < 40 && x % 37; steps++) {
    switch (x >> 20 & 7) {
    case 0: x = 3 * x + 1; continue;
    case 1: y ^= x; break;
    case 2:
    case 5:
      if (y % 11 == 0) return x + steps;
      break;
    default:
      while (y & 1) y >>= 1;
    }
    x = mix(x, y);
  }
  return x ^ y;
}

// NOLINTNEXTLINE(misc-no-recursion): the point is to use the stack
FUNCTION __attribute__((noinline)) word descend(word x, unsigned depth, word *visits) {
  word own = x;
  *visits += depth;
  if (!depth) return x;
  word left = descend(x >> 3, depth - 1, &own);
  return mix(left, x & 1 ? descend(~x, depth / 2, visits) : own);
}

FUNCTION word calls(word x, word y) {
  word (*volatile chosen)(word, word) = x & 4 ? bits : x & 8 ? wide_products : mix;
  word visits = 0, hash = descend(x, y & 3, &visits);
  return mix(hash + visits, chosen(x, y));
}

#define PROGRAMS(X)                                                                                \
  X(divisions)                                                                                     \
  X(wide_products) X(bits) X(narrow_integers) X(floats) X(doubles) X(arrays) X(branches) X(calls)
