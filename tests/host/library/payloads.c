// SPDX-License-Identifier: GPL-2.0
/*
 * Records that have payloads, which the module does not make yet. Their offsets
 * are worked out here from the layout that <linux/rawpmu.h> describes.
 */
#include <fcntl.h>
#include <rawpmu-count.h>
#include <sys/ioctl.h>

#include "../../fixtures/library/guard-page.h"

#define RING_SIZE	4096

/* 112 fixed bytes, 3 branches to 160, their timing to 172, and padding to 176. */
static const struct {
	struct rawpmu_record head;
	struct rawpmu_branch branches[3];
	struct rawpmu_timing timings[3], padding;
	struct rawpmu_payload odd;		/* at 176 */
	char odd_data[16];
	struct rawpmu_payload empty;		/* at 200 */
	struct rawpmu_payload last;		/* at 208 */
	uint64_t last_data;
	uint64_t counts[2];			/* at 224, and they look like payloads */
} full = {
	{ 240, RAWPMU_RECORD_ENTER, RAWPMU_FLAG_TIMING | RAWPMU_FLAG_PAYLOAD, 3, .nr_counts = 2 },
	{ { 1, 2 }, { 3, 4 }, { 5, 6 } }, { { 1, 10 }, { 2, 20 }, { 1, 30 } }, {},
	{ 7, 9 }, "/etc/foo", { 8, 0 }, { 9, 8 }, 0x1122334455667788, { 100, 200 },
};

static int ring_fd;

/* These two stand in for the module, with a file as the ring. */
int open(const char *file, int oflag, ...)
{
	return ring_fd;
}

int ioctl(int fd, unsigned long request, ...)
{
	return 0;
}

static struct rawpmu_record *guarded_copy(const void *record, size_t size)
{
	return memcpy(before_guard_page(size), record, size);
}

static size_t offset_in(const struct rawpmu_record *record, const void *part)
{
	return (const char *)part - (const char *)record;
}

static int count_payloads(const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = NULL;
	int count = 0;

	while ((payload = rawpmu_next_payload(record, payload)))
		count++;
	return count;
}

static void expect_full(const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = rawpmu_next_payload(record, NULL);

	assert_int_equal(offset_in(record, payload), 176);
	assert_string_equal(rawpmu_payload_data(payload), "/etc/foo");
	payload = rawpmu_next_payload(record, payload);
	assert_int_equal(offset_in(record, payload), 200);
	payload = rawpmu_next_payload(record, payload);
	assert_int_equal(offset_in(record, payload), 208);
	assert_int_equal(*(const uint64_t *)rawpmu_payload_data(payload), 0x1122334455667788);
	assert_null(rawpmu_next_payload(record, payload));

	assert_int_equal(rawpmu_branches(record)[2].to, 6);
	assert_int_equal(rawpmu_timings(record)[2].cycles, 30);
	assert_int_equal(rawpmu_record_counts(record)[0], 100);
	assert_int_equal(rawpmu_record_counts(record)[1], 200);
}

static void every_part_is_found(void **state)
{
	assert_int_equal(sizeof(full), 240);
	expect_full(guarded_copy(&full, sizeof(full)));
}

static void the_flags_say_what_is_there(void **state)
{
	struct rawpmu_record *record = guarded_copy(&full, sizeof(full));

	record->flags = RAWPMU_FLAG_TIMING;
	assert_int_equal(count_payloads(record), 0);

	/* Four branches without timing end at 176 too. */
	record->flags = RAWPMU_FLAG_PAYLOAD;
	record->nr_branches = 4;
	assert_int_equal(offset_in(record, rawpmu_next_payload(record, NULL)), 176);
}

static void payloads_follow_a_maps_name(void **state)
{
	static const struct {
		const char *name;
		size_t offset;
	} names[] = { { "", 120 }, { "/bin/ls", 120 }, { "/bin/cat", 128 } };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t size = names[i].offset + 8;
		struct rawpmu_record *record = memset(before_guard_page(size), 0, size);

		*record = (struct rawpmu_record){ size, RAWPMU_RECORD_MAP, RAWPMU_FLAG_PAYLOAD };
		memcpy(record + 1, names[i].name, strlen(names[i].name));
		assert_int_equal(offset_in(record, rawpmu_next_payload(record, NULL)),
				 names[i].offset);
		assert_int_equal(count_payloads(record), 1);
		assert_string_equal(rawpmu_map_name(record), names[i].name);

		/* A name with no end. */
		memset(record + 1, 'x', size - sizeof(*record));
		assert_int_equal(count_payloads(record), 0);
	}
}

static void a_damaged_record_ends_the_walk(void **state)
{
	static const uint32_t too_large[] = { 41, 0x10000, 0x20000000, UINT32_MAX - 7, UINT32_MAX };
	struct rawpmu_record *record;

	/* The payloads end at 193, 208 and 224, and 16 bytes of counts must follow. */
	for (size_t size = 112; size < sizeof(full); size += 8) {
		record = guarded_copy(&full, size);
		record->size = size;
		assert_int_equal(count_payloads(record), (size >= 209) + (size >= 224));
	}
	for (size_t i = 0; i < ARRAY_SIZE(too_large); i++) {
		record = guarded_copy(&full, sizeof(full));
		((struct rawpmu_payload *)((char *)record + 176))->size = too_large[i];
		assert_int_equal(count_payloads(record), 0);

		record = guarded_copy(&full, sizeof(full));
		record->nr_counts = too_large[i];
		assert_int_equal(count_payloads(record), 0);
	}
	record = guarded_copy(&full, sizeof(full));
	record->nr_branches = UINT8_MAX;
	assert_int_equal(count_payloads(record), 0);
}

static void the_ring_reader_passes_over_payloads(void **state)
{
	struct rawpmu_trace_config config = { sizeof(config), .ring_size = RING_SIZE };
	const struct rawpmu_record end = { sizeof(end), RAWPMU_RECORD_END };
	struct rawpmu_ring_header header = { sizeof(full) + sizeof(end), getpagesize(), RING_SIZE };
	const struct rawpmu_record *record;
	struct rawpmu *pmu;

	ring_fd = memfd_create("ring", 0);
	must(pwrite(ring_fd, &header, sizeof(header), 0));
	must(pwrite(ring_fd, &full, sizeof(full), header.data_offset));
	must(pwrite(ring_fd, &end, sizeof(end), header.data_offset + sizeof(full)));
	pmu = rawpmu_open();
	must(rawpmu_trace(pmu, &config));

	assert_int_equal(rawpmu_read(pmu, &record, 0), 1);
	expect_full(record);
	assert_int_equal(rawpmu_read(pmu, &record, 0), 1);
	assert_memory_equal(record, &end, sizeof(end));
	must(pread(ring_fd, &header, sizeof(header), 0));
	assert_int_equal(header.tail, 240);
	rawpmu_close(pmu);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		cmocka_unit_test(every_part_is_found),
		cmocka_unit_test(the_flags_say_what_is_there),
		cmocka_unit_test(payloads_follow_a_maps_name),
		cmocka_unit_test(a_damaged_record_ends_the_walk),
		cmocka_unit_test(the_ring_reader_passes_over_payloads),
	};

	return run_cases(cases, argc, argv);
}
