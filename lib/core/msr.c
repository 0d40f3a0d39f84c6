// SPDX-License-Identifier: LGPL-2.1-or-later
/* The requests for the claim and raw MSRs. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "context.h"
#include "failure.h"
#include "netlink.h"
#include "rawpmu-msr.h"

static int request_claim(struct rawpmu *pmu, uint32_t flags)
{
	struct rawpmu_claim_request request = { .size = sizeof(request), .flags = flags };

	return context_request(pmu, RAWPMU_IOC_CLAIM, &request) ?: (int)request.state;
}

int rawpmu_claim(struct rawpmu *pmu)
{
	return request_claim(pmu, RAWPMU_CLAIM_TAKE) < 0 ? -1 : 0;
}

int rawpmu_claim_state(struct rawpmu *pmu)
{
	return request_claim(pmu, 0);
}

/* NOLINTBEGIN(readability-non-const-parameter): the module writes the values */
int rawpmu_msr_batch(struct rawpmu *pmu, const uint32_t *cpus, uint32_t nr_cpus,
		     const struct rawpmu_msr_op *ops, uint32_t nr_ops,
		     uint64_t *values, uint32_t flags)
/* NOLINTEND(readability-non-const-parameter) */
{
	struct rawpmu_msr_batch batch = {
		.size = sizeof(batch),
		.flags = flags,
		.nr_ops = nr_ops,
		.nr_cpus = nr_cpus,
		.ops = (uintptr_t)ops,
		.cpus = (uintptr_t)cpus,
		.values = (uintptr_t)values,
	};

	return context_request(pmu, RAWPMU_IOC_MSR_BATCH, &batch);
}

int rawpmu_msr_needs(struct rawpmu *pmu, const uint32_t *cpus, uint32_t nr_cpus,
		     const struct rawpmu_msr_op *ops, uint32_t nr_ops, struct rawpmu_msr_rule *rules)
{
	struct rawpmu_msr_batch batch = {
		.size = sizeof(batch),
		.nr_ops = nr_ops,
		.nr_cpus = nr_cpus,
		.ops = (uintptr_t)ops,
		.cpus = (uintptr_t)cpus,
		.needed = (uintptr_t)rules,
	};
	int count;

	/* The module would run the batch instead. */
	if (!rules)
		return rawpmu_fail(EINVAL, "there is no room for the rules");
	count = ioctl(pmu->fd, RAWPMU_IOC_MSR_BATCH, &batch);
	return count < 0 ? rawpmu_request_failed(pmu, errno) : count;
}

int rawpmu_msr_read(struct rawpmu *pmu, uint32_t cpu, uint32_t address, uint64_t *value)
{
	const struct rawpmu_msr_op op = { .address = address };

	return rawpmu_msr_batch(pmu, &cpu, 1, &op, 1, value, 0);
}

int rawpmu_msr_write(struct rawpmu *pmu, uint32_t cpu, uint32_t address, uint64_t value)
{
	const struct rawpmu_msr_op op = { address, RAWPMU_MSR_OP_WRITE, value, 0 };

	return rawpmu_msr_batch(pmu, &cpu, 1, &op, 1, NULL, 0);
}

int rawpmu_msr_restore(struct rawpmu *pmu, uint32_t flags)
{
	struct rawpmu_msr_restore request = { .size = sizeof(request), .flags = flags };

	return context_request(pmu, RAWPMU_IOC_MSR_RESTORE, &request);
}

int rawpmu_msr_allow(struct rawpmu *pmu, const struct rawpmu_msr_rule *rules, uint32_t nr_rules)
{
	struct rawpmu_msr_rules request = {
		.size = sizeof(request),
		.nr_rules = nr_rules,
		.rules = (uintptr_t)rules,
	};

	return context_request(pmu, RAWPMU_IOC_MSR_ALLOW, &request);
}

