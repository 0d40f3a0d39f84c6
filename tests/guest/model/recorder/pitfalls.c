// SPDX-License-Identifier: GPL-2.0
/* The recorders' unkind habits, seen through the msr device while perf is not using them. */
#include <cpuid.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "perf-event.h"

#define DEBUGCTL		0x1d9
#define DEBUGCTL_LBR		0x1
#define FREEZE_LBRS_ON_PMI	0x800
#define EFLAGS_TF		0x100
#define AMD_TO_ERRATUM		(1ULL << 61)

static uint32_t enable_msr(void)
{
	return chip->recorder == ARCH_LBR ? 0x14ce : is_amd() ? 0xc000010f : DEBUGCTL;
}

static uint64_t enable_bit(void)
{
	return is_amd() ? 0x40 : 0x1;
}

static bool is_enabled(void)
{
	return rdmsr(enable_msr()) & enable_bit();
}

/* @suppress is in LBR_SELECT's terms, and @enable the same in LBR_CTL's. */
static void start_recorder(uint64_t suppress, uint64_t enable)
{
	if (chip->recorder == ARCH_LBR)
		wrmsr(0x14ce, enable);
	else
		wrmsr(is_amd() ? 0xc000010e : 0x1c8, suppress);
	wrmsr(enable_msr(), rdmsr(enable_msr()) | enable_bit());
}

static void start_user_near(void)
{
	start_recorder(0x101, 0x3f0004);
}

static void stop_recorder(void)
{
	wrmsr(enable_msr(), rdmsr(enable_msr()) & ~enable_bit());
}

static uint32_t newest_from_msr(void)
{
	return chip->recorder == ARCH_LBR ? 0x1500 : is_amd() ? 0xc0010300 : 0x680 + rdmsr(0x1c9);
}

static void return_to_user_shows_the_kernel(void)
{
	uint64_t from;

	start_recorder(0x0fd, 0x400004);
	stop_recorder();
	from = rdmsr(newest_from_msr());
	if (chip->recorder == ARCH_LBR)
		expect_equal("FROM", from, UINT64_MAX);
	else
		require((from >> 31 & 0x3ffffff) == 0x3ffffff && (int32_t)from != -1,
			"%s: FROM %#lx is not in the kernel's text", chip->name, from);
}

static void stop_stepping(int signo, siginfo_t *info, void *context)
{
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~EFLAGS_TF;
}

static void debug_trap_stops_intel(void)
{
	struct sigaction action = { .sa_sigaction = stop_stepping, .sa_flags = SA_SIGINFO };

	must(sigaction(SIGTRAP, &action, NULL));
	start_user_near();
	asm volatile("int3");
	expect_equal("recording after INT3", is_enabled(), true);
	/* The flags pass through the stack, below the red zone. */
	asm volatile("sub $128, %%rsp; pushf; orl %0, (%%rsp); popf; add $128, %%rsp"
		     : : "i"(EFLAGS_TF) : "cc");
	expect_equal("recording after #DB", is_enabled(), is_amd());
	stop_recorder();
}

static void idle_wipes_intel(void)
{
	wrmsr(newest_from_msr(), 0x1234);
	expect_equal("FROM before idle", rdmsr(newest_from_msr()), 0x1234);
	for (int naps = 0; naps < 50 && rdmsr(newest_from_msr()); naps++)
		usleep(10000);
	expect_equal("FROM after idle", rdmsr(newest_from_msr()), is_amd() ? 0x1234 : 0);
}

