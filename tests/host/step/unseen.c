// SPDX-License-Identifier: GPL-2.0
/* A program in the code cache sees what it sees by itself. Each case runs both ways. */
#include <asm/prctl.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/platform/x86.h>
#include <sys/rseq.h>
#include <sys/time.h>

#include "stepping.h"

#define NON_CANONICAL	0x4141414141414141

static sigjmp_buf landing;
static siginfo_t fault;
static mcontext_t at_fault;

static void note_fault(int signo, siginfo_t *info, void *context)
{
	fault = *info;
	at_fault = ((ucontext_t *)context)->uc_mcontext;
	siglongjmp(landing, 1);
}

/* Label 1 is the instruction that faults. rbx gets its address, and r8 the stack pointer. */
#define EXPECT_FAULT(signo, code) do { \
	must(sigaction(signo, &(struct sigaction){ .sa_sigaction = note_fault, .sa_flags = SA_SIGINFO }, NULL)); \
	fault.si_signo = 0; \
	if (!sigsetjmp(landing, 1)) \
		__asm__ __volatile__("lea 1f(%%rip), %%rbx; lea -136(%%rsp), %%rsp; mov %%rdx, (%%rsp);" \
				     "mov %%rsp, %%r8;" code \
				     :: "c"(0), "d"(NON_CANONICAL), "D"(5) : "rbx", "r8", "memory"); \
	check_fault(signo); \
} while (0)

static void check_fault(int signo)
{
	assert_int_equal(fault.si_signo, signo);
	assert_int_equal(at_fault.gregs[REG_RIP], at_fault.gregs[REG_RBX]);
	assert_int_equal(at_fault.gregs[REG_RSP], at_fault.gregs[REG_R8]);
	assert_int_equal(at_fault.gregs[REG_RCX], 0);
	assert_int_equal(at_fault.gregs[REG_RDX], NON_CANONICAL);
	assert_int_equal(at_fault.gregs[REG_RDI], 5);
	if (signo != SIGSEGV)
		assert_int_equal((uintptr_t)fault.si_addr, at_fault.gregs[REG_RBX]);
}

static void take_faults(void)
{
	EXPECT_FAULT(SIGILL, "1: ud2");
	EXPECT_FAULT(SIGFPE, "1: div %%ecx");
	EXPECT_FAULT(SIGSEGV, "1: movb $0, 1b(%%rip)");
	EXPECT_FAULT(SIGSEGV, "1: call *(%%rcx)");
	EXPECT_FAULT(SIGSEGV, "1: jmp *%%rdx");
	EXPECT_FAULT(SIGSEGV, "1: ret");
}

static void a_fault_shows_the_programs_own_registers(void)
{
	expect_undisturbed(take_faults);
	stepper_config.filter = RAWPMU_BRANCH_COND;
	expect_undisturbed(take_faults);
}

static atomic_int ticks, strays;
static void *caller;

/* The interrupted code must lead back to the caller of the loop. */
static void unwind(int signo)
{
	void *frames[16];
	int count = backtrace(frames, ARRAY_SIZE(frames));

	while (count && frames[count - 1] != caller)
		count--;
	strays += !count;
	ticks++;
}

static __attribute__((__noinline__)) uint64_t mix(uint64_t value)
{
	return value & 1 ? value * 3 + 1 : value / 2 + 0x9e3779b9;
}

static __attribute__((__noinline__)) uint64_t churn(uint64_t rounds)
{
	uint64_t (*volatile indirect)(uint64_t) = mix, value = 1;

	while (rounds--)
		value = indirect(mix(value));
	return value;
}

static __attribute__((__noinline__)) void churn_under_a_timer(void)
{
	volatile uint64_t rounds = 100000;
	uint64_t expected = churn(rounds);

	caller = __builtin_return_address(0);
	/* The first call loads the unwinder, which no handler may do. */
	unwind(0);
	must(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = unwind }, NULL));
	must(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL));
	while (ticks < 500)
		assert_int_equal(churn(rounds), expected);
	signal(SIGALRM, SIG_IGN);
	assert_int_equal(strays, 0);
}

static void backtrace_works_wherever_a_signal_lands(void)
{
	expect_undisturbed(churn_under_a_timer);
}

static void use_gs(void)
{
	static long words[2] = { 1, 42 };
	long *base, found;

	must(syscall(SYS_arch_prctl, ARCH_GET_GS, &base));
	assert_null(base);
	must(syscall(SYS_arch_prctl, ARCH_SET_GS, words));
	churn(100);
	__asm__ __volatile__("mov %%gs:8, %0" : "=r"(found));
	assert_int_equal(found, 42);
	must(syscall(SYS_arch_prctl, ARCH_GET_GS, &base));
	assert_ptr_equal(base, words);
}

static void the_gs_base_is_the_programs_own(void)
{
	expect_undisturbed(use_gs);
}

/* The operand is relative to rip, and the registers are numbered as those that the cache borrows. */
static __attribute__((__target__("avx512f"))) void add_vectors(void)
{
	uint32_t sums[16];

	__asm__ __volatile__(".pushsection .rodata; 9: .fill 16, 4, 21; .popsection;"
			     "vmovdqu32 9b(%%rip), %%zmm6; vpaddd 9b(%%rip), %%zmm6, %%zmm23;"
			     "mov %1, %%eax; syscall; vmovdqu32 %%zmm23, %0"
			     : "=m"(sums) : "i"(SYS_mark) : "rax", "rcx", "r11", "xmm6", "xmm23");
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		assert_int_equal(sums[i], 42);
}

