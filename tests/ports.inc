# SPDX-License-Identifier: GPL-2.0
# The tests' programs on arm64 and Power: the family's own, and those of x86's that run there too.

SHARED_TESTS := count/permissions trace/permissions
SHARED_TESTS_powerpc := recorder/exact recorder/takeover \
	$(addprefix trace/,crowded family lossless maps requests signal snapshot spool)

TEST_PROGRAMS := $(call programs,tests/guest/ports tests/guest/$(FAMILY)) \
	$(addprefix $(B)/tests/guest/,$(SHARED_TESTS) $(SHARED_TESTS_$(FAMILY)))
TEST_SUPPORT := $(patsubst %,$(B)/obj/tests/support/%.o, \
	harness guest ports/guest tracing hops $(FAMILY)/hops counting ports/counting)
TEST_RULES := tests/fixtures/known/Makefile.inc
