// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libiberty demangles, and this file bounds it. A symbol can refer back to its own
 * parts, so a few hundred bytes can ask for endless output, or for endless work with
 * no output. A traced program chooses its symbols.
 */
#include <ctype.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Or libiberty would declare it again, differently. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "clocks.h"
#include "demangle.h"

#define CUT_MARK	"..."
/* A C++ symbol up to this long has no room for enough references to do harm. */
#define SHORT_SYMBOL	64
/* A real symbol takes some microseconds. */
#define MOST_CPU_NS	(NS_PER_SECOND / 10)
/* libiberty limits its depth, but keeps all its tables on the stack. */
#define STACK_SIZE	(8 << 20)

struct job {
	int (*demangler)(const char *symbol, int options, demangle_callbackref append, void *job);
	const char *symbol;
	char *name;
	size_t size;
	size_t length;		/* @size once the name is too long */
	bool is_valid;
	jmp_buf enough;
};

static void append(const char *piece, size_t length, void *arg)
{
	struct job *job = arg;
	size_t taken = MIN(length, job->size - job->length);

	/* Then it may be NULL. */
	if (!length)
		return;
	memcpy(job->name + job->length, piece, taken);
	job->length += taken;
	/* libiberty holds memory only while it passes a Rust identifier. */
	if (job->length == job->size && ispunct((unsigned char)*piece) && *piece != '_')
		longjmp(job->enough, 1);
}

static bool run(struct job *job)
{
	job->length = 0;
	if (setjmp(job->enough))
		job->is_valid = true;
	else
		job->is_valid = job->demangler(job->symbol, DMGL_NO_OPTS, append, job);
	return job->is_valid;
}

static void *run_until_cancelled(void *job)
{
	/* libiberty has no cancellation point, and the loops in which it can stay hold nothing. */
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	run(job);
	pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, NULL);
	return NULL;
}

static bool start_thread(pthread_t *thread, struct job *job)
{
	pthread_attr_t attributes;
	sigset_t all;
	bool started;

	sigfillset(&all);
	if (pthread_attr_init(&attributes))
		return false;
	started = !pthread_attr_setstacksize(&attributes, STACK_SIZE) &&
		  !pthread_attr_setsigmask_np(&attributes, &all) &&
		  !pthread_create(thread, &attributes, run_until_cancelled, job);
	pthread_attr_destroy(&attributes);
	return started;
}

/* False if it had to be cancelled. Only its own time counts, so a busy machine changes no name. */
static bool join_in_time(pthread_t thread)
{
	for (;;) {
		long long next = now_ns() + MOST_CPU_NS / 4;
		struct timespec until = { next / NS_PER_SECOND, next % NS_PER_SECOND };
		struct timespec used;
		clockid_t clock;

		if (!pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &until))
			return true;
		if (!pthread_getcpuclockid(thread, &clock) && !clock_gettime(clock, &used) &&
		    used.tv_sec * NS_PER_SECOND + used.tv_nsec > MOST_CPU_NS)
			break;
	}
	pthread_cancel(thread);
	pthread_join(thread, NULL);
	return false;
}

static void end_name(struct job *job)
{
	size_t cut = job->size - sizeof(CUT_MARK);

	if (job->length < job->size) {
		job->name[job->length] = '\0';
		return;
	}
	/* Not within a character. */
	while (cut && (job->name[cut] & 0xc0) == 0x80)
		cut--;
	memcpy(job->name + cut, CUT_MARK, sizeof(CUT_MARK));
}

enum demangling demangle(const char *symbol, char *name, size_t size)
{
	struct job job = { rust_demangle_callback, symbol, name, .size = size };
	pthread_t thread;

	if (!looks_mangled(symbol) || !strcmp(getenv("RAWPMU_DEMANGLE") ?: "", "0"))
		return NOT_DEMANGLED;
	/* Rust's legacy symbols are valid C++ too, so they come first. They have no references. */
	if (symbol[1] == 'Z' && !run(&job))
		job.demangler = cplus_demangle_v3_callback;
	if (!job.is_valid) {
		if (symbol[1] == 'Z' && strlen(symbol) <= SHORT_SYMBOL)
			run(&job);
		else if (start_thread(&thread, &job) && !join_in_time(thread))
			return DEMANGLING_TIMED_OUT;
	}
	if (!job.is_valid || !job.length)
		return NOT_DEMANGLED;
	end_name(&job);
	return DEMANGLED;
}
