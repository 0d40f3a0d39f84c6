# SPDX-License-Identifier: GPL-2.0
# The program in README.md, as a reader would copy and build it.

TEST_PROGRAMS += $(B)/tests/readme-monitor

$(B)/tests/readme-monitor: README.md $(B)/lib/librawpmu.so
	@mkdir -p $(@D)
	sed -n '/^```c$$/,/^```$$/{/^```$$/q;/^```/!p}' $< >$@.c
	$(CC) -Wall -Werror -Iuapi -Ilib/include -o $@ $@.c -L$(B)/lib -lrawpmu
