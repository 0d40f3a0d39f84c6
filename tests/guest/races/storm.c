// SPDX-License-Identifier: GPL-2.0
/*
 * Everything that can race with the module, at once, on four CPUs. Histories and
 * counts stay exact or flagged, and afterwards the machine is as it was.
 *
 *   ROUNDS  how often each goal must happen (1)
 *   SEED    for the actors' choices (1). The schedule still varies.
 *   SLEEP   set by suspend.sh, where the guest can be suspended
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <time.h>

#include "counting.h"
#include "pmu-state.h"
#include "stress/storm.h"

#define SELECTOR_ENABLE	0x400000

static const char *const goal_names[NR_GOALS] = {
	[EXACT_RUN] = "runs of the known program",
	[FLAGGED_RECORD] = "of them with a gap",
	[EXACT_HOPS] = "whole histories after an attach",
	[EXACT_SNAPSHOT] = "snapshots",
	[EXACT_COUNT] = "exact counts",
	[SAW_FORK] = "forks",
	[SAW_SECOND_THREADS_EXEC] = "execs from a second thread",
	[SAW_EXIT] = "exits",
	[SAW_KILL] = "killed threads",
	[DETACHED] = "detaches",
	[CLOSED] = "closes with threads attached",
	[TRACER_KILLED] = "killed tracers",
	[CLAIMED] = "claims",
	[WROTE] = "raw writes",
	[PERF_RAN] = "perf events",
	[REPLUGGED] = "CPUs taken offline",
	[UNLOAD_REFUSED] = "unloads refused",
	[RELOADED] = "reloads",
	[SLEPT] = "suspends",
};

static int setting(const char *name)
{
	int value = (int)strtol(getenv(name) ?: "1", NULL, 10);

	require(value > 0, "$%s is no positive number", name);
	return value;
}

/* The slow and disruptive goals keep in step with the others, which they would starve. */
static bool is_due(enum goal goal)
{
	if (storm->goals[goal] <= storm->goals[EXACT_RUN] / 2)
		return true;
	nap(500);
	return false;
}

static void kill_one(void)
{
	pid_t pid;

	nap(is_wanted(TRACER_KILLED) || is_wanted(SAW_KILL) ? 600 : 2000);
	if (is_wanted(SAW_KILL) ? storm->attached == storm->family : !pick(3))
		pid = storm->family;
	else
		pid = storm->tracers[pick(TRACERS)];
	if (pid)
		happened(kill(pid, SIGKILL), ESRCH);
}

static void count_exactly(struct rawpmu *pmu)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	uint64_t expected = known_expectation("small")->total.instructions;
	int earlier = storm->freezes, restarts;
	struct rawpmu_counts counts;

	if (!happened(rawpmu_count_threads(pmu, &set, 0), EBUSY))
		return;
	run_known(pmu, "small");
	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	/* A freeze may restart a sleep, and so repeat its SYSCALL. An earlier one may go on. */
	restarts = storm->freezes - earlier + (earlier > 0);
	assert_in_range(counts.values[0], expected, expected + restarts);
	expect_in_step(&counts);
	storm->goals[EXACT_COUNT]++;
}

static void count_cpus(struct rawpmu *pmu)
{
	struct rawpmu_counter_set set = instructions_and_fast();
	struct rawpmu_counts counts;

	if (!happened(rawpmu_count_cpus(pmu, &set, 0, NULL, 0), EBUSY))
		return;
	nap(200);
	counts = read_counts(pmu, RAWPMU_SCOPE_ALL);
	expect_in_step(&counts);
	succeeds(rawpmu_count_end(pmu));
}

static void write_a_selector(struct rawpmu *pmu)
{
	uint32_t cpu = pick(STORM_CPUS), address = selector_msr(pick(4));
	uint64_t value;

	if (!happened(rawpmu_msr_write(pmu, cpu, address, COUNT_INSTRUCTIONS), EBUSY, ENXIO))
		return;
	nap(200);
	/* A CPU that is on its way out or in has its own value for a moment. */
	wait_until(happened(rawpmu_msr_read(pmu, cpu, address, &value), ENXIO) &&
		   value == COUNT_INSTRUCTIONS);
	succeeds(rawpmu_msr_restore(pmu, 0));
	storm->goals[WROTE]++;
}

static void claim(void)
{
	struct rawpmu *pmu = open_in_storm();
	bool claimed = pmu && happened(rawpmu_claim(pmu), EBUSY);

	if (claimed) {
		storm->goals[CLAIMED]++;
		write_a_selector(pmu);
		count_cpus(pmu);
		count_exactly(pmu);
	}
	rawpmu_close(pmu);
	nap(claimed ? 4000 : 200);
}

/* It takes the recorder of one CPU, or of whichever the witness is on. */
static void run_perf_event(void)
{
	pid_t pid = is_wanted(FLAGGED_RECORD) || pick(2) ? storm->witness : 0;
	int cpu = pid ? -1 : (int)pick(STORM_CPUS);
	int fd = open_branch_event(PERF_SAMPLE_BRANCH_ANY, pid ?: -1, cpu);

	if (happened(fd, EBUSY, ENODEV, ESRCH)) {
		nap(300);
		close(fd);
		storm->goals[PERF_RAN]++;
	}
	nap(600);
}

/* It has no context, so it goes on right through an unload. */
static void ask_netlink(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();

	if (happened(caps ? 0 : -1, ENOENT, ENODEV))
		assert_int_equal(caps->depth, hardware_depth());
	free(caps);
	nap(300);
}

