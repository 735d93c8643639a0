// Stands for <iostream> and the other headers of streams.
#pragma once

#include <gpuplex/host_only/string.h>

namespace std {

struct __stream {
#define __GPX_OPERATOR(op)                                                                         \
  template <class _Tp> __GPX_DEVICE const __stream &operator op(const _Tp &) const {               \
    static_assert(sizeof(_Tp) == 0, "a kernel cannot use C++'s streams: use printf()");            \
    return *this;                                                                                  \
  }
  __GPX_OPERATOR(<<)
  __GPX_OPERATOR(>>)
#undef __GPX_OPERATOR
};
static constexpr __stream cin = {}, cout = {}, cerr = {}, clog = {}, endl = {};

__GPX_HOST_CLASS(std, istream, "use printf()")
__GPX_HOST_CLASS(std, ostream, "use printf()")
__GPX_HOST_CLASS(std, ifstream, "use printf()")
__GPX_HOST_CLASS(std, ofstream, "use printf()")
__GPX_HOST_CLASS(std, fstream, "use printf()")
__GPX_HOST_CLASS(std, istringstream, "use printf()")
__GPX_HOST_CLASS(std, ostringstream, "use printf()")
__GPX_HOST_CLASS(std, stringstream, "use printf()")

} // namespace std
