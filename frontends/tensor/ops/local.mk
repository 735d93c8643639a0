TENSOR_FILES += \
	frontends/tensor/ops/convolution.c \
	frontends/tensor/ops/convolution.h \
	frontends/tensor/ops/convolution_expand.c \
	frontends/tensor/ops/convolution_phases.c \
	frontends/tensor/ops/dot.c \
	frontends/tensor/ops/internal.h \
	frontends/tensor/ops/ops.c \
	frontends/tensor/ops/ops.h \
	frontends/tensor/ops/product_types.c \
	frontends/tensor/ops/random_bits.c \
	frontends/tensor/ops/scatter.c \
	frontends/tensor/ops/scatter.h \
	frontends/tensor/ops/scatter_expand.c \
	frontends/tensor/ops/scatter_place.c \
	frontends/tensor/ops/scatter_sorted.c \
	frontends/tensor/ops/select_and_scatter.c \
	frontends/tensor/ops/sort.c \
	frontends/tensor/ops/sort_expand.c \
	frontends/tensor/ops/sum.c \
	frontends/tensor/ops/view.c
EMBEDDED += frontends/tensor/ops/merge.cu frontends/tensor/ops/sum.cu
