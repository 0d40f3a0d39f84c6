// SPDX-License-Identifier: GPL-2.0
/* A peer: a perf event keeps the recorder on, and BPF copies it out at sys_enter. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/wait.h>

#include "monitor.h"
#include "snapshot.h"

#define PROGRAM_PATH	"build/tools/bench/snapshot.bpf.o"

static struct bpf_object *object;
static struct bpf_link *hook;
static int event;

static void *made(void *result, const char *what)
{
	if (!result)
		err(1, "cannot %s", what);
	return result;
}

static void attach(struct job *job)
{
	/* It never overflows. */
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_MISSES,
		.sample_period = INT32_MAX,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_ANY,
		.exclude_kernel = 1,
		.inherit = 1,
	};

	/* These would cost a third read on Intel. AMD's driver refuses the request. */
	if (!__builtin_cpu_is("amd"))
		attr.branch_sample_type |= PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_NO_CYCLES;
	if (!object) {
		object = made(bpf_object__open(PROGRAM_PATH), "open " PROGRAM_PATH);
		MUST(bpf_object__load(object));
	}
	event = MUST(syscall(SYS_perf_event_open, &attr, job->pid, -1, -1, PERF_FLAG_FD_CLOEXEC));
	hook = made(bpf_program__attach(bpf_object__next_program(object, NULL)),
		    "attach the BPF program");
}

static int take(void *arg, void *data, size_t size)
{
	struct rawpmu_branch branches[SNAPSHOT_DEPTH];
	const struct snapshot *snapshot = data;
	const struct perf_branch_entry *entry = snapshot->branches;
	struct job *job = arg;
	long count = 0;

	if (!job->visit) {
		job->entries++;
		return 0;
	}
	if (snapshot->pid_tgid >> 32 != (uint64_t)job->pid)
		return 0;
	/* The helper pads a short history with zeros, or with copies of its oldest entry. */
	for (; count < snapshot->bytes / (long)sizeof(*entry); count++, entry++) {
		if (!entry->from || (count && entry->from == entry[-1].from))
			break;
		branches[count] = (struct rawpmu_branch){ entry->from, entry->to };
	}
	deliver(job, snapshot->nr, branches, count);
	return 0;
}

static int follow(struct job *job)
{
	int fd = MUST(bpf_object__find_map_fd_by_name(object, "snapshots")), status;
	struct ring_buffer *ring = made(ring_buffer__new(fd, take, job, NULL), "map the BPF ring");

	while (!MUST(waitpid(job->pid, &status, WNOHANG))) {
		MUST(ring_buffer__consume(ring));
		usleep(10000);
	}
	bpf_link__destroy(hook);
	MUST(ring_buffer__consume(ring));
	ring_buffer__free(ring);
	close(event);
	return status;
}

const struct monitor bpf_monitor = { .attach = attach, .follow = follow };
