// SPDX-License-Identifier: GPL-2.0
/*
 * A thread can stop at any instruction of the code cache. This runs a sample with the trap
 * flag, first by itself and then from a cache. After each instruction there, the cache must
 * give back a state that the CPU itself went through, with the branches up to it.
 */
#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "harness.h"
#include "rawpmu.h"
#include "trace/cache/cache.h"

#define TRAP_FLAG	0x100
#define STATUS_FLAGS	0xcd5
#define NR_REGISTERS	(REG_RIP + 1)
#define MAX_STATES	2048
#define LONGEST		15

/* Every taken branch goes back, or further than an instruction is long. r15 asks for a syscall. */
extern const char sample[], after_syscall[], sample_done[], sample_end[];
__asm__(".macro apart; .skip 16, 0xcc; .endm\n"
	".text; sample: xchg %r15, %rcx; lea -1(%rcx), %rcx; jrcxz 8f; jmp 0f; apart\n"
	"8: mov $110, %eax; syscall; after_syscall: nop\n"
	"0: mov $9, %r12d\n"
	"1: mov 9f(%rip), %rdi; add 9f(%rip), %rsi; lea 9f(%rip), %r9; lea 9f(%rip), %ecx\n"
	"cmpb $3, 9f(%rip); movups 9f(%rip), %xmm0; pushq 9f(%rip); pop %rbp\n"
	"test $1, %r12b; jz 2f; imul $3, %rdx, %rdx; .nops 16\n"
	"2: call 5f; lea 5f(%rip), %rdx; call *%rdx\n"
	"lea 6f(%rip), %r10; push %r10; call *(%rsp)\n"
	"lea 3f(%rip), %rcx; jmp *%rcx; apart\n"
	"3: dec %r12d; jnz 1b; jmp sample_done; apart\n"
	"5: push %rbp; mov %rsp, %rbp; sub $32, %rsp; adc %rcx, %rdx; leave; ret; apart\n"
	"6: stc; ret $8; apart\n"
	"sample_done: hlt; 9: .quad 0x1122334455667788, 7; sample_end:");

struct state {
	greg_t registers[NR_REGISTERS];
	greg_t flags, top_of_stack;
};

static struct state states[MAX_STATES];
static unsigned int nr_states, position, nr_checked;
static greg_t stack[64];
static gregset_t way_back;
static const uint8_t *code;
static bool can_change, makes_syscall;

static struct cache *cache;
static char *memory;
static uint32_t filter;

static bool find_mapping(void *unused, uint64_t address, struct cache_mapping *mapping)
{
	*mapping = (struct cache_mapping){ (uintptr_t)code + PAGE_SIZE, can_change };
	return address - (uintptr_t)code < PAGE_SIZE;
}

static size_t read_code(void *unused, uint64_t address, void *buffer, size_t size)
{
	memcpy(buffer, code + (address - (uintptr_t)code), size);
	return size;
}

static bool starts_rseq(void *unused, uint64_t ip, uint64_t address)
{
	return false;
}

static greg_t address_of(const char *label)
{
	return (greg_t)code + (label - sample);
}

/* Copies between the two layouts, in either direction. */
static void exchange(greg_t *context, struct user_regs_struct *regs, bool to_context)
{
	unsigned long long *in_order[NR_REGISTERS] = {
		&regs->r8, &regs->r9, &regs->r10, &regs->r11, &regs->r12, &regs->r13, &regs->r14, &regs->r15,
		&regs->rdi, &regs->rsi, &regs->rbp, &regs->rbx, &regs->rdx, &regs->rax, &regs->rcx, &regs->rsp,
		&regs->rip,
	};

	for (int i = 0; i < NR_REGISTERS; i++) {
		if (to_context)
			context[i] = (greg_t)*in_order[i];
		else
			*in_order[i] = context[i];
	}
}

static struct state state_of(const greg_t *registers, greg_t flags)
{
	struct state state = { .flags = flags & STATUS_FLAGS };

