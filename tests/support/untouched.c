// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "stress/raw-netlink.h"
#include "untouched.h"

#define REFERENCES	"/sys/module/rawpmu/refcnt"

static void mix(uint64_t *hash, const void *data, size_t size)
{
	for (const uint8_t *byte = data; size--; byte++)
		*hash = (*hash + *byte + 1) * 0x100000001b3;
}

static void mix_attribute(const struct nlattr *attribute, void *hash)
{
	mix(hash, attribute, attribute->nla_len);
}

/* A traced thread makes records whatever becomes of a request. */
static void mix_context(const struct nlattr *attribute, void *hash)
{
	if (attribute->nla_type != RAWPMU_A_CONTEXT_RECORDS &&
	    attribute->nla_type != RAWPMU_A_CONTEXT_LOST)
		mix_attribute(attribute, hash);
}

static uint64_t hash_answer(uint8_t command, uint16_t flags, reply_visitor *visit)
{
	static struct message message;
	static int fd = -1;
	uint64_t hash = 0;

	if (fd < 0)
		fd = open_netlink();
	begin_message(&message, command, flags);
	must(ask_netlink(fd, &message, visit, &hash));
	return hash;
}

static uint64_t hash_allowlist(void)
{
	static struct rawpmu_msr_rule rules[2 * RAWPMU_MSR_MAX_RULES];
	static struct rawpmu *pmu;
	struct rawpmu_msr_rules request = {
		.size = sizeof(request), .nr_rules = ARRAY_SIZE(rules), .rules = (uintptr_t)rules,
	};
	uint64_t hash = 0;

	pmu = pmu ?: open_context();
	must(ioctl(pmu->fd, RAWPMU_IOC_MSR_ALLOWED, &request));
	mix(&hash, rules, request.nr_rules * sizeof(*rules));
	return hash;
}

struct module_state read_module_state(void)
{
	/* First, since it opens a context. */
	struct module_state state = { .allowlist = hash_allowlist() };

	state.contexts = hash_answer(RAWPMU_CMD_CONTEXT_GET, NLM_F_DUMP, mix_context);
	state.held_msrs = hash_answer(RAWPMU_CMD_HELD_GET, NLM_F_DUMP, mix_attribute);
	state.claim = hash_answer(RAWPMU_CMD_CAPS_GET, 0, mix_attribute);
	return state;
}

const char *module_change(const struct module_state *before)
{
	struct module_state now = read_module_state();

	if (now.claim != before->claim)
		return "the claim";
	if (now.held_msrs != before->held_msrs)
		return "the changed registers";
	if (now.allowlist != before->allowlist)
		return "the allowlist";
	return now.contexts != before->contexts ? "the contexts" : NULL;
}

static long count_pinned_pages(void)
{
	long pinned = 0, found = 0;
	char line[128];
	FILE *file;

	/* Otherwise each CPU keeps its latest changes to itself. */
	write_text("/proc/sys/vm/stat_refresh", "1");
	file = fopen("/proc/vmstat", "re");
	assert_non_null(file);
	while (fgets(line, sizeof(line), file)) {
		long count = strtol(line + strcspn(line, " "), NULL, 10);

		if (strstr(line, "nr_foll_pin_")) {
			pinned += strstr(line, "acquired") ? count : -count;
			found++;
		}
	}
	fclose(file);
	assert_int_equal(found, 2);
	return pinned;
}

void read_machine_state(struct machine_state *state)
{
	state->module = read_module_state();
	read_pmu_state(&state->registers);
	state->references = read_number(REFERENCES);
	state->pinned_pages = count_pinned_pages();
	state->watchdog = read_number(WATCHDOG_SWITCH);
}

void expect_machine_state(const struct machine_state *before)
{
	const char *change = module_change(&before->module);

	require(!change, "a change is left in %s", change);
	expect_pmu_state(&before->registers);
	assert_int_equal(read_number(WATCHDOG_SWITCH), before->watchdog);
	/* Task work holds a reference until it has run. */
	wait_until(read_number(REFERENCES) <= before->references);
	wait_until(count_pinned_pages() == before->pinned_pages);
}

static void sleep_without_files(void)
{
	must(close_range(STDERR_FILENO + 1, ~0U, 0));
	sleep_after_hops();
}

pid_t start_sleeper(void)
{
	pid_t pid = start_child(sleep_without_files);

	wait_until(is_in_syscall(pid, SYS_pause));
	return pid;
}

struct anchor drop_anchor(void)
{
	struct rawpmu_trace_config config = { sizeof(config), .flags = RAWPMU_TRACE_NO_RING };
	struct anchor anchor = { .sleeper = start_sleeper(), .pmu = open_context() };

	succeeds(rawpmu_claim(anchor.pmu));
	succeeds(rawpmu_trace(anchor.pmu, &config));
	succeeds(rawpmu_attach(anchor.pmu, anchor.sleeper, 0));
	return anchor;
}

void raise_anchor(struct anchor anchor)
{
	rawpmu_close(anchor.pmu);
	must(kill(anchor.sleeper, SIGKILL));
	expect_killed(anchor.sleeper, SIGKILL);
}
