// SPDX-License-Identifier: GPL-2.0
/* Remembering changed registers, and putting them back. */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "claim/claim.h"
#include "core/notice.h"
#include "saved.h"

DEFINE_PER_CPU(struct list_head, rawpmu_saved_msrs);

struct rawpmu_saved_msr *rawpmu_saved_find(u32 cpu, u32 canonical)
{
	struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, per_cpu_ptr(&rawpmu_saved_msrs, cpu), on_cpu) {
		if (saved->reg.canonical == canonical)
			return saved;
	}
	return NULL;
}

static bool has_unit(const struct rawpmu_context *ctx, u32 cpu, u64 unit)
{
	const struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, per_cpu_ptr(&rawpmu_saved_msrs, cpu), on_cpu) {
		if (saved->ctx == ctx && saved->reg.unit == unit)
			return true;
	}
	return false;
}

int rawpmu_saved_check_free(struct rawpmu_request *req, u32 cpu, const struct rawpmu_register *reg)
{
	char name[sizeof("MSR 0xffffffff")];
	unsigned int sharer;

	if (reg->unit)
		return has_unit(req->ctx, cpu, reg->unit) ? 0 :
		       rawpmu_refuse_locked(req, cpumask_of(cpu), reg->unit, false);

	for_each_possible_cpu(sharer) {
		const struct rawpmu_saved_msr *saved;

		/* Linux forgets what an offline CPU shares. */
		if (cpu_online(sharer) && !rawpmu_arch_msr_may_share(reg, cpu, sharer))
			continue;
		saved = rawpmu_saved_find(sharer, reg->canonical);
		if (!saved || saved->ctx == req->ctx)
			continue;
		snprintf(name, sizeof(name), "MSR %#x", reg->canonical);
		return rawpmu_refuse_in_use(req, name, sharer, saved->ctx, "a raw write");
	}
	return 0;
}

/* Groups have their own share, so that they cannot use up root's. */
static bool is_full(u32 cpu, bool by_member)
{
	const struct rawpmu_saved_msr *saved;
	unsigned int count = 0;

	list_for_each_entry(saved, per_cpu_ptr(&rawpmu_saved_msrs, cpu), on_cpu)
		count += saved->by_member == by_member;
	return count >= RAWPMU_MSR_MAX_HELD;
}

/* Since the first write, the kernel may have changed the bits that no write has touched. */
static void refresh_original(struct rawpmu_saved_msr *saved, u64 now)
{
	u64 touched = saved->bits;
	unsigned int sharer;

	for_each_online_cpu(sharer) {
		const struct rawpmu_saved_msr *other;

		if (saved->reg.unit || !rawpmu_arch_msr_may_share(&saved->reg, saved->cpu, sharer))
			continue;
		other = rawpmu_saved_find(sharer, saved->reg.canonical);
		touched |= other ? other->bits : 0;
	}
	saved->original = (saved->original & touched) | (now & ~touched);
}

int rawpmu_saved_add(struct rawpmu_request *req, u32 cpu, const struct rawpmu_register *reg,
		     u64 original, bool by_member)
{
	struct rawpmu_saved_msr *saved = rawpmu_saved_find(cpu, reg->canonical);
	int err = rawpmu_saved_check_free(req, cpu, reg);

	if (err)
		return err;
	if (saved) {
		refresh_original(saved, original);
		return 0;
	}
	if (is_full(cpu, by_member))
		return rawpmu_refuse(req, -ENOSPC, "CPU %u can hold no more than %u changed MSRs",
				     cpu, RAWPMU_MSR_MAX_HELD);

	saved = kmalloc(sizeof(*saved), GFP_KERNEL);
	if (!saved)
		return -ENOMEM;
	*saved = (struct rawpmu_saved_msr){
		.ctx = req->ctx,
		.cpu = cpu,
		.reg = *reg,
		.reg_lock = {
			.cpus = cpumask_of(cpu),
			.owned = reg->unit,
			.purpose = "a raw write",
		},
		.by_member = by_member,
		.original = original,
	};
	if (reg->unit && !has_unit(req->ctx, cpu, reg->unit))
		err = rawpmu_reg_lock(req, &saved->reg_lock);
	if (err) {
		kfree(saved);
		return err;
	}
	list_add_tail(&saved->in_context, &req->ctx->saved_msrs);
	list_add_tail(&saved->on_cpu, per_cpu_ptr(&rawpmu_saved_msrs, cpu));
	return 0;
}

