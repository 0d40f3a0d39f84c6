// SPDX-License-Identifier: GPL-2.0
/* Remembering changed registers, and putting them back. */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "core/context.h"
#include "core/notice.h"
#include "saved.h"

DEFINE_PER_CPU(struct list_head, rawpmu_held_lists);

struct rawpmu_held *rawpmu_held_find(u32 cpu, u32 home)
{
	struct rawpmu_held *held;

	list_for_each_entry(held, per_cpu_ptr(&rawpmu_held_lists, cpu), on_cpu) {
		if (held->reg.home == home)
			return held;
	}
	return NULL;
}

static bool has_unit(const struct rawpmu_context *ctx, u32 cpu, u64 unit)
{
	const struct rawpmu_held *held;

	list_for_each_entry(held, per_cpu_ptr(&rawpmu_held_lists, cpu), on_cpu) {
		if (held->ctx == ctx && held->reg.unit == unit)
			return true;
	}
	return false;
}

int rawpmu_held_check_free(struct rawpmu_call *call, u32 cpu, const struct rawpmu_register *reg)
{
	char name[sizeof("MSR 0xffffffff")];
	unsigned int sharer;

	if (reg->unit)
		return has_unit(call->ctx, cpu, reg->unit) ? 0 :
		       rawpmu_refuse_taken(call, cpumask_of(cpu), reg->unit, false);

	for_each_possible_cpu(sharer) {
		const struct rawpmu_held *held;

		/* Linux forgets what an offline CPU shares. */
		if (cpu_online(sharer) && !rawpmu_register_may_share(reg, cpu, sharer))
			continue;
		held = rawpmu_held_find(sharer, reg->home);
		if (!held || held->ctx == call->ctx)
			continue;
		snprintf(name, sizeof(name), "MSR %#x", reg->home);
		return rawpmu_refuse_held(call, name, sharer, held->ctx, "a raw write");
	}
	return 0;
}

static bool is_full(u32 cpu)
{
	const struct list_head *node;
	unsigned int count = 0;

	list_for_each(node, per_cpu_ptr(&rawpmu_held_lists, cpu))
		count++;
	return count >= RAWPMU_MSR_MAX_HELD;
}

/* The kernel may have changed those bits since the first write, that no write has touched. */
static void refresh_original(struct rawpmu_held *held, u64 now)
{
	u64 touched = held->bits;
	unsigned int sharer;

	for_each_online_cpu(sharer) {
		const struct rawpmu_held *other;

		if (held->reg.unit || !rawpmu_register_may_share(&held->reg, held->cpu, sharer))
			continue;
		other = rawpmu_held_find(sharer, held->reg.home);
		touched |= other ? other->bits : 0;
	}
	held->original = (held->original & touched) | (now & ~touched);
}

int rawpmu_held_add(struct rawpmu_call *call, u32 cpu, const struct rawpmu_register *reg,
		    u64 original)
{
	struct rawpmu_held *held = rawpmu_held_find(cpu, reg->home);
	int err = rawpmu_held_check_free(call, cpu, reg);

	if (err)
		return err;
	if (held) {
		refresh_original(held, original);
		return 0;
	}
	if (is_full(cpu))
		return rawpmu_refuse(call, -ENOSPC, "CPU %u can hold no more than %u changed MSRs",
				     cpu, RAWPMU_MSR_MAX_HELD);

	held = kmalloc(sizeof(*held), GFP_KERNEL);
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
	list_add_tail(&held->on_cpu, per_cpu_ptr(&rawpmu_held_lists, cpu));
	return 0;
}

