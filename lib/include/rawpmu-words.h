/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Records in words
 *
 * These calls turn the numbers of a record into the words that the command's JSON
 * has for them. Link with -lrawpmu-trace -lrawpmu. Any thread may call them, they
 * need no module, and none sets errno.
 *
 * Paths and the names of functions are bytes that the traced program chose, so
 * escape them for display.
 */
#ifndef RAWPMU_WORDS_H
#define RAWPMU_WORDS_H

#include <rawpmu-args.h>
#include <rawpmu-symbols.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * rawpmu_record_type_name() - name a type of record
 * @type: as in &struct rawpmu_record
 *
 * Return: a name such as "enter", which is never freed; or NULL for an unknown type.
 */
const char *rawpmu_record_type_name(unsigned int type);

/**
 * rawpmu_record_has_ip() - tell whether a record has an instruction pointer
 * @record: of any known type
 *
 * Return: false for END, LOST, MAP and SNAPSHOT.
 */
static inline bool rawpmu_record_has_ip(const struct rawpmu_record *record)
{
	return record->type != RAWPMU_RECORD_END && record->type != RAWPMU_RECORD_LOST &&
	       record->type != RAWPMU_RECORD_MAP && record->type != RAWPMU_RECORD_SNAPSHOT;
}

/**
 * rawpmu_flags_take_name() - take the next name out of a record's flags
 * @flags: RAWPMU_FLAG_* bits, which lose the one that is named
 *
 * Only the flags that say how far to trust a history or a count have names.
 *
 * Return: a name such as "overrun", which is never freed; or NULL if none is left.
 */
const char *rawpmu_flags_take_name(unsigned int *flags);

/**
 * rawpmu_end_reason_name() - name the reason for a thread's END record
 * @reason: as in &struct rawpmu_end
 *
 * Return: a name such as "killed", or "unknown". It is never freed.
 */
const char *rawpmu_end_reason_name(unsigned int reason);

/**
 * rawpmu_fork_cause_name() - name the cause for which a new task is not followed
 * @fork: from a FORK record
 *
 * Return: "limit", "memory" or "clone_untraced", which is never freed; or NULL if
 * the task is followed, or the record gives no cause.
 */
const char *rawpmu_fork_cause_name(const struct rawpmu_fork *fork);

/**
 * rawpmu_signal_name() - name a signal
 * @signo: its number
 *
 * Return: a name such as "SIGSEGV" or "SIGRT_2", which lasts until the thread's next call.
 */
const char *rawpmu_signal_name(int signo);

/**
 * rawpmu_syscall_errno() - find the error in a syscall's result
 * @call: from an EXIT record
 *
 * Return: the errno, or 0 if the call succeeded.
 */
static inline int rawpmu_syscall_errno(const struct rawpmu_syscall *call)
{
	return call->ret < 0 && call->ret >= -4095 ? (int)-call->ret : 0;
}

/**
 * rawpmu_errno_name() - name a syscall's error
 * @error: an errno, or one of the kernel's own codes for an interrupted call
 *
 * Return: a name such as "ENOENT" or "ERESTARTSYS", which is never freed; or NULL
 * for 0 and for an unknown number.
 */
const char *rawpmu_errno_name(int error);

/**
 * enum rawpmu_place_word - a way to say where a place is
 * @RAWPMU_PLACE_FUNCTION: as in "main+0x1c". Without a function, it is the next.
 * @RAWPMU_PLACE_FILE: as in "/bin/ls+0x4a10", or "[anon]"
 * @RAWPMU_PLACE_LINE: as in "ls.c:120"
 */
enum rawpmu_place_word {
	RAWPMU_PLACE_FUNCTION,
	RAWPMU_PLACE_FILE,
	RAWPMU_PLACE_LINE,
};

#define RAWPMU_PLACE_SUFFIX_SIZE	24

/**
 * rawpmu_place_name() - say where a place is, as a name and what follows it
 * @place: any
 * @word: which name
 * @suffix: gets the offset or the line, such as "+0x1c" or ":120", or nothing
 *
 * Return: the name, which lasts as long as @place; or NULL for a line that is not known.
 */
const char *rawpmu_place_name(const struct rawpmu_place *place, enum rawpmu_place_word word,
			      char suffix[RAWPMU_PLACE_SUFFIX_SIZE]);

/**
 * rawpmu_address_family_name() - name a family of socket addresses
 * @family: its number
 *
 * Return: a name such as "AF_INET", which is never freed; or NULL for an unknown number.
 */
const char *rawpmu_address_family_name(unsigned int family);

/* The kernel takes no longer socket address, so further bytes mean nothing. */
#define RAWPMU_MAX_SOCKADDR_SIZE	128

/**
 * struct rawpmu_sockaddr - the parts of a socket address
 * @family: such as "inet", "inet6" or "unix"; a number if it has no name; empty if
 *	the address is too short to have one
 * @addr: an IP address, a path, "@" and an abstract name, a vsock's CID or a netlink
 *	socket's id; or empty. A NUL within a name becomes four characters: a backslash and x00.
 * @port: -1 if there is none
 * @scope_id: of inet6
 * @groups: of netlink
 * @is_abstract: it is an abstract name of the family unix
 * @is_known: the library knows the family, and all of its fields are there
 * @is_exact: it is known, and no NUL had to be spelled out
 *
 * Callers allocate it, so it is frozen.
 */
struct rawpmu_sockaddr {
	char family[16];
	char addr[4 * RAWPMU_MAX_SOCKADDR_SIZE];
	int64_t port;
	uint32_t scope_id;
	uint32_t groups;
	bool is_abstract;
	bool is_known;
	bool is_exact;
};

/**
 * rawpmu_sockaddr_split() - take a socket address apart
 * @arg: an argument of the type %RAWPMU_PAYLOAD_SOCKADDR that was read, of any size and content
 * @parts: gets the parts
 */
void rawpmu_sockaddr_split(const struct rawpmu_arg *arg, struct rawpmu_sockaddr *parts);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_WORDS_H */
