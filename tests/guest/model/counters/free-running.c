// SPDX-License-Identifier: GPL-2.0
/* Linux's power and msr PMUs find the free-running counters, which count as documented. */
#include <stdlib.h>
#include <sys/io.h>
#include <sys/syscall.h>

#include "perf-event.h"

#define MSR_SMI_COUNT	0x34
#define APM_CONTROL	0xb2
#define METER_INSTRUCTIONS 0x1002
#define CLOCKSOURCE	"/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* In the order of the power PMU's configs, from 1. */
enum { CORES, PACKAGE, RAM, GPU, PLATFORM, NR_DOMAINS };
static const char *const domain_names[NR_DOMAINS] = { "cores", "pkg", "ram", "gpu", "psys" };

static const unsigned int *watts(void)
{
	static const struct {
		unsigned int model, watts[NR_DOMAINS];
	} models[] = {
		{ 0x3c, { 23, 41, 7, 3, 0 } },
		{ 0x5e, { 23, 41, 7, 3, 67 } },
		{ 0x6a, { 0, 41, 7, 0, 0 } },
		{ 0x8f, { 0, 41, 7, 0, 67 } },
		{ 0x97, { 23, 41, 0, 3, 67 } },
		{ 0xc5, { 23, 41, 0, 3, 67 } },
		{ 0x31, { 0, 41, 0, 0, 0 } },
		{ 0x11, { 0, 41, 0, 0, 0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		if (models[i].model == chip->model)
			return models[i].watts;
	}
	return NULL;
}

static bool has_event(const char *pmu, const char *prefix, const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/devices/%s/events/%s%s", pmu, prefix, name);
	return !access(path, F_OK);
}

static int open_on_cpu(const char *pmu, uint64_t config)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .config = config };
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/sys/devices/%s/type", pmu);
	attr.type = read_number(path);
	fd = syscall(SYS_perf_event_open, &attr, -1, chip->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	must(fd);
	return fd;
}

/* Every counter wraps in the first step, and the package's again later. */
static void energy_is_exact_across_wraps(void)
{
	const uint64_t seconds = 700, steps = 12;
	const unsigned int *expected = watts();
	int fds[NR_DOMAINS];

	if (!expected) {
		require(system("modprobe -q rapl"), "Linux knows a made-up chip");
		return;
	}
	require(!system("modprobe rapl"), "cannot load the rapl driver");
	rdpmc(ENERGY_STOP);
	for (int domain = 0; domain < NR_DOMAINS; domain++) {
		expect_equal(domain_names[domain],
			     has_event("power", "energy-", domain_names[domain]), !!expected[domain]);
		fds[domain] = expected[domain] ? open_on_cpu("power", domain + 1) : -1;
	}
	for (uint64_t step = 1; step <= steps; step++) {
		rdpmc(ENERGY_SPEND(seconds));
		for (int domain = 0; domain < NR_DOMAINS; domain++) {
			if (expected[domain])
				expect_equal(domain_names[domain], read_event(fds[domain]),
					     step * seconds * expected[domain] << 32);
		}
	}
	rdpmc(ENERGY_RUN);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void energy_follows_time(void)
{
	uint32_t msr = is_amd() ? 0xc001029b : 0x611, before, after;
	unsigned int unit = rdmsr(is_amd() ? 0xc0010299 : 0x606) >> 8 & 0x1f;
	double began, seconds;

	/* On a busy host, the guest can get its TSC's rate wrong by a factor of three. */
	write_text(CLOCKSOURCE, "hpet");
	began = now();
	before = rdmsr(msr);
	usleep(50000);
	after = rdmsr(msr);
	seconds = (after - before) / 41.0 / (1 << unit);
	require(seconds > 0.045 && seconds < 1.1 * (now() - began), "%f s of energy", seconds);
	write_text(CLOCKSOURCE, "\n");
	require(!try_wrmsr(msr, 0), "energy is writable");
	require(!try_rdmsr(is_amd() ? 0x611 : 0xc001029b, &(uint64_t){ 0 }),
		"%s has the other vendor's register", chip->name);
}

static void aperf_and_mperf_count_cycles(void)
{
	const uint64_t configs[] = { 1, 2 }, weights[] = { 8, 5 };

	require(has_event("msr", "", "aperf") && has_event("msr", "", "mperf"), "no msr/aperf/");
	for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
		int fd = open_on_cpu("msr", configs[i]);
		uint64_t outer = rdpmc(METER_INSTRUCTIONS), count = read_event(fd);
		uint64_t inner = rdpmc(METER_INSTRUCTIONS);

		for (int n = 0; n < 200000; n++)
			asm volatile(".rept 20; nop; .endr");
		inner = rdpmc(METER_INSTRUCTIONS) - inner;
		count = read_event(fd) - count;
		outer = rdpmc(METER_INSTRUCTIONS) - outer;
		require(count >= weights[i] * inner && count <= weights[i] * outer,
			"%lu cycles in %lu to %lu instructions", count, inner, outer);
	}
}

/* The firmware makes a write to this port raise an SMI, on CPU 0 alone. */
static void smis_are_counted(void)
{
	uint64_t before;

	if (is_amd()) {
		require(!try_rdmsr(MSR_SMI_COUNT, &before), "AMD has Intel's SMI count");
		return;
	}
	before = rdmsr(MSR_SMI_COUNT);
	if (chip->cpu)
		return;
	must(ioperm(APM_CONTROL, 1, 1));
	outb(0, APM_CONTROL);
	wait_until(rdmsr(MSR_SMI_COUNT) != before);
	expect_equal("SMIs", rdmsr(MSR_SMI_COUNT) - before, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(energy_is_exact_across_wraps),
		core_test(energy_follows_time),
		core_test(aperf_and_mperf_count_cycles),
		core_test(smis_are_counted),
	};

	return run_cases(cases, argc, argv);
}