static void replug(void)
{
	char path[64];
	int fd;

	if (!is_due(REPLUGGED))
		return;
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online",
		 1 + pick(STORM_CPUS - 1));
	fd = open(path, O_WRONLY);
	must(fd);
	/* A suspend holds hotplug off. */
	if (happened(write(fd, "0", 1), EBUSY)) {
		nap(500);
		wait_until(happened(write(fd, "1", 1), EBUSY));
		storm->goals[REPLUGGED]++;
	}
	close(fd);
	nap(1000);
}

static bool unload(void)
{
	return happened(syscall(SYS_delete_module, "rawpmu", O_NONBLOCK), EWOULDBLOCK);
}

static void reload(void)
{
	int module;

	nap(500);
	if (!unload()) {
		storm->goals[UNLOAD_REFUSED]++;
		if (storm->over || storm->goals[EXACT_RUN] <= 4 * storm->goals[RELOADED] + 1)
			return;
		storm->lull = true;
		while (!unload())
			nap(50);
	}
	storm->lull = false;
	module = open(getenv("RAWPMU_KO") ?: "", O_RDONLY);
	must(module);
	must(syscall(SYS_finit_module, module, "", 0));
	close(module);
	storm->goals[RELOADED]++;
}

/* Linux gives up if an exec waits for a thread of its process that has frozen already. */
static void suspend(void)
{
	int fd;

	if (!is_due(SLEPT))
		return;
	nap(2000);
	write_text("/sys/power/pm_freeze_timeout", "5000");
	fd = open("/sys/power/state", O_WRONLY);
	must(fd);
	storm->freezes++;
	storm->goals[SLEPT] += happened(write(fd, "mem", 3), EBUSY);
	close(fd);
}

static void (*const actors[])(void) = {
	trace_the_witness, snapshot_the_witness, raise_a_family, trace_the_family,
	trace_the_family, kill_one, claim, run_perf_event, ask_netlink, replug, reload, suspend,
};

static size_t actor;

static void act(void)
{
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	srandom(setting("SEED") * ARRAY_SIZE(actors) + actor);
	while (!storm->over)
		actors[actor]();
}

static int goals_left(void)
{
	int left = 0;

	for (int goal = 0; goal < NR_GOALS; goal++)
		if (is_wanted(goal) && (goal != SLEPT || getenv("SLEEP")))
			left += storm->rounds - storm->goals[goal];
	return left;
}

static void print_goals(void)
{
	for (int goal = 0; goal < NR_GOALS; goal++)
		print_message("%7d %s\n", storm->goals[goal], goal_names[goal]);
}

/* The storm has hung if no goal that is still wanted happens for a long time. */
static void watch(void)
{
	time_t progress = time(NULL);
	int left = goals_left(), status;

	while (left) {
		bool ended = waitpid(-1, &status, WNOHANG) > 0;

		if (ended || time(NULL) - progress > PATIENCE_SECONDS) {
			print_goals();
			require(!ended, "an actor ended with wait status %#x", status);
			require(false, "the storm makes no progress");
		}
		alarm(PATIENCE_SECONDS);
		usleep(500000);
		if (goals_left() < left)
			progress = time(NULL);
		left = goals_left();
	}
}

static void count_context(const struct rawpmu_context_info *info, void *count)
{
	++*(int *)count;
}

static void expect_bit_clear(int cpu, uint32_t address, uint64_t bit)
{
	uint64_t value = peek_msr(cpu, address);

	require(value == UINT64_MAX || !(value & bit), "MSR %#x of CPU %d is %#lx", address, cpu,
		value);
}

/* perf leaves its own values in disabled registers, so they cannot simply be compared. */
static void expect_calm(void)
{
	int contexts = 0;

	for (int cpu = 0; cpu < STORM_CPUS; cpu++) {
		expect_bit_clear(cpu, 0x1d9, 1);		/* DEBUGCTL.LBR */
		expect_bit_clear(cpu, 0x14ce, 1);		/* LBR_CTL.LBREn */
		expect_bit_clear(cpu, 0xc000010f, 1 << 6);	/* DebugExtnCtl.LBRV2EN */
		/* Only the watchdog may be counting, and it interrupts. */
		for (unsigned int counter = 0; counter < 4; counter++)
			if (!(peek_msr(cpu, selector_msr(counter)) & SELECTOR_INTERRUPT))
				expect_bit_clear(cpu, selector_msr(counter), SELECTOR_ENABLE);
	}
	succeeds(rawpmu_list_contexts(count_context, &contexts));
	assert_int_equal(contexts, 0);
	assert_int_equal(claim_state(), 0);
	assert_int_equal(count_held_msrs(), 0);
	assert_int_equal(read_number(WATCHDOG_SWITCH), 1);
	trace_known(&(struct known_trace){}, "small");
	expect_perf_counts();
}

static void all_at_once(void)
{
	size_t nr_actors = ARRAY_SIZE(actors) - !getenv("SLEEP");
	pid_t pids[ARRAY_SIZE(actors)];

	/* A storm must not outlive a time limit, and slow the next test. */
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	require(get_nprocs() == STORM_CPUS, "the guest must have %d CPUs", STORM_CPUS);
	storm = shared_memory(sizeof(*storm));
	storm->rounds = setting("ROUNDS");
	/* This sets the pace, and is no goal. */
	trace_the_witness();
	storm->goals[EXACT_RUN] = 0;

	for (actor = 0; actor < nr_actors; actor++)
		pids[actor] = start_child(act);
	watch();
	storm->over = true;
	print_goals();
	for (actor = 0; actor < nr_actors; actor++) {
		alarm(PATIENCE_SECONDS);
		expect_exit(pids[actor], 0);
	}
	expect_calm();
}

static int bring_cpus_back(void **state)
{
	char path[64];

	for (int cpu = 1; cpu < STORM_CPUS; cpu++) {
		snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
		write_text(path, "1");
	}
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test_teardown(all_at_once, bring_cpus_back) };

	return run_cases(cases, argc, argv);
}
