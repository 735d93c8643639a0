# The gpuplex-cc command.
CUDART_FILES += frontends/cuda/binaries/binaries.h
CC_INCLUDES += \
	frontends/cuda/include/gpuplex/cc/qualifiers.h \
	frontends/cuda/include/vector_types.h
EXTRA_DIST += $(CC_INCLUDES)
