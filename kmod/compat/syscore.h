/* SPDX-License-Identifier: GPL-2.0 */
/* Suspend hooks, which later kernels register differently. */
#ifndef RAWPMU_COMPAT_SYSCORE_H
#define RAWPMU_COMPAT_SYSCORE_H

#include <linux/syscore_ops.h>

#ifdef HAVE_REGISTER_SYSCORE
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a parameter */
#define RAWPMU_SYSCORE_ARGS	void *unused
#define RAWPMU_DEFINE_SYSCORE(name, on_suspend, on_resume)	\
	static const struct syscore_ops name##_ops = {		\
		.suspend = (on_suspend), .resume = (on_resume)	\
	};							\
	static struct syscore name = { .ops = &name##_ops }
#else
#define RAWPMU_SYSCORE_ARGS	void
#define RAWPMU_DEFINE_SYSCORE(name, on_suspend, on_resume) \
	static struct syscore_ops name = { .suspend = (on_suspend), .resume = (on_resume) }
#define register_syscore	register_syscore_ops
#define unregister_syscore	unregister_syscore_ops
#endif

#endif
