/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: The claim, raw MSRs and notices
 *
 * The claim keeps perf and the NMI watchdog off the PMU, so that a context can
 * program it. Model-specific registers (MSRs) are read and written in batches.
 * The module checks each write against an allowlist, and puts the original value
 * back when the context closes. Reading and writing need %CAP_SYS_RAWIO, or a grant
 * of the register to one of the caller's groups.
 *
 * A monitor gets a notice whenever any context claims the PMU or writes a
 * register. The names of registers need neither the module nor a CPU that has them.
 */
#ifndef RAWPMU_MSR_H
#define RAWPMU_MSR_H

#include <linux/rawpmu_msr.h>

#include "rawpmu.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * rawpmu_claim() - keep perf and the NMI watchdog off the PMU
 * @pmu: the context, which has the claim until it closes
 *
 * Counting and writing take the claim by themselves, for as long as they last.
 * Taking it first saves a series of them from pausing the watchdog each time.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EPERM: it needs %CAP_PERFMON, and %CAP_SYS_ADMIN to pause the watchdog.
 * - %EBUSY: perf or a KVM guest is using the PMU.
 * - %EOPNOTSUPP: perf cannot be kept off this CPU's branch recorder.
 */
int rawpmu_claim(struct rawpmu *pmu);

/**
 * rawpmu_claim_state() - ask whether a context has the claim
 * @pmu: the context
 *
 * Return: its RAWPMU_CLAIM_STATE_* flags, or -1 with errno.
 * %RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED means that this context paused the watchdog.
 */
int rawpmu_claim_state(struct rawpmu *pmu);

/**
 * rawpmu_msr_open() - open a context for MSRs, even without access to /dev/rawpmu
 *
 * With %CAP_SYS_RAWIO it is rawpmu_open(). Otherwise it opens %RAWPMU_MSR_DEVICE, whose
 * context serves only the rawpmu_msr_* calls. Grants hold only through that device.
 *
 * Return: a context for rawpmu_close(), or NULL with an error of rawpmu_open(). That is
 * %EACCES if the allowlist names none of the caller's groups.
 */
struct rawpmu *rawpmu_msr_open(void);

/**
 * rawpmu_msr_batch() - read and write several MSRs on several CPUs
 * @pmu: the context
 * @cpus: the CPUs, all different
 * @nr_cpus: how many; at least 1
 * @ops: the reads and writes
 * @nr_ops: how many; from 1 to %RAWPMU_MSR_MAX_OPS
 * @values: NULL, or room for @nr_cpus rows of @nr_ops values. Each gets what its
 *	access found, which for a write is the value before it.
 * @flags: 0 or %RAWPMU_MSR_KEEP
 *
 * Each CPU in turn runs all of @ops with interrupts off. A batch that fails has
 * changed nothing. Writes last until the context closes. With %RAWPMU_MSR_KEEP
 * they last until rawpmu_msr_restore() with that flag, or the module's unloading.
 * A write that cannot be undone, as to a mailbox or a lock bit, needs that flag, and stays.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EPERM: a capability is missing, or lockdown forbids writes.
 * - %EACCES: the allowlist does not permit an access.
 * - %EIO: a CPU lacks the register, or refused or ignored a write.
 * - %ENXIO: a CPU is offline or absent.
 * - %EBUSY: perf or another context is using the register.
 * - %ENOSPC: a CPU would have more than %RAWPMU_MSR_MAX_HELD changed registers.
 * - %EINVAL: an access, a flag or a number is wrong.
 */
int rawpmu_msr_batch(struct rawpmu *pmu, const uint32_t *cpus, uint32_t nr_cpus,
		     const struct rawpmu_msr_op *ops, uint32_t nr_ops,
		     uint64_t *values, uint32_t flags);

/**
 * rawpmu_msr_needs() - find the allowlist that a batch needs, without running it
 * @pmu: the context
 * @cpus: as for rawpmu_msr_batch()
 * @nr_cpus: likewise
 * @ops: likewise
 * @nr_ops: likewise
 * @rules: room for @nr_ops rules. It gets the narrowest that would permit the batch
 *	now, if no others were loaded.
 *
 * Return: the number of rules, or -1 with an error of rawpmu_msr_batch().
 */
int rawpmu_msr_needs(struct rawpmu *pmu, const uint32_t *cpus, uint32_t nr_cpus,
		     const struct rawpmu_msr_op *ops, uint32_t nr_ops, struct rawpmu_msr_rule *rules);

/**
 * rawpmu_msr_read() - read one MSR
 * @pmu: the context
 * @cpu: the CPU to read it on
 * @address: the register
 * @value: gets its value
 *
 * Return: as rawpmu_msr_batch().
 */
int rawpmu_msr_read(struct rawpmu *pmu, uint32_t cpu, uint32_t address, uint64_t *value);

