# SPDX-License-Identifier: GPL-2.0
# The known programs, what each executes, and the checker.

KNOWN := $(B)/tests/known
KNOWN_PROGRAMS := $(addprefix $(KNOWN)/,known other i386 int80 small spin)
KNOWN_HEADERS := $(wildcard tests/known/*.h)
KNOWN_VERIFIER := tests/known/expect.c tests/known/verify.c

TEST_PROGRAMS += $(KNOWN_PROGRAMS) $(KNOWN_PROGRAMS:=.expect) $(KNOWN)/check

$(KNOWN)/generate: $(addprefix tests/known/,generate.c program.c expect.c) $(KNOWN_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

$(KNOWN)/check: tests/known/check.c $(KNOWN_VERIFIER) $(KNOWN_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -ljansson

$(KNOWN)/i386: private KNOWN_AS := --32
$(KNOWN)/i386: private KNOWN_LD := -m elf_i386 -Ttext-segment=0x90000000
$(KNOWN)/other: private KNOWN_LD := -Ttext-segment=0x6b5a80000000

$(KNOWN_PROGRAMS): $(KNOWN)/%: $(KNOWN)/generate
	$< $* >$@.s
	$(AS) $(KNOWN_AS) -o $@.o $@.s
	$(LD) $(KNOWN_LD) --build-id -o $@ $@.o

$(KNOWN_PROGRAMS:=.expect): $(KNOWN)/%.expect: $(KNOWN)/%
	objcopy -O binary -j .labels --set-section-flags .labels=alloc $< $<.labels
	$(KNOWN)/generate $* $<.labels >$@.new
	mv $@.new $@
