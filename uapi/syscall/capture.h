/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * Copies what a syscall's arguments point to into payloads. The module and stepping
 * each include this once, and define the two functions that read the thread's memory.
 *
 * The program chooses every pointer and length, and can change its memory meanwhile.
 * So each value is read once, and each loop has a fixed bound.
 */
#ifndef RAWPMU_SYSCALL_CAPTURE_H
#define RAWPMU_SYSCALL_CAPTURE_H

#include "layout.h"

/*
 * Each is false or negative unless all that it needs is readable. @to is on the stack
 * or in the capture's buffer, as a hardened kernel demands.
 */
static bool capture_read(const struct rawpmu_capture *capture, void *to, __u64 from, __u32 size);
/* Returns the string's length; or @room, without a NUL, if it is that long. */
static long capture_read_string(const struct rawpmu_capture *capture, char *to, __u64 from,
				__u32 room);

#define CAPTURE_HEAD_SIZE	(sizeof(struct rawpmu_payload) + sizeof(struct rawpmu_argument))
/* A path leaves this much for the argument after it. */
#define CAPTURE_RESERVE		128
#define CAPTURE_SOCKADDR_SIZE	128
/* A fault is slow, so an argv ends after this many strings that cannot be read. */
#define CAPTURE_MAX_FAULTS	32

/* Where the next payload's data goes. */
static inline char *capture_data(const struct rawpmu_capture *capture)
{
	return capture->at + CAPTURE_HEAD_SIZE;
}

static inline bool capture_wants(const struct rawpmu_capture *capture, __u32 type)
{
	return !(capture->flags & RAWPMU_ARG_LATE) || capture->state->pending & 1U << type;
}

/* The flag for something that could not be read, if it is worth another try after the call. */
static inline __u8 capture_retry(const struct rawpmu_capture *capture)
{
	return capture->flags & RAWPMU_ARG_PENDING;
}

/* Finishes the payload, which has @size bytes at capture_data(). */
static inline void capture_add(struct rawpmu_capture *capture, __u32 type, unsigned int index,
			       __u8 flags, size_t size)
{
	struct rawpmu_payload *payload = (struct rawpmu_payload *)capture->at;
	struct rawpmu_argument *argument = (struct rawpmu_argument *)(payload + 1);

	payload->type = type;
	payload->size = sizeof(*argument) + size;
	argument->index = index;
	argument->flags = flags | (capture->flags & RAWPMU_ARG_LATE);
	memset(argument->data + size, 0, RAWPMU_CAPTURE_SLACK);
	capture->at += (CAPTURE_HEAD_SIZE + size + 7) / 8 * 8;
	if (flags & RAWPMU_ARG_PENDING)
		capture->state->pending |= 1U << type;
}

static inline void capture_unread(struct rawpmu_capture *capture, __u32 type, unsigned int index)
{
	capture_add(capture, type, index, RAWPMU_ARG_UNREAD | capture_retry(capture), 0);
}

/* Reads a pointer of the program's size. */
static inline bool capture_pointer(const struct rawpmu_capture *capture, __u64 *to, __u64 from)
{
	__u32 narrow;

	if (capture->pointer_size == sizeof(*to))
		return capture_read(capture, to, from, sizeof(*to));
	if (!capture_read(capture, &narrow, from, sizeof(narrow)))
		return false;
	*to = narrow;
	return true;
}

/* Returns the bytes at @to, with their NUL, and sets *@flags. 0 if it cannot be read. */
static inline size_t capture_string(const struct rawpmu_capture *capture, char *to, __u64 from,
				    size_t room, __u8 *flags)
{
	long length = capture_read_string(capture, to, from, room);

	*flags = 0;
	if (length < 0) {
		*flags = RAWPMU_ARG_UNREAD;
		return 0;
	}
	if ((size_t)length < room)
		return length + 1;
	*flags = RAWPMU_ARG_CUT;
	to[room - 1] = '\0';
	return room;
}

static inline size_t capture_path_room(const struct rawpmu_capture *capture, __u32 type)
{
	size_t room = capture->end - capture_data(capture);

	if (type == RAWPMU_PAYLOAD_PATH)
		room -= CAPTURE_RESERVE;
	return room < RAWPMU_MAX_PATH_SIZE ? room : RAWPMU_MAX_PATH_SIZE;
}

