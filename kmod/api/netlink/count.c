// SPDX-License-Identifier: GPL-2.0
/* Per-CPU counters and the architectural event tables, over netlink. */
#include <linux/slab.h>

#include "count.h"
#include "count/count.h"

static const struct nla_policy event_policy[RAWPMU_A_EVENT_MAX + 1] = {
	[RAWPMU_A_EVENT_CONFIG] = { .type = NLA_U64 },
	[RAWPMU_A_EVENT_CONFIG1] = { .type = NLA_U64 },
	[RAWPMU_A_EVENT_GENERAL] = { .type = NLA_U32 },
	[RAWPMU_A_EVENT_FIXED] = { .type = NLA_U32 },
	[RAWPMU_A_EVENT_EXCLUDE_USER] = { .type = NLA_FLAG },
	[RAWPMU_A_EVENT_EXCLUDE_KERNEL] = { .type = NLA_FLAG },
	[RAWPMU_A_EVENT_OFFCORE] = { .type = NLA_FLAG },
	[RAWPMU_A_EVENT_FRONTEND] = { .type = NLA_FLAG },
	[RAWPMU_A_EVENT_CORE_TYPE] = NLA_POLICY_MAX(NLA_U32, U8_MAX),
	[RAWPMU_A_EVENT_SECOND_CODE] = { .type = NLA_U16 },
};

const struct nla_policy rawpmu_count_start_policy[RAWPMU_A_COUNT_UNCHECKED + 1] = {
	[RAWPMU_A_COUNT_CPU] = { .type = NLA_U32 },
	[RAWPMU_A_COUNT_EVENT] = NLA_POLICY_NESTED(event_policy),
	[RAWPMU_A_COUNT_UNCHECKED] = { .type = NLA_FLAG },
};

const struct nla_policy rawpmu_count_get_policy[RAWPMU_A_COUNT_CPU + 1] = {
	[RAWPMU_A_COUNT_CPU] = NLA_POLICY_MAX(NLA_U32, S16_MAX),
};

static void unpack_field(const struct nlattr *field, struct rawpmu_counter *counter)
{
	switch (nla_type(field)) {
	case RAWPMU_A_EVENT_CONFIG:
		counter->config = nla_get_u64(field);
		break;
	case RAWPMU_A_EVENT_CONFIG1:
		counter->config1 = nla_get_u64(field);
		break;
	case RAWPMU_A_EVENT_GENERAL:
		counter->general = nla_get_u32(field);
		break;
	case RAWPMU_A_EVENT_FIXED:
		counter->fixed = nla_get_u32(field);
		break;
	case RAWPMU_A_EVENT_EXCLUDE_USER:
		counter->flags &= ~RAWPMU_COUNTER_USER;
		break;
	case RAWPMU_A_EVENT_EXCLUDE_KERNEL:
		counter->flags &= ~RAWPMU_COUNTER_KERNEL;
		break;
	case RAWPMU_A_EVENT_OFFCORE:
		counter->flags |= RAWPMU_COUNTER_OFFCORE;
		break;
	case RAWPMU_A_EVENT_FRONTEND:
		counter->flags |= RAWPMU_COUNTER_FRONTEND;
		break;
	case RAWPMU_A_EVENT_CORE_TYPE:
		counter->core_type = nla_get_u32(field);
		break;
	case RAWPMU_A_EVENT_SECOND_CODE:
		counter->second_code = nla_get_u16(field);
		break;
	default:
		break;
	}
}

/* Each event is a count of its own. */
static int add_event(struct rawpmu_call *call, const struct nlattr *event,
		     struct rawpmu_count_config *config, struct rawpmu_counter *counters)
{
	struct rawpmu_counter *counter;
	const struct nlattr *field;
	int left;

	if (config->nr_counters == RAWPMU_MAX_COUNTS)
		return rawpmu_refuse(call, -EINVAL, "a context has at most %u counts",
				     RAWPMU_MAX_COUNTS);
	if (!nla_find_nested(event, RAWPMU_A_EVENT_CONFIG))
		return rawpmu_refuse(call, -EINVAL, "an event has no config");

	counter = &counters[config->nr_counters];
	counter->count = config->nr_counters++;
	counter->flags = RAWPMU_COUNTER_USER | RAWPMU_COUNTER_KERNEL;
	nla_for_each_nested(field, event, left)
		unpack_field(field, counter);
	return 0;
}

static int start_with(struct rawpmu_call *call, struct genl_info *info,
		      struct rawpmu_counter *counters, struct cpumask *cpus)
{
	struct rawpmu_count_config config = { .flags = RAWPMU_COUNT_PER_CPU };
	const struct nlattr *attr;
	int left, err = 0;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) == RAWPMU_A_COUNT_CPU)
			err = rawpmu_count_add_cpu(call, nla_get_u32(attr), cpus);
		else if (nla_type(attr) == RAWPMU_A_COUNT_EVENT)
			err = add_event(call, attr, &config, counters);
		if (err)
			return err;
	}
	if (info->attrs[RAWPMU_A_COUNT_UNCHECKED])
		config.flags |= RAWPMU_COUNT_UNCHECKED;
	return rawpmu_count_setup(call, &config, counters,
				  info->attrs[RAWPMU_A_COUNT_CPU] ? cpus : NULL);
}

