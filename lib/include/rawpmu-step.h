/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Stepping
 *
 * Stepping makes the module's records with no module, no branch recorder and no
 * root, by single-stepping under ptrace. It is thousands of times slower. The
 * calls mirror those of rawpmu.h. Link with -lrawpmu-trace -lrawpmu.
 *
 * A child process does the stepping, so do not reap children with wait(-1). If
 * the caller is killed, that process lets go of every thread and then exits.
 *
 * A call that fails sets errno, and rawpmu_error() says why. One thread at a
 * time may use a stepper.
 */
#ifndef RAWPMU_STEP_H
#define RAWPMU_STEP_H

#include <rawpmu.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * struct rawpmu_step - a stepper
 * @fd: readable in poll() when a record or the end has come; close-on-exec
 *
 * Only rawpmu_step_open() allocates one. The rest of it is private.
 */
struct rawpmu_step {
	int fd;
};

/**
 * rawpmu_step_open() - make a stepper
 * @config: as for rawpmu_trace(), with its size set; or NULL for the defaults.
 *	The filter and depth in use are written back.
 *
 * A stepper takes one spawn or one attach, besides any that fail. Its MAP
 * records have no file_id, so open their files by name.
 *
 * Return: a stepper, which rawpmu_step_close() frees; or NULL. errno is
 * EOPNOTSUPP for kernel branches, %RAWPMU_TRACE_TIMING, %RAWPMU_TRACE_EXCLUSIVE
 * or %RAWPMU_TRACE_NO_RING; EINVAL for a wrong value; E2BIG if @config sets a
 * field that is newer than the library; ENOMEM; or EMFILE.
 */
struct rawpmu_step *rawpmu_step_open(struct rawpmu_trace_config *config);

/**
 * rawpmu_step_close() - let go of every thread, and free a stepper
 * @step: from rawpmu_step_open(), or NULL
 *
 * Waits until the threads run freely. Unread records are dropped.
 */
void rawpmu_step_close(struct rawpmu_step *step);

/**
 * rawpmu_step_spawn() - run a command, and step it from its exec on
 * @step: from rawpmu_step_open()
 * @argv: the command, as for rawpmu_spawn()
 * @prepare: runs in the child before the exec, as for rawpmu_spawn(); or NULL
 * @arg: for @prepare
 *
 * The command is the caller's own child. Once the records have ended, waitpid()
 * gives its status.
 *
 * Return: its pid; %RAWPMU_EXEC_FAILED with errno from the exec; or -1. errno is
 * then EINVAL for a second target, EPERM if ptrace is forbidden, EBUSY if another
 * tracer has the child, or as from rawpmu_spawn().
 */
pid_t rawpmu_step_spawn(struct rawpmu_step *step, char *const argv[],
			int (*prepare)(void *arg), void *arg);

/**
 * rawpmu_step_attach() - step a running process, and all that it creates
 * @step: from rawpmu_step_open()
 * @pid: the process, or any of its threads
 *
 * Return: 0, or -1. errno is ESRCH if there is no such process, EINVAL for the
 * caller itself or a second target, EPERM if ptrace is forbidden, EBUSY if
 * another tracer has a thread, EPIPE if the stepping process died, or as from fork().
 */
int rawpmu_step_attach(struct rawpmu_step *step, pid_t pid);

/**
 * rawpmu_step_detach() - start to let go of every thread
 * @step: from rawpmu_step_open()
 *
 * Each thread gets its END record. Read on until the records end.
 *
 * Return: 0, or -1 with errno as from shutdown().
 */
int rawpmu_step_detach(struct rawpmu_step *step);

/**
 * rawpmu_step_read() - take the next record from a stepper
 * @step: after a spawn or an attach
 * @record: gets the record, which is valid until the next call
 * @timeout_ms: how long to wait for one; for ever if negative
 *
 * Without %RAWPMU_TRACE_DROP, threads wait while too many records are unread.
 *
 * Return: 1; 0 once the last thread has ended and all was read; or -1. errno is
 * EAGAIN for a timeout, EINTR for a signal, EINVAL before there is a target,
 * EPIPE if the stepping process was killed, or what made it stop, such as ENOMEM.
 */
int rawpmu_step_read(struct rawpmu_step *step,
		     const struct rawpmu_record **record, int timeout_ms);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_STEP_H */
