// SPDX-License-Identifier: GPL-2.0
/* Looking up an allowlist, and working out what it permits of a write. */
#include <linux/bsearch.h>
#include <linux/limits.h>
#include <linux/sort.h>

#include "rules.h"

static int compare_rules(const void *first, const void *second)
{
	const struct rawpmu_msr_rule *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

unsigned int rawpmu_rules_normalise(struct rawpmu_msr_rule *rules, unsigned int count)
{
	unsigned int kept = 0, i;

	sort(rules, count, sizeof(*rules), compare_rules, NULL);
	for (i = 0; i < count; i++) {
		if (kept && rules[kept - 1].address == rules[i].address)
			rules[kept - 1].mask |= rules[i].mask;
		else if (rules[i].mask)
			rules[kept++] = rules[i];
	}
	return kept;
}

u64 rawpmu_rules_mask(const struct rawpmu_msr_rule *rules, unsigned int count, u32 address)
{
	const struct rawpmu_msr_rule key = { .address = address };
	const struct rawpmu_msr_rule *rule = bsearch(&key, rules, count, sizeof(key), compare_rules);

	return rule ? rule->mask : 0;
}

static int compare_grants(const void *first, const void *second)
{
	const struct rawpmu_msr_grant *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address) ?:
	       (a->gid > b->gid) - (a->gid < b->gid);
}

unsigned int rawpmu_grants_normalise(struct rawpmu_msr_grant *grants, unsigned int count)
{
	unsigned int kept = 0, i;

	sort(grants, count, sizeof(*grants), compare_grants, NULL);
	for (i = 0; i < count; i++) {
		if (kept && !compare_grants(&grants[kept - 1], &grants[i]))
			grants[kept - 1].mask |= grants[i].mask;
		else
			grants[kept++] = grants[i];
	}
	return kept;
}

unsigned int rawpmu_grants_seek(const struct rawpmu_msr_grant *grants, unsigned int count,
				u32 address, u32 gid)
{
	const struct rawpmu_msr_grant key = { .address = address, .gid = gid };
	unsigned int low = 0, high = count;

	while (low < high) {
		unsigned int middle = low + (high - low) / 2;

		if (compare_grants(&grants[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static u64 must_be_clear(struct rawpmu_permit permit)
{
	return permit.unsafe & ~permit.writable;
}

u64 rawpmu_write_value(struct rawpmu_permit permit, const struct rawpmu_msr_op *op, u64 before)
{
	return (before & op->preserve & ~must_be_clear(permit)) | op->value;
}

u64 rawpmu_write_excess(struct rawpmu_permit permit, const struct rawpmu_msr_op *op, u64 before)
{
	u64 value = rawpmu_write_value(permit, op, before);
	u64 changed = value ^ (before & ~must_be_clear(permit));

	return (permit.clearable ? changed & value : changed) & ~permit.writable;
}

u64 rawpmu_write_forbidden(struct rawpmu_permit permit, const struct rawpmu_msr_op *op, u64 before)
{
	/* Even writing back what it holds can make an unknown register act. */
	return permit.writable ? rawpmu_write_excess(permit, op, before) : ~op->preserve;
}

u64 rawpmu_write_bits(struct rawpmu_permit permit, const struct rawpmu_msr_op *op)
{
	u64 changeable = permit.clearable ? U64_MAX : permit.writable;

	return (changeable & ~op->preserve) | must_be_clear(permit);
}