/**
 * rawpmu_msr_write() - write one MSR until the context closes
 * @pmu: the context
 * @cpu: the CPU to write it on
 * @address: the register
 * @value: its new value
 *
 * Return: as rawpmu_msr_batch().
 */
int rawpmu_msr_write(struct rawpmu *pmu, uint32_t cpu, uint32_t address, uint64_t value);

/**
 * rawpmu_msr_restore() - undo writes to MSRs
 * @pmu: the context
 * @flags: 0 for the context's own writes, or %RAWPMU_MSR_KEEP for the kept ones
 *
 * Closing the context does the same, but cannot report a failure.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EIO: a register did not take its original value back. The others did.
 * - %EPERM: %CAP_SYS_RAWIO is missing.
 * - %EINVAL: @flags is wrong.
 */
int rawpmu_msr_restore(struct rawpmu *pmu, uint32_t flags);

/**
 * rawpmu_msr_allow() - load rules that widen the built-in allowlist
 * @pmu: any context
 * @rules: the bits that may be written, by register. The module copies them.
 * @nr_rules: how many, up to %RAWPMU_MSR_MAX_RULES; 0 removes the loaded rules
 *
 * They replace the rules loaded before, apply to everyone, and outlast @pmu.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EPERM: it needs %CAP_SYS_RAWIO and %CAP_SYS_ADMIN, and lockdown forbids it.
 * - %EINVAL: there are too many rules, or a reserved field is not zero.
 */
int rawpmu_msr_allow(struct rawpmu *pmu, const struct rawpmu_msr_rule *rules,
		     uint32_t nr_rules);

/**
 * rawpmu_msr_allowed() - get the allowlist that is in force on a CPU
 * @pmu: any context
 * @cpu: the CPU
 * @rules: gets the built-in and loaded rules by rising address, as an array for
 *	the caller to free()
 *
 * Return: the number of rules, or -1 with %EPERM without %CAP_SYS_RAWIO, or with
 * %ENXIO if @cpu is offline or absent.
 */
int rawpmu_msr_allowed(struct rawpmu *pmu, uint32_t cpu, struct rawpmu_msr_rule **rules);

/**
 * rawpmu_msr_read_allowlist() - parse an allowlist file in msr-safe's format
 * @path: the file, whose lines are ``0xADDRESS 0xMASK # comment``
 * @rules: gets an array for the caller to pass to rawpmu_msr_allow() and to free()
 *
 * Return: the number of rules, or -1 with errno:
 *
 * - %EINVAL: a line is wrong, or there are too many. rawpmu_error() names the line.
 * - %EFBIG: the file is larger than 1 MiB.
 * - %ENOMEM, or an error of opening or reading the file.
 */
int rawpmu_msr_read_allowlist(const char *path, struct rawpmu_msr_rule **rules);

/* In place of a group's id: the line only widens what CAP_SYS_RAWIO may write. */
#define RAWPMU_MSR_NO_GROUP	UINT32_MAX

/**
 * rawpmu_msr_read_grants() - parse an allowlist file, and keep its groups
 * @path: the file, whose lines may have a group after the mask, behind an at sign
 * @group: the name or number of a group for the other lines, or NULL to give them
 *	%RAWPMU_MSR_NO_GROUP
 * @lines: gets an array for the caller to pass to rawpmu_msr_grant() and to free()
 *
 * Return: the number of lines, or -1 with an error of rawpmu_msr_read_allowlist().
 * An unknown group is %EINVAL.
 */
int rawpmu_msr_read_grants(const char *path, const char *group, struct rawpmu_msr_grant **lines);

/**
 * rawpmu_msr_grant() - load an allowlist that gives registers to groups
 * @pmu: any context
 * @lines: each lets a group read a register and change the bits of its mask
 * @nr_lines: how many
 *
 * As with rawpmu_msr_allow(), they replace all that was loaded before. If a group
 * loses bits that a member has changed, that member's writes are undone.
 *
 * Return: as rawpmu_msr_allow(). Under lockdown, masks of zero can still be loaded.
 */
int rawpmu_msr_grant(struct rawpmu *pmu, const struct rawpmu_msr_grant *lines, uint32_t nr_lines);

/**
 * rawpmu_msr_granted() - get what the allowlist gives to groups
 * @pmu: any context
 * @grants: gets an array by rising address, for the caller to free(). Without
 *	%CAP_SYS_RAWIO it has only the caller's groups.
 *
 * Return: the number of grants, or -1 with %EPERM if the caller may access no register.
 */
int rawpmu_msr_granted(struct rawpmu *pmu, struct rawpmu_msr_grant **grants);

/**
 * struct rawpmu_held_msr - a register that a write has changed
 * @context: the id of the context that wrote it
 * @value: what it holds now
 * @original: what will be put back
 * @cpu: its CPU
 * @address: the register
 * @kept: 1 if it was written with %RAWPMU_MSR_KEEP
 * @claims: 1 if it belongs to the PMU, so that the claim lasts while it is changed
 * @overwritten: 1 if something else has changed the written bits; never for a counter
 * @offline: 1 if its CPU is offline. It gets the value again when the CPU is back.
 * @written: what the last write left in it
 *
 * The library allocates it, and may add fields at the end.
 */
