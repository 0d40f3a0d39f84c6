# SPDX-License-Identifier: GPL-2.0
# One libFuzzer program for all parsers. Only tests/fuzz/parsers.sh builds it.

FUZZ := $(B)/fuzz
FUZZ_CC ?= clang
FUZZ_FLAGS := -std=gnu11 -O1 -gline-tables-only -fsanitize=address,undefined \
	-fno-sanitize-recover=all

# Checks and coverage make a slow build, so only what reads or shows input gets them.
FUZZ_CHECKED := $(wildcard lib/core/msr-*.c lib/trace/table.c) \
	$(call sources,lib/util lib/events $(addprefix lib/trace/,file proc symbols syscalls)) \
	$(call sources,$(addprefix tools/rawpmu/,common doctor events msr print report))
FUZZ_PLAIN := $(filter-out $(FUZZ_CHECKED) %/main.c,$(call sources,lib tools/rawpmu))

FUZZ_WRAPPED := allocated calloc exit free malloc text_read

.PHONY: fuzzer
fuzzer: $(FUZZ)/fuzzer $(BUILD_INDEX) $(B)/tests/symbols/alpha.so $(B)/tests/symbols/loader

$(FUZZ_CHECKED:%.c=$(FUZZ)/%.o): private FUZZ_FLAGS += -fsanitize=fuzzer-no-link
# Tracing each comparison of an edit distance would take most of the time.
$(patsubst %.c,$(FUZZ)/%.o,$(filter %/nearest.c,$(FUZZ_CHECKED))): \
	private FUZZ_FLAGS += -fno-sanitize-coverage=trace-cmp
$(FUZZ)/%.o: %.c tests/fuzz/Makefile.inc
	@mkdir -p $(@D)
	$(FUZZ_CC) $(CPPFLAGS) $(TEST_CPPFLAGS) $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

$(FUZZ)/product.a: $(FUZZ_CHECKED:%.c=$(FUZZ)/%.o) $(FUZZ_PLAIN:%.c=$(B)/obj/%.o)
	rm -f $@ && $(AR) rcsTP $@ $^

$(FUZZ)/fuzzer: $(patsubst %.c,$(FUZZ)/%.o,$(call sources,tests/fuzz)) $(FUZZ)/product.a
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ \
		$(FUZZ_WRAPPED:%=-Wl,--wrap=%) \
		$(filter-out -lrawpmu,$(core_LIBS) $(trace_LIBS) $(events_LIBS) $(TOOL_LIBS))

include $(shell find $(FUZZ) -name '*.d' 2>/dev/null)
