# SPDX-License-Identifier: GPL-2.0
# Distributions backport freely, so ask the kernel's own files, not its version.

# Cleaning reads no configuration, and must work on any kernel.
lack := $(if $(CONFIG_MODULES),$(shell sh $(src)/kmod/compat/check-kernel \
	$(abspath $(objtree)) $(abspath $(srctree))))
$(if $(lack),$(error $(lack)))

exports = $(shell grep -qsw '$(1)' $(objtree)/Module.symvers && echo y)
declares = $(shell grep -qsw '$(2)' $(srctree)/$(1) && echo y)

ccflags-$(call exports,task_work_add) += -DHAVE_TASK_WORK_ADD
ccflags-$(call declares,include/linux/mm.h,vm_flags_set) += -DHAVE_VM_FLAGS_SET
ccflags-$(call declares,include/linux/fs.h,file_user_path) += -DHAVE_FILE_USER_PATH
ccflags-$(call declares,include/linux/fs.h,inode_get_mtime) += -DHAVE_INODE_GET_MTIME
ccflags-$(call declares,include/trace/events/sched.h,group_dead) += -DHAVE_EXIT_GROUP_DEAD
ccflags-$(call declares,include/trace/events/task.h,u64 clone_flags) += -DHAVE_U64_CLONE_FLAGS
ccflags-$(call declares,include/linux/device/class.h,devnode..const) += -DHAVE_CONST_DEVNODE
ccflags-$(call exports,register_syscore) += -DHAVE_REGISTER_SYSCORE
ccflags-$(call declares,include/linux/hrtimer.h,hrtimer_setup) += -DHAVE_HRTIMER_SETUP
ccflags-$(call declares,include/linux/sched.h,task_exec_state) += -DHAVE_EXEC_STATE
