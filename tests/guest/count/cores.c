// SPDX-License-Identifier: GPL-2.0
/* The module's tables of counters and architectural events, through both doors. */
#include <sys/ioctl.h>

#include "counting.h"

static struct rawpmu_core_info listed[MAX_CORE_KINDS];
static unsigned int nr_listed;

static void note_core(const struct rawpmu_core_info *core, void *unused)
{
	assert_true(nr_listed < MAX_CORE_KINDS);
	listed[nr_listed++] = *core;
}

static void expect_events(const struct rawpmu_core_info *core, const struct core_facts *facts)
{
	static const uint32_t intel[] = {
		0x3c, 0xc0, 0x13c, 0x4f2e, 0x412e, 0xc4, 0xc5, 0x1a4,
		0x2a4, 0x73, 0x19c, 0x2c2, 0x1e4
	};
	static const uint32_t amd[] = { 0x76, 0xc0, 0xc2, 0xc3, 0xc4 };
	uint32_t bits = 0, present = 0;

	for (unsigned int i = 0; i < core->nr_events; i++) {
		const struct rawpmu_arch_event *event = &core->events[i];

		bits |= 1 << event->bit;
		present |= event->present << event->bit;
		assert_int_equal(event->config, (is_amd() ? amd : intel)[event->bit]);
	}
	assert_int_equal(bits, facts->events_listed);
	assert_int_equal(present, facts->events_present);
	assert_string_equal(core->events[1].name, "instructions");
	assert_int_equal(core->events[1].fixed, core->fixed & 1);
}

static void anyone_may_list_them(void)
{
	const struct counter_facts *facts = counter_facts();

	become_user(0);
	succeeds(rawpmu_list_cores(note_core, NULL));
	assert_int_equal(nr_listed, nr_core_kinds());
	for (unsigned int i = 0; i < nr_listed; i++) {
		const struct rawpmu_core_info *core = &listed[i];

		assert_int_equal(core->vendor, is_amd() ? RAWPMU_VENDOR_AMD : RAWPMU_VENDOR_INTEL);
		assert_int_equal(core->version, facts->version);
		assert_int_equal(core->core_type, facts->cores[i].type);
		assert_int_equal(core->general, facts->cores[i].general);
		assert_int_equal(core->general_width, 48);
		assert_int_equal(core->fixed, facts->cores[i].fixed);
		assert_int_equal(core->fixed_width, core->fixed ? 48 : 0);
		assert_int_equal(!core->offcore_bits[1], is_amd());
		assert_int_equal(!!core->frontend_bits, !!facts->cores[i].frontend);
		expect_events(core, &facts->cores[i]);
	}
}

static void the_ioctl_says_the_same(void)
{
	struct rawpmu_core_info core = { .size = sizeof(core) };
	struct rawpmu *pmu = open_context();

	succeeds(rawpmu_list_cores(note_core, NULL));
	core.size = listed[0].size;
	become_user(0);
	for (; core.index < nr_listed; core.index++) {
		must(ioctl(pmu->fd, RAWPMU_IOC_CORE_INFO, &core));
		assert_memory_equal(&core, &listed[core.index], sizeof(core));
	}
	assert_true(core.index > 0);
	refused(ioctl(pmu->fd, RAWPMU_IOC_CORE_INFO, &core), ENOENT);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(anyone_may_list_them),
		isolated_test(the_ioctl_says_the_same),
	};

	return run_cases(cases, argc, argv);
}
