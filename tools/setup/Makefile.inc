# SPDX-License-Identifier: GPL-2.0
# Installing. docs/install.md describes the variables.

INCLUDEDIR ?= $(PREFIX)/include
DATADIR	   ?= $(PREFIX)/share
UDEVDIR	   ?= $(PREFIX)/lib/udev/rules.d

INSTALL_TARGETS := install uninstall install-module uninstall-module
INSTALL_SETTINGS := DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR UDEVDIR PYTHONDIR \
	B MODDIR VERSION SOVERSION

.PHONY: $(INSTALL_TARGETS)

install: user man

$(INSTALL_TARGETS):
	@$(foreach name,$(INSTALL_SETTINGS),$(name)='$(subst ','\'',$($(name)))') tools/setup/install $@
