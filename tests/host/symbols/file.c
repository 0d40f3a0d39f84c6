// SPDX-License-Identifier: GPL-2.0
/* Random records through a trace file, and what is left of them when that is harmed. */
#include <rawpmu-file.h>
#include <stdlib.h>
#include <zlib.h>

#include "harness.h"

#define MOST_RECORDS	15000
#define HEADER_SIZE	12
#define NR_PLACES	64

static struct sample {
	struct rawpmu_record record;
	uint8_t rest[RAWPMU_MAP_NAME_SIZE + 256];
	struct rawpmu_places places;
	uint64_t history_id;
	size_t ends_at;		/* only with WRITE */
} samples[MOST_RECORDS];

static const struct rawpmu_object anon = { RAWPMU_OBJECT_ANON, .path = "[anon]" };
static const struct rawpmu_object object = { RAWPMU_OBJECT_FILE, 9, .path = "file" };
static struct rawpmu_place places[NR_PLACES] = { { .object = &anon } };

enum way { WRITE, APPEND, ANY_WAY };

static char *bytes;
static size_t size;

static uint64_t any_number(void)
{
	return ((uint64_t)random() << 33 ^ random() << 2) >> random() % 64;
}

/* An address decides its place, but for one in a hundred. */
static const struct rawpmu_place *place_of(uint64_t address)
{
	return &places[(address + !(random() % 100)) % NR_PLACES];
}

static void add_payloads(struct rawpmu_record *record)
{
	for (int i = 0; i < 3 && !(random() % 4); i++) {
		struct rawpmu_payload *payload = (void *)((char *)record + record->size);

		*payload = (struct rawpmu_payload){ any_number(), random() % 40 };
		memset(payload + 1, 'a' + i, payload->size);
		record->flags |= RAWPMU_FLAG_PAYLOAD;
		record->size += sizeof(*payload) + (payload->size + 7) / 8 * 8;
	}
}

/* Any earlier record, most likely a recent one. */
static const struct sample *earlier_than(const struct sample *sample)
{
	return sample - 1 - (random() >> random() % 32) % (sample - samples);
}

static void make_history(struct sample *sample, const struct sample *previous)
{
	bool repeats = previous && !(random() % 3);
	struct rawpmu_record *record = &sample->record;
	struct rawpmu_branch *branches = (void *)sample->rest;
	const struct sample *model = repeats ? earlier_than(sample) : previous;
	size_t count = repeats ? model->record.nr_branches : random() % (RAWPMU_MAX_DEPTH + 1);
	size_t fresh = repeats ? 0 : random() % (count + 1);
	size_t skipped = repeats || random() % 2 ? 0 : random() % 8;
	/* As in another process with the same code. */
	uint64_t moved = repeats && !(random() % 4) ? 4096 * (1 + random() % 2) : 0;
	struct rawpmu_timing *timings = (void *)(branches + count);

	sample->history_id = repeats && !moved ? model->history_id : sample - samples + 1UL;
	record->nr_branches = count;
	record->fresh = repeats && random() % 2 ? count : fresh;
	record->size += count * sizeof(*branches);
	for (size_t i = 0; i < count; i++) {
		size_t older = i - fresh + skipped;

		if (i >= fresh && model && older < model->record.nr_branches) {
			branches[i] = rawpmu_branches(&model->record)[older];
			branches[i].from += moved;
			branches[i].to += moved;
			sample->places.branches[i] = model->places.branches[older];
		} else {
			branches[i] = (struct rawpmu_branch){ any_number(), any_number() % 4 };
			sample->places.branches[i].from = place_of(branches[i].from);
			sample->places.branches[i].to = place_of(branches[i].to);
			/* Or both are where their file was loaded. */
			if (random() % 2)
				branches[i] = (struct rawpmu_branch){
					sample->places.branches[i].from->offset,
					sample->places.branches[i].to->offset,
				};
		}
		if (record->flags & RAWPMU_FLAG_TIMING)
			timings[i] = (struct rawpmu_timing){ branches[i].to, !(random() % 50) };
	}
	if (record->flags & RAWPMU_FLAG_TIMING)
		record->size += (count + 1) / 2 * 2 * sizeof(*timings);
	add_payloads(record);
	for (; random() % 2 && record->nr_counts < 2; record->nr_counts++) {
		*(uint64_t *)((char *)record + record->size) = -any_number();
		record->size += sizeof(uint64_t);
	}
}

