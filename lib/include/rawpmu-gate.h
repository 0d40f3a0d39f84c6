/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: The gate
 *
 * A gate makes a command's chosen syscalls wait before they run, while a
 * callback sees their branch history and gives a verdict. Link with
 * -lrawpmu-trace -lrawpmu.
 *
 * Open a gate, choose syscalls, spawn the command, and call rawpmu_gate_serve()
 * until it returns 0. A call that fails sets errno, and rawpmu_error() says why.
 * One thread at a time may use a gate.
 */
#ifndef RAWPMU_GATE_H
#define RAWPMU_GATE_H

#include <rawpmu-source.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rawpmu_gate;

/**
 * enum rawpmu_verdict - what becomes of a waiting syscall
 * @RAWPMU_DENY: it fails with EPERM. Any unknown value means this too.
 * @RAWPMU_ALLOW: it runs
 * @RAWPMU_KILL: its process gets SIGKILL
 */
enum rawpmu_verdict {
	RAWPMU_DENY,
	RAWPMU_ALLOW,
	RAWPMU_KILL,
};

/* Obey RAWPMU_ALLOW even for a call flagged RAWPMU_FLAG_GAP, which is otherwise denied. */
#define RAWPMU_GATE_ALLOW_GAPS	(1U << 0)
/*
 * For rawpmu_gate_open_traced(): use stepping, which needs no module. A hostile command can
 * then tamper with its histories. The gate has no context, and a child process of the caller
 * does the stepping.
 */
#define RAWPMU_GATE_STEP	(1U << 1)

/**
 * rawpmu_gate_open() - make a gate
 * @config: gives the flags, filter and depth as for rawpmu_trace(), or is NULL
 *	for the defaults. No other field is read.
 * @flags: 0 or %RAWPMU_GATE_ALLOW_GAPS
 *
 * The gate opens a context of its own, which has no ring.
 *
 * Return: a gate, which rawpmu_gate_close() frees; or NULL, with errno EINVAL for
 * unknown @flags, ENOMEM, or as from rawpmu_open() and rawpmu_trace().
 */
struct rawpmu_gate *rawpmu_gate_open(const struct rawpmu_trace_config *config,
				     unsigned int flags);

/* The callback that gets a gate's records. rawpmu_gate_open_traced() describes it. */
typedef void rawpmu_follower(const struct rawpmu_record *record, const struct rawpmu_places *places,
			     void *arg);

/**
 * rawpmu_gate_open_traced() - make a gate that also traces its command
 * @config: as for rawpmu_source_open_module(), but without %RAWPMU_TRACE_DROP
 * @flags: any of %RAWPMU_GATE_ALLOW_GAPS and %RAWPMU_GATE_STEP
 * @follow: called by rawpmu_gate_serve() as ``follow(record, places, arg)``, for
 *	each record in order
 * @arg: for @follow
 *
 * Before a call is judged, @follow has had all of its thread's earlier records.
 * The call's own ENTER record comes afterwards, and only if it is allowed.
 *
 * Mapped files are read while calls wait. Those on FUSE that is mounted later are not, because
 * its server may be waiting too. $DEBUGINFOD_URLS can make calls wait for the network.
 *
 * Return: as rawpmu_gate_open(), or with errno as from rawpmu_source_open_module() or
 * rawpmu_source_open_step().
 */
struct rawpmu_gate *rawpmu_gate_open_traced(struct rawpmu_trace_config *config, unsigned int flags,
					    rawpmu_follower *follow, void *arg);

/**
 * rawpmu_gate_source() - get the source of a gate's records
 * @gate: any
 *
 * Do not read from it, attach to it or stop it.
 *
 * Return: the source, which the gate owns; or NULL for a gate from rawpmu_gate_open().
 */
struct rawpmu_source *rawpmu_gate_source(struct rawpmu_gate *gate);

/**
 * rawpmu_gate_close() - free a gate
 * @gate: from rawpmu_gate_open(), or NULL
 *
 * From now on the chosen syscalls fail with ENOSYS. No process is killed or reaped.
 */
void rawpmu_gate_close(struct rawpmu_gate *gate);

/**
 * rawpmu_gate_context() - get a gate's context, for snapshots of other threads
 * @gate: from rawpmu_gate_open()
 *
 * Return: the context, which the gate owns and closes; or NULL with %RAWPMU_GATE_STEP.
 */
struct rawpmu *rawpmu_gate_context(struct rawpmu_gate *gate);

/**
 * rawpmu_gate_choose() - make a syscall wait for a verdict
 * @gate: before its command is spawned
 * @name: the x86-64 name, or "syscall_NR" for a call that is too new to have one
 *
 * Unlike rawpmu_choose_syscall_name(), this covers every x32 and i386 call that
 * does the same job, so that none gets around the gate: mmap2 for mmap, setuid32
 * for setuid, and the calls within socketcall and ipc.
 *
 * Return: 0, or -1 with errno EINVAL for an unknown name or after the spawn, or ENOMEM.
 */
int rawpmu_gate_choose(struct rawpmu_gate *gate, const char *name);

