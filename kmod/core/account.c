// SPDX-License-Identifier: GPL-2.0
/* Charging contexts and threads to their user. */
#include <linux/cred.h>
#include <linux/rawpmu.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "account.h"

kuid_t rawpmu_paying_user(void)
{
	const struct user_namespace *ns;
	kuid_t uid = current_euid();

	for (ns = current_user_ns(); ns->parent; ns = ns->parent)
		uid = ns->owner;
	return uid;
}

struct rawpmu_account *rawpmu_account_alloc(void)
{
	struct rawpmu_account *account;

	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_RESOURCE))
		return NULL;
	account = kzalloc(sizeof(*account), GFP_KERNEL_ACCOUNT);
	if (!account)
		return ERR_PTR(-ENOMEM);
	refcount_set(&account->ref, 1);
	account->uid = rawpmu_paying_user();
	return account;
}

void rawpmu_account_put(struct rawpmu_account *account)
{
	if (account && refcount_dec_and_test(&account->ref))
		kfree(account);
}

bool rawpmu_account_charge(struct rawpmu_account *account, int threads)
{
	int charged;

	if (!account)
		return true;
	charged = atomic_read(&account->threads);
	do {
		if (charged + threads > RAWPMU_MAX_USER_THREADS)
			return false;
	} while (!atomic_try_cmpxchg(&account->threads, &charged, charged + threads));
	return true;
}

void rawpmu_account_refund(struct rawpmu_account *account, int threads)
{
	if (account)
		atomic_sub(threads, &account->threads);
}
