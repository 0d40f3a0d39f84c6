# SPDX-License-Identifier: GPL-2.0
# Programs that use the libraries as any user would.

EXAMPLES := $(call programs,tools/examples)

user: $(EXAMPLES)

$(EXAMPLES): $(B)/%: $(B)/obj/%.o | $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK_IN_PLACE) $(TOOL_LIBS)
