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

ifdef CROSS_COMPILE
CC	:= $(CROSS_COMPILE)gcc
AR	:= $(CROSS_COMPILE)ar
AS	:= $(CROSS_COMPILE)as
LD	:= $(CROSS_COMPILE)ld
export CROSS_COMPILE
endif

# A folder or file that is named for a processor family is built for that family alone.
# On a new machine there is no compiler until "make demo" or "make test" has installed it.
MACHINE := $(or $(shell $(CC) -dumpmachine 2>/dev/null),$(MAKE_HOST))
FAMILY	:= $(patsubst x86_64-%,x86,$(patsubst aarch64-%,arm64,$(patsubst powerpc64le-%,powerpc,$(MACHINE))))
FOREIGN := $(filter-out $(FAMILY),x86 arm64 powerpc) $(if $(filter x86,$(FAMILY)),ports)
PRUNED	:= $(foreach name,$(FOREIGN),-name $(name) -o -name '$(name)-*' -o -name '*-$(name).c' -o)
# These decode or generate x86 code. The folders called ports have what stands in for them.
X86_ONLY := $(patsubst %,lib/trace/%/%.c,cache flow gate proc rules step) \
	$(patsubst %,tools/rawpmu/%/%.c,guard learn measure profile scan) tools/rawpmu/report/departed.c
LEFT_OUT_powerpc := $(X86_ONLY)
LEFT_OUT_arm64	 := $(X86_ONLY) $(addprefix tools/rawpmu/selftest/,histories.c walk.c)

ifeq ($(filter x86 arm64 powerpc,$(FAMILY)),)
$(error rawpmu runs on x86-64, arm64 and ppc64el, but $(CC) compiles for $(MACHINE))
endif

# With the second, a __u64 is an unsigned long long on Power too.
override CPPFLAGS += -D_GNU_SOURCE -D__SANE_USERSPACE_TYPES__ \
	-Iuapi -Ilib/include -Ilib/core/compat -iquote lib/util
override CFLAGS += -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Wshadow \
	-Wmissing-prototypes -Wstrict-prototypes -Wformat=2 $(if $(WERROR),-Werror)

sources = $(filter-out $(LEFT_OUT_$(FAMILY)), \
	$(sort $(shell find $(wildcard $(1)) /dev/null \( $(PRUNED) -false \) -prune -o -name '*.c' -print)))
objects = $(patsubst %.c,$(B)/obj/%.o,$(call sources,$(1)))
programs = $(patsubst %.c,$(B)/%,$(call sources,$(1)))
stop_for = $(if $(1),$(error $(1)))

CHECK_KERNEL = sh kmod/compat/check-kernel "$(KDIR)"

# The command finds its libraries both in the build tree and once installed.
ifeq ($(RUNPATH),yes)
LIB_RUNPATH  := -Wl,-rpath,'$$ORIGIN'
TOOL_RUNPATH := '$$ORIGIN/../lib' \
	'$$ORIGIN/$(shell realpath -ms --relative-to="$(BINDIR)" "$(LIBDIR)")'
endif

.PHONY: all user module demo bench clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

# The manual pages are made by running the command.
all: user $(if $(CROSS_COMPILE),,man)
	@if [ ! -d "$(KDIR)" ]; then \
		echo "No kernel headers in $(KDIR): skipped the module. Install them, or set KDIR."; \
	elif ! lack=$$($(CHECK_KERNEL)); then echo "Built all but the module: $$lack."; \
	else $(MAKE) --no-print-directory module; fi

# Kbuild writes beside its sources, so it gets a tree of links to ours.
module:
	$(call stop_for,$(shell $(CHECK_KERNEL)))
	@mkdir -p "$(MODDIR)"
	@find "$(MODDIR)" -type l -delete
	@cp -rs -t "$(MODDIR)" $(abspath Kbuild kmod uapi $(MODULE_EXTRAS))
	$(MAKE) -C "$(KDIR)" M="$(abspath $(MODDIR))" modules

$(B)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Changes only when the run path does, which must be linked in anew.
$(B)/obj/runpath: FORCE
	@mkdir -p $(@D)
	@echo $(TOOL_RUNPATH) | cmp -s - $@ || echo $(TOOL_RUNPATH) >$@

LINK_IN_PLACE = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,$(abspath $(B)/lib) -o $@ $^ $(LINK_OURS)

include lib/Makefile.inc $(wildcard tools/*/Makefile.inc) man/Makefile.inc python/Makefile.inc
-include tests/Makefile.inc
include $(shell find $(B)/obj -name '*.d' 2>/dev/null)

demo:
	@tools/demo/run

bench:
	@tools/bench/run $(SECTIONS)

clean:
	rm -rf $(B)
