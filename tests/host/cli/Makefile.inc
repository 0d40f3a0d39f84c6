# SPDX-License-Identifier: GPL-2.0
# Tests of the command's parts link with all of it but main().

CLI_TESTS := $(filter-out %/signals,$(call programs,tests/host/cli))

$(CLI_TESTS): $(filter-out %/main.o,$(call objects,tools/rawpmu))
$(CLI_TESTS): private TEST_LIBS += $(TOOL_LIBS)
