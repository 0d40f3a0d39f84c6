# SPDX-License-Identifier: GPL-2.0
# The libraries.

# lib/core is librawpmu, and any other lib/NAME is librawpmu-NAME.
PARTS	:= core events trace
libname	= rawpmu$(if $(filter-out core,$(1)),-$(1))
LIBRARIES := $(foreach part,$(PARTS),$(B)/lib/lib$(call libname,$(part)).so)
LINK_OURS := -L$(B)/lib -Wl,--as-needed $(patsubst $(B)/lib/lib%.so,-l%,$(LIBRARIES))

core_LIBS  := -lmnl
# libiberty exists only as an archive. Just its two demanglers get linked in.
STATIC_LIBS := -liberty
trace_LIBS := -L$(B)/lib -lrawpmu -lZydis -ldw -lelf -lz -lseccomp $(STATIC_LIBS)
events_LIBS := -L$(B)/lib -lrawpmu -ljansson

# Linked into each library and the command, and exported by none.
UTIL := $(call objects,lib/util)

user: $(LIBRARIES)

$(B)/obj/lib/%.o: override CPPFLAGS += -iquote lib
$(B)/obj/lib/%.o: override CFLAGS += -fPIC -fvisibility=hidden

# A main.c below lib/ is a program that the build runs, and no part of a library.
define library
$(B)/lib/lib$(2).so: $(filter-out %/main.o,$(call objects,lib/$(1))) $(UTIL) \
		     lib/$(1)/exports.map $(B)/obj/runpath \
		     $(if $(filter-out core,$(1)),lib/core/exports.map | $(B)/lib/librawpmu.so)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -shared -Wl,-z,defs $$(LIB_RUNPATH) \
		-Wl,-soname,$$(@F).$(SOVERSION),--version-script,lib/$(1)/exports.map \
		-o $$@.$(SOVERSION) $$(filter %.o,$$^) $$($(1)_LIBS)
	ln -sf $$(@F).$(SOVERSION) $$@
endef
$(foreach part,$(PARTS),$(eval $(call library,$(part),$(call libname,$(part)))))

# For building a program without installing. They hold absolute paths, so they are
# checked on every build, and rewritten if the checkout has moved.
PC_FILES := $(patsubst $(B)/lib/lib%.so,$(B)/lib/pkgconfig/%.pc,$(LIBRARIES))

user: $(PC_FILES)

$(PC_FILES): $(B)/lib/pkgconfig/%.pc: FORCE
	@mkdir -p $(@D)
	@text=$$(tools/setup/pc-file $* $(VERSION) "$$PWD" "$$(realpath $(@D)/..)" \
		"$$PWD/lib/include" "$$PWD/uapi") && \
	{ printf '%s\n' "$$text" | cmp -s - $@ || printf '%s\n' "$$text" >$@; }

include lib/events/Makefile.inc
