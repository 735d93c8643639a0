C_TESTS += t/check/bugs.t t/check/streams.t
SHELL_TESTS += t/check/settings.sh t/check/aarch64.sh
EXTRA_DIST += t/check/bugs t/check/compare.sh t/check/streams.cu t/check/support.h
