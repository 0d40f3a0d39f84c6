// SPDX-License-Identifier: GPL-2.0
/* rawpmu monitor: claims, register writes and takeovers, as they happen. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>

#include "array-size.h"
#include "child/child.h"
#include "clocks.h"
#include "common/command.h"
#include "common/escape.h"
#include "common/message.h"
#include "msr/msr-text.h"

enum { OPTION_JSON = OPTION_LONG_ONLY };

static const char *kind_name(enum rawpmu_notice_kind kind)
{
	static const char *const names[] = {
		[RAWPMU_NOTICE_KIND_CLAIMED] = "claimed",
		[RAWPMU_NOTICE_KIND_RELEASED] = "released",
		[RAWPMU_NOTICE_KIND_WATCHDOG_PAUSED] = "watchdog-paused",
		[RAWPMU_NOTICE_KIND_WATCHDOG_RESUMED] = "watchdog-resumed",
		[RAWPMU_NOTICE_KIND_WRITTEN] = "written",
		[RAWPMU_NOTICE_KIND_RESTORED] = "restored",
		[RAWPMU_NOTICE_KIND_RECORDER_TAKEN] = "recorder-taken",
		[RAWPMU_NOTICE_KIND_COUNT_DISTURBED] = "count-disturbed",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : "unknown";
}

static void print_notice_text(const struct rawpmu_notice *notice)
{
	printf("%" PRIu64 ".%06" PRIu64 " %-16s context %" PRIu64 ", process %u (",
	       notice->time_ns / NS_PER_SECOND, notice->time_ns % NS_PER_SECOND / NS_PER_US,
	       kind_name(notice->kind), notice->context, notice->pid);
	print_text(stdout, notice->comm);
	putchar(')');
	if (notice->cpu >= 0)
		printf(", CPU %d", notice->cpu);
	if (notice->has_register)
		printf(": %s 0x%" PRIx64 " -> 0x%" PRIx64, register_label(notice->address),
		       notice->before, notice->after);
	putchar('\n');
}

static void print_notice_json(const struct rawpmu_notice *notice)
{
	json_t *object = allocated(json_pack("{s:s, s:I, s:I, s:i, s:o}",
					     "type", kind_name(notice->kind),
					     "time_ns", (json_int_t)notice->time_ns,
					     "context", (json_int_t)notice->context,
					     "pid", notice->pid, "comm", json_text(notice->comm)));

	if (notice->cpu >= 0)
		json_object_set_new(object, "cpu", json_integer(notice->cpu));
	if (notice->has_register) {
		json_set_register(object, notice->address);
		json_object_set_new(object, "before", json_hex(notice->before));
		json_object_set_new(object, "after", json_hex(notice->after));
	}
	print_json_line(stdout, object);
}

static void print_loss(bool json)
{
	puts(json ? "{\"type\":\"lost\"}" : "some notices were lost here");
}

/* False for a signal to stop, which cannot slip in between the check and the wait. */
static bool wait_for_notice(const struct rawpmu_monitor *monitor)
{
	struct pollfd readable = { .fd = monitor->fd, .events = POLLIN };
	sigset_t all, usual;
	bool stop;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	stop = take_stop_signal();
	if (!stop)
		ppoll(&readable, 1, NULL, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return !stop;
}

static void print_notices(struct rawpmu_monitor *monitor, bool json)
{
	const struct rawpmu_notice *notice;
	int got;

	while ((got = rawpmu_monitor_read(monitor, &notice))) {
		if (got > 0) {
			if (notice->lost)
				print_loss(json);
			(json ? print_notice_json : print_notice_text)(notice);
		} else if (errno == ENOBUFS) {
			print_loss(json);
		} else if (errno != EAGAIN) {
			die("%s", rawpmu_error());
		} else if (fflush(stdout) || !wait_for_notice(monitor)) {
			return;
		}
	}
	note("the module was unloaded");
}

static int run_monitor(int argc, char **argv)
{
	struct rawpmu_monitor *monitor;
	bool json = false;

	while (next_option(&monitor_command, argc, argv) == OPTION_JSON)
		json = true;
	refuse_operands(argc, argv);

	monitor = rawpmu_monitor_open();
	if (!monitor)
		die("%s", rawpmu_error());
	catch_stop_signals();
	note("listening; Ctrl-C ends it");
	print_notices(monitor, json);
	rawpmu_monitor_close(monitor);
	return 0;
}

const struct command monitor_command = {
	.name = "monitor",
	.synopsis = "[--json]",
	.summary = "Show claims, register writes and takeovers as they happen",
	.options = (const struct option_spec[]){
		JSON_OPTION(OPTION_JSON),
		{}
	},
	.notes = "Needs CAP_SYS_ADMIN. Runs until it is interrupted, or the module is unloaded.",
	.run = run_monitor,
};