	memcpy(state.registers, registers, sizeof(state.registers));
	state.top_of_stack = stack[(registers[REG_RSP] - (greg_t)stack) / sizeof(*stack)];
	/* The CPU does not trap between a syscall and the nop after it. */
	if (registers[REG_RIP] == address_of(after_syscall))
		state.registers[REG_RIP]++;
	return state;
}

/* Did the CPU take a branch that the filter wants, from this state to the next? */
static bool is_wanted(const struct state *from)
{
	greg_t ip = from->registers[REG_RIP], distance = from[1].registers[REG_RIP] - ip;
	const uint8_t *opcode = code + (ip - (greg_t)code);

	if (distance > 0 && distance <= LONGEST)
		return false;
	if (filter & RAWPMU_BRANCH_CALL_STACK)
		return from->registers[REG_RSP] != from[1].registers[REG_RSP];
	return filter != RAWPMU_BRANCH_COND || *opcode >> 4 == 7 || *opcode == 0x0f || *opcode == 0xe3;
}

static void check_branches(const struct cache_frame *frame, unsigned int first_state)
{
	unsigned int count = cache_count_events(cache, frame), at = position;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct cache_event event;

	if (!(filter & RAWPMU_BRANCH_CALL_STACK))
		assert_int_equal(cache_read_branches(cache, frame, branches), count);
	for (unsigned int age = 0; age < count; age++) {
		if (filter & RAWPMU_BRANCH_CALL_STACK)
			assert_true(cache_read_event(cache, frame, age, &event));
		else
			event = (struct cache_event){ filter, branches[count - 1 - age].from, branches[count - 1 - age].to };
		if (!event.branch)
			continue;
		do {
			require(at > first_state, "a branch too many in state %u", position);
		} while (!is_wanted(&states[--at]));
		assert_int_equal(event.from, states[at].registers[REG_RIP]);
		assert_int_equal(event.to, states[at + 1].registers[REG_RIP]);
		if (filter & RAWPMU_BRANCH_CALL_STACK) {
			assert_int_equal(event.sp_before, states[at].registers[REG_RSP]);
			assert_int_equal(event.sp_after, states[at + 1].registers[REG_RSP]);
		}
	}
	while (count != RAWPMU_MAX_DEPTH && at > first_state)
		require(!is_wanted(&states[--at]), "a branch is missing in state %u", position);
}

/* The branches before the syscall stay behind in the first frame. */
static unsigned int first_state_of(const char *frame)
{
	unsigned int first = 0;

	while (frame != memory + CACHE_FRAMES && states[first].registers[REG_RIP] != address_of(after_syscall) + 1)
		first++;
	return first;
}

static void enter_cache(greg_t *context, bool is_target)
{
	context[REG_RIP] = (greg_t)cache_find_copy(cache, context[REG_RIP], is_target, NULL);
	assert_true(context[REG_RIP]);
}

/* Returns the program's own rip. */
static greg_t check_cached(greg_t *context, bool has_trapped)
{
	static struct cache_frame copy;
	struct user_regs_struct regs;
	greg_t own[NR_REGISTERS];
	enum cache_place place;
	struct state state;
	char *frame;

	must(syscall(SYS_arch_prctl, ARCH_GET_GS, &frame));
	memcpy(&copy, frame, sizeof(copy));
	exchange(context, &regs, false);
	place = cache_locate(cache, &copy, &regs);
	assert_int_not_equal(place, CACHE_LOST);
	exchange(own, &regs, true);

	state = state_of(own, context[REG_EFL]);
	/* A jump that is not recorded takes no instruction of its own. */
	for (int i = 0; i < 2 && memcmp(&state, &states[position], sizeof(state)); i++)
		position++;
	assert_memory_equal(&state, &states[position], sizeof(state));
	check_branches(&copy, first_state_of(frame));
	nr_checked++;

	if (has_trapped) {
		assert_true(place == CACHE_RUNNING || place == CACHE_LOOKING_UP);
		memcpy(context, own, sizeof(own));
		enter_cache(context, place == CACHE_LOOKING_UP);
	}
	return own[REG_RIP];
}

