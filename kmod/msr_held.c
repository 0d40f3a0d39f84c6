// SPDX-License-Identifier: GPL-2.0
/* Remembering changed registers, and putting them back. */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "compat/syscore.h"
#include "context.h"
#include "msr_held.h"
#include "notice.h"

static DEFINE_PER_CPU(struct list_head, held_lists);
static enum cpuhp_state hotplug_state;

static struct rawpmu_held *find(u32 cpu, const struct rawpmu_register *reg)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, per_cpu_ptr(&held_lists, cpu), on_cpu) {
		if (held->reg.home == reg->home)
			return held;
	}
	return NULL;
}

static bool has_unit(const struct rawpmu_context *ctx, u32 cpu, u64 unit)
{
	const struct rawpmu_held *held;

	list_for_each_entry(held, per_cpu_ptr(&held_lists, cpu), on_cpu) {
		if (held->ctx == ctx && held->reg.unit == unit)
			return true;
	}
	return false;
}

int rawpmu_held_check_free(struct rawpmu_call *call, u32 cpu, const struct rawpmu_register *reg)
{
	char name[sizeof("MSR 0xffffffff")];
	unsigned int sibling;

	if (reg->unit)
		return has_unit(call->ctx, cpu, reg->unit) ? 0 :
		       rawpmu_refuse_taken(call, cpumask_of(cpu), reg->unit, false);

	/* Outside the PMU, the threads of a core often share a register. */
	for_each_cpu(sibling, topology_sibling_cpumask(cpu)) {
		const struct rawpmu_held *held = find(sibling, reg);

		if (!held || held->ctx == call->ctx)
			continue;
		snprintf(name, sizeof(name), "MSR %#x", reg->home);
		return rawpmu_refuse_held(call, name, sibling, held->ctx, "a raw write");
	}
	return 0;
}

static bool is_full(u32 cpu)
{
	const struct list_head *node;
	unsigned int count = 0;

	list_for_each(node, per_cpu_ptr(&held_lists, cpu))
		count++;
	return count >= RAWPMU_MSR_MAX_HELD;
}

int rawpmu_held_add(struct rawpmu_call *call, u32 cpu, const struct rawpmu_register *reg,
		    u64 original)
{
	int err = rawpmu_held_check_free(call, cpu, reg);
	struct rawpmu_held *held;

	if (err || find(cpu, reg))
		return err;
	if (is_full(cpu))
		return rawpmu_refuse(call, -ENOSPC, "CPU %u can hold no more than %u changed MSRs",
				     cpu, RAWPMU_MSR_MAX_HELD);

	held = kmalloc(sizeof(*held), GFP_KERNEL_ACCOUNT);
	if (!held)
		return -ENOMEM;
	*held = (struct rawpmu_held){
		.ctx = call->ctx,
		.cpu = cpu,
		.reg = *reg,
		.hold = { .cpus = cpumask_of(cpu), .owned = reg->unit, .purpose = "a raw write" },
		.original = original,
	};
	if (reg->unit && !has_unit(call->ctx, cpu, reg->unit))
		err = rawpmu_hold_take(call, &held->hold);
	if (err) {
		kfree(held);
		return err;
	}
	list_add_tail(&held->in_context, &call->ctx->held_msrs);
	list_add_tail(&held->on_cpu, per_cpu_ptr(&held_lists, cpu));
	return 0;
}

void rawpmu_held_written(u32 cpu, const struct rawpmu_register *reg, u32 address, u64 bits,
			 u64 value)
{
	struct rawpmu_held *held = find(cpu, reg);

	held->address = address;
	held->bits |= bits;
	held->value = value;
	held->written = true;
}

/* It has left its CPU's list. */
static void free_held(struct rawpmu_held *held)
{
	rawpmu_hold_drop(&held->hold);
	list_del(&held->in_context);
	kfree(held);
}

void rawpmu_held_forget_unwritten(struct rawpmu_context *ctx)
{
	struct rawpmu_held *held, *next;

	list_for_each_entry_safe(held, next, &ctx->held_msrs, in_context) {
		if (held->written)
			continue;
		list_del(&held->on_cpu);
		free_held(held);
	}
}

bool rawpmu_held_has_claim(const struct rawpmu_context *ctx)
{
	const struct rawpmu_held *held;

	list_for_each_entry(held, &ctx->held_msrs, in_context) {
		if (held->reg.claims)
			return true;
	}
	return false;
}

