// SPDX-License-Identifier: GPL-2.0
/* Raw MSRs over netlink. */
#include <linux/cred.h>

#include "family.h"
#include "generated.h"
#include "msr/msr.h"
#include "msr/saved.h"
#include "socket.h"

#define for_each_attr(attr, info, rest) nlmsg_for_each_attr(attr, (info)->nlhdr, GENL_HDRLEN, rest)

static u32 flags_of(const struct genl_info *info)
{
	return info->attrs[RAWPMU_A_MSR_KEEP] ? RAWPMU_MSR_KEEP : 0;
}

static int parse_op(struct rawpmu_request *req, const struct nlattr *nest, struct rawpmu_msr_op *op)
{
	const struct nlattr *address = nla_find_nested(nest, RAWPMU_A_MSR_OP_ADDRESS);
	const struct nlattr *value = nla_find_nested(nest, RAWPMU_A_MSR_OP_VALUE);
	const struct nlattr *preserve = nla_find_nested(nest, RAWPMU_A_MSR_OP_PRESERVE);

	if (!address)
		return rawpmu_refuse(req, -EINVAL, "an access has no address");
	*op = (struct rawpmu_msr_op){
		.address = nla_get_u32(address),
		.flags = value ? RAWPMU_MSR_OP_WRITE : 0,
		.value = value ? nla_get_u64(value) : 0,
		.preserve = preserve ? nla_get_u64(preserve) : 0,
	};
	if (nla_find_nested(nest, RAWPMU_A_MSR_OP_KNOWN_BITS))
		op->flags |= RAWPMU_MSR_OP_KNOWN_BITS;
	if (nla_find_nested(nest, RAWPMU_A_MSR_OP_NO_READ_BACK))
		op->flags |= RAWPMU_MSR_OP_NO_READ_BACK;
	if (nla_find_nested(nest, RAWPMU_A_MSR_OP_NO_UNDO))
		op->flags |= RAWPMU_MSR_OP_NO_UNDO;
	return 0;
}

static int parse_job(struct rawpmu_request *req, const struct genl_info *info,
		     struct rawpmu_msr_job *job)
{
	struct rawpmu_msr_op *op = job->ops;
	const struct nlattr *attr;
	u32 *cpu = job->cpus;
	int rest, err = 0;

	for_each_attr(attr, info, rest) {
		if (nla_type(attr) == RAWPMU_A_MSR_CPU)
			*cpu++ = nla_get_u32(attr);
		else if (nla_type(attr) == RAWPMU_A_MSR_OP)
			err = err ?: parse_op(req, attr, op++);
	}
	return err;
}

static size_t results_size(const struct rawpmu_msr_job *job)
{
	return job->nr_cpus * nla_total_size(nla_total_size(sizeof(u32)) +
					     job->nr_ops * nla_total_size_64bit(sizeof(u64)));
}

/* There is room, so nothing fails. */
static void put_results(struct sk_buff *reply, const struct rawpmu_msr_job *job)
{
	const u64 *value = job->values;
	unsigned int row, i;

	for (row = 0; row < job->nr_cpus; row++) {
		struct nlattr *nest = nla_nest_start(reply, RAWPMU_A_MSR_RESULT);

		nla_put_u32(reply, RAWPMU_A_MSR_RESULT_CPU, job->cpus[row]);
		for (i = 0; i < job->nr_ops; i++)
			nla_put_u64_64bit(reply, RAWPMU_A_MSR_RESULT_VALUE, *value++,
					  RAWPMU_A_MSR_RESULT_PAD);
		nla_nest_end(reply, nest);
	}
}

static int run_and_reply(struct rawpmu_request *req, struct genl_info *info,
			 struct rawpmu_msr_job *job)
{
	struct sk_buff *reply;
	int err;

	if (job->nr_cpus * job->nr_ops > RAWPMU_MSR_MAX_REPLY)
		return rawpmu_refuse(req, -EINVAL,
				     "a netlink reply has at most %u values: split the batch",
				     RAWPMU_MSR_MAX_REPLY);
	reply = rawpmu_netlink_reply_new(info, results_size(job));
	if (!reply)
		return -ENOMEM;
	err = rawpmu_msr_run(req, job);
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	put_results(reply, job);

	/* The writes are made, so this must not fail. A full socket gets ENOBUFS instead. */
	rawpmu_netlink_reply_send(reply, info);
	return 0;
}