static void on_trap(int signo, siginfo_t *info, void *arg)
{
	greg_t *context = ((ucontext_t *)arg)->uc_mcontext.gregs, ip = context[REG_RIP];

	if (cache) {
		ip = check_cached(context, info->si_code == SI_KERNEL);
	} else {
		assert_true(nr_states < MAX_STATES);
		states[nr_states++] = state_of(context, context[REG_EFL]);
	}
	if (ip == address_of(sample_done))
		memcpy(context, way_back, sizeof(way_back));
}

static void start_sample(int signo, siginfo_t *info, void *arg)
{
	greg_t *context = ((ucontext_t *)arg)->uc_mcontext.gregs;

	memcpy(way_back, context, sizeof(way_back));
	memset(stack, 0, sizeof(stack));
	for (int i = 0; i < NR_REGISTERS; i++)
		context[i] = 0x0101010101010101 * (i + 1);
	context[REG_R15] = makes_syscall;
	context[REG_RSP] = (greg_t)&stack[ARRAY_SIZE(stack) - 1];
	context[REG_RIP] = address_of(sample);
	context[REG_EFL] = (context[REG_EFL] & ~STATUS_FLAGS) | TRAP_FLAG;
	position = 0;
	if (cache)
		enter_cache(context, false);
	else
		states[nr_states++] = state_of(context, context[REG_EFL]);
}

static void *map(size_t size, int flags)
{
	void *start = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	require(start != MAP_FAILED, "mmap: %s", strerror(errno));
	return start;
}

static void run_from_cache(void)
{
	static const struct cache_program program = { find_mapping, read_code, starts_rseq };

	memory = map(CACHE_SIZE, MAP_32BIT);
	cache = cache_new(&program, memory, (uintptr_t)memory, filter, makes_syscall);
	assert_non_null(cache);
	cache_set_rule(cache, SYS_getppid, CACHE_ALWAYS);

	/* The second run finds everything linked. */
	for (int run = 0; run < 2; run++) {
		memset(memory + CACHE_FRAMES, 0, 2 * sizeof(struct cache_frame));
		must(syscall(SYS_arch_prctl, ARCH_SET_GS, memory + CACHE_FRAMES));
		nr_checked = 0;
		raise(SIGUSR1);
		assert_int_equal(position, nr_states - 1);
		assert_true(nr_checked > 2 * nr_states);
	}
	cache_free(cache);
	cache = NULL;
	munmap(memory, CACHE_SIZE);
}

static void check_filter(uint32_t chosen)
{
	static char signal_stack[1 << 17];
	struct sigaction action = { .sa_flags = SA_SIGINFO | SA_ONSTACK };

	must(sigaltstack(&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof(signal_stack) }, NULL));
	action.sa_sigaction = on_trap;
	must(sigaction(SIGTRAP, &action, NULL));
	action.sa_sigaction = start_sample;
	must(sigaction(SIGUSR1, &action, NULL));
	filter = chosen;
	makes_syscall = !(filter & RAWPMU_BRANCH_CALL_STACK) && getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;

	/* Near the cache and far from it, with and without checks. */
	for (int way = 0; way < 4; way++) {
		code = memcpy(map(PAGE_SIZE, way & 1 ? MAP_32BIT : 0), sample, (uintptr_t)sample_end - (uintptr_t)sample);
		can_change = way & 2;
		nr_states = 0;
		raise(SIGUSR1);
		run_from_cache();
	}
}

static void with_every_branch(void)
{
	check_filter(RAWPMU_BRANCH_ANY);
}

static void with_most_branches_dropped(void)
{
	check_filter(RAWPMU_BRANCH_COND);
}

static void with_call_stacks(void)
{
	check_filter(RAWPMU_BRANCH_CALL_STACK);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(with_every_branch),
		isolated_test(with_most_branches_dropped),
		isolated_test(with_call_stacks),
	};

	return run_cases(cases, argc, argv);
}
