// SPDX-License-Identifier: GPL-2.0
/* Counts software events through perf_event_open(). They need no counter, and no claim. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "child/child.h"
#include "common/cpus.h"
#include "common/message.h"
#include "proc-task.h"
#include "stat/software.h"

struct reading {
	uint64_t value, time_ns;
};

/* One event on one CPU or thread. */
struct software_counter {
	size_t count;
	int cpu;
	int fd;
	struct reading previous;
};

static int open_event(const struct stat_request *request, const struct rawpmu_event *event,
		      pid_t target, int cpu)
{
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (request->cgroup ? PERF_FLAG_PID_CGROUP : 0);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = event->encodings[0].config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.exclude_user = !event->encodings[0].user,
		.exclude_kernel = !event->encodings[0].kernel,
		.inherit = cpu < 0,
		.disabled = counts_command(request),
		.enable_on_exec = counts_command(request),
	};
	int fd;

	do {
		fd = (int)syscall(SYS_perf_event_open, &attr, target, cpu, -1, flags);
	} while (fd < 0 && errno == EMFILE && allow_many_files());
	return fd;
}

/* False if the thread has ended. */
static bool add_counter(struct stat_software *software, const struct rawpmu_event *event,
			size_t count, pid_t target, int cpu)
{
	int fd = open_event(software->request, event, target, cpu);

	if (fd < 0 && errno == ESRCH)
		return false;
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		die("cannot count '%s': Linux counts it, and kernel.perf_event_paranoid or a missing capability forbids that",
		    event->name);
	if (fd < 0 && errno == ENOENT && software->request->cgroup)
		die("cannot count '%s': Linux counts it, and the cgroup lacks the perf_event controller",
		    event->name);
	if (fd < 0)
		die("cannot count '%s': %m", event->name);
	software->counters = allocated(reallocarray(software->counters, software->nr_counters + 1,
						    sizeof(*software->counters)));
	software->counters[software->nr_counters++] =
		(struct software_counter){ .count = count, .cpu = cpu, .fd = fd };
	return true;
}

static bool list_thread(pid_t tid, void *arg)
{
	struct id_list *threads = arg;

	threads->ids = allocated(reallocarray(threads->ids, threads->count + 1, sizeof(tid)));
	threads->ids[threads->count++] = tid;
	return true;
}

/* Listed first, or a thread could inherit a counter and then get its own as well. */
static void add_process(struct stat_software *software, const struct rawpmu_event *event,
			size_t count, pid_t pid)
{
	struct id_list threads = {};
	bool any = false;

	task_visit_threads(pid, list_thread, &threads);
	for (size_t i = 0; i < threads.count; i++)
		any |= add_counter(software, event, count, threads.ids[i], -1);
	free(threads.ids);
	if (!any)
		die("cannot attach to process %d: there is no process %d", pid, pid);
}

static void add_cpus(struct stat_software *software, const struct rawpmu_event *event, size_t count)
{
	const struct stat_request *request = software->request;
	struct cpus cpus = request->cpu_list ? parse_cpus("-C", request->cpu_list) : online_cpus();

	for (size_t i = 0; i < cpus.count; i++)
		add_counter(software, event, count, request->cgroup ? request->scope.cgroup_fd : -1,
			    (int)cpus.ids[i]);
	free(cpus.ids);
}

void software_start(struct stat_software *software, const struct rawpmu_event *event, size_t count)
{
	const struct stat_request *request = software->request;

	if (counts_command(request))
		add_counter(software, event, count, 0, -1);
	if (request->scope.flags & RAWPMU_COUNT_PER_CPU)
		add_cpus(software, event, count);
	for (size_t i = 0; i < request->pids.count; i++)
		add_process(software, event, count, request->pids.ids[i]);
	for (size_t i = 0; i < request->tids.count; i++) {
		if (!add_counter(software, event, count, request->tids.ids[i], -1))
			die("cannot attach to thread %d: there is no such thread",
			    request->tids.ids[i]);
	}
}

void software_read(struct stat_software *software, size_t count, struct stat_row *row)
{
	struct reading added = {}, now;

	for (size_t i = 0; i < software->nr_counters; i++) {
		struct software_counter *counter = &software->counters[i];

		if (counter->count != count ||
		    (row->scope != RAWPMU_SCOPE_ALL && row->scope != counter->cpu))
			continue;
		if (read(counter->fd, &now, sizeof(now)) != sizeof(now))
			die("cannot read a software event: %m");
		added.value += now.value - counter->previous.value;
		added.time_ns += now.time_ns - counter->previous.time_ns;
		counter->previous = now;
	}
	result_add_whole(&row->results[count], (int64_t)added.value, added.time_ns);
}

void software_end(struct stat_software *software)
{
	while (software->nr_counters)
		close(software->counters[--software->nr_counters].fd);
	free(software->counters);
}
