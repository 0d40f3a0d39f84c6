# SPDX-License-Identifier: GPL-2.0
# A module of its own, so that rawpmu.ko holds no test code. Each file includes
# the source that it tests.

obj-m += rawpmu_kunit.o
rawpmu_kunit-y := $(patsubst $(src)/%.c,%.o,$(wildcard $(src)/kunit/*.c))
