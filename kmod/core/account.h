/* SPDX-License-Identifier: GPL-2.0 */
/* Limits on what one user can make the module hold. */
#ifndef RAWPMU_CORE_ACCOUNT_H
#define RAWPMU_CORE_ACCOUNT_H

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

/* The user that the caller is charged to. A user namespace counts as whoever created it. */
kuid_t rawpmu_paying_user(void);

/* Returns an empty account, NULL for a caller that has no limit, or an ERR_PTR(). */
struct rawpmu_account *rawpmu_account_alloc(void);

/* The rest never sleep. */
void rawpmu_account_put(struct rawpmu_account *account);

/* Charges all of @threads or none. Once a thread is linked, its last put refunds it. */
bool rawpmu_account_charge(struct rawpmu_account *account, int threads);
void rawpmu_account_refund(struct rawpmu_account *account, int threads);

#endif
