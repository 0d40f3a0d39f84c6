// SPDX-License-Identifier: GPL-2.0
/* Checks and attaches processes, a cgroup or the machine. */
#include <unistd.h>

#include "common/cgroup.h"
#include "common/message.h"
#include "trace/children.h"
#include "trace/target.h"

const char *target_option(const struct trace_target *target)
{
	if (target->pids.count)
		return "-p";
	if (target->cgroup)
		return "-G";
	return target->all ? "-a" : NULL;
}

static void check_step(const struct trace_target *target)
{
	if (target_is_scope(target))
		usage_error("%s needs the module, so it does not go with --step",
			    target_option(target));
	if (target->tree)
		usage_error("--tree needs the module, so it does not go with --step");
	if (target->pids.count > 1)
		usage_error("--step takes one process with -p, not %zu", target->pids.count);
}

void target_check(struct trace_target *target, bool step)
{
	if (!!target->pids.count + !!target->cgroup + target->all > 1)
		usage_error("give only one of -p, -G and -a");
	if (target->tree && !target->pids.count)
		usage_error("--tree goes with -p only");
	if (step)
		check_step(target);
	for (size_t i = 0; i < target->pids.count; i++) {
		/* Each record that we wrote would make another. */
		if (target->pids.ids[i] == getpid())
			die("cannot attach to process %d: that is this tracer", target->pids.ids[i]);
	}
	if (target->cgroup)
		target->cgroup_fd = open_cgroup(target->cgroup);
}

static void attach_processes(const struct trace_target *target, struct rawpmu_source *source,
			     bool step)
{
	/* Before the attach, since later children are traced. */
	size_t left_out = target->tree ? 0 :
			  count_other_children(target->pids.ids, target->pids.count);

	for (size_t i = 0; i < target->pids.count; i++) {
		pid_t pid = target->pids.ids[i];

		if (target->tree ? rawpmu_attach_tree(rawpmu_source_context(source), pid) :
				   rawpmu_source_attach(source, pid))
			die("cannot attach to process %d%s: %s", pid,
			    target->tree ? " and its descendants" : "", rawpmu_error());
	}
	if (left_out)
		note("-p leaves out %zu child process%s running already: --tree adds all descendants%s",
		     left_out, left_out == 1 ? " that is" : "es that are",
		     step ? ", but needs the module" : "");
}

void target_attach(const struct trace_target *target, struct rawpmu_source *source, bool step)
{
	struct rawpmu *pmu = rawpmu_source_context(source);

	if (target->all) {
		if (rawpmu_attach_all(pmu))
			die("-a: %s", rawpmu_error());
	} else if (target->cgroup) {
		if (rawpmu_attach_cgroup(pmu, target->cgroup_fd))
			die("-G: %s", rawpmu_error());
		close(target->cgroup_fd);
	} else {
		attach_processes(target, source, step);
	}
}
