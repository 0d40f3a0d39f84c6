# SPDX-License-Identifier: GPL-2.0

obj-m += rawpmu.o

rawpmu-y := $(addprefix kmod/, main.o device.o netlink.o call.o context.o account.o)
rawpmu-y += $(addprefix kmod/, control.o reply.o)
rawpmu-y += $(addprefix kmod/, thread.o attach.o probes.o sched.o lifecycle.o work.o)
rawpmu-y += $(addprefix kmod/, trace.o record.o syscall.o snapshot.o history.o uprobe.o)
rawpmu-y += $(addprefix kmod/, claim.o claim_hold.o claim_perf.o watchdog.o x86/reservation.o)
rawpmu-y += $(addprefix kmod/, notice.o netlink_socket.o netlink_msr.o)
rawpmu-y += $(addprefix kmod/, msr.o msr_write.o msr_held.o msr_ioctl.o x86/registers.o)
rawpmu-y += $(addprefix kmod/, msr_allowlist.o msr_rules.o msr_park.o)
rawpmu-y += $(addprefix kmod/, queue.o ring.o maps.o mapped_file.o)
rawpmu-y += $(addprefix kmod/, space.o map_change.o ranges.o)
rawpmu-y += $(addprefix kmod/x86/, recorder.o recorder_detect.o debug_trap.o)
rawpmu-y += $(addprefix kmod/x86/, lbr_check.o lbr_stack.o lbr_legacy.o lbr_arch.o lbr_amd.o)
rawpmu-y += $(addprefix kmod/x86/, lbr_calls.o lbr_fused.o insn.o)
rawpmu-y += $(addprefix kmod/x86/, pmu.o pmu_intel.o pmu_intel_models.o pmu_amd.o)
rawpmu-y += $(addprefix kmod/, count.o count_cpu.o count_place.o count_thread.o count_ioctl.o)
rawpmu-y += $(addprefix kmod/, netlink_count.o x86/counter.o x86/counter_check.o x86/rdpmc.o)
rawpmu-y += $(addprefix kmod/x86/, counter_demand.o counter_plan.o)
rawpmu-y += $(addprefix kmod/, count_reset.o x86/counter_stray.o)

ccflags-y += -I$(src)/uapi -I$(src)/kmod $(if $(WERROR),-Werror)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

include $(src)/kmod/compat/probes.mk

ifeq ($(CONFIG_KUNIT),y)
-include $(src)/kunit/Kbuild.inc
endif
