// SPDX-License-Identifier: LGPL-2.1-or-later
/* Asking the module about the recorder, the open contexts and the kinds of core. */
#include <errno.h>
#include <linux/genetlink.h>
#include <stddef.h>
#include <stdlib.h>

#include "failure.h"
#include "netlink.h"
#include "rawpmu-count.h"

#define CAPS_FIELD(name, type, member) \
	NETLINK_FIELD(RAWPMU_A_CAPS_##name, MNL_TYPE_##type, struct rawpmu_caps, member)
#define CONTEXT_FIELD(name, type, member) \
	NETLINK_FIELD(RAWPMU_A_CONTEXT_##name, MNL_TYPE_##type, struct rawpmu_context_info, member)

static const struct netlink_field caps_fields[] = {
	CAPS_FIELD(RECORDER, U32, recorder),
	CAPS_FIELD(DEPTH, U32, depth),
	CAPS_FIELD(FILTERS, U32, filters),
	CAPS_FIELD(TIMING, U32, timing),
	CAPS_FIELD(NO_RECORDER_REASON, NUL_STRING, no_recorder_reason),
	CAPS_FIELD(CLAIM, U32, claim),
	CAPS_FIELD(READOUT, U32, readout),
	{}
};

static const struct netlink_field context_fields[] = {
	CONTEXT_FIELD(ID, U64, id),
	CONTEXT_FIELD(PID, U32, pid),
	CONTEXT_FIELD(UID, U32, uid),
	CONTEXT_FIELD(COMM, NUL_STRING, comm),
	CONTEXT_FIELD(THREADS, U32, threads),
	CONTEXT_FIELD(FILTER, U32, filter),
	CONTEXT_FIELD(DEPTH, U32, depth),
	CONTEXT_FIELD(RING_SIZE, U32, ring_size),
	CONTEXT_FIELD(RECORDS, U64, records),
	CONTEXT_FIELD(LOST, U64, lost),
	CONTEXT_FIELD(CLAIM, U32, claim),
	CONTEXT_FIELD(KEPT, FLAG, kept),
	{}
};

static int take_caps(const struct nlmsghdr *reply, void *data)
{
	struct rawpmu_caps *caps = data;
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == RAWPMU_A_CAPS_FILTER_CHOICE &&
		    !mnl_attr_validate(attr, MNL_TYPE_U32) &&
		    caps->nr_filter_choices < RAWPMU_MAX_FILTER_CHOICES)
			caps->filter_choices[caps->nr_filter_choices++] = mnl_attr_get_u32(attr);
	}
	return netlink_unpack(reply, caps_fields, caps);
}

struct rawpmu_caps *rawpmu_get_caps(void)
{
	struct rawpmu_caps *caps = calloc(1, sizeof(*caps));

	if (!caps) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	if (netlink_ask(RAWPMU_CMD_CAPS_GET, 0, take_caps, caps)) {
		free(caps);
		return NULL;
	}
	return caps;
}

struct context_visitor {
	void (*visit)(const struct rawpmu_context_info *info, void *arg);
	void *arg;
};

static int take_context(const struct nlmsghdr *reply, void *data)
{
	const struct context_visitor *visitor = data;
	struct rawpmu_context_info info = {};
	int ret = netlink_unpack(reply, context_fields, &info);

	if (ret == MNL_CB_OK)
		visitor->visit(&info, visitor->arg);
	return ret;
}

int rawpmu_list_contexts(void (*visit)(const struct rawpmu_context_info *info, void *arg),
			 void *arg)
{
	struct context_visitor visitor = { visit, arg };

	return netlink_ask(RAWPMU_CMD_CONTEXT_GET, NLM_F_DUMP, take_context, &visitor);
}

#define CORE_FIELD(name, type, member) \
	NETLINK_FIELD(RAWPMU_A_CORE_##name, MNL_TYPE_##type, struct rawpmu_core_info, member)
#define EVENT_FIELD(name, type, member) \
	NETLINK_FIELD(RAWPMU_A_ARCH_EVENT_##name, MNL_TYPE_##type, struct rawpmu_arch_event, member)

static const struct netlink_field core_fields[] = {
	CORE_FIELD(INDEX, U32, index),
	CORE_FIELD(VENDOR, U32, vendor),
	CORE_FIELD(VERSION, U32, version),
	CORE_FIELD(CORE_TYPE, U32, core_type),
	CORE_FIELD(GENERAL, U32, general),
	CORE_FIELD(GENERAL_WIDTH, U32, general_width),
	CORE_FIELD(FIXED, U32, fixed),
	CORE_FIELD(FIXED_WIDTH, U32, fixed_width),
	CORE_FIELD(OFFCORE0_BITS, U64, offcore_bits[0]),
	CORE_FIELD(OFFCORE1_BITS, U64, offcore_bits[1]),
	CORE_FIELD(FRONTEND_BITS, U64, frontend_bits),
	CORE_FIELD(COMMON_EVENTS, U64, common_events[0]),
	CORE_FIELD(EXTENDED_EVENTS, U64, common_events[1]),
	{}
};

static const struct netlink_field event_fields[] = {
	EVENT_FIELD(NAME, NUL_STRING, name),
	EVENT_FIELD(CONFIG, U32, config),
	EVENT_FIELD(FIXED, U16, fixed),
	EVENT_FIELD(BIT, U8, bit),
	EVENT_FIELD(PRESENT, U8, present),
	{}
};

struct core_visitor {
	void (*visit)(const struct rawpmu_core_info *core, void *arg);
	void *arg;
};

static int take_core(const struct nlmsghdr *reply, void *data)
{
	struct rawpmu_core_info core = { .size = sizeof(core) };
	const struct core_visitor *visitor = data;
	const struct nlattr *attr;

	if (netlink_unpack(reply, core_fields, &core) != MNL_CB_OK)
		return MNL_CB_ERROR;
	/* A program that was built before the last member came may copy that many bytes. */
	if (core.vendor != RAWPMU_VENDOR_ARM)
		core.size = offsetof(struct rawpmu_core_info, common_events);
	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == RAWPMU_A_CORE_EVENT &&
		    core.nr_events < RAWPMU_MAX_ARCH_EVENTS &&
		    netlink_unpack_nest(attr, event_fields,
					&core.events[core.nr_events++]) != MNL_CB_OK)
			return MNL_CB_ERROR;
	}
	visitor->visit(&core, visitor->arg);
	return MNL_CB_OK;
}

int rawpmu_list_cores(void (*visit)(const struct rawpmu_core_info *core, void *arg), void *arg)
{
	struct core_visitor visitor = { visit, arg };

	return netlink_ask(RAWPMU_CMD_CORE_GET, NLM_F_DUMP, take_core, &visitor);
}
