// SPDX-License-Identifier: GPL-2.0
/* Taking the PMU from perf and the watchdog, and giving it back. */
#include <linux/delay.h>
#include <linux/file.h>

#include "arch.h"
#include "claim.h"
#include "core/notice.h"
#include "perf.h"
#include "watchdog.h"

#define RESUME_TRIES	10
#define RESUME_NAP_MS	100

/**
 * struct claim - the one claim, which contexts share
 * @contexts: how many have it
 * @watchdog: its sysctl, or NULL. Opened at load, since mounting takes locks that users can hold.
 * @paused_by: the id of the context that paused the watchdog, or 0
 * @perf_tried: @advisory is known. It never changes.
 * @advisory: perf takes no notice of the reservation
 */
static struct claim {
	unsigned int contexts;
	struct file *watchdog;
	u64 paused_by;
	bool perf_tried;
	bool advisory;
} claim;

/* Only after the reservation is released, or its start would fail silently. */
static void restart_watchdog(const struct rawpmu_context *ctx)
{
	int tries = RESUME_TRIES, err;

	/* If someone turned it on during the claim, it says that it is on, but is not running. */
	if (!claim.watchdog || (!claim.paused_by && rawpmu_watchdog_is_on(claim.watchdog) <= 0))
		return;

	while ((err = rawpmu_watchdog_start(claim.watchdog)) == -ENOMEM && --tries)
		msleep(RESUME_NAP_MS);
	if (err)
		pr_err("cannot resume the NMI watchdog (%d): set kernel.nmi_watchdog=1\n", err);
	else
		rawpmu_notice(RAWPMU_NOTICE_KIND_WATCHDOG_RESUMED, ctx, -1);
	claim.paused_by = 0;
}

/* Does nothing if it is off. */
static int pause_watchdog(struct rawpmu_request *req)
{
	int on = claim.watchdog ? rawpmu_watchdog_is_on(claim.watchdog) : 0;
	int err;

	if (on <= 0)
		return on;
	if (!rawpmu_capable(req, CAP_SYS_ADMIN))
		return rawpmu_refuse(req, -EPERM,
				     "the NMI watchdog holds the PMU, and pausing it needs CAP_SYS_ADMIN: run as root, or set kernel.nmi_watchdog=0");
	err = rawpmu_watchdog_stop(claim.watchdog);
	if (err)
		return rawpmu_refuse(req, err,
				     "cannot pause the NMI watchdog: set kernel.nmi_watchdog=0");

	claim.paused_by = req->ctx->id;
	pr_info_once("pausing the NMI watchdog whenever the PMU is claimed\n");
	rawpmu_notice(RAWPMU_NOTICE_KIND_WATCHDOG_PAUSED, req->ctx, -1);
	return 0;
}

/* perf's users come first, so that a claim that must fail leaves the watchdog alone. */
static int clear_the_way(struct rawpmu_request *req)
{
	return rawpmu_perf_refuse_owners(req) ?: pause_watchdog(req);
}

static int reserve_from_perf(struct rawpmu_request *req)
{
	int err = clear_the_way(req);

	if (err || rawpmu_arch_reserve_pmu())
		return err;
	return rawpmu_perf_refuse_owners(req) ?:
	       rawpmu_refuse(req, -EBUSY,
			     "the kernel holds the PMU, as it does for a KVM guest, or for a perf event that has outlived its creator");
}

static int try_perf(void)
{
	int ignores;

	if (claim.perf_tried || RAWPMU_PERF_WAITS)
		return 0;
	ignores = rawpmu_perf_ignores_reservation();
	if (ignores < 0)
		return ignores;
	claim.advisory = ignores;
	claim.perf_tried = true;
	return 0;
}

static int refuse_if_advisory(struct rawpmu_request *req)
{
	if (!claim.advisory)
		return 0;
	return rawpmu_refuse(req, -EOPNOTSUPP,
			     "on this CPU perf ignores the kernel's reservation of the PMU, so rawpmu cannot promise to keep it from the branch recorder");
}

