# SPDX-License-Identifier: GPL-2.0
# The tests' programs. Building and installing need nothing of this folder.

ifeq ($(FAMILY),x86)
TEST_PROGRAMS := $(filter-out $(B)/tests/guest/kunit/%, \
	$(call programs,tests/host tests/guest tests/fixtures/suspend tests/fixtures/energy))
TEST_SUPPORT := $(call objects,tests/support)
TEST_RULES := $(wildcard tests/*/Makefile.inc tests/*/*/Makefile.inc)
MODULE_EXTRAS := tests/guest/kunit
else
include tests/ports.inc
endif
TEST_LIBS := -lcmocka -ljansson -lz -pthread
# Unit tests include the private headers of what they test.
TEST_CPPFLAGS := -Itests/support -Itests/fixtures/known -iquote . -iquote lib -iquote tools/rawpmu

.PHONY: test-programs test test-all print-cflags

$(B)/obj/tests/%.o: override CPPFLAGS += $(TEST_CPPFLAGS)
# The tests' tables leave out trailing zeros.
$(B)/obj/tests/%.o: override CFLAGS += -Wno-missing-field-initializers

$(B)/tests/support.a: $(TEST_SUPPORT) $(B)/obj/tests/fixtures/known/expect.o \
		      $(B)/obj/tests/fixtures/known/verify.o
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(TEST_PROGRAMS): $(B)/%: $(B)/obj/%.o $(B)/tests/support.a $(UTIL) | $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK_IN_PLACE) $(TEST_LIBS)

include $(TEST_RULES)

test-programs: $(TEST_PROGRAMS)

test:
	@tests/run

test-all:
	@tools/setup/packages packaging
	@tests/run --all $(if $(filter no,$(RESUME)),,--resume)

print-cflags:
	@echo $(CPPFLAGS) $(TEST_CPPFLAGS) $(PYTHON_CFLAGS) $(CFLAGS)
