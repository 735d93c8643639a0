# GPX_HIP_TESTS
#
# What only the hip plugin's tests need. Sets the conditionals HAVE_HIP_SIMULATOR and
# HAVE_ROCBLAS_HEADER, and HIP_MACHINE_CFLAGS for the simulator's interpreter.
AC_DEFUN([GPX_HIP_TESTS], [
gpx_hip_simulator=no gpx_rocblas_header=no
AS_IF([test -n "$HIP_ROOT"], [
  gpx_saved_flags=$CPPFLAGS
  CPPFLAGS="$CPPFLAGS $HIP_CPPFLAGS -I$srcdir/t/hip/sim"
  AC_CHECK_DECL([AMDKFD_IOC_AVAILABLE_MEMORY], [gpx_hip_simulator=yes], [], [
@%:@include <libdrm/amdgpu.h>
@%:@include <linux/kfd_ioctl.h>
@%:@include <hsa/hsa.h>
@%:@include <hsa/hsa_ven_amd_loader.h>
])
  AC_CHECK_HEADER([rocblas/rocblas.h], [gpx_rocblas_header=yes])
  CPPFLAGS=$gpx_saved_flags
])
AS_CASE([$host_cpu], [x86_64], [HIP_MACHINE_CFLAGS=-march=x86-64-v3])
AC_SUBST([HIP_MACHINE_CFLAGS])
AM_CONDITIONAL([HAVE_HIP_SIMULATOR], [test $gpx_hip_simulator = yes])
AM_CONDITIONAL([HAVE_ROCBLAS_HEADER], [test $gpx_rocblas_header = yes])
])
