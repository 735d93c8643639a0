# Compiled once for each vendor.
GPU_FILES += \
	backends/gpu/device.c \
	backends/gpu/gpu.h \
	backends/gpu/memory.c \
	backends/gpu/module.c \
	backends/gpu/operations.h \
	backends/gpu/plugin.c \
	backends/gpu/rtc.c backends/gpu/rtc.h \
	backends/gpu/rtc_api.c backends/gpu/rtc_api.h \
	backends/gpu/rtc_survey.c backends/gpu/rtc_survey.h \
	backends/gpu/rtc_vendor.h \
	backends/gpu/stream.c
