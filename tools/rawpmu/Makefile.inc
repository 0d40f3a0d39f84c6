# SPDX-License-Identifier: GPL-2.0
# The command.

TOOL_LIBS := -lm -ljansson -lZydis -lelf

user: $(B)/bin/rawpmu

$(B)/obj/tools/rawpmu/%.o: override CPPFLAGS += -iquote tools/rawpmu

# librawpmu and librawpmu-trace are linked in, and lazy/lazy.h loads every other library at
# its first call. That includes librawpmu-events, which finds its index beside itself.
TOOL_OBJECTS := $(call objects,tools/rawpmu) $(UTIL) \
	$(filter-out %/main.o,$(call objects,lib/core lib/trace))
LAZY := $(B)/obj/tools/rawpmu/lazy

# An ordinary link shows what the command calls in which library.
$(LAZY)/lazy-calls.s: $(TOOL_OBJECTS) tools/rawpmu/lazy/list-calls $(B)/obj/runpath | $(LIBRARIES)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--trace,-S -o $(@D)/ordinary $(TOOL_OBJECTS) \
		$(filter-out -lrawpmu,$(core_LIBS) $(trace_LIBS)) -lrawpmu-events $(TOOL_LIBS) \
		-Wl,-rpath-link,$(B)/lib >$(@D)/linked
	tools/rawpmu/lazy/list-calls $(@D)/ordinary $(TOOL_RUNPATH) <$(@D)/linked >$@

$(LAZY)/$(FAMILY)-stubs.o: tools/rawpmu/lazy/$(FAMILY)-stubs.S tools/rawpmu/lazy/stubs.inc \
			   $(LAZY)/lazy-calls.s
	$(CC) $(CFLAGS) -iquote $(@D) -c -o $@ $<

# librawpmu-events must call our copy of librawpmu, which has the text of the latest error.
# Unless a packager chooses the flags, the debug sections, most of the file, are kept apart.
$(B)/bin/rawpmu: $(TOOL_OBJECTS) $(LAZY)/$(FAMILY)-stubs.o | $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) '-Wl,--export-dynamic-symbol=rawpmu_*' -o $@ $^ $(STATIC_LIBS)
ifeq ($(LDFLAGS),)
	@mkdir -p $(@D)/.debug
	$(CROSS_COMPILE)objcopy --only-keep-debug $@ $(@D)/.debug/rawpmu.debug
	$(CROSS_COMPILE)objcopy --strip-debug --add-gnu-debuglink=$(@D)/.debug/rawpmu.debug $@
endif
