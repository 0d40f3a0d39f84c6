// SPDX-License-Identifier: GPL-2.0
/* Holding the loaded allowlist, and looking requesters up in it. */
#include <linux/bsearch.h>
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "allowlist.h"
#include "core/control.h"
#include "msr.h"
#include "rules.h"

/* Under RCU, so that a read of a register does not wait for the control worker. */
static struct rawpmu_allowlist __rcu *loaded;

const struct rawpmu_allowlist *rawpmu_allowlist(void)
{
	static const struct rawpmu_allowlist empty;

	return rcu_dereference_check(loaded, lockdep_is_held(&rawpmu_control_lock)) ?: &empty;
}

void rawpmu_allowlist_replace(struct rawpmu_allowlist *list)
{
	struct rawpmu_allowlist *old;

	old = rcu_replace_pointer(loaded, list, lockdep_is_held(&rawpmu_control_lock));
	if (old)
		kvfree_rcu(old, rcu);
}

void rawpmu_msr_allowlist_exit(void)
{
	kvfree(rcu_dereference_protected(loaded, true));
}

#define for_each_grant_of(grant, list, msr)							\
	for ((grant) = (list)->grants + rawpmu_grants_seek((list)->grants, (list)->nr_grants, msr, 0); \
	     (grant) < (list)->grants + (list)->nr_grants && (grant)->address == (msr); (grant)++)

static u64 mask_of_group(const struct rawpmu_allowlist *list, u32 address, u32 gid)
{
	unsigned int i = rawpmu_grants_seek(list->grants, list->nr_grants, address, gid);

	if (i == list->nr_grants || list->grants[i].address != address || list->grants[i].gid != gid)
		return 0;
	return list->grants[i].mask;
}

u64 rawpmu_allowlist_revoked(const struct rawpmu_allowlist *next, u32 address)
{
	const struct rawpmu_allowlist *list = rawpmu_allowlist();
	const struct rawpmu_msr_grant *grant;
	u64 bits = 0;

	for_each_grant_of(grant, list, address)
		bits |= grant->mask & ~mask_of_group(next, address, grant->gid);
	return bits;
}

struct rawpmu_msr_requester rawpmu_msr_requester(const struct rawpmu_request *req)
{
	bool opener_may = file_ns_capable(req->file, &init_user_ns, CAP_SYS_RAWIO);
	bool caller_may = ns_capable_noaudit(&init_user_ns, CAP_SYS_RAWIO);

	return (struct rawpmu_msr_requester){
		.opener = opener_may ? NULL : req->file->f_cred,
		.caller = caller_may ? NULL : current_cred(),
	};
}

static int compare_gids(const void *first, const void *second)
{
	const kgid_t *a = first, *b = second;

	return gid_gt(*a, *b) - gid_lt(*a, *b);
}

/* As in_egroup_p(), which knows only the caller. A user namespace adds no kernel group id. */
static bool has_group(const struct cred *cred, u32 gid)
{
	kgid_t group = make_kgid(&init_user_ns, gid);

	return gid_eq(cred->egid, group) ||
	       bsearch(&group, cred->group_info->gid, cred->group_info->ngroups, sizeof(group),
		       compare_gids);
}

bool rawpmu_msr_in_group(struct rawpmu_msr_requester who, u32 gid)
{
	return (!who.opener || has_group(who.opener, gid)) &&
	       (!who.caller || has_group(who.caller, gid));
}

static bool has_any_grant(struct rawpmu_msr_requester who)
{
	const struct rawpmu_allowlist *list;
	bool found = false;
	unsigned int i;

	rcu_read_lock();
	list = rawpmu_allowlist();
	for (i = 0; i < list->nr_grants && !found; i++)
		found = rawpmu_msr_in_group(who, list->grants[i].gid);
	rcu_read_unlock();
	return found;
}

int rawpmu_msr_check_requester(struct rawpmu_request *req, bool *by_member)
{
	const struct inode *inode = file_inode(req->file);

	*by_member = !rawpmu_capable(req, CAP_SYS_RAWIO);
	if (!*by_member)
		return 0;

	/*
	 * Root in a container can join any group. So grants hold only through a device
	 * node of their own, which can be kept out of the container.
	 */
	if (!S_ISCHR(inode->i_mode) || iminor(inode) != RAWPMU_MINOR_MSR)
		return rawpmu_refuse(req, -EPERM,
				     "raw MSR access needs CAP_SYS_RAWIO: run as root, or join a group that the allowlist names and use "
				     RAWPMU_MSR_DEVICE);
	if (!has_any_grant(rawpmu_msr_requester(req)))
		return rawpmu_refuse(req, -EPERM,
				     "raw MSR access needs CAP_SYS_RAWIO: run as root, or join a group that the allowlist names");
	return 0;
}

u64 rawpmu_msr_loaded_mask(u32 address)
{
	const struct rawpmu_allowlist *list;
	u64 mask;

	rcu_read_lock();
	list = rawpmu_allowlist();
	mask = rawpmu_rules_mask(list->rules, list->nr_rules, address);
	rcu_read_unlock();
	return mask;
}

bool rawpmu_msr_granted(struct rawpmu_msr_requester who, u32 address, u64 *mask)
{
	const struct rawpmu_allowlist *list;
	const struct rawpmu_msr_grant *grant;
	bool listed = false;

	*mask = 0;
	rcu_read_lock();
	list = rawpmu_allowlist();
	for_each_grant_of(grant, list, address) {
		if (rawpmu_msr_in_group(who, grant->gid)) {
			listed = true;
			*mask |= grant->mask;
		}
	}
	rcu_read_unlock();
	return listed;
}
