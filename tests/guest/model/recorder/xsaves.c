// SPDX-License-Identifier: GPL-2.0
/* XSAVES is there on the chips that have Architectural LBR, and Linux's driver uses it. */
#include <cpuid.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "perf-event.h"

#define METER_MSR_READS		0x1000
#define METER_LBR_SAVES		0x1003
#define METER_LBR_RESTORES	0x1004

#define MSR_XSS			0xda0
#define LEAF_XSAVE		0xd
#define EAX_XSAVES		(1 << 3)
#define COMPONENT_LBR		15
#define LEGACY_AND_HEADER	576
#define LBR_BYTES		808

#define NAPS			5

static void cpuid_and_xss_have_the_component(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid_count(LEAF_XSAVE, 1, eax, ebx, ecx, edx);
	expect_equal("having XSAVES", !!(eax & EAX_XSAVES), has_xsaves());
	expect_equal("the supervisor's components", ecx, has_xsaves() << COMPONENT_LBR);
	if (!has_xsaves())
		return;
	expect_equal("the size of what is enabled", ebx, LEGACY_AND_HEADER + LBR_BYTES);
	expect_equal("XSS", rdmsr(MSR_XSS), 1 << COMPONENT_LBR);
	require(!try_wrmsr(MSR_XSS, 3 << COMPONENT_LBR), "XSS took a component that is not there");

	__cpuid_count(LEAF_XSAVE, COMPONENT_LBR, eax, ebx, ecx, edx);
	expect_equal("the component's size", eax, LBR_BYTES);
	expect_equal("its offset in the standard format", ebx, 0);
	expect_equal("its being the supervisor's", ecx, 1);
}

static void exit_with_signal(int signo)
{
	_exit(signo);
}

static void save_in_user_mode(void)
{
	static char area[LEGACY_AND_HEADER + LBR_BYTES] __attribute__((aligned(64)));

	signal(SIGSEGV, exit_with_signal);
	signal(SIGILL, exit_with_signal);
	asm volatile("xsaves64 %0" : "=m"(area) : "a"(1 << COMPONENT_LBR), "d"(0));
}

static void user_mode_may_not_save(void)
{
	expect_exit(start_child(save_in_user_mode), has_xsaves() ? SIGSEGV : SIGILL);
}

static int open_sampler(uint64_t period, uint64_t filter)
{
	struct perf_event_attr attr = raw_event(chip->events->instructions);

	attr.sample_period = period;
	attr.sample_type = BRANCH_SAMPLE_TYPE;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | filter;
	return open_event(&attr, 0);
}

static void perf_reads_a_sample_with_one(void)
{
	int fd = open_sampler(500000, PERF_SAMPLE_BRANCH_ANY);
	uint64_t saves, reads, samples = 0;
	const struct branch_sample *record;
	struct perf_event_mmap_page *ring;

	ring = mmap(NULL, 17 * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(ring != MAP_FAILED, "mmap: %s", strerror(errno));
	saves = rdpmc(METER_LBR_SAVES);
	reads = rdpmc(METER_MSR_READS);
	must(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 3000000; i++)
		asm volatile("");
	must(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	saves = rdpmc(METER_LBR_SAVES) - saves;
	reads = rdpmc(METER_MSR_READS) - reads;

	for (uint64_t at = 0; at < ring->data_head; at += record->header.size) {
		record = (void *)ring + ring->data_offset + at;
		samples += record->header.type == PERF_RECORD_SAMPLE;
	}
	require(samples, "no samples");
	/* The watchdog's NMI makes the driver read the stack too. */
	require(has_xsaves() ? saves >= samples && saves <= samples + 1 : !saves,
		"%s: %lu XSAVES for %lu samples", chip->name, saves, samples);
	expect_equal("reading the entries one by one", reads >= samples * 2 * chip->depth,
		     !has_xsaves());
}

static void perf_switches_call_stacks_with_them(void)
{
	int fd = open_sampler(1ULL << 30, PERF_SAMPLE_BRANCH_CALL_STACK);
	uint64_t saves = rdpmc(METER_LBR_SAVES), restores = rdpmc(METER_LBR_RESTORES);

	must(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int nap = 0; nap < NAPS; nap++)
		usleep(10000);
	expect_equal("having saved", rdpmc(METER_LBR_SAVES) > saves, has_xsaves());
	/* Linux restores because idle has wiped the entries. */
	expect_equal("having restored", rdpmc(METER_LBR_RESTORES) > restores, has_xsaves());
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(cpuid_and_xss_have_the_component),
		core_test(user_mode_may_not_save),
		core_test(perf_reads_a_sample_with_one),
	};
	const struct CMUnitTest intel_cases[] = { core_test(perf_switches_call_stacks_with_them) };

	prevent_throttling();
	return run_cases(cases, argc, argv) | (!is_amd() && run_cases(intel_cases, argc, argv));
}
