/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The module's records with no module, no LBR and no root, by single-stepping
 * under ptrace. The calls mirror those of rawpmu.h, and fail in the same way.
 *
 * A child process does the stepping. It outlives a caller that is killed just
 * long enough to let go of every thread. Do not reap it with wait(-1).
 */
#ifndef RAWPMU_STEP_H
#define RAWPMU_STEP_H

#include <rawpmu.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Only rawpmu_step_open() makes one: the rest of it is private. */
struct rawpmu_step {
	int fd;		/* for poll(); close-on-exec */
};

/*
 * Takes the configuration as rawpmu_trace() does. Kernel branches, timing,
 * RAWPMU_TRACE_EXCLUSIVE and RAWPMU_TRACE_NO_RING get EOPNOTSUPP. One spawn or
 * one attach may follow, besides any that fail. MAP records have no file_id: open
 * their files by name.
 */
struct rawpmu_step *rawpmu_step_open(struct rawpmu_trace_config *config);

/* Lets go of every thread and waits until that is done. Accepts NULL. */
void rawpmu_step_close(struct rawpmu_step *step);

/*
 * As rawpmu_spawn(). The command is the caller's own child: once the records
 * have ended, waitpid() gives its status.
 */
pid_t rawpmu_step_spawn(struct rawpmu_step *step, char *const argv[],
			int (*prepare)(void *arg), void *arg);

/* Every thread of another process, and all that they create. */
int rawpmu_step_attach(struct rawpmu_step *step, pid_t pid);

/*
 * Starts to let go of every thread; each gets its end record. Read on until
 * the records end.
 */
int rawpmu_step_detach(struct rawpmu_step *step);

/* As rawpmu_read(). Threads wait while too many records are unread. */
int rawpmu_step_read(struct rawpmu_step *step,
		     const struct rawpmu_record **record, int timeout_ms);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_STEP_H */
