# SPDX-License-Identifier: GPL-2.0
# What the tests of the gate and of guard run. Without the user's CFLAGS, which may ask for a sanitizer.

GATED := $(B)/tests/gate
GATED_CC = $(CC) -D_GNU_SOURCE -O2 -Wall $(if $(WERROR),-Werror) -pthread -Wl,-z,lazy

gated_64	:= -m64
gated_32	:= -m32
gated_static	:= -static -s -DSTATIC
gated_retpoline	:= -fcf-protection=none -mindirect-branch=thunk -mfunction-return=thunk

IMPROPER := $(addprefix $(GATED)/improper-,64 32)
ORDINARY := $(addprefix $(GATED)/ordinary-,64 32 static retpoline)
TEST_PROGRAMS += $(GATED)/caller $(IMPROPER) $(ORDINARY)

# Not PIE, so that int 0x80 can reach its strings.
$(GATED)/caller: tests/gate/caller.c
	@mkdir -p $(@D)
	$(GATED_CC) -static -o $@ $<

# i386's lazy binding alone would fill a history of 16, and hide the chain.
$(GATED)/improper-32: gated_32 += -Wl,-z,now

$(IMPROPER): $(GATED)/improper-%: tests/gate/improper.c
	@mkdir -p $(@D)
	$(GATED_CC) $(gated_$*) -o $@ $<

$(ORDINARY): $(GATED)/ordinary-%: tests/gate/ordinary.c tests/gate/throw.cc
	@mkdir -p $(@D)
	$(GATED_CC) $(gated_$*) -o $@ $^ $(if $(filter static,$*),-lstdc++,-l:libstdc++.so.6)

ASSEMBLED := $(addprefix $(GATED)/,probed vsyscall)
TEST_PROGRAMS += $(ASSEMBLED)

$(ASSEMBLED): $(GATED)/%: tests/gate/%.s
	@mkdir -p $(@D)
	$(CC) -nostdlib -static -no-pie -Wl,-Ttext-segment=0x400000 -o $@ $<