void rawpmu_saved_written(u32 cpu, const struct rawpmu_register *reg, u32 address, u64 bits,
			  u64 value, bool by_member)
{
	struct rawpmu_saved_msr *saved = rawpmu_saved_find(cpu, reg->canonical);
	static u64 last_stamp;

	/* It looked like the setting of a lock bit, until another CPU had set that. */
	if (!saved)
		return;
	saved->stamp = ++last_stamp;
	saved->by_member = by_member;
	saved->aliased |= saved->written && saved->address != address;
	saved->address = address;
	saved->reg.no_read_back |= reg->no_read_back;
	saved->bits |= bits & ~reg->locks;
	saved->value = value;
	saved->written = true;
}

/* The caller has taken it off its CPU's list. */
static void free_saved(struct rawpmu_saved_msr *saved)
{
	rawpmu_reg_unlock(&saved->reg_lock);
	list_del(&saved->in_context);
	kfree(saved);
}

void rawpmu_saved_forget_unwritten(struct rawpmu_context *ctx)
{
	struct rawpmu_saved_msr *saved, *next;

	list_for_each_entry_safe(saved, next, &ctx->saved_msrs, in_context) {
		if (saved->written)
			continue;
		list_del(&saved->on_cpu);
		free_saved(saved);
	}
}

bool rawpmu_saved_has_privileged(const struct rawpmu_context *ctx)
{
	const struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, &ctx->saved_msrs, in_context) {
		if (!saved->by_member)
			return true;
	}
	return false;
}

bool rawpmu_saved_has_claim(const struct rawpmu_context *ctx)
{
	const struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, &ctx->saved_msrs, in_context) {
		if (saved->reg.claims)
			return true;
	}
	return false;
}

static bool is_running(const struct rawpmu_register *reg, u64 last_read)
{
	u64 value;

	if (reg->control)
		return !rawpmu_arch_msr_read(reg->control, &value) && value & reg->enables;

	/* For a register that we do not know, such as a clock, only a second reading tells. */
	return !rawpmu_arch_msr_read(reg->canonical, &value) && value != last_read;
}

bool rawpmu_register_differs(const struct rawpmu_register *reg, u64 bits, u64 value, u64 *now)
{
	if (rawpmu_arch_msr_read(reg->canonical, now)) {
		*now = value;
		return false;
	}
	return (*now ^ value) & bits && !reg->is_command && !reg->no_read_back &&
	       !is_running(reg, *now);
}

/* A counter or a recorder's entry is not a setting: it may have run in the meantime. */
static bool setting_differs(const struct rawpmu_register *reg, u64 bits, u64 value, u64 *now)
{
	return rawpmu_register_differs(reg, bits, value, now) && !reg->control;
}

bool rawpmu_saved_update(const struct rawpmu_register *reg, u64 bits, u64 value)
{
	u64 now;

	if (reg->is_command)
		return true;

	/* The other bits may be the kernel's. */
	if (!rawpmu_arch_msr_read(reg->canonical, &now) &&
	    !rawpmu_arch_msr_write(reg->canonical, (now & ~bits) | (value & bits)) &&
	    !setting_differs(reg, bits, value, &now))
		return true;
	pr_err_ratelimited("CPU %u does not take %#llx back into MSR %#x\n", smp_processor_id(),
			   value, reg->canonical);
	return false;
}

bool rawpmu_saved_put_back(const struct rawpmu_register *reg, u64 bits, u64 original)
{
	bool taken = rawpmu_saved_update(reg, bits, original);

	rawpmu_arch_msr_clear_overflow(reg);
	return taken;
}

struct inspection {
	const struct rawpmu_saved_msr *saved;
	struct rawpmu_saved_state state;
};

