EMBEDDED += core/codegen/map_math.cu core/codegen/map_tile.cu

libgpxcore_la_SOURCES += \
	core/codegen/arena.c core/codegen/arena.h \
	core/codegen/integer.c core/codegen/integer.h
