// SPDX-License-Identifier: GPL-2.0
/* What makes printing fast: numbers against printf(), the output's buffer, and the cache. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"
#include "tools/rawpmu/common/numbers.h"
#include "tools/rawpmu/common/output.h"
#include "tools/rawpmu/print/history-cache.h"

#define expect_number(put, room, format, value) do {	\
	char got[(room) + 1], wanted[32];		\
							\
	got[room] = '!';				\
	*put(got, value) = '\0';			\
	sprintf(wanted, format, value);			\
	assert_string_equal(got, wanted);		\
	assert_int_equal(got[room], '!');		\
} while (0)

static void expect_all_forms(uint64_t value)
{
	expect_number(put_hex, HEX_SIZE, "0x%" PRIx64, value);
	expect_number(put_unsigned, DECIMAL_SIZE, "%" PRIu64, value);
	expect_number(put_signed, DECIMAL_SIZE, "%" PRId64, (int64_t)value);
	expect_number(put_octal, DECIMAL_SIZE, "%#" PRIo32, (uint32_t)value);
}

static void numbers_are_as_from_printf(void **state)
{
	uint64_t power_of_ten = 1;

	/* Every value of each group of four digits. */
	for (uint64_t group = 0; group < 10000; group++)
		expect_all_forms(group * 10000 + 9999 - group);
	for (int bit = 0; bit < 64; bit++, power_of_ten *= 10) {
		for (int step = -300; step <= 300; step++) {
			expect_all_forms((1ULL << bit) + step);
			expect_all_forms(power_of_ten + step);
			expect_all_forms(0x9e3779b97f4a7c15ULL * step >> bit);
		}
	}
}

static void all_ways_to_write_keep_their_order(void **state)
{
	static char large[600000], got[16 << 20];
	FILE *file = output_open("output", -1), *copy;
	size_t size;
	char *wanted;

	copy = open_memstream(&wanted, &size);
	output_begin();
	for (size_t i = 0; i < sizeof(large); i++)
		large[i] = (char)('a' + i % 23);
	for (int i = 0; i < 1000; i++) {
		int length = (int)(random() % (i % 50 ? 3000 : sizeof(large)));

		fwrite(large, 1, length, copy);
		switch (random() % 5) {
		case 0:
			fwrite(large, 1, length, file);
			break;
		case 1:
			output_write(file, large, length);
			break;
		case 2:
			output_printf(file, "%.*s", length, large);
			break;
		case 3:
			output_in_place(file, large, length);
			break;
		default:
			output_commit(file, mempcpy(output_reserve(file, length + i), large, length));
		}
		if (i % 3)
			assert_true(output_end_record());
	}
	assert_true(output_close());
	fclose(copy);

	file = fopen("output", "r");
	assert_int_equal(fread(got, 1, sizeof(got), file), size);
	assert_memory_equal(got, wanted, size);
	fclose(file);
	free(wanted);
}

static struct {
	int fd;
	char bytes[1 << 20];
	size_t size;
} reader;

static void drain(void *arg)
{
	ssize_t got;

	while ((got = read(reader.fd, reader.bytes + reader.size,
			   sizeof(reader.bytes) - reader.size)) > 0)
		reader.size += got;
}

/* The pipe takes a page at a time, so writes stop within the parts and between them. */
static void short_writes_of_many_parts_lose_nothing(void **state)
{
	static char wanted[sizeof(reader.bytes) / 2];
	size_t size = 0;
	int ends[2];
	FILE *file;

	assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
	assert_int_equal(fcntl(ends[1], F_SETPIPE_SZ, 4096), 4096);
	reader.fd = ends[0];
	for (size_t i = 0; i < sizeof(wanted); i++)
		wanted[i] = (char)random();
	file = output_open(NULL, ends[1]);
	output_while_blocked(drain, NULL);
	for (int i = 0; size + 9000 < sizeof(wanted); i++) {
		size_t length = i < 100 ? 1024 : random() % 9000;

		(i % 3 ? output_in_place : output_write)(file, wanted + size, length);
		size += length;
	}
	assert_true(output_close());
	output_while_blocked(NULL, NULL);
	drain(NULL);
	assert_int_equal(reader.size, size);
	assert_memory_equal(reader.bytes, wanted, size);
	close(ends[0]);
	close(ends[1]);
}

/* Looks a history up as a printer does. Its size and its bytes follow from the key. */
static bool is_cached(struct history_key key)
{
	static uint64_t words[1500];
	size_t count = 1 + key.id * 7 % ARRAY_SIZE(words), size;
	const void *found = history_cache_find(key, &size);

	for (size_t i = 0; i < count; i++)
		words[i] = key.id << 20 | key.variant << 16 | i;
	if (!found) {
		history_cache_add(key, words, count * sizeof(*words));
		return false;
	}
	assert_int_equal(size, count * sizeof(*words));
	assert_true(!memcmp(found, words, size));
	return true;
}

static void the_cache_keeps_what_repeats(void **state)
{
	for (int round = 0; round < 3; round++) {
		for (uint64_t id = 1; id <= 500; id++) {
			bool found = is_cached((struct history_key){ id });

			/* After the first round, it need have kept only the latest. */
			if (round != 1)
				assert_int_equal(found, round == 2);
			assert_true(is_cached((struct history_key){ id }));
			assert_false(is_cached((struct history_key){ 0 }));
		}
	}
	history_cache_clear();
	assert_false(is_cached((struct history_key){ 500 }));
	assert_false(is_cached((struct history_key){ 500, 1 }));
}

/* These are more bytes and more ids than it has room for. */
static void the_cache_never_gives_another_history(void **state)
{
	unsigned int hits = 0;

	for (int i = 0; i < 60000; i++)
		hits += is_cached((struct history_key){ 1 + random() % (i % 8 ? 3000 : 30000),
							!(random() % 50) });
	assert_in_range(hits, 6000, 54000);
}

static void add_twice(uint64_t id, const char *bytes, size_t size)
{
	history_cache_add((struct history_key){ id }, bytes, size);
	history_cache_add((struct history_key){ id }, bytes, size);
}

static void what_will_last_outlives_later_adds(void **state)
{
	static const char zeros[HISTORY_LASTS_FOR / 32];
	const struct history_key key = { 100001 };
	const char *found;
	size_t size;

	history_cache_clear();
	history_cache_add(key, "kept", 5);
	assert_false(history_cache_will_last(key));
	history_cache_add(key, "kept", 5);
	found = history_cache_find(key, &size);
	assert_true(history_cache_will_last(key));
	for (int i = 0; i < 1000 && history_cache_will_last(key); i++)
		add_twice(key.id + 1, zeros, sizeof(zeros));
	for (int i = 0; i < 32; i++)
		history_cache_add((struct history_key){ key.id + 1 }, zeros, sizeof(zeros));
	assert_string_equal(found, "kept");
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(numbers_are_as_from_printf),
		cmocka_unit_test(all_ways_to_write_keep_their_order),
		cmocka_unit_test(short_writes_of_many_parts_lose_nothing),
		cmocka_unit_test(the_cache_keeps_what_repeats),
		cmocka_unit_test(the_cache_never_gives_another_history),
		cmocka_unit_test(what_will_last_outlives_later_adds),
	};

	return run_cases(cases, argc, argv);
}