int rawpmu_msr_grant(struct rawpmu *pmu, const struct rawpmu_msr_grant *lines, uint32_t nr_lines)
{
	struct rawpmu_msr_grant *grants = calloc(nr_lines + 1UL, sizeof(*grants));
	struct rawpmu_msr_rule *rules = calloc(nr_lines + 1UL, sizeof(*rules));
	struct rawpmu_msr_rules request = {
		.size = sizeof(request),
		.rules = (uintptr_t)rules,
		.grants = (uintptr_t)grants,
	};
	int failed;

	for (const struct rawpmu_msr_grant *line = lines; grants && rules && line < lines + nr_lines; line++) {
		if (line->gid == RAWPMU_MSR_NO_GROUP)
			rules[request.nr_rules++] = (struct rawpmu_msr_rule){ line->address, 0, line->mask };
		else
			grants[request.nr_grants++] = *line;
	}
	failed = grants && rules ? context_request(pmu, RAWPMU_IOC_MSR_ALLOW, &request) :
				   rawpmu_fail(ENOMEM, "%m");
	free(grants);
	free(rules);
	return failed;
}

/* Fetches one of the request's two lists, whose number and address are given. */
static void *fetch_list(struct rawpmu *pmu, struct rawpmu_msr_rules *request, const uint32_t *number,
			__u64 *address, size_t item_size)
{
	void *array = NULL;
	uint32_t room;

	/* The first request only gets the number, which can grow before the next. */
	do {
		room = *number;
		free(array);
		array = calloc(room + 1, item_size);
		if (!array) {
			rawpmu_fail(ENOMEM, "%m");
			return NULL;
		}
		*address = (uintptr_t)array;
		request->nr_rules = request->rules ? room : 0;
		request->nr_grants = request->grants ? room : 0;
		if (context_request(pmu, RAWPMU_IOC_MSR_ALLOWED, request)) {
			free(array);
			return NULL;
		}
	} while (*number > room);
	return array;
}

int rawpmu_msr_allowed(struct rawpmu *pmu, uint32_t cpu, struct rawpmu_msr_rule **rules)
{
	struct rawpmu_msr_rules request = { .size = sizeof(request), .cpu = cpu };
	void *array = fetch_list(pmu, &request, &request.nr_rules, &request.rules, sizeof(**rules));

	if (!array)
		return -1;
	*rules = array;
	return (int)request.nr_rules;
}

int rawpmu_msr_granted(struct rawpmu *pmu, struct rawpmu_msr_grant **grants)
{
	struct rawpmu_msr_rules request = { .size = sizeof(request), .cpu = sched_getcpu() };
	void *array = fetch_list(pmu, &request, &request.nr_grants, &request.grants, sizeof(**grants));

	if (!array)
		return -1;
	*grants = array;
	return (int)request.nr_grants;
}

#define HELD_FIELD(name, type, member) \
	NETLINK_FIELD(RAWPMU_A_HELD_##name, MNL_TYPE_##type, struct rawpmu_held_msr, member)

static const struct netlink_field held_fields[] = {
	HELD_FIELD(CONTEXT, U64, context),
	HELD_FIELD(KEPT, FLAG, kept),
	HELD_FIELD(CPU, U32, cpu),
	HELD_FIELD(ADDRESS, U32, address),
	HELD_FIELD(VALUE, U64, value),
	HELD_FIELD(ORIGINAL, U64, original),
	HELD_FIELD(CLAIMS, FLAG, claims),
	HELD_FIELD(WRITTEN, U64, written),
	HELD_FIELD(OVERWRITTEN, FLAG, overwritten),
	HELD_FIELD(OFFLINE, FLAG, offline),
	{}
};

struct held_visitor {
	void (*visit)(const struct rawpmu_held_msr *held, void *arg);
	void *arg;
};

static int take_held(const struct nlmsghdr *reply, void *data)
{
	const struct held_visitor *visitor = data;
	struct rawpmu_held_msr held = {};
	int ret = netlink_unpack(reply, held_fields, &held);

	if (ret == MNL_CB_OK)
		visitor->visit(&held, visitor->arg);
	return ret;
}

int rawpmu_msr_list_held(void (*visit)(const struct rawpmu_held_msr *held, void *arg), void *arg)
{
	struct held_visitor visitor = { visit, arg };
	int ret = netlink_ask(RAWPMU_CMD_HELD_GET, NLM_F_DUMP, take_held, &visitor);

	if (ret && errno == EPERM)
		return rawpmu_fail(EPERM, "listing changed MSRs needs CAP_SYS_RAWIO: run as root");
	return ret;
}