struct rawpmu_held_msr {
	uint64_t context;
	uint64_t value;
	uint64_t original;
	uint32_t cpu;
	uint32_t address;
	uint8_t kept;
	uint8_t claims;
	uint8_t overwritten;
	uint8_t offline;
	uint64_t written;
};

/**
 * rawpmu_msr_list_held() - list the registers that any context has changed
 * @visit: called for each. Its first argument is valid only during the call.
 * @arg: passed to @visit
 *
 * Return: 0, or -1 with %EPERM without %CAP_SYS_RAWIO, with %ENOENT if the module
 * is not loaded, or with the error of a netlink socket.
 */
int rawpmu_msr_list_held(void (*visit)(const struct rawpmu_held_msr *held, void *arg),
			 void *arg);

#define RAWPMU_MSR_NAME_SIZE	40

/**
 * struct rawpmu_msr_field - a named range of a register's bits
 * @name: its name; NULL ends a list
 * @high: its highest bit
 * @low: its lowest bit
 *
 * Callers step through arrays of it, so its layout is frozen.
 */
struct rawpmu_msr_field {
	const char *name;
	uint8_t high;
	uint8_t low;
};

/**
 * rawpmu_msr_address() - look up a register by its name
 * @name: in any letter case, with or without the prefixes MSR_ and IA32_
 * @address: gets its address
 *
 * Return: 0, or -1 with %ENOENT if no register has that name.
 */
int rawpmu_msr_address(const char *name, uint32_t *address);

/**
 * rawpmu_msr_name() - look up the name of a register
 * @address: the register
 * @name: gets the name
 *
 * Return: @name, or NULL for an unknown register. It does not set errno.
 */
char *rawpmu_msr_name(uint32_t address, char name[RAWPMU_MSR_NAME_SIZE]);

/**
 * rawpmu_msr_fields() - look up the fields of a register
 * @address: the register
 *
 * Return: a static array, which an entry with no name ends. That is the only
 * entry if no fields are known.
 */
const struct rawpmu_msr_field *rawpmu_msr_fields(uint32_t address);

/**
 * rawpmu_msr_next_named() - walk the registers that have names
 * @address: the previous result, or 0 to start
 *
 * Return: the lowest address above @address that has a name, or 0 after the last.
 */
uint32_t rawpmu_msr_next_named(uint32_t address);

/**
 * struct rawpmu_monitor - a subscription to the module's notices
 * @fd: a socket, for poll(). It is close-on-exec.
 *
 * Only rawpmu_monitor_open() allocates one, and private fields follow.
 */
struct rawpmu_monitor {
	int fd;
};

/**
 * struct rawpmu_notice - something that happened to the PMU or a register
 * @kind: what happened
 * @lost: how many notices were dropped just before this one
 * @time_ns: when, by CLOCK_MONOTONIC
 * @context: the id of the context concerned
 * @pid: its process; 0 unless the caller is in the initial PID namespace
 * @comm: that process's name
 * @cpu: the CPU, or -1 if it concerns no single one
 * @has_register: 1 if @address, @before and @after are valid
 * @address: the register
 * @before: its old value
 * @after: its new value
 *
 * The library allocates it, and may add fields at the end.
 */
struct rawpmu_notice {
	enum rawpmu_notice_kind kind;
	uint32_t lost;
	uint64_t time_ns;
	uint64_t context;
	uint32_t pid;
	char comm[16];
	int32_t cpu;
	uint8_t has_register;
	uint32_t address;
	uint64_t before;
	uint64_t after;
};

/**
 * rawpmu_monitor_open() - subscribe to notices of claims, register writes and takeovers
 *
 * Return: a monitor for the caller to pass to rawpmu_monitor_close(), or NULL with errno:
 *
 * - %EPERM: it needs %CAP_SYS_ADMIN.
 * - %ENOENT: the module is not loaded.
 * - %ENOMEM, or the error of a netlink socket.
 */
struct rawpmu_monitor *rawpmu_monitor_open(void);

/**
 * rawpmu_monitor_read() - take the next notice, without waiting
 * @handle: the monitor
 * @notice: gets the notice, which is valid until the next call with @handle
 *
 * Return: 1; 0 once the module has been unloaded; or -1 with errno:
 *
 * - %EAGAIN: there is none yet. Wait with poll().
 * - %ENOBUFS: the reader was too slow, and some were lost. The next call goes on.
 */
int rawpmu_monitor_read(struct rawpmu_monitor *handle, const struct rawpmu_notice **notice);

/**
 * rawpmu_monitor_close() - end a subscription to notices
 * @handle: the monitor, which is freed together with its latest notice, or NULL
 */
void rawpmu_monitor_close(struct rawpmu_monitor *handle);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_MSR_H */
