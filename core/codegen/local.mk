EMBEDDED += core/codegen/map_math.cu core/codegen/map_tile.cu

libgpxcore_la_SOURCES += \
	core/codegen/arena.c core/codegen/arena.h \
	core/codegen/integer.c core/codegen/integer.h \
	core/codegen/kernel_set.c core/codegen/kernel_set.h \
	core/codegen/loop.c core/codegen/loop.h \
	core/codegen/loop_body.c
