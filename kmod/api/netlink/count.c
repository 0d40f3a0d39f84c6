// SPDX-License-Identifier: GPL-2.0
/* Per-CPU counters and the architectural event tables, over netlink. */
#include <linux/slab.h>

#include "arch.h"
#include "count/requests.h"
#include "family.h"
#include "generated.h"
#include "socket.h"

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
static int add_event(struct rawpmu_request *req, const struct nlattr *event,
		     struct rawpmu_count_config *config, struct rawpmu_counter *counters)
{
	struct rawpmu_counter *counter;
	const struct nlattr *field;
	int left;

	if (config->nr_counters == RAWPMU_MAX_COUNTS)
		return rawpmu_refuse(req, -EINVAL, "a context has at most %u counts",
				     RAWPMU_MAX_COUNTS);
	if (!nla_find_nested(event, RAWPMU_A_EVENT_CONFIG))
		return rawpmu_refuse(req, -EINVAL, "an event has no config");

	counter = &counters[config->nr_counters];
	counter->count = config->nr_counters++;
	counter->flags = RAWPMU_COUNTER_USER | RAWPMU_COUNTER_KERNEL;
	nla_for_each_nested(field, event, left)
		unpack_field(field, counter);
	return 0;
}

static int start_with(struct rawpmu_request *req, struct genl_info *info,
		      struct rawpmu_counter *counters, struct cpumask *cpus)
{
	struct rawpmu_count_config config = { .flags = RAWPMU_COUNT_PER_CPU };
	const struct nlattr *attr;
	int left, err = 0;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) == RAWPMU_A_COUNT_CPU)
			err = rawpmu_count_add_cpu(req, nla_get_u32(attr), cpus);
		else if (nla_type(attr) == RAWPMU_A_COUNT_EVENT)
			err = add_event(req, attr, &config, counters);
		if (err)
			return err;
	}
	if (info->attrs[RAWPMU_A_COUNT_UNCHECKED])
		config.flags |= RAWPMU_COUNT_UNCHECKED;
	return rawpmu_count_setup(req, &config, counters,
				  info->attrs[RAWPMU_A_COUNT_CPU] ? cpus : NULL);
}

static int start(struct rawpmu_request *req, struct genl_info *info)
{
	struct rawpmu_counter *counters = kcalloc(RAWPMU_MAX_COUNTS, sizeof(*counters), GFP_KERNEL);
	cpumask_var_t cpus;
	int err = -ENOMEM;

	if (counters && zalloc_cpumask_var(&cpus, GFP_KERNEL)) {
		err = start_with(req, info, counters, cpus);
		free_cpumask_var(cpus);
	}
	kfree(counters);
	return err;
}

int rawpmu_nl_count_start_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rawpmu_netlink_change(skb, info, start, rawpmu_may_count);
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

static int get(struct rawpmu_request *req, struct genl_info *info)
{
	const struct nlattr *cpu = info->attrs[RAWPMU_A_COUNT_CPU];
	struct rawpmu_counts counts = { .scope = cpu ? nla_get_u32(cpu) : RAWPMU_SCOPE_ALL };
	struct sk_buff *reply;
	int err;

	/* Negative scopes mean something else. */
	if (cpu && counts.scope < 0)
		return rawpmu_refuse(req, -ENXIO, "there is no CPU %u", nla_get_u32(cpu));
	err = rawpmu_count_read(req, &counts);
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

int rawpmu_nl_count_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rawpmu_netlink_query(skb, info, get);
}

static int end(struct rawpmu_request *req, struct genl_info *info)
{
	return req->ctx ? rawpmu_count_end(req, &(struct rawpmu_count_end){}) : 0;
}

int rawpmu_nl_count_end_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rawpmu_netlink_query(skb, info, end);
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
	if (core->vendor == RAWPMU_VENDOR_ARM &&
	    (nla_put_u64_64bit(skb, RAWPMU_A_CORE_COMMON_EVENTS, core->common_events[0],
			       RAWPMU_A_CORE_PAD) ||
	     nla_put_u64_64bit(skb, RAWPMU_A_CORE_EXTENDED_EVENTS, core->common_events[1],
			       RAWPMU_A_CORE_PAD)))
		return -EMSGSIZE;
	for (i = 0; i < core->nr_events; i++) {
		if (put_arch_event(skb, &core->events[i]))
			return -EMSGSIZE;
	}
	return 0;
}

int rawpmu_nl_core_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct rawpmu_pmu *pmu;

	for (; (pmu = rawpmu_arch_pmu(cb->args[0])); cb->args[0]++) {
		struct rawpmu_core_info core = { .index = cb->args[0] };
		void *header = rawpmu_netlink_dump_put(skb, cb, RAWPMU_CMD_CORE_GET);

		rawpmu_arch_core_info(pmu, &core);
		if (!header || put_core(skb, &core)) {
			genlmsg_cancel(skb, header);
			break;
		}
		genlmsg_end(skb, header);
	}
	return skb->len;
}
