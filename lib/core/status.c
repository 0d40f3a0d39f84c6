// SPDX-License-Identifier: LGPL-2.1-or-later
/* What the machine has, and who is using it. */
#include <errno.h>
#include <stdlib.h>

#include "failure.h"
#include "netlink.h"
#include "rawpmu.h"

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

static int take_caps(const struct nlmsghdr *reply, void *caps)
{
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

struct visitor {
	void (*visit)(const struct rawpmu_context_info *info, void *arg);
	void *arg;
};

static int take_context(const struct nlmsghdr *reply, void *data)
{
	const struct visitor *visitor = data;
	struct rawpmu_context_info info = {};
	int ret = netlink_unpack(reply, context_fields, &info);

	if (ret == MNL_CB_OK)
		visitor->visit(&info, visitor->arg);
	return ret;
}

int rawpmu_list_contexts(void (*visit)(const struct rawpmu_context_info *info, void *arg),
			 void *arg)
{
	struct visitor visitor = { visit, arg };

	return netlink_ask(RAWPMU_CMD_CONTEXT_GET, NLM_F_DUMP, take_context, &visitor);
}