static inline void capture_path(struct rawpmu_capture *capture, __u32 type, unsigned int index,
				__u64 from)
{
	size_t size;
	__u8 flags;

	if (!capture_wants(capture, type))
		return;
	/* Some calls take NULL for no path. */
	if (!from) {
		capture_add(capture, type, index, RAWPMU_ARG_UNREAD, 0);
		return;
	}
	size = capture_string(capture, capture_data(capture), from, capture_path_room(capture, type),
			      &flags);
	capture_add(capture, type, index, size ? flags : flags | capture_retry(capture), size);
}

/* An argv while it is being captured. */
struct capture_argv {
	char *end;
	unsigned int count;
	unsigned int faults;
	__u8 flags;
};

/* Adds a string, and returns its size with the NUL. With RAWPMU_ARG_CUT no more can follow. */
static inline size_t capture_argv_add(const struct rawpmu_capture *capture,
				      struct capture_argv *argv, __u64 from)
{
	size_t size, room = capture->end - argv->end;
	__u8 flags;

	if (room < 2 || argv->count == RAWPMU_MAX_ARGC || argv->faults == CAPTURE_MAX_FAULTS) {
		argv->flags |= RAWPMU_ARG_CUT;
		return 0;
	}
	size = capture_string(capture, argv->end + 1, from, room - 1, &flags);
	*argv->end++ = (char)flags;
	argv->end += size;
	argv->count++;
	argv->flags |= flags & RAWPMU_ARG_CUT;
	if (!size) {
		*argv->end++ = '\0';
		argv->faults++;
		argv->flags |= capture_retry(capture);
	}
	return size;
}

static inline void capture_argv(struct rawpmu_capture *capture, unsigned int index, __u64 array)
{
	struct capture_argv argv = { .end = capture_data(capture) };
	__u64 string;

	if (!capture_wants(capture, RAWPMU_PAYLOAD_ARGV))
		return;
	/* The kernel takes NULL for an empty one. */
	for (; array && !(argv.flags & RAWPMU_ARG_CUT); array += capture->pointer_size) {
		if (!capture_pointer(capture, &string, array)) {
			argv.flags |= argv.count ? RAWPMU_ARG_CUT : RAWPMU_ARG_UNREAD;
			argv.flags |= capture_retry(capture);
			break;
		}
		if (!string)
			break;
		capture_argv_add(capture, &argv, string);
	}
	capture_add(capture, RAWPMU_PAYLOAD_ARGV, index, argv.flags, argv.end - capture_data(capture));
}

/* Only @room bytes at @from belong to the address, whose own length may be more. */
static inline void capture_sockaddr(struct rawpmu_capture *capture, unsigned int index, __u64 from,
				    __s32 length, __s32 room)
{
	__s32 size = length < room ? length : room;

	if (!from || !size)
		return;
	if (size > CAPTURE_SOCKADDR_SIZE)
		size = CAPTURE_SOCKADDR_SIZE;
	if (size < 0)
		capture_add(capture, RAWPMU_PAYLOAD_SOCKADDR, index, RAWPMU_ARG_UNREAD, 0);
	else if (capture_read(capture, capture_data(capture), from, size))
		capture_add(capture, RAWPMU_PAYLOAD_SOCKADDR, index,
			    size < length ? RAWPMU_ARG_CUT : 0, size);
	else
		capture_unread(capture, RAWPMU_PAYLOAD_SOCKADDR, index);
}

/* The kernel overwrites the buffer's size with the address's length, so read that size now. */
static inline void capture_expect(struct rawpmu_capture *capture, unsigned int index, __u64 address,
				  __u64 length_at)
{
	struct rawpmu_capture_state *state = capture->state;
	__s32 room;

	if (!address)
		return;
	state->returns = true;
	state->index = index;
	state->address = address;
	state->length_at = length_at;
	state->room = capture_read(capture, &room, length_at, sizeof(room)) ? room : -1;
}

/* The arguments that lead to an address are not readable. */
static inline void capture_no_address(struct rawpmu_capture *capture, unsigned int kind,
				      unsigned int index)
{
	if (kind < RAWPMU_LAYOUT_ADDRESS_OUT)
		capture_unread(capture, RAWPMU_PAYLOAD_SOCKADDR, index);
	else
		*capture->state = (struct rawpmu_capture_state){ .returns = true, .index = index,
								 .room = -1 };
}

