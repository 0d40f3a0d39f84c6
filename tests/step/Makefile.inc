# SPDX-License-Identifier: GPL-2.0
# What the tests of stepping trace. The 32-bit one makes its syscalls through the vDSO.

STEPPED := $(B)/tests/step/family64 $(B)/tests/step/family32
TEST_PROGRAMS += $(STEPPED)

# Without the user's CFLAGS, which may ask for a sanitizer.
$(STEPPED): $(B)/tests/step/family%: tests/step/programs/family.c
	@mkdir -p $(@D)
	$(CC) -m$* -O2 -Wall $(if $(WERROR),-Werror) -o $@ $<
