# SPDX-License-Identifier: GPL-2.0
# The module. Each folder of kmod/ uses only those that are listed after it.

obj-m += rawpmu.o

objects_in = $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(addprefix $(src)/kmod/,$(1:=/*.c)))))

include $(src)/kmod/compat/probes.mk
# Sets family_folders and RAWPMU_HAS_MSRS. Cleaning must work on any architecture.
-include $(src)/kmod/$(SRCARCH)/Kbuild.inc

rawpmu-y := kmod/main.o
rawpmu-y += $(call objects_in,api/netlink api)
rawpmu-y += $(call objects_in,trace maps queue count $(if $(filter 1,$(RAWPMU_HAS_MSRS)),msr))
rawpmu-y += $(call objects_in,task claim)
rawpmu-y += $(call objects_in,$(family_folders))
rawpmu-y += $(call objects_in,core)

ccflags-y += -I$(src)/uapi -I$(src)/kmod $(if $(WERROR),-Werror)
ccflags-y += -DRAWPMU_FAMILY_HEADER='"$(SRCARCH)/family.h"' -DRAWPMU_HAS_MSRS=$(RAWPMU_HAS_MSRS)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

ifeq ($(CONFIG_KUNIT),y)
-include $(src)/kunit/Kbuild.inc
endif