/* @args starts with the address or the message. */
static inline void capture_socket(struct rawpmu_capture *capture, unsigned int kind,
				  unsigned int index, const __u64 *args)
{
	__u64 address, length_at = args[0] + capture->pointer_size;
	__s32 length;

	if (kind == RAWPMU_LAYOUT_ADDRESS)
		capture_sockaddr(capture, index, args[0], (__s32)args[1], (__s32)args[1]);
	else if (kind == RAWPMU_LAYOUT_ADDRESS_OUT)
		capture_expect(capture, index, args[0], args[1]);
	else if (!capture_pointer(capture, &address, args[0]) ||
		 !capture_read(capture, &length, length_at, sizeof(length)))
		capture_no_address(capture, kind, index);
	else if (kind == RAWPMU_LAYOUT_MESSAGE)
		capture_sockaddr(capture, index, address, length, length);
	else
		capture_expect(capture, index, address, length_at);
}

static inline void capture_socketcall(struct rawpmu_capture *capture, const __u64 *args)
{
	unsigned int layout = rawpmu_socketcall_layout(args[0]), kind = RAWPMU_LAYOUT_KIND(layout);
	unsigned int size = capture->pointer_size;
	__u64 at = args[1] + (__u64)RAWPMU_LAYOUT_INDEX(layout) * size, words[2] = {};

	if (!layout)
		return;
	/* Every ABI is little-endian, so a short word lands in the low half. */
	if (capture_read(capture, &words[0], at, size) && capture_read(capture, &words[1], at + size, size))
		capture_socket(capture, kind, 1, words);
	else
		capture_no_address(capture, kind, 1);
}

/*
 * Captures the arguments that the program passes, and notes in the state what is left
 * for the exit. With RAWPMU_ARG_LATE it captures only those that were left.
 */
static inline void capture_passed(struct rawpmu_capture *capture, unsigned int layout,
				  const __u64 *args)
{
	unsigned int kind = RAWPMU_LAYOUT_KIND(layout), index = RAWPMU_LAYOUT_INDEX(layout);

	if (kind == RAWPMU_LAYOUT_SOCKETCALL) {
		capture_socketcall(capture, args);
		return;
	}
	if (kind >= RAWPMU_LAYOUT_ADDRESS) {
		capture_socket(capture, kind, index, args + index);
		return;
	}

	capture_path(capture, RAWPMU_PAYLOAD_PATH, index, args[index]);
	index += kind == RAWPMU_LAYOUT_PATHS_AT ? 2 : 1;
	if (kind == RAWPMU_LAYOUT_EXEC)
		capture_argv(capture, index, args[index]);
	else if (kind != RAWPMU_LAYOUT_PATH)
		capture_path(capture, RAWPMU_PAYLOAD_PATH2, index, args[index]);
}

/* After a call that succeeded, and whose entry set the state's @returns. */
static inline void capture_returned(struct rawpmu_capture *capture)
{
	const struct rawpmu_capture_state *state = capture->state;
	__s32 length;

	if (state->room >= 0 && capture_read(capture, &length, state->length_at, sizeof(length)))
		capture_sockaddr(capture, state->index, state->address, length, state->room);
	else
		capture_unread(capture, RAWPMU_PAYLOAD_SOCKADDR, state->index);
}

/* After an exec: captures the new program's argv, whose strings lie in a row in its memory. */
static inline void capture_new_argv(struct rawpmu_capture *capture, __u64 start, __u64 end,
				    __u8 flags)
{
	struct capture_argv argv = { .end = capture_data(capture), .flags = flags };

	if (!capture_wants(capture, RAWPMU_PAYLOAD_ARGV))
		return;
	while (start < end && !(argv.flags & RAWPMU_ARG_CUT)) {
		size_t size = capture_argv_add(capture, &argv, start);

		if (!size)
			argv.flags |= RAWPMU_ARG_CUT;
		start += size;
	}
	capture_add(capture, RAWPMU_PAYLOAD_ARGV, 1, argv.flags, argv.end - capture_data(capture));
}

#endif /* RAWPMU_SYSCALL_CAPTURE_H */
