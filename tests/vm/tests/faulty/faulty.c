// SPDX-License-Identifier: GPL-2.0
/* Commits one fault of each kind that the debug kernel must report. */

#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include <asm/msr.h>

/* One of AMD's counters, and the guest is Intel's. */
#define MSR_ABSENT	0xc0010200

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void sleep_while_atomic(void)
{
	preempt_disable();
	might_sleep();
	preempt_enable();
}

static int shift_too_far(void)
{
	int count = 40;

	OPTIMIZER_HIDE_VAR(count);
	return 1 << count;
}

static int use_after_free(void)
{
	int *freed = kzalloc(sizeof(*freed), GFP_KERNEL);

	kfree(freed);
	OPTIMIZER_HIDE_VAR(freed);
	return READ_ONCE(*freed);
}

/* Many, since a stale copy of a pointer hides its object. */
static void leak(void)
{
	for (int i = 0; i < 16; i++) {
		void *lost = kmalloc(100, GFP_KERNEL);

		if (lost)
			memset(lost, 1, 100);
		barrier_data(lost);
	}
}

static int __init faulty_init(void)
{
	/* First, because the other reports turn lockdep off. */
	lock_both(&first, &second);
	lock_both(&second, &first);
	sleep_while_atomic();
	WARN_ON(1);
	pr_info("faulty: %d\n", shift_too_far());
	pr_info("faulty: %d\n", use_after_free());
	pr_info("faulty: %llu\n", __rdmsr(MSR_ABSENT));
	leak();
	return 0;
}
module_init(faulty_init);

static void __exit faulty_exit(void)
{
}
module_exit(faulty_exit);

MODULE_DESCRIPTION("Deliberate faults, to test the guest's checks");
MODULE_LICENSE("GPL");
