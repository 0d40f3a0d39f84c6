# SPDX-License-Identifier: GPL-2.0
# The manual pages, which take their synopses and options from the command.

.PHONY: man

man: $(patsubst %.in,$(B)/%,$(wildcard man/*.in))

$(B)/man/%: man/%.in man/fill-in $(B)/bin/rawpmu
	@mkdir -p $(@D)
	LD_LIBRARY_PATH=$(B)/lib man/fill-in $(B)/bin/rawpmu $< >$@