static void take_one_interrupt(void)
{
	struct perf_event_attr attr = raw_event(chip->events->instructions);
	int fd;

	attr.sample_period = 100000;
	fd = open_event(&attr, 0);
	must(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	while (read_event(fd) < 2 * attr.sample_period) {
		for (int i = 0; i < 10000; i++)
			asm volatile("");
	}
	close(fd);
}

static void interrupt_disables_before_v4(void)
{
	wrmsr(DEBUGCTL, rdmsr(DEBUGCTL) & ~FREEZE_LBRS_ON_PMI);
	start_user_near();
	take_one_interrupt();
	expect_equal("recording after a PMI", is_enabled(), true);

	wrmsr(DEBUGCTL, rdmsr(DEBUGCTL) | FREEZE_LBRS_ON_PMI);
	take_one_interrupt();
	wrmsr(DEBUGCTL, rdmsr(DEBUGCTL) & ~FREEZE_LBRS_ON_PMI);
	expect_equal("recording after a freezing PMI", is_enabled(), chip->recorder != FORMAT_4);
	stop_recorder();
}

static bool can_freeze(void)
{
	unsigned int features, unused;

	__cpuid(0x80000022, features, unused, unused, unused);
	return !is_amd() || (features & 0x4);
}

/* Unfrozen, the newest kernel branches are those of perf's interrupt handler. */
static void interrupt_freezes_the_stack(void)
{
	struct perf_event_attr attr = raw_event(chip->events->instructions);
	struct perf_event_mmap_page *ring;
	const struct branch_sample *record;
	int fd, user = 0;

	attr.disabled = 0;
	attr.sample_period = 1000000;
	attr.sample_type = BRANCH_SAMPLE_TYPE;
	attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER |
				  PERF_SAMPLE_BRANCH_KERNEL;
	fd = open_event(&attr, 0);
	ring = mmap(NULL, 17 * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(ring != MAP_FAILED, "mmap: %s", strerror(errno));
	for (int i = 0; i < 3000000; i++)
		asm volatile("");
	must(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));

	require(ring->data_head, "no samples");
	for (uint64_t at = 0; at < ring->data_head; at += record->header.size) {
		record = (void *)ring + ring->data_offset + at;
		user += record->count && (int64_t)record->entries[0].to > 0;
	}
	expect_equal("having samples that end in user mode", user > 0, can_freeze());
}

/* What it records cannot be written back as it is. */
static void format_4_has_the_tsx_quirk(void)
{
	const uint64_t extended = 0x7fffffff81000000, recorded = 0x1fffffff81000000;

	require(!try_wrmsr(0x680, recorded), "a FROM without its sign bits was accepted");
	wrmsr(0x680, extended);
	expect_equal("FROM", rdmsr(0x680), recorded);
	wrmsr(0x680, 0);
}

static void arch_depth_clears_and_limits(void)
{
	uint64_t value;

	start_user_near();
	stop_recorder();
	wrmsr(0x14cf, 8);
	expect_equal("FROM after a write of the depth", rdmsr(0x1500), 0);
	require(try_rdmsr(0x1507, &value) && !try_rdmsr(0x1508, &value), "the depth is not 8");
	wrmsr(0x14cf, 32);
	wrmsr(DEBUGCTL, rdmsr(DEBUGCTL) | DEBUGCTL_LBR);
	expect_equal("DEBUGCTL's enable bit", rdmsr(DEBUGCTL) & DEBUGCTL_LBR, 0);
}

/* Records only indirect jumps, and takes one at a page offset of 23. */
static void amd_writes_erratum_entries(void)
{
	int errata = 0;

	start_recorder(0x1bd, 0);
	asm volatile("lea 2f(%%rip), %%rax; jmp 1f; .balign 4096; .skip 23; 1: jmp *%%rax; 2:"
		     : : : "rax");
	stop_recorder();
	for (unsigned int n = 0; n < chip->depth; n++)
		errata += (rdmsr(0xc0010301 + 2 * n) & AMD_TO_ERRATUM) &&
			  rdmsr(0xc0010300 + 2 * n) % 4096 == (23 ^ 1);
	expect_equal("erratum entries", errata, 1);
}

/* Records only conditional jumps. The instruction before this one is two bytes long. */
static void amd_starts_at_the_fused_instruction(void)
{
	unsigned int rounds = 20, fused = 0;
	uint64_t jump;

	start_recorder(0x1f9, 0);
	asm volatile("lea 2f(%%rip), %0; .balign 16; 1: dec %%ecx; 2: jnz 1b"
		     : "=r"(jump), "+c"(rounds) : : "cc");
	stop_recorder();
	for (unsigned int n = 0; n < chip->depth; n++)
		fused += (rdmsr(0xc0010300 + 2 * n) << 1 >> 1) == jump - 2;
	expect_equal("having entries that start before the jump", fused > 0, true);
}

/* Each round opens a real call, and makes one of no length. */
static void intel_stacks_no_zero_length_call(void)
{
	uint32_t from_msr = chip->recorder == ARCH_LBR ? 0x1500 : 0x680;
	unsigned int rounds = 8, real = 0, empty = 0;
	uint64_t call;

	start_recorder(0x3c5, 0x38000c);
	asm volatile("sub $128, %%rsp; lea 1f(%%rip), %0\n"
		     "1: call 2f; ud2; 2: call 3f; 3: add $16, %%rsp; loop 1b; add $128, %%rsp"
		     : "=r"(call), "+c"(rounds) : : "cc");
	stop_recorder();
	for (unsigned int n = 0; n < chip->depth; n++) {
		uint64_t from = rdmsr(from_msr + n) << 1 >> 1;

		real += from == call;
		empty += from == call + 7;
	}
	expect_equal("having the real calls", real > 0, true);
	expect_equal("zero-length calls", empty, 0);
}

static void special_entries(void)
{
	if (is_amd())
		amd_starts_at_the_fused_instruction();
	else
		intel_stacks_no_zero_length_call();
}

static void own_quirk(void)
{
	if (chip->recorder == FORMAT_4)
		format_4_has_the_tsx_quirk();
	else if (chip->recorder == ARCH_LBR)
		arch_depth_clears_and_limits();
	else if (chip->recorder == AMD_LBR)
		amd_writes_erratum_entries();
	else
		require(!try_wrmsr(0x680, 0x7fffffff81000000), "format 5 took a flag in FROM");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(return_to_user_shows_the_kernel),
		core_test(debug_trap_stops_intel),
		core_test(idle_wipes_intel),
		core_test(interrupt_disables_before_v4),
		core_test(interrupt_freezes_the_stack),
		core_test(special_entries),
		core_test(own_quirk),
	};

	prevent_throttling();
	return run_cases(cases, argc, argv);
}
