// SPDX-License-Identifier: GPL-2.0
/* Allowlist files and register names, which need no module. */
#include <rawpmu-msr.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

#define PATH	"allowlist"

static struct rawpmu_msr_rule *rules;

static int read_bytes(const char *bytes, size_t size)
{
	FILE *file = fopen(PATH, "we");

	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, size, file), size);
	fclose(file);
	free(rules);
	rules = NULL;
	return rawpmu_msr_read_allowlist(PATH, &rules);
}

static void a_file_is_read_however_it_was_saved(void **state)
{
	static const char *const spellings[] = {
		"# MSR      Write Mask\n0x000001A0 0x0000004000000000 # \"MISC\"\n"
		"0xC0010015 0x00000000000000FF\n",
		"\xef\xbb\xbf" "0x1A0 0x4000000000\r\n0xC0010015 0xFF\r\n",
		"# old Mac\r0x1A0 0x4000000000\r0xC0010015 0xFF\r",
		"\n \t\n\t0X1a0\t \t0X4000000000#x\n\n0xc0010015 0xff  ",
		"0x1a0 0x4000000000 # caf\xe9\n0xc0010015 0x00000000000000000ff\n\n\n",
	};
	static const struct rawpmu_msr_rule meant[] = {
		{ 0x1a0, 0, 1ULL << 38 }, { 0xc0010015, 0, 0xff },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		assert_int_equal(read_bytes(spellings[i], strlen(spellings[i])), 2);
		assert_memory_equal(rules, meant, sizeof(meant));
	}
	assert_int_equal(read_bytes("", 0), 0);
}

static void a_broken_file_gets_its_line_and_cause(void **state)
{
	static const char *const files[][2] = {
		{ "0x10 0x1\r\n\r\n0x11\r\n", PATH ":3: the address has no write mask" },
		{ "10 0x1", PATH ":1: the address '10' is not 0x and" },
		{ "#\r0x10 ff", PATH ":2: the write mask 'ff' is not 0x and" },
		{ "0x10,0x1", "the address '0x10,0x1' is not" },
		{ "0x 0x1", "the address '0x' is not" },
		{ "0x10 -0x1", "the write mask '-0x1' is not" },
		{ "0x100000010 0x1", "has more than 32 bits" },
		{ "0x10 0x10000000000000000", "has more than 64 bits" },
		{ "0x10 0x1 TSC", "'TSC' follows the write mask" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		assert_int_equal(read_bytes(files[i][0], strlen(files[i][0])), -1);
		require(strstr(rawpmu_error(), files[i][1]), "%s", rawpmu_error());
	}
	assert_int_equal(read_bytes("\xff\xfe" "0\0x\0", 6), -1);
	assert_non_null(strstr(rawpmu_error(), "UTF-16"));
}

static void a_file_has_a_limit(void **state)
{
	static const char line[] = "0x1 0x1\n";
	static char text[RAWPMU_MSR_MAX_RULES + 1][sizeof(line) - 1];

	for (size_t i = 0; i < ARRAY_SIZE(text); i++)
		memcpy(text[i], line, sizeof(text[i]));
	assert_int_equal(read_bytes((char *)text, sizeof(text) - sizeof(text[0])),
			 RAWPMU_MSR_MAX_RULES);
	assert_int_equal(read_bytes((char *)text, sizeof(text)), -1);
	assert_non_null(strstr(rawpmu_error(), PATH ":4097: "));
}

/* The addresses are those of Linux's msr-index.h. */
static void names_give_their_addresses(void **state)
{
	static const struct {
		const char *name;
		uint32_t address;
	} known[] = {
		{ "IA32_PERFEVTSEL3", 0x189 }, { "pmc0", 0xc1 }, { "MSR_IA32_DEBUGCTLMSR", 0x1d9 },
		{ "MSR_OFFCORE_RSP_1", 0x1a7 }, { "MSR_CORE_PERF_GLOBAL_CTRL", 0x38f },
		{ "MSR_LBR_SELECT", 0x1c8 }, { "MSR_AMD64_LBR_SELECT", 0xc000010e },
		{ "MSR_K7_PERFCTR3", 0xc0010007 }, { "PERF_CTR5", 0xc001020b },
		{ "MSR_EFER", 0xc0000080 }, { "MSR_LBR_INFO_0", 0xdc0 },
	};
	uint32_t address;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		assert_int_equal(rawpmu_msr_address(known[i].name, &address), 0);
		assert_int_equal(address, known[i].address);
	}
}

static void no_name_or_bit_has_two_meanings(void **state)
{
	char name[RAWPMU_MSR_NAME_SIZE];
	uint32_t address = 0, found;

	while ((address = rawpmu_msr_next_named(address))) {
		const struct rawpmu_msr_field *field = rawpmu_msr_fields(address);

		assert_int_equal(rawpmu_msr_address(rawpmu_msr_name(address, name), &found), 0);
		assert_int_equal(found, address);
		for (int highest = -1; field->name; highest = field++->high)
			assert_in_range(field->low, highest + 1, field->high);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		cmocka_unit_test(a_file_is_read_however_it_was_saved),
		cmocka_unit_test(a_broken_file_gets_its_line_and_cause),
		cmocka_unit_test(a_file_has_a_limit),
		cmocka_unit_test(names_give_their_addresses),
		cmocka_unit_test(no_name_or_bit_has_two_meanings),
	};

	return run_cases(cases, argc, argv);
}
