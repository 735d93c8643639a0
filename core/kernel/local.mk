libgpxcore_la_SOURCES += \
	core/kernel/check.c \
	core/kernel/code.c \
	core/kernel/demangle.c core/kernel/demangle.h \
	core/kernel/geometry.c \
	core/kernel/kernel.h \
	core/kernel/kernel_name.c core/kernel/kernel_name.h \
	core/kernel/load.c \
	core/kernel/module.c core/kernel/module.h \
	core/kernel/package.c \
	core/kernel/pointee.c \
	core/kernel/profile.c core/kernel/profile.h \
	core/kernel/queue.c \
	core/kernel/source.c core/kernel/source.h \
	core/kernel/symbols.c core/kernel/symbols.h \
	core/kernel/timeline.c core/kernel/timeline.h
