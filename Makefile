# SPDX-License-Identifier: GPL-2.0
# README.md lists the targets, and docs/install.md the variables.

VERSION	  := $(shell awk -F'"' '/define RAWPMU_VERSION[ \t]/ { print $$2 }' uapi/linux/rawpmu.h)
SOVERSION := 0

B	?= build
PREFIX	?= /usr/local
BINDIR	?= $(PREFIX)/bin
LIBDIR	?= $(PREFIX)/lib
RUNPATH	?= yes
KDIR	?= /lib/modules/$(shell uname -r)/build
MODDIR	?= $(B)/kmod
CFLAGS	?= -O2 -g

override CPPFLAGS += -D_GNU_SOURCE -Iuapi $(addprefix -I,$(wildcard lib/*)) \
	-Itests/support -Itests/known -Ilib/core/compat
override CFLAGS += -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wshadow \
	-Wmissing-prototypes -Wstrict-prototypes -Wformat=2 $(if $(WERROR),-Werror)

sources = $(sort $(shell find $(wildcard $(1)) /dev/null -name '*.c'))
objects = $(patsubst %.c,$(B)/obj/%.o,$(call sources,$(1)))
programs = $(patsubst %.c,$(B)/%,$(call sources,$(1)))
stop_for = $(if $(1),$(error $(1)))

CHECK_KERNEL = sh kmod/compat/check-kernel "$(KDIR)"

# lib/core is librawpmu, and any other lib/NAME is librawpmu-NAME.
PARTS	:= $(notdir $(wildcard lib/*))
libname	= rawpmu$(if $(filter-out core,$(1)),-$(1))
LIBRARIES := $(foreach part,$(PARTS),$(B)/lib/lib$(call libname,$(part)).so)
LINK_OURS := -L$(B)/lib -Wl,--as-needed $(patsubst $(B)/lib/lib%.so,-l%,$(LIBRARIES))

core_LIBS  := -lmnl
trace_LIBS := -L$(B)/lib -lrawpmu -lZydis -ldw -lelf -lz -lseccomp
events_LIBS := -L$(B)/lib -lrawpmu -ljansson
TOOL_LIBS  := -lm -ljansson -lseccomp
TEST_LIBS  := -lcmocka -ljansson -pthread

# The command finds its libraries both in the build tree and once installed.
ifeq ($(RUNPATH),yes)
LIB_RUNPATH  := -Wl,-rpath,'$$ORIGIN'
TOOL_RUNPATH := -Wl,-rpath,'$$ORIGIN/../lib' \
	-Wl,-rpath,'$$ORIGIN/$(shell realpath -ms --relative-to="$(BINDIR)" "$(LIBDIR)")'
endif

EXAMPLES := $(call programs,tools/examples)
TEST_PROGRAMS := $(call programs,tests/unit tests/system tests/model)

.PHONY: all user module test-programs demo test test-all bench clean print-cflags FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: user man
	@if [ ! -d "$(KDIR)" ]; then \
		echo "No kernel headers in $(KDIR): skipped the module. Install them, or set KDIR."; \
	elif ! lack=$$($(CHECK_KERNEL)); then echo "Built all but the module: $$lack."; \
	else $(MAKE) --no-print-directory module; fi

user: $(LIBRARIES) $(B)/bin/rawpmu $(EXAMPLES)

# Kbuild writes beside its sources, so it gets a tree of links to ours.
module:
	$(call stop_for,$(shell $(CHECK_KERNEL)))
	@mkdir -p "$(MODDIR)"
	@find "$(MODDIR)" -type l -delete
	@cp -rs -t "$(MODDIR)" $(abspath Kbuild kmod uapi $(wildcard tests/kunit))
	$(MAKE) -C "$(KDIR)" M="$(abspath $(MODDIR))" modules

$(B)/obj/lib/%.o: override CFLAGS += -fPIC -fvisibility=hidden
# The tests' tables leave out trailing zeros.
$(B)/obj/tests/%.o: override CFLAGS += -Wno-missing-field-initializers
$(B)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Changes only when the run path does, which must be linked in anew.
$(B)/obj/runpath: FORCE
	@mkdir -p $(@D)
	@echo $(TOOL_RUNPATH) | cmp -s - $@ || echo $(TOOL_RUNPATH) >$@

define library
$(B)/lib/lib$(2).so: $(call objects,lib/$(1)) lib/$(1)/exports.map $(B)/obj/runpath \
		     $(if $(filter-out core,$(1)),lib/core/exports.map | $(B)/lib/librawpmu.so)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -shared -Wl,-z,defs $$(LIB_RUNPATH) \
		-Wl,-soname,$$(@F).$(SOVERSION),--version-script,lib/$(1)/exports.map \
		-o $$@.$(SOVERSION) $$(filter %.o,$$^) $$($(1)_LIBS)
	ln -sf $$(@F).$(SOVERSION) $$@
endef
$(foreach part,$(PARTS),$(eval $(call library,$(part),$(call libname,$(part)))))

$(B)/bin/rawpmu: $(call objects,tools/rawpmu) $(B)/obj/runpath | $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(TOOL_RUNPATH) -o $@ $(filter %.o,$^) $(LINK_OURS) $(TOOL_LIBS)

LINK_IN_PLACE = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,$(abspath $(B)/lib) -o $@ $^ $(LINK_OURS)

$(EXAMPLES): $(B)/%: $(B)/obj/%.o | $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK_IN_PLACE) $(TOOL_LIBS)

$(B)/tests/support.a: $(call objects,tests/support) $(B)/obj/tests/known/expect.o \
		      $(B)/obj/tests/known/verify.o
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(TEST_PROGRAMS): $(B)/%: $(B)/obj/%.o $(B)/tests/support.a | $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK_IN_PLACE) $(TEST_LIBS)

include lib/events/Makefile.inc man/Makefile.inc
include $(wildcard tests/*/Makefile.inc tools/*/Makefile.inc)
include $(shell find $(B)/obj -name '*.d' 2>/dev/null)

test-programs: $(TEST_PROGRAMS)

demo:
	@tools/setup/demo

test:
	@tests/run

test-all:
	@tools/setup/packages packaging
	@tests/run --all

bench:
	@tools/bench/run

clean:
	rm -rf $(B)

print-cflags:
	@echo $(CPPFLAGS) $(CFLAGS)
