# SPDX-License-Identifier: GPL-2.0
# What the tests of stepping trace. The 32-bit ones make their syscalls through the vDSO.

STEPPED := $(B)/tests/step
TEST_PROGRAMS += $(addprefix $(STEPPED)/,family64 family32 unaware64 unaware32 throw)

# Without the user's CFLAGS, which may ask for a sanitizer.
STEPPED_FLAGS = -Wall $(if $(WERROR),-Werror) -o $@ $<

$(STEPPED)/%64: tests/step/programs/%.c
	@mkdir -p $(@D)
	$(CC) -m64 -O2 $(STEPPED_FLAGS)

$(STEPPED)/%32: tests/step/programs/%.c
	@mkdir -p $(@D)
	$(CC) -m32 -O2 $(STEPPED_FLAGS)

# Linking the C++ library would take many steps, and so would unwinding in a static program.
$(STEPPED)/throw: tests/step/programs/throw.cc
	@mkdir -p $(@D)
	$(CXX) -O0 -static-libstdc++ -static-libgcc $(STEPPED_FLAGS)
