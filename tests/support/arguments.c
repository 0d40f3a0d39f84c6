// SPDX-License-Identifier: GPL-2.0
/* Syscalls with odd arguments, and records' arguments as text to compare. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "arguments.h"

#define PAGE		4096UL
#define LONGEST_SHOWN	40

static void put_flags(FILE *out, const struct rawpmu_arg *arg)
{
	fprintf(out, "%s%s%s", arg->flags & RAWPMU_ARG_CUT ? "..." : "",
		arg->flags & RAWPMU_ARG_PENDING ? "P" : "", arg->flags & RAWPMU_ARG_LATE ? "L" : "");
}

static void put_string(FILE *out, const struct rawpmu_arg *arg)
{
	size_t length = arg->size - 1;

	assert_int_equal(strlen(arg->data), length);
	if (length > LONGEST_SHOWN && strspn(arg->data, (char[]){ *arg->data, '\0' }) == length)
		fprintf(out, "%c*%zu", *arg->data, length);
	else
		fprintf(out, "\"%s\"", arg->data);
}

static void put_argv(FILE *out, struct rawpmu_arg argv)
{
	struct rawpmu_arg string;

	fputc('[', out);
	for (int i = 0; rawpmu_argv_take(&argv, &string); i++) {
		fputs(i ? "," : "", out);
		if (string.data)
			put_string(out, &string);
		else
			fputc('?', out);
		put_flags(out, &string);
	}
	fputc(']', out);
}

static void put_argument(FILE *out, uint32_t type, const struct rawpmu_arg *arg)
{
	fprintf(out, " %u:", arg->index);
	if (!arg->data) {
		fputc('?', out);
	} else if (type == RAWPMU_PAYLOAD_ARGV) {
		put_argv(out, *arg);
	} else if (type == RAWPMU_PAYLOAD_SOCKADDR) {
		for (uint32_t i = 0; i < arg->size; i++)
			fprintf(out, "%02hhx", arg->data[i]);
	} else {
		put_string(out, arg);
	}
	put_flags(out, arg);
}

const char *describe_arguments(const struct rawpmu_record *record)
{
	static char text[4 * RAWPMU_MAX_ARGS_SIZE];
	FILE *out = fmemopen(text, sizeof(text), "w");
	const struct rawpmu_payload *payload = NULL;
	struct rawpmu_arg arg;
	bool any = false;

	fputs(record->type == RAWPMU_RECORD_ENTER ? "enter" :
	      record->type == RAWPMU_RECORD_EXIT ? "exit" : "exec", out);
	while ((payload = rawpmu_next_payload(record, payload))) {
		/* The padding must not show what an earlier record left there. */
		for (uint32_t at = payload->size; at % 8; at++)
			assert_int_equal(((const char *)rawpmu_payload_data(payload))[at], 0);
		if (payload->type == RAWPMU_PAYLOAD_IDENTITY)
			continue;
		require(rawpmu_payload_arg(payload, &arg), "a payload is no argument");
		put_argument(out, payload->type, &arg);
		any = true;
	}
	fclose(out);
	return any ? text : NULL;
}

static char *map_low(int flags, int fd)
{
	char *page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, flags | MAP_32BIT, fd, 0);

	assert_true(page != MAP_FAILED);
	must(mprotect(page + PAGE, PAGE, PROT_NONE));
	return page;
}

char *low_page(const void *bytes, size_t size)
{
	return memcpy(map_low(MAP_PRIVATE | MAP_ANONYMOUS, -1), bytes, size);
}

char *absent_page(const void *bytes, size_t size)
{
	int fd = memfd_create("absent", MFD_CLOEXEC);
	char *page;

	must(write(fd, bytes, size));
	page = map_low(MAP_PRIVATE, fd);
	close(fd);
	return page;
}

char *long_string(char letter, size_t length)
{
	char *text = calloc(1, length + 1);

	assert_non_null(text);
	return memset(text, letter, length);
}

long i386_syscall(long nr, long a, const void *b, long c)
{
	/* The kernel ignores the registers' upper halves, and so must a tracer. */
	const long junk = 0x5aL << 32;

	asm volatile("int $0x80" : "+a" (nr) : "b" (a | junk), "c" ((long)b | junk), "d" (c | junk)
		     : "r8", "r9", "r10", "r11", "memory");
	return nr;
}
