// SPDX-License-Identifier: GPL-2.0
/* Raw MSRs over netlink. */
#include <linux/cred.h>

#include "core/context.h"
#include "msr.h"
#include "msr/msr.h"
#include "msr/saved.h"

static const struct nla_policy op_policy[] = {
	[RAWPMU_A_MSR_OP_PAD] = { .type = NLA_BINARY },
	[RAWPMU_A_MSR_OP_ADDRESS] = { .type = NLA_U32 },
	[RAWPMU_A_MSR_OP_VALUE] = { .type = NLA_U64 },
	[RAWPMU_A_MSR_OP_PRESERVE] = { .type = NLA_U64 },
	[RAWPMU_A_MSR_OP_KNOWN_BITS] = { .type = NLA_FLAG },
	[RAWPMU_A_MSR_OP_NO_READ_BACK] = { .type = NLA_FLAG },
};

const struct nla_policy rawpmu_msr_batch_policy[RAWPMU_A_MSR_KEEP + 1] = {
	[RAWPMU_A_MSR_CPU] = { .type = NLA_U32 },
	[RAWPMU_A_MSR_OP] = NLA_POLICY_NESTED(op_policy),
	[RAWPMU_A_MSR_KEEP] = { .type = NLA_FLAG },
};

const struct nla_policy rawpmu_msr_restore_policy[RAWPMU_A_MSR_KEEP + 1] = {
	[RAWPMU_A_MSR_KEEP] = { .type = NLA_FLAG },
};

#define for_each_attr(attr, info, rest) nlmsg_for_each_attr(attr, (info)->nlhdr, GENL_HDRLEN, rest)

static u32 flags_of(const struct genl_info *info)
{
	return info->attrs[RAWPMU_A_MSR_KEEP] ? RAWPMU_MSR_KEEP : 0;
}

static int parse_op(struct rawpmu_call *call, const struct nlattr *nest, struct rawpmu_msr_op *op)
{
	const struct nlattr *address = nla_find_nested(nest, RAWPMU_A_MSR_OP_ADDRESS);
	const struct nlattr *value = nla_find_nested(nest, RAWPMU_A_MSR_OP_VALUE);
	const struct nlattr *preserve = nla_find_nested(nest, RAWPMU_A_MSR_OP_PRESERVE);

	if (!address)
		return rawpmu_refuse(call, -EINVAL, "an access has no address");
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
	return 0;
}

static int parse_job(struct rawpmu_call *call, const struct genl_info *info,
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
			err = err ?: parse_op(call, attr, op++);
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

static int run_and_reply(struct rawpmu_call *call, struct genl_info *info,
			 struct rawpmu_msr_job *job)
{
	struct sk_buff *reply;
	int err;

	if (job->nr_cpus * job->nr_ops > RAWPMU_MSR_MAX_REPLY)
		return rawpmu_refuse(call, -EINVAL,
				     "a netlink reply has at most %u values: split the batch",
				     RAWPMU_MSR_MAX_REPLY);
	reply = rawpmu_netlink_reply_new(info, results_size(job));
	if (!reply)
		return -ENOMEM;
	err = rawpmu_msr_run(call, job);
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	put_results(reply, job);

	/* A full socket learns of the loss by ENOBUFS. An error would deny the writes. */
	rawpmu_netlink_reply_send(reply, info);
	return 0;
}

static int batch(struct rawpmu_call *call, struct genl_info *info)
{
	struct rawpmu_msr_job job = { .flags = flags_of(info) };
	const struct nlattr *attr;
	int rest, err;

	for_each_attr(attr, info, rest) {
		job.nr_cpus += nla_type(attr) == RAWPMU_A_MSR_CPU;
		job.nr_ops += nla_type(attr) == RAWPMU_A_MSR_OP;
	}
	err = rawpmu_msr_job_alloc(call, &job);
	if (err)
		return err;
	err = parse_job(call, info, &job) ?: rawpmu_msr_check(call, &job) ?:
	      run_and_reply(call, info, &job);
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

int rawpmu_netlink_msr_batch(struct sk_buff *request, struct genl_info *info)
{
	if (has_write(info) && !(flags_of(info) & RAWPMU_MSR_KEEP))
		return rawpmu_netlink_change(request, info, batch, rawpmu_may_access_msrs);
	return rawpmu_netlink_query(request, info, batch);
}

static int restore(struct rawpmu_call *call, struct genl_info *info)
{
	return rawpmu_msr_restore(call, &(struct rawpmu_msr_restore){ .flags = flags_of(info) });
}

int rawpmu_netlink_msr_restore(struct sk_buff *request, struct genl_info *info)
{
	return rawpmu_netlink_query(request, info, restore);
}

static int put_held(struct sk_buff *skb, struct netlink_callback *dump,
		    const struct rawpmu_held *held)
{
	void *header = genlmsg_put(skb, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				   &rawpmu_family, NLM_F_MULTI, RAWPMU_CMD_HELD_GET);
	struct rawpmu_held_state state;

	if (!header)
		return -EMSGSIZE;
	state = rawpmu_held_state(held);
	if (nla_put_u64_64bit(skb, RAWPMU_A_HELD_CONTEXT, held->ctx->id, RAWPMU_A_HELD_PAD) ||
	    (held->ctx->is_modules && nla_put_flag(skb, RAWPMU_A_HELD_KEPT)) ||
	    nla_put_u32(skb, RAWPMU_A_HELD_CPU, held->cpu) ||
	    nla_put_u32(skb, RAWPMU_A_HELD_ADDRESS, held->address) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_HELD_VALUE, state.value, RAWPMU_A_HELD_PAD) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_HELD_WRITTEN, held->value, RAWPMU_A_HELD_PAD) ||
	    (state.overwritten && nla_put_flag(skb, RAWPMU_A_HELD_OVERWRITTEN)) ||
	    (state.offline && nla_put_flag(skb, RAWPMU_A_HELD_OFFLINE)) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_HELD_ORIGINAL, held->original, RAWPMU_A_HELD_PAD) ||
	    (held->reg.claims && nla_put_flag(skb, RAWPMU_A_HELD_CLAIMS))) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

/* The dump's place is a context, and how many of its registers have been sent. */
static int put_context_held(struct sk_buff *skb, struct netlink_callback *dump,
			    const struct rawpmu_context *ctx)
{
	long *id = &dump->args[0], *sent = &dump->args[1];
	const struct rawpmu_held *held;
	long index = 0;

	if (ctx->id < *id)
		return 0;
	if (ctx->id > *id)
		*sent = 0;
	*id = ctx->id;

	list_for_each_entry(held, &ctx->held_msrs, in_context) {
		if (index++ < *sent)
			continue;
		if (put_held(skb, dump, held))
			return -EMSGSIZE;
		*sent = index;
	}
	return 0;
}

int rawpmu_netlink_held_start(struct netlink_callback *dump)
{
	if (!rawpmu_netlink_dump_capable(dump, CAP_SYS_RAWIO))
		return -EPERM;
	return rawpmu_netlink_refuse_while_loading(dump);
}

static int put_all_held(struct sk_buff *skb, struct netlink_callback *dump)
{
	bool everyones = rawpmu_netlink_dump_capable(dump, CAP_SYS_ADMIN);
	const struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if ((everyones || ctx->is_modules || uid_eq(ctx->uid, current_euid())) &&
		    put_context_held(skb, dump, ctx))
			break;
	}
	return skb->len;
}

int rawpmu_netlink_held_dump(struct sk_buff *skb, struct netlink_callback *dump)
{
	return rawpmu_netlink_dump_in_worker(skb, dump, put_all_held);
}
