# SPDX-License-Identifier: GPL-2.0
# The tests of names and trace files, and what they trace.

SYMBOLS := $(B)/tests/symbols
SYMBOLS_TESTS := $(addprefix $(SYMBOLS)/,file follow programs/peak programs/repeat)
SYMBOLS_TRACED := $(addprefix $(SYMBOLS)/,alpha.so beta.so counted loader remap sharer)
TEST_PROGRAMS += $(SYMBOLS_TESTS) $(SYMBOLS_TRACED)

$(SYMBOLS_TESTS): $(B)/%: $(B)/obj/%.o $(B)/tests/support.a | $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK_IN_PLACE) $(TEST_LIBS) -lz

# Without the user's CFLAGS: the tests expect each call and line as it is written.
TRACED_CC = mkdir -p $(@D) && $(CC) -D_GNU_SOURCE -O0 -g -fdebug-prefix-map=$(CURDIR)=. \
	-fno-stack-protector -Wl,--build-id -Wall $(if $(WERROR),-Werror) -o $@ $<

$(SYMBOLS)/%.so: tests/symbols/programs/plugin.c
	$(TRACED_CC) -shared -fPIC -nostdlib -Wl,-e,enter -DNAME=$*

$(SYMBOLS)/loader: tests/symbols/programs/loader.c
	$(TRACED_CC) -fPIE -pie -Wl,-z,now

$(SYMBOLS)/remap: tests/symbols/programs/remap.c
	$(TRACED_CC) -static -nostdlib -Wl,-e,start

$(SYMBOLS)/sharer: tests/symbols/programs/sharer.c
	$(TRACED_CC) -static -pthread

$(SYMBOLS)/counted: tests/symbols/programs/counted.c
	$(TRACED_CC) -fPIE -pie -Wl,-z,now,--emit-relocs
