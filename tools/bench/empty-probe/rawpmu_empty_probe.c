// SPDX-License-Identifier: GPL-2.0
/* The benchmark's floor: what any probe on syscall entry and exit costs. */
#include <linux/module.h>
#include <linux/tracepoint.h>

static struct tracepoint *entering, *leaving;

static void do_nothing(void *data, struct pt_regs *regs, long value)
{
}

static void match(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sys_enter"))
		entering = tracepoint;
	else if (!strcmp(tracepoint->name, "sys_exit"))
		leaving = tracepoint;
}

static int __init hook(void)
{
	int err;

	for_each_kernel_tracepoint(match, NULL);
	if (!entering || !leaving)
		return -ENOENT;
	err = tracepoint_probe_register(entering, do_nothing, NULL);
	if (err)
		return err;
	err = tracepoint_probe_register(leaving, do_nothing, NULL);
	if (err) {
		tracepoint_probe_unregister(entering, do_nothing, NULL);
		tracepoint_synchronize_unregister();
	}
	return err;
}
module_init(hook);

static void __exit unhook(void)
{
	tracepoint_probe_unregister(leaving, do_nothing, NULL);
	tracepoint_probe_unregister(entering, do_nothing, NULL);
	tracepoint_synchronize_unregister();
}
module_exit(unhook);

MODULE_DESCRIPTION("Empty syscall probes, for rawpmu's benchmark");
MODULE_LICENSE("GPL");
