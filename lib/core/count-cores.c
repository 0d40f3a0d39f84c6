// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module's description of each kind of core. */
#include <linux/genetlink.h>

#include "netlink.h"
#include "rawpmu-count.h"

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

struct visitor {
	void (*visit)(const struct rawpmu_core_info *core, void *arg);
	void *arg;
};

static int take_core(const struct nlmsghdr *reply, void *data)
{
	struct rawpmu_core_info core = { .size = sizeof(core) };
	const struct visitor *visitor = data;
	const struct nlattr *attr;

	if (netlink_unpack(reply, core_fields, &core) != MNL_CB_OK)
		return MNL_CB_ERROR;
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
	struct visitor visitor = { visit, arg };

	return netlink_ask(RAWPMU_CMD_CORE_GET, NLM_F_DUMP, take_core, &visitor);
}