static void inspect_here(void *data)
{
	struct inspection *inspection = data;
	const struct rawpmu_saved_msr *saved = inspection->saved;

	inspection->state.overwritten = setting_differs(&saved->reg, saved->bits, saved->value,
							&inspection->state.value);
}

struct rawpmu_saved_state rawpmu_saved_state(const struct rawpmu_saved_msr *saved)
{
	struct inspection inspection = { saved };

	cpus_read_lock();
	if (smp_call_function_single(saved->cpu, inspect_here, &inspection, true))
		inspection.state = (struct rawpmu_saved_state){ saved->last_seen, .offline = true };
	cpus_read_unlock();
	return inspection.state;
}

static bool has_changed(const struct rawpmu_saved_msr *saved)
{
	u64 now;

	return !rawpmu_arch_msr_read(saved->reg.canonical, &now) &&
	       (now ^ saved->value) & saved->bits;
}

/* A counter changes by itself, so look at who started it instead. */
static bool started_by_another(const struct rawpmu_saved_msr *counter)
{
	const struct rawpmu_saved_msr *control = rawpmu_saved_find(counter->cpu,
								   counter->reg.control);
	u64 now;

	if (rawpmu_arch_msr_read(counter->reg.control, &now) || !(now & counter->reg.enables))
		return false;
	return !control || has_changed(control);
}

/* The recorder is left out: it turns itself off at a debug trap. */
bool rawpmu_saved_taken_by_perf(const struct rawpmu_saved_msr *saved)
{
	if (!(rawpmu_claim_state() & RAWPMU_CLAIM_STATE_ADVISORY) || !saved->reg.unit ||
	    saved->reg.unit == RAWPMU_UNIT_RECORDER)
		return false;
	return saved->reg.control ? started_by_another(saved) : has_changed(saved);
}

struct restoration {
	struct rawpmu_saved_msr *saved;
	u64 after;
	bool stuck;
};

/* Unlinked in the same step, so that no suspend can come between and bring the value back. */
static void restore_here(void *data)
{
	struct restoration *restoration = data;
	struct rawpmu_saved_msr *saved = restoration->saved;

	if (!rawpmu_saved_taken_by_perf(saved))
		restoration->stuck = !rawpmu_saved_put_back(&saved->reg, saved->bits,
							    saved->original);
	rawpmu_arch_msr_read(saved->reg.canonical, &restoration->after);
	list_del(&saved->on_cpu);
}

static int restore_one(struct rawpmu_request *req, struct rawpmu_saved_msr *saved)
{
	struct restoration restoration = { saved, saved->original };

	/* An offline CPU was put back as it went. */
	if (smp_call_function_single(saved->cpu, restore_here, &restoration, true))
		list_del(&saved->on_cpu);
	rawpmu_notice_register(RAWPMU_NOTICE_KIND_RESTORED, saved->ctx, saved->cpu, saved->address,
			       saved->value, restoration.after);
	rawpmu_notice_make_room();
	if (!restoration.stuck || !req)
		return 0;
	return rawpmu_refuse(req, -EIO,
			     "CPU %u did not take the original %#llx back into MSR %#x, which holds %#llx",
			     saved->cpu, saved->original, saved->address, restoration.after);
}

int rawpmu_saved_restore(struct rawpmu_request *req, struct rawpmu_context *ctx)
{
	bool has_claim = rawpmu_saved_has_claim(ctx);
	struct rawpmu_saved_msr *saved, *older;
	int err = 0;

	lockdep_assert_held(&rawpmu_control_lock);
	if (list_empty(&ctx->saved_msrs))
		return 0;

	/* Newest first, which is right for a register that CPUs share as well. */
	cpus_read_lock();
	list_for_each_entry_safe_reverse(saved, older, &ctx->saved_msrs, in_context) {
		err = restore_one(req, saved) ?: err;
		free_saved(saved);
	}
	cpus_read_unlock();
	if (has_claim)
		rawpmu_claim_drop(ctx);
	return err;
}

void __init rawpmu_saved_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&rawpmu_saved_msrs, cpu));
}
