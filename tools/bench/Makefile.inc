# SPDX-License-Identifier: GPL-2.0
# What tools/bench/run builds. Nothing else needs clang or libbpf.

BENCH := $(B)/tools/bench
BENCH_SOURCES := $(filter-out %.bpf.c,$(wildcard tools/bench/*.c))
BENCH_COMMANDS := $(call programs,tools/bench/commands)

.PHONY: bench-programs bench-probe
bench-programs: $(BENCH_COMMANDS) $(BENCH)/snapshot.bpf.o

# An archive, so that each command loads only the libraries that it uses.
$(BENCH)/shared.a: $(patsubst %.c,$(B)/obj/%.o,$(BENCH_SOURCES))
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BENCH_COMMANDS): $(B)/%: $(B)/obj/%.o $(BENCH)/shared.a | $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK_IN_PLACE) -lbpf -lm -pthread

$(BENCH)/snapshot.bpf.o: $(addprefix tools/bench/,snapshot.bpf.c snapshot.h cpus.h)
	@mkdir -p $(@D)
	clang -target bpf -O2 -g -Wall -idirafter /usr/include/x86_64-linux-gnu -c -o $@ $<

bench-probe:
	@mkdir -p "$(MODDIR)"
	@cp -sf -t "$(MODDIR)" $(abspath $(wildcard tools/bench/empty-probe/*))
	$(MAKE) -C "$(KDIR)" M="$(abspath $(MODDIR))" modules

# The test of the exact counts makes the benchmark's own calls.
$(B)/tests/guest/cost/msr-counts: $(B)/obj/tools/bench/calls.o
