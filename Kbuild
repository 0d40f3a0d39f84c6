# SPDX-License-Identifier: GPL-2.0

obj-m += rawpmu.o

rawpmu-y += kmod/api/device.o
rawpmu-y += kmod/api/netlink/count.o
rawpmu-y += kmod/api/netlink/family.o
rawpmu-y += kmod/api/netlink/msr.o
rawpmu-y += kmod/api/netlink/socket.o
rawpmu-y += kmod/claim/claim.o
rawpmu-y += kmod/claim/perf.o
rawpmu-y += kmod/claim/reg_lock.o
rawpmu-y += kmod/claim/watchdog.o
rawpmu-y += kmod/core/account.o
rawpmu-y += kmod/core/context.o
rawpmu-y += kmod/core/control.o
rawpmu-y += kmod/core/history.o
rawpmu-y += kmod/core/notice.o
rawpmu-y += kmod/core/reply.o
rawpmu-y += kmod/core/request.o
rawpmu-y += kmod/count/assign.o
rawpmu-y += kmod/count/count.o
rawpmu-y += kmod/count/cpu.o
rawpmu-y += kmod/count/ioctl.o
rawpmu-y += kmod/count/reset.o
rawpmu-y += kmod/count/thread.o
rawpmu-y += kmod/main.o
rawpmu-y += kmod/maps/change.o
rawpmu-y += kmod/maps/file.o
rawpmu-y += kmod/maps/maps.o
rawpmu-y += kmod/maps/ranges.o
rawpmu-y += kmod/maps/space.o
rawpmu-y += kmod/msr/allowlist.o
rawpmu-y += kmod/msr/hotplug.o
rawpmu-y += kmod/msr/ioctl.o
rawpmu-y += kmod/msr/msr.o
rawpmu-y += kmod/msr/rules.o
rawpmu-y += kmod/msr/saved.o
rawpmu-y += kmod/msr/write.o
rawpmu-y += kmod/queue/queue.o
rawpmu-y += kmod/queue/ring.o
rawpmu-y += kmod/task/attach.o
rawpmu-y += kmod/task/lifecycle.o
rawpmu-y += kmod/task/probes.o
rawpmu-y += kmod/task/sched.o
rawpmu-y += kmod/task/task_work.o
rawpmu-y += kmod/task/thread.o
rawpmu-y += kmod/trace/emulation.o
rawpmu-y += kmod/trace/record.o
rawpmu-y += kmod/trace/snapshot.o
rawpmu-y += kmod/trace/syscall.o
rawpmu-y += kmod/trace/trace.o
rawpmu-y += kmod/x86/insn.o
rawpmu-y += kmod/x86/lbr/amd.o
rawpmu-y += kmod/x86/lbr/architectural.o
rawpmu-y += kmod/x86/lbr/calls.o
rawpmu-y += kmod/x86/lbr/check.o
rawpmu-y += kmod/x86/lbr/detect.o
rawpmu-y += kmod/x86/lbr/fused.o
rawpmu-y += kmod/x86/lbr/legacy.o
rawpmu-y += kmod/x86/lbr/recorder.o
rawpmu-y += kmod/x86/lbr/stack.o
rawpmu-y += kmod/x86/lbr/trap.o
rawpmu-y += kmod/x86/msr/registers.o
rawpmu-y += kmod/x86/pmu/amd.o
rawpmu-y += kmod/x86/pmu/check.o
rawpmu-y += kmod/x86/pmu/constraints.o
rawpmu-y += kmod/x86/pmu/counter.o
rawpmu-y += kmod/x86/pmu/intel.o
rawpmu-y += kmod/x86/pmu/intel_models.o
rawpmu-y += kmod/x86/pmu/pmu.o
rawpmu-y += kmod/x86/pmu/rdpmc.o
rawpmu-y += kmod/x86/pmu/reservation.o
rawpmu-y += kmod/x86/pmu/schedule.o
rawpmu-y += kmod/x86/pmu/stray.o

ccflags-y += -I$(src)/uapi -I$(src)/kmod $(if $(WERROR),-Werror)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

include $(src)/kmod/compat/probes.mk

ifeq ($(CONFIG_KUNIT),y)
-include $(src)/kunit/Kbuild.inc
endif
