/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The gate: a command's chosen syscalls wait before they run, while a callback
 * sees their branch history and gives a verdict. Link with -lrawpmu-trace
 * -lrawpmu.
 *
 * Failures are reported as in rawpmu.h. One thread at a time may use a gate.
 */
#ifndef RAWPMU_GATE_H
#define RAWPMU_GATE_H

#include <rawpmu.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rawpmu_gate;

/* Any other value denies. */
enum rawpmu_verdict {
	RAWPMU_DENY,	/* the call fails with EPERM */
	RAWPMU_ALLOW,
	RAWPMU_KILL,	/* SIGKILL for the calling process */
};

/* Heed RAWPMU_ALLOW even for a call flagged RAWPMU_FLAG_GAP, which is otherwise denied. */
#define RAWPMU_GATE_ALLOW_GAPS	(1U << 0)

/*
 * Opens a context of its own, which has no ring. config, or NULL for the
 * defaults, gives the branch filter, depth and flags, as for rawpmu_trace().
 */
struct rawpmu_gate *rawpmu_gate_open(const struct rawpmu_trace_config *config,
				     unsigned int flags);

/* From now on, chosen calls fail with ENOSYS. Kills and reaps nothing. Accepts NULL. */
void rawpmu_gate_close(struct rawpmu_gate *gate);

/* The gate's context, for snapshots of other threads. The gate closes it. */
struct rawpmu *rawpmu_gate_context(struct rawpmu_gate *gate);

/*
 * Chooses a syscall by its x86-64 name, or as "syscall_NR" if libseccomp has
 * none. That covers its x32 and i386 forms, such as mmap2, setuid32 and those
 * within socketcall and ipc.
 */
int rawpmu_gate_choose(struct rawpmu_gate *gate, const char *name);

/*
 * The same, but only when an argument, counted from 0, has any of these bits.
 * i386 lays arguments out differently, so its forms always wait.
 */
int rawpmu_gate_choose_bits(struct rawpmu_gate *gate, const char *name,
			    unsigned int argument, uint32_t bits);

/*
 * Runs the gate's one command, like rawpmu_spawn(), except that the gate reaps
 * it. The exec that starts it needs no verdict.
 *
 * The caller becomes non-dumpable, so that the command cannot reach into it.
 */
pid_t rawpmu_gate_spawn(struct rawpmu_gate *gate, char *const argv[],
			int (*prepare)(void *arg), void *arg);

/*
 * call is an ENTER record with its branches, and name the syscall's name as it
 * was chosen. A thread whose history cannot be had, such as one that is no
 * longer traced, has RAWPMU_FLAG_GAP, no branches and pid 0.
 */
typedef enum rawpmu_verdict rawpmu_judge(const struct rawpmu_record *call,
					 const char *name, void *arg);

/*
 * Deals with one event: a waiting call, or the command's end. Waits up to
 * timeout_ms, or for ever if that is negative.
 *
 * Returns 1; 0 once the command and all its descendants have ended; or -1, with
 * EAGAIN for a timeout and EINTR for a signal. No failure allows a call.
 */
int rawpmu_gate_serve(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg,
		      int timeout_ms);

/*
 * For a judge: whether the call still waits. If it does, what was read through
 * its thread's id until now was that thread's.
 */
bool rawpmu_gate_still_waits(struct rawpmu_gate *gate);

/* The command's wait status, or -1 until rawpmu_gate_serve() has reaped it. */
int rawpmu_gate_status(const struct rawpmu_gate *gate);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_GATE_H */