static int start(struct rawpmu_call *call, struct genl_info *info)
{
	struct rawpmu_counter *counters = kcalloc(RAWPMU_MAX_COUNTS, sizeof(*counters), GFP_KERNEL);
	cpumask_var_t cpus;
	int err = -ENOMEM;

	if (counters && zalloc_cpumask_var(&cpus, GFP_KERNEL)) {
		err = start_with(call, info, counters, cpus);
		free_cpumask_var(cpus);
	}
	kfree(counters);
	return err;
}

int rawpmu_netlink_count_start(struct sk_buff *request, struct genl_info *info)
{
	return rawpmu_netlink_change(request, info, start, rawpmu_may_count);
}

static int put_counts(struct sk_buff *skb, const struct rawpmu_counts *counts)
{
	unsigned int i;

	for (i = 0; i < counts->nr_counts; i++) {
		if (nla_put_u64_64bit(skb, RAWPMU_A_COUNT_VALUE, counts->values[i],
				      RAWPMU_A_COUNT_PAD) ||
		    nla_put_u64_64bit(skb, RAWPMU_A_COUNT_RUNNING_NS, counts->running_ns[i],
				      RAWPMU_A_COUNT_PAD))
			return -EMSGSIZE;
	}
	return nla_put_u64_64bit(skb, RAWPMU_A_COUNT_TIME_NS, counts->time_ns,
				 RAWPMU_A_COUNT_PAD) ?:
	       nla_put_u32(skb, RAWPMU_A_COUNT_DISTURBED, counts->disturbed);
}

static int get(struct rawpmu_call *call, struct genl_info *info)
{
	const struct nlattr *cpu = info->attrs[RAWPMU_A_COUNT_CPU];
	struct rawpmu_counts counts = { .scope = cpu ? nla_get_u32(cpu) : RAWPMU_SCOPE_ALL };
	struct sk_buff *reply;
	int err;

	err = rawpmu_count_read(call, &counts);
	if (err)
		return err;
	reply = rawpmu_netlink_reply_new(info, GENLMSG_DEFAULT_SIZE);
	if (!reply)
		return -ENOMEM;
	if (put_counts(reply, &counts)) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	return rawpmu_netlink_reply_send(reply, info);
}

int rawpmu_netlink_count_get(struct sk_buff *request, struct genl_info *info)
{
	return rawpmu_netlink_query(request, info, get);
}

static int end(struct rawpmu_call *call, struct genl_info *info)
{
	return call->ctx ? rawpmu_count_end(call, &(struct rawpmu_count_end){}) : 0;
}

int rawpmu_netlink_count_end(struct sk_buff *request, struct genl_info *info)
{
	return rawpmu_netlink_query(request, info, end);
}

static int put_arch_event(struct sk_buff *skb, const struct rawpmu_arch_event *event)
{
	struct nlattr *nest = nla_nest_start(skb, RAWPMU_A_CORE_EVENT);

	if (!nest || nla_put_string(skb, RAWPMU_A_ARCH_EVENT_NAME, event->name) ||
	    nla_put_u32(skb, RAWPMU_A_ARCH_EVENT_CONFIG, event->config) ||
	    nla_put_u16(skb, RAWPMU_A_ARCH_EVENT_FIXED, event->fixed) ||
	    nla_put_u8(skb, RAWPMU_A_ARCH_EVENT_BIT, event->bit) ||
	    nla_put_u8(skb, RAWPMU_A_ARCH_EVENT_PRESENT, event->present))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_core(struct sk_buff *skb, const struct rawpmu_core_info *core)
{
	unsigned int i;

	if (nla_put_u32(skb, RAWPMU_A_CORE_INDEX, core->index) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_VENDOR, core->vendor) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_VERSION, core->version) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_CORE_TYPE, core->core_type) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_GENERAL, core->general) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_GENERAL_WIDTH, core->general_width) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_FIXED, core->fixed) ||
	    nla_put_u32(skb, RAWPMU_A_CORE_FIXED_WIDTH, core->fixed_width) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_CORE_OFFCORE0_BITS, core->offcore_bits[0],
			      RAWPMU_A_CORE_PAD) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_CORE_OFFCORE1_BITS, core->offcore_bits[1],
			      RAWPMU_A_CORE_PAD) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_CORE_FRONTEND_BITS, core->frontend_bits,
			      RAWPMU_A_CORE_PAD))
		return -EMSGSIZE;
	for (i = 0; i < core->nr_events; i++) {
		if (put_arch_event(skb, &core->events[i]))
			return -EMSGSIZE;
	}
	return 0;
}

int rawpmu_netlink_core_dump(struct sk_buff *skb, struct netlink_callback *dump)
{
	const struct rawpmu_pmu *pmu;

	for (; (pmu = rawpmu_pmu_kind(dump->args[0])); dump->args[0]++) {
		struct rawpmu_core_info core = { .index = pmu->index };
		void *header = genlmsg_put(skb, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
					   &rawpmu_family, NLM_F_MULTI, RAWPMU_CMD_CORE_GET);

		rawpmu_pmu_info(pmu, &core);
		if (!header || put_core(skb, &core)) {
			genlmsg_cancel(skb, header);
			break;
		}
		genlmsg_end(skb, header);
	}
	return skb->len;
}
