# The C++ library, cooperative groups and the libraries over them.
DIALECT_FILES += dialect/include/hip/hip_cooperative_groups.h
DIALECT_ALIASES += new=gpuplex/c/basics.h
DIALECT_TOOLKIT_FILES += dialect/include/cooperative_groups.h
