// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. docs/architecture.md has a map of the folders. */
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "api/device.h"
#include "api/netlink/netlink.h"
#include "arch.h"
#include "claim/claim.h"
#include "count/cpu.h"
#include "maps/space.h"
#include "msr/msr.h"
#include "queue/mount.h"
#include "task/thread.h"

static int __init rawpmu_init(void)
{
	int err;

	err = rawpmu_control_init();
	if (err)
		return err;
	err = rawpmu_claim_init();
	if (err)
		goto exit_control;
	err = rawpmu_threads_init();
	if (err)
		goto exit_claim;
	err = rawpmu_arch_recorder_init();
	if (err)
		goto exit_threads;
	err = rawpmu_arch_counters_init();
	if (err)
		goto exit_recorder;
	err = rawpmu_count_init();
	if (err)
		goto exit_counters;
	err = RAWPMU_HAS_MSRS ? rawpmu_msr_init() : 0;
	if (err)
		goto exit_count;

	/* The device comes last: once it can be opened, loading must not fail. */
	err = rawpmu_netlink_init();
	if (err)
		goto exit_msr;
	err = rawpmu_device_init();
	if (err)
		goto exit_netlink;
	return 0;

exit_netlink:
	rawpmu_netlink_exit();
exit_msr:
	if (RAWPMU_HAS_MSRS)
		rawpmu_msr_exit();
exit_count:
	rawpmu_count_exit();
exit_counters:
	rawpmu_arch_counters_exit();
exit_recorder:
	rawpmu_arch_recorder_exit();
exit_threads:
	rawpmu_threads_exit();
exit_claim:
	rawpmu_claim_exit();
exit_control:
	rawpmu_control_exit();
	return err;
}

static void __exit rawpmu_exit(void)
{
	rawpmu_device_exit();
	/* Before netlink, which sends a notice for each kept write that this undoes. */
	if (RAWPMU_HAS_MSRS)
		rawpmu_msr_exit();
	rawpmu_netlink_exit();
	rawpmu_count_exit();
	rawpmu_arch_counters_exit();

	/* The last task work has dropped its pin, but may not have left our text. */
	synchronize_rcu_tasks();
	rcu_barrier();
	rawpmu_spaces_exit();
	rawpmu_arch_recorder_exit();
	rawpmu_threads_exit();
	rawpmu_claim_exit();
	rawpmu_control_exit();
	rawpmu_mounts_exit();
}

module_init(rawpmu_init);
module_exit(rawpmu_exit);

MODULE_DESCRIPTION("Direct, exact access to the performance hardware");
MODULE_LICENSE("GPL");
MODULE_VERSION(RAWPMU_VERSION);