static void make_sample(struct sample *sample, const struct sample *previous)
{
	*sample = (struct sample){ .record = {
		sizeof(sample->record), 1 + random() % RAWPMU_RECORD_MAP, random() % 16,
		.seq = any_number(), .time_ns = any_number(), .pid = any_number(),
		/* Some share a lane. */
		.tid = random() % 4 ? 7 : 7 + 2048 * (random() % 4), .cpu = any_number(),
		.ip = any_number(), .syscall.args = { any_number() % 2 }, .syscall.ret = -any_number(),
	} };
	if (previous && random() % 2) {
		sample->record.seq = previous->record.seq + 1;
		sample->record.pid = previous->record.pid;
		sample->record.cpu = previous->record.cpu;
		sample->record.ip = earlier_than(sample)->record.ip;
		sample->record.syscall.ret = 0;
	}
	sample->places.ip = place_of(sample->record.ip);
	sample->places.mapped = &object;
	if (sample->record.type != RAWPMU_RECORD_MAP) {
		make_history(sample, previous);
	} else {
		size_t length = random() % 2 ? random() % 20 : RAWPMU_MAP_NAME_SIZE - 1;

		memset(sample->rest, 'n', length);
		sample->record.size += (length + 8) / 8 * 8;
		add_payloads(&sample->record);
	}
}

static int write_sample(struct rawpmu_file_writer *writer, const struct sample *sample, enum way way)
{
	if (way == WRITE || (way == ANY_WAY && !(random() % 10)))
		return rawpmu_file_write(writer, &sample->record, &sample->places);
	return rawpmu_file_append(writer, &sample->record, &sample->places,
				  way == ANY_WAY && random() % 2 ? 0 : sample->history_id);
}

static void write_file(size_t count, enum way way)
{
	static const struct rawpmu_file_info info = { .nr_counts = 2, .count_names = { "a", "b" } };
	struct rawpmu_file_writer *writer;
	FILE *stream;

	for (uint32_t i = 1; i < NR_PLACES; i++) {
		places[i] = (struct rawpmu_place){
			&object, any_number(), i % 3 ? "function" : NULL, i % 3 ? i : 0,
			i % 2 ? "source" : NULL, i % 2 * i, RAWPMU_BRANCH_COND << i % 6, i + 10,
		};
	}
	free(bytes);
	stream = open_memstream(&bytes, &size);
	writer = rawpmu_file_create(stream, &info);
	for (size_t i = 0; i < count; i++) {
		make_sample(&samples[i], i ? &samples[i - 1] : NULL);
		must(write_sample(writer, &samples[i], way));
		samples[i].ends_at = ftell(stream);
	}
	must(rawpmu_file_finish(writer, true));
	fclose(stream);
}

static void expect_place(const struct rawpmu_place *got, const struct rawpmu_place *wanted)
{
	assert_string_equal(got->object->path, wanted->object->path);
	assert_string_equal(got->symbol ?: "none", wanted->symbol ?: "none");
	assert_string_equal(got->source ?: "none", wanted->source ?: "none");
	assert_true(got->offset == wanted->offset && got->symbol_offset == wanted->symbol_offset &&
		    got->line == wanted->line && got->kind == wanted->kind);
}

static void expect_sample(const struct rawpmu_record *record, const struct rawpmu_places *got,
			  const struct sample *sample)
{
	assert_memory_equal(record, &sample->record, sample->record.size);
	expect_place(got->ip, sample->places.ip);
	for (int i = 0; i < record->nr_branches; i++) {
		expect_place(got->branches[i].from, sample->places.branches[i].from);
		expect_place(got->branches[i].to, sample->places.branches[i].to);
	}
}

/* Returns how many records there were, and in errno what ended them. */
static size_t read_file(size_t length, bool compare)
{
	FILE *stream = fmemopen(bytes, length, "r");
	struct rawpmu_file_reader *reader = rawpmu_file_open(stream, RAWPMU_SYMBOLS_LINES);
	const struct rawpmu_record *record;
	const struct rawpmu_places *got;
	int result = -1, error;
	size_t count = 0;

	while (reader && (result = rawpmu_file_read(reader, &record, &got)) > 0) {
		assert_true(record->fresh <= record->nr_branches &&
			    record->nr_branches <= RAWPMU_MAX_DEPTH);
		for (int i = 0; i < record->nr_branches; i++)
			assert_true(got->branches[i].from->object && got->branches[i].to->object);
		if (compare)
			expect_sample(record, got, &samples[count]);
		count++;
	}
	error = result ? errno : 0;
	rawpmu_file_close(reader);
	fclose(stream);
	errno = error;
	return count;
}

static size_t whole_before(size_t offset, size_t count)
{
	while (count && samples[count - 1].ends_at > offset)
		count--;
	return count;
}

static void records_come_back(void **state)
{
	for (enum way way = WRITE; way <= ANY_WAY; way++) {
		write_file(MOST_RECORDS, way);
		assert_int_equal(read_file(size, true), MOST_RECORDS);
		assert_int_equal(errno, 0);
	}
}

