// SPDX-License-Identifier: GPL-2.0
/* Allowlists, ELF files, the doctor's facts, and names in /proc/PID/maps. */
#include <fcntl.h>
#include <rawpmu-msr.h>

#include "fuzz.h"
#include "lib/trace/proc/maps.h"
#include "lib/trace/symbols/image.h"
#include "tools/rawpmu/common/command.h"

/* In a small program, this reaches the stubs and the functions. */
#define FIRST_CODE	0x1000
#define CODE_STEP	24
#define NR_PLACES	32

/* What is read from a list is read again from the same list, written plainly. */
void fuzz_allowlist(struct input input)
{
	struct rawpmu_msr_rule *rules, *again;
	int count = rawpmu_msr_read_allowlist(save("input", input), &rules);
	struct input plain;
	FILE *file;

	if (count < 0) {
		require_cause();
		return;
	}
	file = open_memstream(&plain.bytes, &plain.size);
	for (int i = 0; i < count; i++)
		fprintf(file, "0x%x 0x%llx\n", rules[i].address, rules[i].mask);
	fclose(file);
	require(rawpmu_msr_read_allowlist(save("input", plain), &again) == count &&
		!memcmp(rules, again, count * sizeof(*rules)), "other rules in: %s", plain.bytes);
	free(plain.bytes);
	free(again);
	free(rules);
}

/* Source lines are left out: libdw alone reads those. */
void fuzz_elf(struct input input)
{
	struct image *image = image_open(open(save("input", input), O_RDONLY | O_CLOEXEC));
	struct rawpmu_object object = { .type = RAWPMU_OBJECT_FILE, .path = "./input" };

	if (!image)
		return;
	image_identify(image, &object);
	for (int i = 0; i < NR_PLACES; i++) {
		struct rawpmu_place place = { &object, FIRST_CODE + i * CODE_STEP };
		struct rawpmu_instruction instruction;

		if (image_decode(image, place.offset, &instruction))
			require(place.offset + instruction.length <= input.size, "past the end");
		require(image_describe(image, &place, false), "out of memory");
		require(!place.symbol || *place.symbol, "an empty name");
		free((char *)place.symbol);
	}
	image_close(image);
}

void fuzz_facts(struct input input)
{
	run_command(&doctor_command, WORDS("--json", "--from", save("input", input)));
}

/* The kernel writes the line, but a program chooses the name in it. */
void fuzz_proc_maps(struct input input)
{
	struct rawpmu_map map;
	const char *name;
	char *line;
	size_t size;
	FILE *file;

	/* The kernel does not escape a backslash, so this name has two readings. */
	if (strstr(input.bytes, "\\012"))
		return;
	file = open_memstream(&line, &size);
	fputs("00400000-00452000 r-xp 00003000 08:02 173521      /", file);
	for (const char *byte = input.bytes; *byte; byte++)
		fprintf(file, *byte == '\n' ? "\\%03o" : "%c", *byte);
	fputc('\n', file);
	fclose(file);

	name = parse_code_mapping(line, &map);
	require(name && !strcmp(name + 1, input.bytes), "the name is '%s'", name);
	require(map.start == 0x400000 && map.end == 0x452000 && map.offset == 0x3000 &&
		map.dev_major == 8 && map.dev_minor == 2 && map.inode == 173521, "wrong numbers");
	free(line);
}
