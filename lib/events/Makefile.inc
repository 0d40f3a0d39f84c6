# SPDX-License-Identifier: GPL-2.0
# The index of the event tables, which the library looks for below its own folder.

TABLES := $(B)/event-tables
EVENTS_INDEX := $(B)/lib/rawpmu/events.index
# A cross build makes the program that writes the index with the native compiler, in here.
NATIVE_B ?= $(B)/native
BUILD_INDEX := $(if $(CROSS_COMPILE),$(NATIVE_B),$(B))/tools/events/build-index

.PHONY: event-tables

user: $(EVENTS_INDEX)

ifdef CROSS_COMPILE
$(BUILD_INDEX): FORCE
	@$(MAKE) --no-print-directory CROSS_COMPILE= B=$(NATIVE_B) $@
else
$(BUILD_INDEX): $(call objects,lib/events) $(UTIL) $(B)/obj/lib/core/failure.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -ljansson
endif

$(TABLES)/stamp: FORCE
	@PMU_EVENTS="$(PMU_EVENTS)" PAPI_EVENTS="$(PAPI_EVENTS)" tools/events/gather-tables $(@D)

# Running programs have the old file mapped, so it is replaced and never rewritten.
$(EVENTS_INDEX): $(BUILD_INDEX) $(TABLES)/stamp $(shell find lib/events/supplement -type f)
	@mkdir -p $(@D)
	$(BUILD_INDEX) $@.new lib/events/supplement "$$(readlink $(TABLES)/arch)" \
		"$$(readlink $(TABLES)/presets)"
	@mv $@.new $@

event-tables:
	@tools/events/fetch-tables --update
	@$(MAKE) --no-print-directory $(EVENTS_INDEX)