static int reserve(struct rawpmu_request *req, bool binding)
{
	/* A reservation that would push perf's events aside is not tried until they are gone. */
	int err = !RAWPMU_PERF_WAITS && rawpmu_arch_reserve_pmu() ? 0 : reserve_from_perf(req);

	if (err)
		return err;
	err = try_perf() ?: binding ? refuse_if_advisory(req) : 0;

	/* Where perf ignores the reservation, getting it says nothing about who is counting. */
	if (!err && claim.advisory)
		err = clear_the_way(req);
	if (err)
		rawpmu_arch_release_pmu();
	return err;
}

static int begin(struct rawpmu_request *req, bool binding)
{
	int err = reserve(req, binding);

	if (err && claim.paused_by)
		restart_watchdog(req->ctx);
	return err;
}

static int take(struct rawpmu_request *req, bool binding)
{
	struct rawpmu_context *ctx = req->ctx;
	int err = rawpmu_require(req, CAP_PERFMON, "claiming the PMU");

	lockdep_assert_held(&rawpmu_control_lock);
	if (!err && binding)
		err = refuse_if_advisory(req);
	if (!err && !claim.contexts)
		err = begin(req, binding);
	else if (!err && claim.advisory && !ctx->claims)
		err = rawpmu_perf_refuse_owners(req);
	if (err || ctx->claims++)
		return err;

	claim.contexts++;
	rawpmu_notice(RAWPMU_NOTICE_KIND_CLAIMED, ctx, -1);
	return 0;
}

int rawpmu_claim_take(struct rawpmu_request *req)
{
	return take(req, false);
}

int rawpmu_claim_take_binding(struct rawpmu_request *req)
{
	return take(req, true);
}

void rawpmu_claim_drop(struct rawpmu_context *ctx)
{
	lockdep_assert_held(&rawpmu_control_lock);
	if (WARN_ON_ONCE(!ctx->claims) || --ctx->claims)
		return;

	rawpmu_notice(RAWPMU_NOTICE_KIND_RELEASED, ctx, -1);
	if (--claim.contexts)
		return;
	rawpmu_arch_release_pmu();
	restart_watchdog(ctx);
}

u32 rawpmu_claim_state(void)
{
	if (!claim.contexts)
		return 0;
	return RAWPMU_CLAIM_STATE_HELD | (claim.advisory ? RAWPMU_CLAIM_STATE_ADVISORY : 0) |
	       (claim.paused_by ? RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED : 0);
}

u32 rawpmu_claim_state_of(const struct rawpmu_context *ctx)
{
	u32 state = ctx->claims ? rawpmu_claim_state() : 0;

	return claim.paused_by == ctx->id ? state : state & ~RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED;
}

static int serve_claim(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_claim_request *args = arg;
	struct rawpmu_context *ctx = req->ctx;
	int err = 0;

	if (args->flags & RAWPMU_CLAIM_TAKE && !ctx->asked_for_claim) {
		err = rawpmu_claim_take(req);
		ctx->asked_for_claim = !err;
	}
	args->state = rawpmu_claim_state_of(ctx);
	return err;
}

int rawpmu_claim_request(struct rawpmu_request *req, struct rawpmu_claim_request *args)
{
	if (args->flags & ~RAWPMU_CLAIM_TAKE || args->reserved)
		return rawpmu_refuse(req, -EINVAL, "unknown claim flags, or a reserved field");
	return rawpmu_control(req, serve_claim, args);
}

void rawpmu_claim_close(struct rawpmu_context *ctx)
{
	if (ctx->asked_for_claim)
		rawpmu_claim_drop(ctx);
	WARN_ON_ONCE(ctx->claims);
}

int __init rawpmu_claim_init(void)
{
	/* The other kinds of watchdog use no counter. */
	if (IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF))
		claim.watchdog = rawpmu_watchdog_open();
	return PTR_ERR_OR_ZERO(claim.watchdog);
}

void rawpmu_claim_exit(void)
{
	if (claim.watchdog)
		fput(claim.watchdog);
}
