/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The claim and raw MSRs. The rules of <linux/rawpmu.h> hold, with these errors
 * besides:
 *
 *   ENXIO   a CPU is offline or does not exist
 *   EIO     the CPU refused the access (no such register, or a reserved bit), or
 *           does not hold what was written
 *   EACCES  the allowlist does not permit the access
 *   ENOSPC  a CPU would hold more than RAWPMU_MSR_MAX_HELD registers
 */
#ifndef _UAPI_LINUX_RAWPMU_MSR_H
#define _UAPI_LINUX_RAWPMU_MSR_H

#include <linux/rawpmu.h>

/*
 * Serves only RAWPMU_IOC_WHY and RAWPMU_IOC_MSR_*. Whatever its mode, it opens only
 * with CAP_SYS_RAWIO, or for a member of a group that the allowlist names.
 */
#define RAWPMU_MSR_DEVICE	"/dev/rawpmu-msr"

#define RAWPMU_MSR_MAX_OPS	256	/* in one batch */
#define RAWPMU_MSR_MAX_HELD	256	/* changed registers on one CPU; as many again for groups */
#define RAWPMU_MSR_MAX_RULES	4096	/* in a loaded allowlist */
#define RAWPMU_MSR_MAX_GRANTS	16384	/* likewise */
#define RAWPMU_MSR_MAX_REPLY	2048	/* values in one netlink reply */

/* Take the claim until the context closes. Without it, only ask. */
#define RAWPMU_CLAIM_TAKE	(1U << 0)

/**
 * struct rawpmu_claim_request - RAWPMU_IOC_CLAIM
 * @size: sizeof(struct rawpmu_claim_request)
 * @flags: RAWPMU_CLAIM_TAKE or 0
 * @state: becomes this context's RAWPMU_CLAIM_STATE_*: whether it has the
 *	claim, whether it was the one that paused the watchdog, and so on
 * @reserved: zero
 *
 * Counters and writes take the claim by themselves. Taking it beforehand spares
 * a series of them from stopping and starting the watchdog each time.
 */
struct rawpmu_claim_request {
	__u32 size;
	__u32 flags;
	__u32 state;
	__u32 reserved;
};

#define RAWPMU_MSR_OP_WRITE		(1U << 0)
/* Write only those bits that the built-in allowlist has on each CPU, and preserve the rest. */
#define RAWPMU_MSR_OP_KNOWN_BITS	(1U << 1)
/* The register is not expected to hold the value, as when it has read-only bits. */
#define RAWPMU_MSR_OP_NO_READ_BACK	(1U << 2)
/* Never read it back or undo it: for a mailbox that the module does not know. */
#define RAWPMU_MSR_OP_NO_UNDO		(1U << 3)

/**
 * struct rawpmu_msr_op - one access
 * @address: the register
 * @flags: 0 to read, or RAWPMU_MSR_OP_WRITE with any other RAWPMU_MSR_OP_*
 * @value: to write; zero in a read
 * @preserve: bits that a write leaves as they are, and that are clear in @value
 */
struct rawpmu_msr_op {
	__u32 address;
	__u32 flags;
	__aligned_u64 value;
	__aligned_u64 preserve;
};

/* The module holds the writes, until a restore or the unload. */
#define RAWPMU_MSR_KEEP		(1U << 0)

/**
 * struct rawpmu_msr_batch - RAWPMU_IOC_MSR_BATCH
 * @size: sizeof(struct rawpmu_msr_batch)
 * @flags: RAWPMU_MSR_KEEP or 0
 * @nr_ops: from 1 to RAWPMU_MSR_MAX_OPS
 * @nr_cpus: at least 1
 * @ops: struct rawpmu_msr_op[@nr_ops]
 * @cpus: __u32[@nr_cpus], all different
 * @values: __u64[@nr_cpus][@nr_ops] for what each access found, which for a
 *	write is the value before it; or 0 if they are not wanted
 * @needed: 0, or struct rawpmu_msr_rule[@nr_ops]. With it the batch is not run. The
 *	ioctl gives the narrowest rules that would permit it if no others were
 *	loaded, and returns how many.
 *
 * Each CPU in turn runs all of @ops, in order and with interrupts off. Each
 * write is read back, and fails if the CPU ignored some of it. A batch that
 * fails has undone its writes.
 *
 * A command to a mailbox cannot be undone, nor can a write that sets a lock bit.
 * Those need RAWPMU_MSR_KEEP. They are never written back, and never repeated.
 */
struct rawpmu_msr_batch {
	__u32 size;
	__u32 flags;
	__u32 nr_ops;
	__u32 nr_cpus;
	__aligned_u64 ops;
	__aligned_u64 cpus;
	__aligned_u64 values;
	__aligned_u64 needed;
};

/**
 * struct rawpmu_msr_restore - RAWPMU_IOC_MSR_RESTORE: undo the context's writes
 * @size: sizeof(struct rawpmu_msr_restore)
 * @flags: RAWPMU_MSR_KEEP to undo the kept ones instead: with CAP_SYS_RAWIO all
 *	of them, and otherwise the caller's
 *
 * After EIO, a register has not taken its original back. The others have, and
 * none is held any longer.
 */
struct rawpmu_msr_restore {
	__u32 size;
	__u32 flags;
};

/* A line of an allowlist: a write may change the bits of @mask. */
struct rawpmu_msr_rule {
	__u32 address;
	__u32 reserved;
	__aligned_u64 mask;
};

/* Members of the group @gid may read the register, and change the bits of @mask. */
struct rawpmu_msr_grant {
	__u32 address;
	__u32 gid;
	__aligned_u64 mask;
};

/**
 * struct rawpmu_msr_rules - RAWPMU_IOC_MSR_ALLOW and RAWPMU_IOC_MSR_ALLOWED
 * @size: sizeof(struct rawpmu_msr_rules)
 * @nr_rules: how many there are at @rules, or for ALLOWED how many fit
 * @rules: struct rawpmu_msr_rule[@nr_rules]
 * @cpu: ALLOWED only, otherwise zero
 * @reserved: zero
 * @grants: struct rawpmu_msr_grant[@nr_grants]
 * @nr_grants: as @nr_rules
 * @reserved2: zero
 *
 * ALLOW replaces the loaded rules, which add to the built-in ones. Rules for one
 * address add up. ALLOWED gives all that holds on @cpu, by rising address, and
 * sets @nr_rules to their number even if fewer fit.
 *
 * Grants are replaced and listed in the same way, and each is also a rule. A caller
 * without CAP_SYS_RAWIO is given no rules, and only the grants of its own groups.
 */
struct rawpmu_msr_rules {
	__u32 size;
	__u32 nr_rules;
	__aligned_u64 rules;
	__u32 cpu;
	__u32 reserved;
	__aligned_u64 grants;
	__u32 nr_grants;
	__u32 reserved2;
};

#define RAWPMU_IOC_CLAIM	_IO(RAWPMU_IOC_TYPE, 0x60)
#define RAWPMU_IOC_MSR_BATCH	_IO(RAWPMU_IOC_TYPE, 0x61)
#define RAWPMU_IOC_MSR_RESTORE	_IO(RAWPMU_IOC_TYPE, 0x62)
#define RAWPMU_IOC_MSR_ALLOW	_IO(RAWPMU_IOC_TYPE, 0x63)
#define RAWPMU_IOC_MSR_ALLOWED	_IO(RAWPMU_IOC_TYPE, 0x64)

#endif /* _UAPI_LINUX_RAWPMU_MSR_H */
