libgpxcore_la_SOURCES += \
	core/device/catalog.c core/device/catalog.h \
	core/device/copy.c \
	core/device/device.c core/device/device.h \
	core/device/event.c \
	core/device/memory.c \
	core/device/plugin.c core/device/plugin.h \
	core/device/private.h \
	core/device/reaper.c \
	core/device/recording.c \
	core/device/select.c \
	core/device/stream.c