void rawpmu_held_written(u32 cpu, const struct rawpmu_register *reg, u32 address, u64 bits,
			 u64 value)
{
	struct rawpmu_held *held = rawpmu_held_find(cpu, reg->home);
	static u64 last_stamp;

	held->stamp = ++last_stamp;
	held->address = address;
	held->reg.is_command |= reg->is_command;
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

/* What a counter or an LBR entry holds is no setting: it may have run in the meantime. */
static bool setting_differs(const struct rawpmu_register *reg, u64 bits, u64 value, u64 *now)
{
	return rawpmu_register_differs(reg, bits, value, now) && !reg->control;
}

bool rawpmu_held_update(const struct rawpmu_register *reg, u64 bits, u64 value)
{
	u64 now;

	if (!rawpmu_register_update(reg, bits, value) && !setting_differs(reg, bits, value, &now))
		return true;
	pr_err_ratelimited("CPU %u does not take %#llx back into MSR %#x\n", smp_processor_id(),
			   value, reg->home);
	return false;
}

bool rawpmu_held_put_back(const struct rawpmu_register *reg, u64 bits, u64 original)
{
	bool taken = rawpmu_held_update(reg, bits, original);

	rawpmu_register_clear_overflow(reg);
	return taken;
}

struct inspection {
	const struct rawpmu_held *held;
	struct rawpmu_held_state state;
};

static void inspect_here(void *data)
{
	struct inspection *inspection = data;
	const struct rawpmu_held *held = inspection->held;

	inspection->state.overwritten = setting_differs(&held->reg, held->bits, held->value,
							&inspection->state.value);
}

struct rawpmu_held_state rawpmu_held_state(const struct rawpmu_held *held)
{
	struct inspection inspection = { held };

	cpus_read_lock();
	if (smp_call_function_single(held->cpu, inspect_here, &inspection, true))
		inspection.state = (struct rawpmu_held_state){ held->parked, .offline = true };
	cpus_read_unlock();
	return inspection.state;
}

static bool has_changed(const struct rawpmu_held *held)
{
	u64 now;

	return !rawpmu_register_read(held->reg.home, &now) && (now ^ held->value) & held->bits;
}

/* A counter changes by itself, so what tells is who started it. */
static bool started_by_another(const struct rawpmu_held *counter)
{
	const struct rawpmu_held *control = rawpmu_held_find(counter->cpu, counter->reg.control);
	u64 now;

	if (rawpmu_register_read(counter->reg.control, &now) || !(now & counter->reg.enables))
		return false;
	return !control || has_changed(control);
}

/* The recorder is left out: it turns itself off at a debug trap. */
bool rawpmu_held_lost(const struct rawpmu_held *held)
{
	if (!(rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY) || !held->reg.unit ||
	    held->reg.unit == RAWPMU_UNIT_RECORDER)
		return false;
	return held->reg.control ? started_by_another(held) : has_changed(held);
}

struct restoration {
	struct rawpmu_held *held;
	u64 after;
	bool stuck;
};

/* Unlinked in the same step, so that no suspend can come between and bring the value back. */
static void restore_here(void *data)
{
	struct restoration *restoration = data;
	struct rawpmu_held *held = restoration->held;

	if (!rawpmu_held_lost(held))
		restoration->stuck = !rawpmu_held_put_back(&held->reg, held->bits, held->original);
	rawpmu_register_read(held->reg.home, &restoration->after);
	list_del(&held->on_cpu);
}

static int restore_one(struct rawpmu_call *call, struct rawpmu_held *held)
{
	struct restoration restoration = { held, held->original };

	/* An offline CPU was put back as it went. */
	if (smp_call_function_single(held->cpu, restore_here, &restoration, true))
		list_del(&held->on_cpu);
	rawpmu_notice_register(RAWPMU_NOTICE_KIND_RESTORED, held->ctx, held->cpu, held->address,
			       held->value, restoration.after);
	rawpmu_notice_make_room();
	if (!restoration.stuck || !call)
		return 0;
	return rawpmu_refuse(call, -EIO,
			     "CPU %u did not take the original %#llx back into MSR %#x, which holds %#llx",
			     held->cpu, held->original, held->address, restoration.after);
}

int rawpmu_held_restore_for(struct rawpmu_call *call, struct rawpmu_context *ctx)
{
	bool has_claim = rawpmu_held_has_claim(ctx);
	struct rawpmu_held *held, *older;
	int err = 0;

	lockdep_assert_held(&rawpmu_control_lock);
	if (list_empty(&ctx->held_msrs))
		return 0;

	/* Newest first, which is right for a register that CPUs share as well. */
	cpus_read_lock();
	list_for_each_entry_safe_reverse(held, older, &ctx->held_msrs, in_context) {
		err = restore_one(call, held) ?: err;
		free_held(held);
	}
	cpus_read_unlock();
	if (has_claim)
		rawpmu_claim_drop(ctx);
	return err;
}

void __init rawpmu_held_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&rawpmu_held_lists, cpu));
}