static void a_flush_writes_what_was_appended(void **state)
{
	struct rawpmu_record record = { sizeof(record), RAWPMU_RECORD_ENTER };
	const struct rawpmu_places its = { .ip = &places[0] };
	struct rawpmu_file_writer *writer;
	FILE *stream;

	free(bytes);
	stream = open_memstream(&bytes, &size);
	writer = rawpmu_file_create(stream, &(struct rawpmu_file_info){});
	for (size_t i = 1; i < 4; i++) {
		must(rawpmu_file_append(writer, &record, &its, 0));
		must(rawpmu_file_flush(writer));
		assert_int_equal(read_file(size, false), i);
	}
	must(rawpmu_file_finish(writer, false));
	fclose(stream);

	stream = fopen("/dev/full", "we");
	writer = rawpmu_file_create(stream, &(struct rawpmu_file_info){});
	must(rawpmu_file_append(writer, &record, &its, 0));
	assert_int_equal(rawpmu_file_flush(writer), -1);
	assert_int_equal(errno, ENOSPC);
	assert_int_equal(rawpmu_file_finish(writer, true), -1);
	fclose(stream);
}

static void the_longest_record_comes_back(void **state)
{
	static struct {
		struct rawpmu_record record;
		struct rawpmu_payload payload;
		uint8_t data[65528 - sizeof(struct rawpmu_record) - sizeof(struct rawpmu_payload)];
	} longest = {
		{ sizeof(longest), RAWPMU_RECORD_ENTER, RAWPMU_FLAG_PAYLOAD },
		{ UINT32_MAX, sizeof(longest.data) },
	};
	const struct rawpmu_places wanted = { .ip = &places[0] }, *got;
	FILE *stream = tmpfile();
	struct rawpmu_file_writer *writer = rawpmu_file_create(stream, &(struct rawpmu_file_info){});
	struct rawpmu_file_reader *reader;
	const struct rawpmu_record *record;

	memset(longest.data, 0xa5, sizeof(longest.data));
	must(rawpmu_file_write(writer, &longest.record, &wanted));
	must(rawpmu_file_finish(writer, true));
	rewind(stream);
	reader = rawpmu_file_open(stream, 0);
	assert_int_equal(rawpmu_file_read(reader, &record, &got), 1);
	assert_memory_equal(record, &longest, sizeof(longest));
	assert_int_equal(rawpmu_file_read(reader, &record, &got), 0);
	rawpmu_file_close(reader);
	fclose(stream);
}

static void a_cut_or_a_flipped_bit_ends_them(void **state)
{
	write_file(8, WRITE);
	for (size_t at = 1; at < size; at++) {
		char bit = (char)(1 << at % 8);

		assert_int_equal(read_file(at, true), whole_before(at, 8));
		assert_int_equal(errno, ENODATA);
		bytes[at] ^= bit;
		assert_int_equal(read_file(size, true), whole_before(at, 8));
		assert_int_not_equal(errno, 0);
		bytes[at] ^= bit;
	}
}

/* Each further byte gives one record at most, so none waits for the end of its block. */
static void a_cut_block_keeps_its_whole_records(void **state)
{
	size_t before = 0;

	write_file(16, APPEND);
	for (size_t at = 1; at < size; at++) {
		size_t count = read_file(at, true);
		char bit = (char)(1 << at % 8);

		assert_int_equal(errno, ENODATA);
		assert_in_range(count, before, before + 1);
		before = count;
		bytes[at] ^= bit;
		assert_in_range(read_file(size, true), 0, count);
		assert_int_not_equal(errno, 0);
		bytes[at] ^= bit;
	}
	assert_int_equal(before, 16);

	/* A crash can leave zeros in place of the rest. */
	for (size_t at = size - 1; at > HEADER_SIZE; at--) {
		bytes[at] = 0;
		assert_true(read_file(size, true) + 1 >= read_file(at, true));
	}
}

static void nonsense_with_a_right_checksum_is_safe(void **state)
{
	int refused = 0;

	for (int round = 0; round < 1000; round++) {
		uint16_t length;

		write_file(6, round % 2 ? WRITE : APPEND);
		for (size_t at = HEADER_SIZE; at < size; at += 3 + length + sizeof(uint32_t)) {
			uint32_t crc;

			memcpy(&length, bytes + at + 1, sizeof(length));
			if (length && !(random() % 20))
				bytes[at + 3 + random() % length] = (char)any_number();
			crc = crc32(0, (uint8_t *)bytes + at, 3 + length);
			memcpy(bytes + at + 3 + length, &crc, sizeof(crc));
		}
		read_file(size, false);
		assert_true(!errno || errno == EBADMSG);
		refused += !!errno;
	}
	assert_in_range(refused, 100, 999);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(records_come_back),
		cmocka_unit_test(the_longest_record_comes_back),
		cmocka_unit_test(a_cut_or_a_flipped_bit_ends_them),
		cmocka_unit_test(a_cut_block_keeps_its_whole_records),
		cmocka_unit_test(a_flush_writes_what_was_appended),
		cmocka_unit_test(nonsense_with_a_right_checksum_is_safe),
	};

	return run_cases(cases, argc, argv);
}
