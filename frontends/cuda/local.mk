# gpuplex-cc, which builds whole CUDA and HIP programs, and the library that those programs link.
# Each part adds to these lists.

# Headers for programs: frontends/cuda/include/NAME is included as <NAME>. An alias, NAME=TARGET, is
# a header that only includes another. Both take the place of the dialect's header of that name.
CC_INCLUDES =
CC_ALIASES = math_functions.h=math.h
CUDART_FILES =

include frontends/cuda/cc/local.mk
include frontends/cuda/runtime/local.mk

if ENABLE_CC
lib_LTLIBRARIES += libgpuplex-cudart.la
endif
libgpuplex_cudart_la_SOURCES = $(CUDART_FILES)
libgpuplex_cudart_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/frontends/cuda/include
# The core lies beside this library, both here and when installed. If libtool were told of it,
# `make install` would link this library again, in the build folder.
libgpuplex_cudart_la_LIBADD = libgpxutil.la -lm
EXTRA_libgpuplex_cudart_la_DEPENDENCIES = libgpuplex.la
libgpuplex_cudart_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,.libs/libgpuplex.so -Wl,-rpath,'$$ORIGIN' \
	-Wl,--version-script=$(srcdir)/frontends/cuda/runtime/cudart.map