static void update(const struct rawpmu_register *reg, u64 bits, u64 value)
{
	if (rawpmu_register_update(reg, bits, value))
		pr_err_ratelimited("CPU %u does not take %#llx back into MSR %#x\n",
				   smp_processor_id(), value, reg->home);
}

void rawpmu_held_put_back(const struct rawpmu_register *reg, u64 bits, u64 original)
{
	update(reg, bits, original);
	rawpmu_register_clear_overflow(reg);
}

/*
 * Where the claim is only advisory, a register that no longer holds our value is
 * perf's now. The recorder is different: it turns itself off at a debug trap.
 */
static bool lost_to_perf(const struct rawpmu_held *held)
{
	u64 now;

	return rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY && held->reg.unit &&
	       held->reg.unit != RAWPMU_UNIT_RECORDER &&
	       !rawpmu_register_read(held->reg.home, &now) && (now ^ held->value) & held->bits;
}

/* Unlinked in the same step, so that no suspend can come between and bring the value back. */
static void restore_here(void *data)
{
	struct rawpmu_held *held = data;

	if (!lost_to_perf(held))
		rawpmu_held_put_back(&held->reg, held->bits, held->original);
	list_del(&held->on_cpu);
}

void rawpmu_held_restore(struct rawpmu_context *ctx)
{
	bool has_claim = rawpmu_held_has_claim(ctx);
	struct rawpmu_held *held, *older;

	lockdep_assert_held(&rawpmu_control_lock);
	if (list_empty(&ctx->held_msrs))
		return;

	/* Newest first, which is right for a register that CPUs share as well. */
	cpus_read_lock();
	list_for_each_entry_safe_reverse(held, older, &ctx->held_msrs, in_context) {
		/* An offline CPU was put back as it went. */
		if (smp_call_function_single(held->cpu, restore_here, held, true))
			list_del(&held->on_cpu);
		rawpmu_notice_register(RAWPMU_NOTICE_KIND_RESTORED, ctx, held->cpu, held->address,
				       held->value, held->original);
		rawpmu_notice_make_room();
		free_held(held);
	}
	cpus_read_unlock();
	if (has_claim)
		rawpmu_claim_drop(ctx);
}

/* A CPU goes offline or to sleep as we found it: it may or may not be reset. */
static void park(void)
{
	struct rawpmu_held *held;

	list_for_each_entry_reverse(held, this_cpu_ptr(&held_lists), on_cpu) {
		if (rawpmu_register_read(held->reg.home, &held->parked) || lost_to_perf(held))
			held->parked = held->value;
		rawpmu_held_put_back(&held->reg, held->bits, held->original);
	}
}

static void unpark(void)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&held_lists), on_cpu)
		update(&held->reg, held->bits, held->parked);
}

/* A sibling has been parked, perhaps with registers that this CPU shares. */
static void rewrite_shared(void *unused)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, this_cpu_ptr(&held_lists), on_cpu) {
		if (!held->reg.unit)
			update(&held->reg, held->bits, held->value);
	}
}

static int cpu_goes(unsigned int cpu)
{
	if (list_empty(per_cpu_ptr(&held_lists, cpu)))
		return 0;

	local_irq_disable();
	park();
	local_irq_enable();

	preempt_disable();
	smp_call_function_many(topology_sibling_cpumask(cpu), rewrite_shared, NULL, true);
	preempt_enable();
	return 0;
}

static int cpu_comes(unsigned int cpu)
{
	local_irq_disable();
	unpark();
	local_irq_enable();
	return 0;
}

/* The boot CPU sleeps without going offline. */
static int boot_cpu_sleeps(RAWPMU_SYSCORE_ARGS)
{
	park();
	return 0;
}

static void boot_cpu_wakes(RAWPMU_SYSCORE_ARGS)
{
	unpark();
}

RAWPMU_DEFINE_SYSCORE(boot_cpu_sleep, boot_cpu_sleeps, boot_cpu_wakes);

int __init rawpmu_held_init(void)
{
	int cpu, state;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&held_lists, cpu));
	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "rawpmu/msr:online", cpu_comes,
					  cpu_goes);
	if (state < 0)
		return state;
	hotplug_state = state;
	register_syscore(&boot_cpu_sleep);
	return 0;
}

void rawpmu_held_exit(void)
{
	unregister_syscore(&boot_cpu_sleep);
	cpuhp_remove_state_nocalls(hotplug_state);
}
