# SPDX-License-Identifier: GPL-2.0
# The Python package, which is one extension module. Without Python's headers it is left out.

PYTHON_CFLAGS := $(patsubst -I%,-isystem %,$(shell \
	$(CROSS_COMPILE)pkg-config --cflags python3 2>/dev/null))
PYTHON_PACKAGE := $(B)/python/rawpmu
PYTHONDIR ?= $(shell python3 -c 'import site, sys; print(site.getsitepackages(sys.argv[1:])[-1])' \
	'$(PREFIX)/' 2>/dev/null)

# It finds the libraries both in the build tree and once installed.
ifeq ($(RUNPATH),yes)
PYTHON_RUNPATH = -Wl,-rpath,'$$ORIGIN/../../lib' \
	-Wl,-rpath,'$$ORIGIN/$(shell realpath -ms --relative-to="$(PYTHONDIR)/rawpmu" "$(LIBDIR)")'
endif

ifneq ($(PYTHON_CFLAGS),)
user: $(addprefix $(PYTHON_PACKAGE)/,__init__.abi3.so __init__.pyi py.typed)
endif

$(B)/obj/python/%.o: override CPPFLAGS += $(PYTHON_CFLAGS)
$(B)/obj/python/%.o: override CFLAGS += -fPIC -fvisibility=hidden

$(B)/obj/python/runpath: FORCE
	@mkdir -p $(@D)
	@text=$$(echo $(PYTHON_RUNPATH)); echo "$$text" | cmp -s - $@ || echo "$$text" >$@

$(PYTHON_PACKAGE)/__init__.abi3.so: $(call objects,python) $(B)/obj/python/runpath | $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared $(PYTHON_RUNPATH) -o $@ $(filter %.o,$^) $(LINK_OURS)

$(PYTHON_PACKAGE)/%: python/rawpmu/%
	@mkdir -p $(@D)
	cp $< $@
