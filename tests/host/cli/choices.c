// SPDX-License-Identifier: GPL-2.0
/* Numbers, -j and -e. Syscall numbers are those of the kernel's own tables. */
#include <rawpmu-filter.h>
#include <rawpmu-syscalls.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "tools/rawpmu/common/options.h"
#include "tools/rawpmu/print/syscall-signatures.h"

#define X32(nr)		(0x40000000 | (nr))
#define NUMBERS(...)	((const int[]){ __VA_ARGS__ })
#define LISTS(...)	((const char *const[]){ __VA_ARGS__, NULL })

static void parses_numbers(void **state)
{
	assert_int_equal(parse_number("n", "0", 0, 0), 0);
	assert_int_equal(parse_number("n", "010", 0, 99), 10);
	assert_int_equal(parse_number("n", "0X1f", 0, 99), 31);
	assert_int_equal(parse_number("n", "18446744073709551615", 0, UINT64_MAX), UINT64_MAX);
	assert_int_equal(parse_size("n", "4k", 4096, 4096), 4096);
	assert_int_equal(parse_size("n", "64M", 0, 67108864), 67108864);
}

static void names_filters(void **state)
{
	uint32_t filter = 0, bits;
	char list[32];

	must(rawpmu_filter_parse(&filter, "any_call, ind_jmp"));
	must(rawpmu_filter_parse(&filter, "U"));
	assert_int_equal(rawpmu_filter_parse(&filter, "cond,calls"), -1);
	assert_int_equal(errno, EINVAL);
	assert_int_equal(rawpmu_filter_parse(&filter, "stack"), -1);
	assert_int_equal(filter, RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL |
			 RAWPMU_BRANCH_IND_JUMP | RAWPMU_BRANCH_USER);

	assert_int_equal(rawpmu_filter_format(filter, list, sizeof(list)), 18);
	assert_string_equal(list, "any_call,ind_jmp,u");
	assert_int_equal(rawpmu_filter_format(filter, list, 11), 18);
	assert_string_equal(list, "any_call,i");
	assert_int_equal(rawpmu_filter_format(filter, NULL, 0), 18);
	assert_int_equal(rawpmu_filter_format(0, list, sizeof(list)), 0);
	assert_string_equal(list, "");

	assert_string_equal(rawpmu_filter_name_at(0, &bits), "any");
	assert_int_equal(bits, RAWPMU_BRANCH_ANY);
	assert_string_equal(rawpmu_filter_name_at(10, &bits), "k");
	assert_null(rawpmu_filter_name_at(11, &bits));
}

/* Each syscall in one of the kernel's headers has that name, and the name chooses it. */
static void expect_header(const char *header, enum rawpmu_abi abi)
{
	char command[128], line[256], name[64];
	int count = 0, index;
	FILE *macros;

	snprintf(command, sizeof(command), "cc -E -dM -include asm/%s -xc /dev/null", header);
	/* NOLINTNEXTLINE(cert-env33-c): the compiler knows where the headers are */
	macros = popen(command, "r");
	while (fgets(line, sizeof(line), macros)) {
		struct rawpmu_trace_config config = {};
		struct rawpmu_syscall call = { .abi = abi };

		if (sscanf(line, "#define __NR_%63s", name) != 1)
			continue;
		/* x32's are written as (__X32_SYSCALL_BIT + N). */
		index = (int)strtol(strrchr(line, ' '), NULL, 10);
		/* Newer headers than Linux 6.12's may list calls that libseccomp lacks. */
		if (index > 462 && index < 512)
			continue;
		call.nr = abi == RAWPMU_ABI_X32 ? X32(index) : index;
		assert_string_equal(rawpmu_syscall_name(abi, call.nr), name);
		assert_string_equal(rawpmu_syscall_name(abi, index), name);
		must(rawpmu_choose_syscall_name(&config, name));
		assert_true(rawpmu_syscall_is_chosen(&config, &call));
		call.nr += 1024;
		assert_false(rawpmu_syscall_is_chosen(&config, &call));
		count++;
	}
	assert_int_equal(pclose(macros), 0);
	assert_true(count > 300);
}

static void agrees_with_the_kernels_headers(void **state)
{
	expect_header("unistd_64.h", RAWPMU_ABI_X86_64);
	expect_header("unistd_32.h", RAWPMU_ABI_I386);
	expect_header("unistd_x32.h", RAWPMU_ABI_X32);
}