/**
 * rawpmu_gate_choose_bits() - make a syscall wait if an argument has certain bits
 * @gate: before its command is spawned
 * @name: as for rawpmu_gate_choose()
 * @argument: from 0 to 5
 * @bits: the call waits if the argument has any of them. Not 0.
 *
 * i386 lays arguments out differently, so its calls always wait.
 *
 * Return: 0, or -1 with errno EINVAL for a wrong value or after the spawn, or ENOMEM.
 */
int rawpmu_gate_choose_bits(struct rawpmu_gate *gate, const char *name,
			    unsigned int argument, uint32_t bits);

/**
 * rawpmu_gate_choose_without_bits() - make a syscall wait unless an argument has certain bits
 * @gate: before its command is spawned
 * @name: as for rawpmu_gate_choose()
 * @argument: from 0 to 5
 * @bits: the call waits if the argument has none of them. Not 0.
 *
 * Return: as rawpmu_gate_choose_bits(). Here too, i386's calls always wait.
 */
int rawpmu_gate_choose_without_bits(struct rawpmu_gate *gate, const char *name,
				    unsigned int argument, uint32_t bits);

/**
 * rawpmu_gate_spawn() - run a gate's one command
 * @gate: with at least one syscall chosen
 * @argv: the command, as for rawpmu_spawn()
 * @prepare: runs in the child before the exec, as for rawpmu_spawn(); or NULL
 * @arg: for @prepare
 *
 * The exec that starts the command needs no verdict. The gate reaps the command,
 * so the caller must not. The caller becomes non-dumpable, which keeps the
 * command from tracing it or writing to its memory.
 *
 * Return: the command's pid; %RAWPMU_EXEC_FAILED with errno from the exec; or -1.
 * errno is then EINVAL for a second command or no choice, E2BIG for more choices
 * than a seccomp filter holds, EBUSY if the caller is itself behind a seccomp
 * listener, ECHILD if the child was killed first, ENOMEM, EMFILE, or as from
 * rawpmu_spawn().
 */
pid_t rawpmu_gate_spawn(struct rawpmu_gate *gate, char *const argv[],
			int (*prepare)(void *arg), void *arg);

/* The callback that gives verdicts. rawpmu_gate_serve() describes it. */
typedef enum rawpmu_verdict rawpmu_judge(const struct rawpmu_record *call,
					 const char *name, void *arg);

/**
 * rawpmu_gate_serve() - deal with one waiting syscall, or with the command's end
 * @gate: after its command was spawned
 * @judge: called as ``judge(call, name, arg)`` to give an &enum rawpmu_verdict
 * @arg: for @judge
 * @timeout_ms: how long to wait for an event; for ever if negative
 *
 * The judge gets an ENTER record with its branches, and the syscall's name as it
 * was chosen. Both are valid until it returns. Here the number of an x32 call
 * lacks bit 30. A thread whose history cannot be read, such as one that is no
 * longer traced, has %RAWPMU_FLAG_GAP, no branches and pid 0.
 *
 * No failure allows a syscall.
 *
 * Return: 1; 0 once the command and all its descendants have ended; or -1. errno
 * is EAGAIN for a timeout, EINTR for a signal, EINVAL before the spawn, EPERM if
 * the process may not be killed, ECHILD if someone else reaped the command, ENOMEM,
 * or as from rawpmu_source_read().
 */
int rawpmu_gate_serve(struct rawpmu_gate *gate, rawpmu_judge *judge, void *arg,
		      int timeout_ms);

/**
 * rawpmu_gate_still_waits() - check that the syscall being judged still waits
 * @gate: within its judge
 *
 * A waiting thread can be killed, and its id reused. So a judge that has read
 * something through that id, in /proc for example, calls this afterwards.
 *
 * Return: true if the syscall still waits, and so all that was read is its thread's.
 */
bool rawpmu_gate_still_waits(struct rawpmu_gate *gate);

/**
 * rawpmu_gate_places() - get the places of the syscall that is being judged
 * @gate: within its judge
 *
 * Return: the places, valid until the judge returns; or NULL for a gate from
 * rawpmu_gate_open().
 */
const struct rawpmu_places *rawpmu_gate_places(const struct rawpmu_gate *gate);

/**
 * rawpmu_gate_read_payloads() - read what the syscall that is being judged points to
 * @gate: within its judge
 *
 * Use this to report a call, never to allow one: its memory can still change. A traced gate
 * reads no arguments once its command has mapped a file that rawpmu_gate_open_traced() avoids.
 *
 * Return: a copy of the call's record with its thread's identity and its arguments, as
 * far as they can be read. It is valid until the judge returns. NULL if memory ran out.
 */
const struct rawpmu_record *rawpmu_gate_read_payloads(struct rawpmu_gate *gate);

/**
 * rawpmu_gate_status() - say how a gate's command ended
 * @gate: from rawpmu_gate_open()
 *
 * Return: the status as from waitpid(), or -1 until rawpmu_gate_serve() has reaped it.
 */
int rawpmu_gate_status(const struct rawpmu_gate *gate);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_GATE_H */
