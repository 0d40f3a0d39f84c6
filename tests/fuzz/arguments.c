// SPDX-License-Identifier: GPL-2.0
/* The values of the command's options and operands. */
#include <ctype.h>

#include "fuzz.h"
#include "tools/rawpmu/common/command.h"
#include "tools/rawpmu/common/cpus.h"
#include "tools/rawpmu/msr/msr-text.h"
#include "tools/rawpmu/print/filter.h"
#include "tools/rawpmu/print/syscalls.h"

#define MOST_CPUS	8192

/* A second reading of numbers, a digit at a time. */
static bool take_number(const char **text, uint64_t *value)
{
	static const char digits[] = "0123456789abcdef";
	size_t base = strncasecmp(*text, "0x", 2) ? 10 : 16;
	const char *first = *text + (base == 16 ? 2 : 0), *digit;

	*value = 0;
	for (*text = first; (digit = memchr(digits, tolower((unsigned char)**text), base));
	     ++*text) {
		if (*value > (UINT64_MAX - (digit - digits)) / base)
			return false;
		*value = *value * base + (digit - digits);
	}
	return *text > first;
}

static bool read_size(const char *text, uint64_t *value)
{
	if (!take_number(&text, value))
		return false;
	for (const char *unit = "kmg"; *text && *unit; unit++) {
		if (*value > UINT64_MAX / 1024)
			return false;
		*value *= 1024;
		if (tolower((unsigned char)*text) == *unit)
			return !text[1];
	}
	return !*text;
}

static void size_of(const char *text, void *value)
{
	*(uint64_t *)value = parse_size("it", text, 0, UINT64_MAX);
}

void fuzz_number(struct input input)
{
	uint64_t value = 0, expected;
	bool is_valid = read_size(input.bytes, &expected);

	require(is_accepted(size_of, input.bytes, &value) == is_valid, "valid: %d", is_valid);
	require(!is_valid || value == expected, "%lu, not %lu", value, expected);
}

static bool read_cpus(const char *text, bool *chosen)
{
	static const char blanks[] = " \t\n\v\f\r";
	uint64_t first, last;

	do {
		text += strspn(text, blanks);
		if (!take_number(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &last))
				return false;
		}
		if (first > last || last >= MOST_CPUS)
			return false;
		memset(chosen + first, true, last - first + 1);
		text += strspn(text, blanks);
	} while (*text++ == ',');
	return !text[-1];
}

static void cpus_of(const char *text, void *cpus)
{
	*(struct cpus *)cpus = parse_cpus("it", text);
}

void fuzz_cpu_list(struct input input)
{
	bool chosen[MOST_CPUS] = {}, is_valid = read_cpus(input.bytes, chosen);
	struct cpus cpus = {};
	uint32_t count = 0;

	require(is_accepted(cpus_of, input.bytes, &cpus) == is_valid, "valid: %d", is_valid);
	for (uint32_t cpu = 0; is_valid && cpu < MOST_CPUS; cpu++) {
		if (chosen[cpu])
			require(count < cpus.count && cpus.ids[count++] == cpu, "no CPU %u", cpu);
	}
	require(count == cpus.count, "%u CPUs, not %u", cpus.count, count);
	free(cpus.ids);
}

struct write {
	const char *value, *bitfield;
	struct rawpmu_msr_op op;
};

static void write_of(const char *name, void *result)
{
	struct msr_bits bits = parse_register(name);
	struct write *write = result;

	if (write->bitfield)
		parse_bitfield(write->bitfield, &bits);
	write->op = parse_write(bits, write->value);
}

/* The input is "REGISTER [VALUE [HIGH:LOW]]". */
void fuzz_register(struct input input)
{
	const char *name = strsep(&input.bytes, " ");
	struct write write = { .value = strsep(&input.bytes, " ") ?: "0" };
	uint64_t field;

	write.bitfield = input.bytes;
	if (!is_accepted(write_of, name, &write))
		return;
	field = ~write.op.preserve;
	require(field && !(write.op.value & ~field) && !(field & (field + (field & -field))),
		"%#llx is written to the bits %#lx", write.op.value, field);
}

static void filter_of(const char *text, void *filter)
{
	filter_parse(filter, text);
}

static void syscalls_of(const char *text, void *config)
{
	choose_syscalls(config, text);
}

void fuzz_choices(struct input input)
{
	struct rawpmu_trace_config config = { .size = sizeof(config) };
	struct filter filter = {};

	if (is_accepted(filter_of, input.bytes, &filter))
		require(filter.bits, "-j is accepted, and chooses nothing");
	if (is_accepted(syscalls_of, input.bytes, &config))
		require(config.flags & RAWPMU_TRACE_CHOSEN, "-e is accepted, and chooses nothing");
}

/* The input is "KIND VALUE", where a letter is the kind. */
void fuzz_decode(struct input input)
{
	const char *kind = "--cpu=alderlake";

	if (input.size < 2)
		return;
	if (input.bytes[0] == 'a')
		kind = "--cpu=amdzen4";
	else if (input.bytes[0] == 'd')
		kind = "--data-src";
	else if (input.bytes[0] == 'f')
		kind = "--frontend";
	else if (input.bytes[0] == 'o')
		kind = "--offcore";
	run_command(&decode_command, WORDS("--json", "--cpu=skylake", kind, "--", input.bytes + 2));
}
