# SPDX-License-Identifier: GPL-2.0
# The manual pages. Those of commands take their synopses and options from the
# command, and those of library calls come from the headers' kernel-doc.

KERNEL_DOC := man/kernel-doc man/kernel-doc.awk \
	$(wildcard lib/include/*.h lib/*/exports.map uapi/linux/*.h)

.PHONY: man

man: $(patsubst %.in,$(B)/%,$(wildcard man/*.in)) $(B)/man/calls/stamp

$(B)/man/%: man/%.in man/fill-in $(B)/bin/rawpmu
	@mkdir -p $(@D)
	LD_LIBRARY_PATH=$(B)/lib man/fill-in $(B)/bin/rawpmu $< >$@

$(B)/man/librawpmu.3: $(KERNEL_DOC)

# They get the date and version from the title of librawpmu.3.
$(B)/man/calls/stamp: $(B)/man/librawpmu.3
	@rm -rf $(@D) && mkdir $(@D)
	man/kernel-doc pages $(@D) "$$(sed -n 's/^\.TH LIBRAWPMU 3 //p' $<)"
	@touch $@
