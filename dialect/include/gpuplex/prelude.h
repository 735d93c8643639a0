// Comes before every source, on every backend. Every compilation pays for it, so it includes no
// system header, and its functions are templates, which cost little until they are used. It keeps
// to C++11.
#pragma once

#include <gpuplex/config.h>

#if __GPX_DEFINE_BUILTINS
#include <gpuplex/vectors.h>
#endif

#if defined GPX_BACKEND_CUDA
#include <gpuplex/cuda/primitives.h>
#elif defined GPX_BACKEND_HIP
#include <gpuplex/hip/primitives.h>
#elif defined GPX_BACKEND_HOST
#include <gpuplex/host/primitives.h>
#else
#include <gpuplex/cc/primitives.h>
#endif

#include <gpuplex/atomics.h>
#ifndef __GPX_CC
#include <gpuplex/c/basics.h>
#endif
#include <gpuplex/threads.h>
#include <gpuplex/warps.h>

#if defined GPX_BACKEND_HOST && !defined GPX_HOST_UNCUT
#include <gpuplex/host/cut_warps.h>
#endif

#include <gpuplex/numerics.h>

#if !defined __GPX_CC
#include <gpuplex/spelling.h>
#elif !defined __GPX_HOST_ONLY
#include <gpuplex/cc/spelling.h>
#endif

#if defined __GPX_IMPLICIT_HEADERS && !defined __GPX_CC
#include <gpuplex/implicit.h>
#endif

// backends/hip/hiprtc.c says when.
#ifdef __GPX_ALL_FOR_DEVICE
#pragma clang force_cuda_host_device begin
#endif
