/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_ACCOUNT_H
#define RAWPMU_ACCOUNT_H

#include <linux/refcount.h>
#include <linux/uidgid.h>

/**
 * struct rawpmu_account - what the contexts of one user hold together
 * @ref: one for each of them, until it is freed
 * @uid: the user
 * @threads: those being attached, followed, or ended with records that wait for a ring
 *
 * A context that was opened with CAP_SYS_RESOURCE has NULL, which has no limit.
 */
struct rawpmu_account {
	refcount_t ref;
	kuid_t uid;
	atomic_t threads;
};

/* The caller's. All the ids in a user namespace belong to whoever made the outermost one. */
kuid_t rawpmu_paying_user(void);

/* An empty one for the caller, NULL, or an ERR_PTR(). */
struct rawpmu_account *rawpmu_account_alloc(void);

/* For a new context: exchanges *@account for the user's own, if there is one. */
int rawpmu_account_join(struct rawpmu_account **account);

/* The rest never sleep. */
void rawpmu_account_put(struct rawpmu_account *account);

/* Charges all of @threads or none. Once a thread is linked, its last put refunds it. */
bool rawpmu_account_charge(struct rawpmu_account *account, int threads);
void rawpmu_account_refund(struct rawpmu_account *account, int threads);

#endif