static int batch(struct rawpmu_request *req, struct genl_info *info)
{
	struct rawpmu_msr_job job = { .flags = flags_of(info) };
	const struct nlattr *attr;
	int rest, err;

	if (!RAWPMU_HAS_MSRS)
		return rawpmu_may_access_msrs(req);
	for_each_attr(attr, info, rest) {
		job.nr_cpus += nla_type(attr) == RAWPMU_A_MSR_CPU;
		job.nr_ops += nla_type(attr) == RAWPMU_A_MSR_OP;
	}
	err = rawpmu_msr_job_alloc(req, &job);
	if (err)
		return err;
	err = parse_job(req, info, &job) ?: rawpmu_msr_check(req, &job) ?:
	      run_and_reply(req, info, &job);
	rawpmu_msr_job_free(&job);
	return err;
}

static bool has_write(const struct genl_info *info)
{
	const struct nlattr *attr;
	int rest;

	for_each_attr(attr, info, rest) {
		if (nla_type(attr) == RAWPMU_A_MSR_OP &&
		    nla_find_nested(attr, RAWPMU_A_MSR_OP_VALUE))
			return true;
	}
	return false;
}

int rawpmu_nl_msr_batch_doit(struct sk_buff *skb, struct genl_info *info)
{
	if (has_write(info) && !(flags_of(info) & RAWPMU_MSR_KEEP))
		return rawpmu_netlink_change(skb, info, batch, rawpmu_may_access_msrs);
	return rawpmu_netlink_query(skb, info, batch);
}

static int restore(struct rawpmu_request *req, struct genl_info *info)
{
	if (!RAWPMU_HAS_MSRS)
		return rawpmu_may_access_msrs(req);
	return rawpmu_msr_restore(req, &(struct rawpmu_msr_restore){ .flags = flags_of(info) });
}

int rawpmu_nl_msr_restore_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rawpmu_netlink_query(skb, info, restore);
}

static int put_saved(struct sk_buff *skb, struct netlink_callback *cb,
		     const struct rawpmu_saved_msr *saved)
{
	void *header = rawpmu_netlink_dump_put(skb, cb, RAWPMU_CMD_HELD_GET);
	struct rawpmu_saved_state state;

	if (!header)
		return -EMSGSIZE;
	state = rawpmu_saved_state(saved);
	if (nla_put_u64_64bit(skb, RAWPMU_A_HELD_CONTEXT, saved->ctx->id, RAWPMU_A_HELD_PAD) ||
	    (saved->ctx->is_kept && nla_put_flag(skb, RAWPMU_A_HELD_KEPT)) ||
	    nla_put_u32(skb, RAWPMU_A_HELD_CPU, saved->cpu) ||
	    nla_put_u32(skb, RAWPMU_A_HELD_ADDRESS, saved->address) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_HELD_VALUE, state.value, RAWPMU_A_HELD_PAD) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_HELD_WRITTEN, saved->value, RAWPMU_A_HELD_PAD) ||
	    (state.overwritten && nla_put_flag(skb, RAWPMU_A_HELD_OVERWRITTEN)) ||
	    (state.offline && nla_put_flag(skb, RAWPMU_A_HELD_OFFLINE)) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_HELD_ORIGINAL, saved->original, RAWPMU_A_HELD_PAD) ||
	    (saved->reg.claims && nla_put_flag(skb, RAWPMU_A_HELD_CLAIMS))) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

/* The dump's position is a context, and how many of its registers have been sent. */
static int put_context_saved(struct sk_buff *skb, struct netlink_callback *cb,
			     const struct rawpmu_context *ctx)
{
	long *id = &cb->args[0], *sent = &cb->args[1];
	const struct rawpmu_saved_msr *saved;
	long index = 0;

	if (ctx->id < *id)
		return 0;
	if (ctx->id > *id)
		*sent = 0;
	*id = ctx->id;

	list_for_each_entry(saved, &ctx->saved_msrs, in_context) {
		if (index++ < *sent)
			continue;
		if (put_saved(skb, cb, saved))
			return -EMSGSIZE;
		*sent = index;
	}
	return 0;
}

int rawpmu_nl_held_get_start(struct netlink_callback *cb)
{
	if (!rawpmu_netlink_dump_capable(cb, CAP_SYS_RAWIO))
		return -EPERM;
	return rawpmu_nl_dump_start(cb);
}

static int put_all_saved(struct sk_buff *skb, struct netlink_callback *cb)
{
	bool everyones = rawpmu_netlink_dump_capable(cb, CAP_SYS_ADMIN);
	const struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if ((everyones || ctx->is_kept || uid_eq(ctx->uid, current_euid())) &&
		    put_context_saved(skb, cb, ctx))
			break;
	}
	return skb->len;
}

int rawpmu_nl_held_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	return RAWPMU_HAS_MSRS ? rawpmu_netlink_dump_in_worker(skb, cb, put_all_saved) : 0;
}
