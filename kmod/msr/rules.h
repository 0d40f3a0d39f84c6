/* SPDX-License-Identifier: GPL-2.0 */
/* The arithmetic of allowlists. It knows no hardware and takes no lock. */
#ifndef RAWPMU_MSR_RULES_H
#define RAWPMU_MSR_RULES_H

#include <linux/rawpmu_msr.h>

/* What a write may do to one register; see struct rawpmu_register. */
struct rawpmu_permit {
	u64 writable;
	u64 unsafe;
	bool clearable;
};

/* Sorts by address, joins the rules for one address and drops empty ones. Returns how many stay. */
unsigned int rawpmu_rules_normalise(struct rawpmu_msr_rule *rules, unsigned int count);

/* The mask that normalised @rules give @address. */
u64 rawpmu_rules_mask(const struct rawpmu_msr_rule *rules, unsigned int count, u32 address);

/* The same for grants, by address and then group. An empty one stays, as it permits reads. */
unsigned int rawpmu_grants_normalise(struct rawpmu_msr_grant *grants, unsigned int count);

/* The index of the first normalised grant that does not sort before @address and @gid. */
unsigned int rawpmu_grants_seek(const struct rawpmu_msr_grant *grants, unsigned int count,
				u32 address, u32 gid);

/* What @op writes to a register that holds @before. */
u64 rawpmu_write_value(struct rawpmu_permit permit, const struct rawpmu_msr_op *op, u64 before);

/* The bits outside @permit that this would change. */
u64 rawpmu_write_excess(struct rawpmu_permit permit, const struct rawpmu_msr_op *op, u64 before);

/* The bits that @permit lacks for that write: those, or all if it has none. */
u64 rawpmu_write_forbidden(struct rawpmu_permit permit, const struct rawpmu_msr_op *op, u64 before);

/* The bits that @op can change, if it is permitted. */
u64 rawpmu_write_bits(struct rawpmu_permit permit, const struct rawpmu_msr_op *op);

#endif
