/* SPDX-License-Identifier: GPL-2.0 */
/* The allowlist that root has loaded, and what it gives to whom. */
#ifndef RAWPMU_MSR_ALLOWLIST_H
#define RAWPMU_MSR_ALLOWLIST_H

#include <linux/cred.h>
#include <linux/rawpmu_msr.h>

#include "core/request.h"

/**
 * struct rawpmu_allowlist - a normalised allowlist, in one allocation
 * @rcu: for freeing it
 * @nr_rules: the number of @rules
 * @nr_grants: the number of @grants
 * @grants: what groups may do. The ids are those of the initial user namespace.
 * @rules: what CAP_SYS_RAWIO may write, which includes all of @grants
 */
struct rawpmu_allowlist {
	struct rcu_head rcu;
	unsigned int nr_rules;
	unsigned int nr_grants;
	struct rawpmu_msr_grant *grants;
	struct rawpmu_msr_rule rules[];
};

/* Never NULL. The caller holds rcu_read_lock() or rawpmu_control_lock. */
const struct rawpmu_allowlist *rawpmu_allowlist(void);

/* Takes over @list, under rawpmu_control_lock. */
void rawpmu_allowlist_replace(struct rawpmu_allowlist *list);
void rawpmu_msr_allowlist_exit(void);

/* The bits of @address that some group may change now, but could not under @next. That lock too. */
u64 rawpmu_allowlist_revoked(const struct rawpmu_allowlist *next, u32 address);

/**
 * struct rawpmu_msr_requester - whose groups count for a request
 * @opener: the credentials of the file's opener, or NULL if they have CAP_SYS_RAWIO
 * @caller: likewise
 *
 * A grant holds only if both are in its group, so a passed descriptor gains nobody anything.
 */
struct rawpmu_msr_requester {
	const struct cred *opener;
	const struct cred *caller;
};

/* The rest take only rcu_read_lock(). */
struct rawpmu_msr_requester rawpmu_msr_requester(const struct rawpmu_request *req);
bool rawpmu_msr_in_group(struct rawpmu_msr_requester who, u32 gid);

/* Refuses a requester that may access no register. *@by_member says that it has only grants. */
int rawpmu_msr_check_requester(struct rawpmu_request *req, bool *by_member);

/* The bits that the loaded rules permit in @address. */
u64 rawpmu_msr_loaded_mask(u32 address);

/* Whether the grants let @who read @address, and in *@mask which bits they let it change. */
bool rawpmu_msr_granted(struct rawpmu_msr_requester who, u32 address, u64 *mask);

#endif
