// Stands for GCC's <bits/stdc++.h>, which is the whole of the C++ library.
#pragma once

#include <cfloat>
#include <chrono>
#include <cstring>
#include <iostream>
#include <map>
#include <memory>
#include <vector>

#if __cplusplus >= 201402L
#include <algorithm>
#include <array>
#include <complex>
#include <functional>
#include <numeric>
#include <optional>
#include <tuple>
#endif