static void avx_512_works(void)
{
	if (!CPU_FEATURE_ACTIVE(AVX512F))
		skip_because("this CPU has no AVX-512");
	expect_undisturbed(add_vectors);
}

static void *spin(void *unused)
{
	while (!ticks)
		churn(10);
	return unused;
}

static void map_over_the_cache(void)
{
	char *const start = (char *)0x60000000;
	const size_t size = 0x20000000;
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, spin, NULL), 0);
	for (int i = 0; i < 3; i++) {
		assert_ptr_equal(mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0),
				 start);
		churn(10000000);
		must(munmap(start, size));
		churn(10000000);
	}
	ticks = 1;
	pthread_join(thread, NULL);
}

static void the_cache_makes_way_for_a_mapping(void)
{
	expect_undisturbed(map_over_the_cache);
}

#define ADDERS		3
#define ADDITIONS	300

static long total;

/* A slow addition that only the kernel's abort makes atomic on one CPU. */
static void *add_in_sections(void *unused)
{
	for (int i = 0; i < ADDITIONS; i++)
		__asm__ __volatile__(".pushsection .data; .balign 32;"
				     "9: .long 0, 0; .quad 1f, 2f - 1f, 3f; .popsection;"
				     "0: lea 9b(%%rip), %%rax; mov %%rax, %%fs:(%1);"
				     "1: mov %0, %%rax; mov $100000, %%ecx; 4: dec %%ecx; jnz 4b; inc %%rax; mov %%rax, %0;"
				     "2: jmp 5f; .long %c2; 3: jmp 0b; 5:"
				     : "+m"(total)
				     : "r"(__rseq_offset + offsetof(struct rseq, rseq_cs)), "i"(RSEQ_SIG)
				     : "rax", "rcx", "cc", "memory");
	return unused;
}

static void *(*add)(void *unused) = add_in_sections;

static void add_on_one_cpu(void)
{
	pthread_t threads[ADDERS];

	pin_to_cpu(sched_getcpu());
	for (int i = 0; i < ADDERS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, add, NULL), 0);
	for (int i = 0; i < ADDERS; i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(total, ADDERS * ADDITIONS);
}

static void rseq_sections_stay_atomic(void)
{
	if (!__rseq_size)
		skip_because("the C library has not registered rseq");
	finish_stepping(start_stepped_child(add_on_one_cpu));
}

/* As the linker leaves it in a program at a fixed address, with the descriptor's address as a number. */
extern const char fixed_adder[], fixed_start[], fixed_end[], fixed_abort[], fixed_adder_end[];
__asm__(".text; fixed_adder: movq $0x7fffffff, %fs:(%rsi)\n"
	"fixed_start: mov (%rdi), %rax; mov $100000, %ecx; 1: dec %ecx; jnz 1b; inc %rax; mov %rax, (%rdi)\n"
	"fixed_end: ret; .long 0x53053053; fixed_abort: jmp fixed_adder; fixed_adder_end:");

static void (*add_at_fixed_address)(long *sum, long descriptor_field);

static void *add_in_fixed_sections(void *unused)
{
	for (int i = 0; i < ADDITIONS; i++)
		add_at_fixed_address(&total, __rseq_offset + (long)offsetof(struct rseq, rseq_cs));
	return unused;
}

static void rseq_sections_stay_atomic_at_a_fixed_address(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	struct rseq_cs *descriptor = (struct rseq_cs *)(page + 2048);
	uintptr_t shift = (uintptr_t)page - (uintptr_t)fixed_adder;
	uint32_t number = (uintptr_t)descriptor;

	memcpy(page, fixed_adder, (uintptr_t)fixed_adder_end - (uintptr_t)fixed_adder);
	*descriptor = (struct rseq_cs){
		.start_ip = (uintptr_t)fixed_start + shift,
		.post_commit_offset = (uintptr_t)fixed_end - (uintptr_t)fixed_start,
		.abort_ip = (uintptr_t)fixed_abort + shift,
	};
	memcpy(page + (descriptor->start_ip - (uintptr_t)page) - sizeof(number), &number, sizeof(number));
	must(mprotect(page, 4096, PROT_READ | PROT_EXEC));
	add_at_fixed_address = (void *)page;
	add = add_in_fixed_sections;
	rseq_sections_stay_atomic();
}

static void read_allowed_cpus(char *line, int size)
{
	FILE *status = fopen("/proc/self/status", "r");

	while (fgets(line, size, status) && strncmp(line, "Cpus_allowed:", strlen("Cpus_allowed:")))
		;
	fclose(status);
}

static char allowed_cpus[4096];

/* Each of these syscalls is a stop, so the thread gets pinned. */
static void look_at_status(void)
{
	char line[sizeof(allowed_cpus)];

	for (int i = 0; i < 1000; i++)
		getpgid(0);
	read_allowed_cpus(line, sizeof(line));
	assert_string_equal(line, allowed_cpus);
}

static void its_status_has_its_own_cpus(void)
{
	read_allowed_cpus(allowed_cpus, sizeof(allowed_cpus));
	expect_undisturbed(look_at_status);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_fault_shows_the_programs_own_registers),
		isolated_test(backtrace_works_wherever_a_signal_lands),
		isolated_test(the_gs_base_is_the_programs_own),
		isolated_test(avx_512_works),
		isolated_test(the_cache_makes_way_for_a_mapping),
		isolated_test(rseq_sections_stay_atomic),
		isolated_test(rseq_sections_stay_atomic_at_a_fixed_address),
		isolated_test(its_status_has_its_own_cpus),
	};

	return run_cases(cases, argc, argv);
}
