# SPDX-License-Identifier: GPL-2.0
# The command.

TOOL_LIBS := -lm -ljansson

user: $(B)/bin/rawpmu

$(B)/obj/tools/rawpmu/%.o: override CPPFLAGS += -iquote tools/rawpmu

$(B)/bin/rawpmu: $(call objects,tools/rawpmu) $(UTIL) $(B)/obj/runpath | $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(TOOL_RUNPATH) -o $@ $(filter %.o,$^) $(LINK_OURS) $(TOOL_LIBS)
