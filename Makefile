# SPDX-License-Identifier: GPL-2.0
# README.md lists the targets.

SOVERSION := 0

B	?= build
PREFIX	?= /usr/local
LIBDIR	?= $(PREFIX)/lib
KDIR	?= /lib/modules/$(shell uname -r)/build
MODDIR	?= $(B)/kmod
CFLAGS	?= -O2 -g

override CPPFLAGS += -D_GNU_SOURCE -Iuapi $(addprefix -I,$(wildcard lib/*)) \
	-Itests/support -Itests/known
override CFLAGS += -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wshadow \
	-Wmissing-prototypes -Wstrict-prototypes -Wformat=2 $(if $(WERROR),-Werror)

sources = $(sort $(shell find $(wildcard $(1)) /dev/null -name '*.c'))
objects = $(patsubst %.c,$(B)/obj/%.o,$(call sources,$(1)))
programs = $(patsubst %.c,$(B)/%,$(call sources,$(1)))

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

EXAMPLES := $(call programs,tools/examples)
TEST_PROGRAMS := $(call programs,tests/unit tests/system tests/model)

.PHONY: all user module test-programs demo test test-all bench install clean print-cflags
.DELETE_ON_ERROR:
.SECONDARY:

all: user
	@if [ -d "$(KDIR)" ]; then $(MAKE) --no-print-directory module; else \
		echo "No kernel headers in $(KDIR): skipped the module. Install them, or set KDIR."; fi

user: $(LIBRARIES) $(B)/bin/rawpmu $(EXAMPLES)

# Kbuild writes beside its sources, so it gets a tree of links to ours.
module:
	@mkdir -p "$(MODDIR)"
	@find "$(MODDIR)" -type l -delete
	@cp -rs -t "$(MODDIR)" $(abspath Kbuild kmod uapi $(wildcard tests/kunit))
	$(MAKE) -C "$(KDIR)" M="$(abspath $(MODDIR))" modules

$(B)/obj/lib/%.o: override CFLAGS += -fPIC -fvisibility=hidden
$(B)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

define library
$(B)/lib/lib$(2).so: $(call objects,lib/$(1)) $(if $(filter-out core,$(1)),| $(B)/lib/librawpmu.so)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -shared -Wl,-z,defs,-rpath,'$$$$ORIGIN' \
		-Wl,-soname,$$(@F).$(SOVERSION) -o $$@.$(SOVERSION) $$^ $$($(1)_LIBS)
	ln -sf $$(@F).$(SOVERSION) $$@
endef
$(foreach part,$(PARTS),$(eval $(call library,$(part),$(call libname,$(part)))))

$(B)/bin/rawpmu: $(call objects,tools/rawpmu) | $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN/../lib' -o $@ $^ $(LINK_OURS) $(TOOL_LIBS)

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

include lib/events/Makefile.inc
include $(wildcard tests/*/Makefile.inc tools/*/Makefile.inc)
include $(shell find $(B)/obj -name '*.d' 2>/dev/null)

test-programs: $(TEST_PROGRAMS)

demo:
	@tools/setup/demo

test:
	@tests/run

test-all:
	@tests/run --all

bench:
	@tools/bench/run

# Installs the module too, if it was built.
install: user
	install -D -t $(DESTDIR)$(PREFIX)/bin $(B)/bin/rawpmu
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(addsuffix .$(SOVERSION),$(LIBRARIES))
	cp -P $(LIBRARIES) $(DESTDIR)$(LIBDIR)
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include $(wildcard lib/*/rawpmu*.h)
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include/linux $(wildcard uapi/linux/*.h)
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/lib/udev/rules.d tools/setup/60-rawpmu.rules
	if [ -f "$(MODDIR)/rawpmu.ko" ]; then $(MAKE) -C "$(KDIR)" M="$(abspath $(MODDIR))" \
		INSTALL_MOD_PATH="$(abspath $(DESTDIR))" modules_install; fi

clean:
	rm -rf $(B)

print-cflags:
	@echo $(CPPFLAGS) $(CFLAGS)