static void names_syscalls(void **state)
{
	static const struct {
		enum rawpmu_abi abi;
		int nr;
		const char *name, *signature;
	} calls[] = {
		{ RAWPMU_ABI_X86_64, 9, "mmap", "puxxdp" },
		{ RAWPMU_ABI_X86_64, 39, "getpid", "" },
		{ RAWPMU_ABI_X86_64, 335, "uretprobe", "" },
		{ RAWPMU_ABI_X86_64, 462, "mseal", "pup" },
		{ RAWPMU_ABI_X86_64, 999, "syscall_999", "pppppp" },
		{ RAWPMU_ABI_X86_64, 1024, "syscall_1024", "pppppp" },
		{ RAWPMU_ABI_X86_64, -1, "syscall_-1", "pppppp" },
		{ RAWPMU_ABI_I386, 4, "write", "dpu" },
		{ RAWPMU_ABI_I386, 90, "mmap", "p" },
		{ RAWPMU_ABI_I386, 335, "rt_tgsigqueueinfo", "dddp" },
		{ RAWPMU_ABI_I386, 362, "connect", "dpd" },
		{ RAWPMU_ABI_I386, 457, "statmount", "ppux" },
		{ RAWPMU_ABI_I386, -101, "syscall_-101", "pppppp" },
		{ RAWPMU_ABI_X32, X32(1), "write", "dpu" },
		{ RAWPMU_ABI_X32, X32(520), "execve", "ppp" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		struct rawpmu_syscall call = { calls[i].nr, calls[i].abi };

		assert_string_equal(rawpmu_syscall_name(call.abi, call.nr), calls[i].name);
		assert_string_equal(syscall_signature(&call)->name, calls[i].name);
		assert_string_equal(syscall_signature(&call)->letters, calls[i].signature);
	}
}

static const char *subcall(enum rawpmu_abi abi, int nr, uint64_t first)
{
	return rawpmu_syscall_subcall(&(struct rawpmu_syscall){ nr, abi, .args = { first } });
}

static void names_subcalls(void **state)
{
	assert_string_equal(subcall(RAWPMU_ABI_I386, 102, 3), "connect");
	assert_string_equal(subcall(RAWPMU_ABI_I386, 102, 20), "sendmmsg");
	assert_string_equal(subcall(RAWPMU_ABI_I386, 117, 0x10015), "shmat");
	assert_null(subcall(RAWPMU_ABI_I386, 102, 0));
	assert_null(subcall(RAWPMU_ABI_I386, 102, 121));
	assert_null(subcall(RAWPMU_ABI_X86_64, 102, 3));
}

/* The numbers rise, and end with -1. */
static void expect_bits(const __u64 *bits, const int *numbers)
{
	for (int nr = 0; nr < RAWPMU_MAX_SYSCALLS; nr++) {
		bool chosen = nr == *numbers;

		assert_int_equal(bits[nr / 64] >> (nr % 64) & 1, chosen);
		numbers += chosen;
	}
}

static void expect_chosen(const char *list, const int *in_64, const int *in_32)
{
	struct rawpmu_trace_config config = {};

	must(rawpmu_choose_syscall_list(&config, list));
	assert_int_equal(config.flags, RAWPMU_TRACE_CHOSEN);
	expect_bits(config.syscalls_64, in_64);
	expect_bits(config.syscalls_32, in_32);
}

static void chooses_in_every_abi(void **state)
{
	expect_chosen("read, write", NUMBERS(0, 1, -1), NUMBERS(3, 4, -1));
	expect_chosen("trace=execve", NUMBERS(59, 520, -1), NUMBERS(11, -1));
	expect_chosen("connect", NUMBERS(42, -1), NUMBERS(102, 362, -1));
	expect_chosen("shmat", NUMBERS(30, -1), NUMBERS(117, 397, -1));
	expect_chosen("mmap2", NUMBERS(-1), NUMBERS(192, -1));
	expect_chosen("mseal,1023", NUMBERS(462, 1023, -1), NUMBERS(462, 1023, -1));
	expect_chosen("t=?nonesuch,?read,none,syscall_999", NUMBERS(0, 999, -1), NUMBERS(3, 999, -1));
}

/* The lists are those of repeated options, and end with NULL. */
static void expect_left_out(const char *const *lists, const int *in_64, const int *in_32)
{
	struct rawpmu_trace_config config = {};

	while (*lists)
		must(rawpmu_choose_syscall_list(&config, *lists++));
	assert_int_equal(config.flags, *in_64 < 0 && *in_32 < 0 ? 0 : RAWPMU_TRACE_CHOSEN);
	for (size_t i = 0; i < ARRAY_SIZE(config.syscalls_64); i++) {
		config.syscalls_64[i] = ~config.syscalls_64[i];
		config.syscalls_32[i] = ~config.syscalls_32[i];
	}
	expect_bits(config.syscalls_64, in_64);
	expect_bits(config.syscalls_32, in_32);
}

static void leaves_out(void **state)
{
	expect_left_out(LISTS("!read,write"), NUMBERS(0, 1, -1), NUMBERS(3, 4, -1));
	expect_left_out(LISTS("trace=!read, !write"), NUMBERS(0, 1, -1), NUMBERS(3, 4, -1));
	expect_left_out(LISTS("!read", "!write"), NUMBERS(0, 1, -1), NUMBERS(3, 4, -1));
	expect_left_out(LISTS("!read,write", "read"), NUMBERS(1, -1), NUMBERS(4, -1));
	expect_left_out(LISTS("all", "!execve"), NUMBERS(59, 520, -1), NUMBERS(11, -1));
	expect_left_out(LISTS("!connect"), NUMBERS(42, -1), NUMBERS(362, -1));
	expect_left_out(LISTS("!socketcall"), NUMBERS(-1), NUMBERS(102, -1));
	expect_left_out(LISTS("!%statfs"), NUMBERS(137, -1), NUMBERS(99, 268, -1));
	expect_left_out(LISTS("all", "read"), NUMBERS(-1), NUMBERS(-1));
	expect_left_out(LISTS("!none"), NUMBERS(-1), NUMBERS(-1));

	expect_chosen("none", NUMBERS(-1), NUMBERS(-1));
	expect_chosen("!all", NUMBERS(-1), NUMBERS(-1));
	expect_chosen("read,write,close,!read,close", NUMBERS(1, -1), NUMBERS(4, -1));
}

static bool chooses(const char *list, enum rawpmu_abi abi, int nr)
{
	struct rawpmu_trace_config config = {};

	must(rawpmu_choose_syscall_list(&config, list));
	return rawpmu_syscall_is_chosen(&config, &(struct rawpmu_syscall){ nr, abi });
}

/* classes.c compares the rest with strace. */
static void a_class_hides_no_member(void **state)
{
	assert_true(chooses("%network", RAWPMU_ABI_I386, 102));
	assert_false(chooses("!%network", RAWPMU_ABI_I386, 102));
	assert_true(chooses("!%desc", RAWPMU_ABI_I386, 102));
	assert_true(chooses("%memory", RAWPMU_ABI_I386, 117));
	assert_true(chooses("!%memory", RAWPMU_ABI_I386, 117));
	assert_true(chooses("%memory", RAWPMU_ABI_X86_64, 462));
	assert_true(chooses("%file", RAWPMU_ABI_X86_64, 452));
	for (enum rawpmu_abi abi = 0; abi <= RAWPMU_ABI_X32; abi++) {
		assert_true(chooses("%file", abi, 999));
		assert_true(chooses("!%file", abi, 999));
	}
	assert_true(chooses("all", RAWPMU_ABI_X86_64, 5000));
}

static void a_wrong_choice_changes_nothing(void **state)
{
	static const char *const lists[] = {
		"read,raed", "read,", "", "read,1024", "1x", "trace=", "!", "!raed", "all,?", "%flie",
		"%file %desc", "%", "/^open", "read@64", "signal=none", "syscall_",
	};
	struct rawpmu_trace_config config = {};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		assert_int_equal(rawpmu_choose_syscall_list(&config, lists[i]), -1);
		assert_int_equal(errno, EINVAL);
	}
	assert_int_equal(rawpmu_choose_syscall_name(&config, ""), -1);
	assert_int_equal(rawpmu_choose_syscall_name(&config, "0"), -1);
	assert_memory_equal(&config, &(struct rawpmu_trace_config){}, sizeof(config));
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(parses_numbers),
		cmocka_unit_test(names_filters),
		cmocka_unit_test(names_syscalls),
		cmocka_unit_test(agrees_with_the_kernels_headers),
		cmocka_unit_test(names_subcalls),
		cmocka_unit_test(chooses_in_every_abi),
		cmocka_unit_test(leaves_out),
		cmocka_unit_test(a_class_hides_no_member),
		cmocka_unit_test(a_wrong_choice_changes_nothing),
	};

	return run_cases(cases, argc, argv);
}
