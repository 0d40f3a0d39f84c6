// SPDX-License-Identifier: GPL-2.0
/*
 * The layout of perf.data. Events and build ids are known only after the last
 * record, so they follow the records, and the header is written again.
 */
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "common/output.h"
#include "report/export-perf.h"
#include "report/tally.h"

/* In the order of their sections. */
#define FEATURE_TRACING_DATA	1
#define FEATURE_BUILD_ID	2
#define FEATURE_EVENT_DESC	12
#define FEATURE_BRANCH_STACK	15

#define RECORD_FINISHED_ROUND	68
#define MISC_BUILD_ID_SIZE	(1 << 15)
#define HOST_MACHINE		(-1)
/* Only as long as it was when branch stacks came, so that any perf takes it. */
#define ATTR_SIZE		PERF_ATTR_SIZE_VER2
#define MOST_EVENTS		4096

struct section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	char magic[8];
	uint64_t size;
	uint64_t attr_size;
	struct section attrs;
	struct section data;
	struct section event_types;
	uint64_t features[4];
};

static struct {
	FILE *file;
	uint64_t size;
	struct perf_event_attr attr;
	/* A key is has_text as one byte, and then the name. An event's id is its number plus 1. */
	struct tally events;
	size_t nr_tracepoints;
	struct tally objects;	/* pointers to those with a build id */
} out;

static void put(const void *bytes, size_t size)
{
	output_write(out.file, bytes, size);
	out.size += size;
}

static void put_u32(uint32_t value)
{
	put(&value, sizeof(value));
}

/* With at least one NUL, up to a multiple of 8. */
static size_t padded_size(const char *text)
{
	return (strnlen(text, PERF_LONGEST_PATH) | 7) + 1;
}

static void put_padded(const char *text)
{
	static const char zeros[8];
	size_t length = strnlen(text, PERF_LONGEST_PATH);

	put(text, length);
	put(zeros, padded_size(text) - length);
}

void perf_file_put(uint32_t type, uint16_t misc, const void *body, size_t size, const char *name)
{
	char *text = name ? escape_text(name) : NULL;
	struct perf_event_header header = {
		type, misc, sizeof(header) + size + (text ? padded_size(text) : 0)
	};

	put(&header, sizeof(header));
	put(body, size);
	if (text)
		put_padded(text);
	free(text);
}

void *perf_file_reserve(size_t size)
{
	return output_reserve(out.file, size);
}

void perf_file_commit(struct perf_event_header *header)
{
	output_commit(out.file, (char *)header + header->size);
	out.size += header->size;
}

void perf_file_open(const char *path, const struct perf_event_attr *attr)
{
	out.file = output_open(path, -1);
	if (!output_can_seek())
		die("perf.data must go to a file, not to a pipe or a standard stream");
	output_begin();
	out.size = 0;
	out.nr_tracepoints = 0;
	out.attr = *attr;
	out.attr.size = ATTR_SIZE;
	put(&(struct file_header){}, sizeof(struct file_header));
}

uint64_t perf_file_event(const char *name, bool has_text, bool force)
{
	char key[1 + PERF_EVENT_NAME_SIZE] = { (char)has_text };
	size_t size = stpcpy(key + 1, name) + 1 - key;
	const struct tallied *event;

	if (!force && out.events.count >= MOST_EVENTS)
		event = tally_find(&out.events, key, size);
	else
		event = tally_add(&out.events, key, size, true);
	if (!event)
		return 0;
	out.nr_tracepoints += has_text && event->count == 1;
	return event->number + 1;
}

static const char *event_key(uint64_t id)
{
	return (const char *)out.events.all[id - 1]->key;
}

static void put_attr(uint64_t id)
{
	struct perf_event_attr attr = out.attr;

	if (*event_key(id)) {
		attr.type = PERF_TYPE_TRACEPOINT;
		attr.config = PERF_TEXT_TRACEPOINT;
		attr.sample_type |= PERF_SAMPLE_RAW;
	}
	put(&attr, ATTR_SIZE);
}

bool perf_file_add_build_id(const struct rawpmu_object *object)
{
	if (!object->build_id_size || object->build_id_size > PERF_LONGEST_BUILD_ID)
		return false;
	tally_add(&out.objects, &object, sizeof(void *), true);
	return true;
}

static void put_build_ids(void)
{
	for (size_t i = 0; i < out.objects.count; i++) {
		const struct rawpmu_object *object;
		struct {
			int32_t machine;
			uint8_t id[PERF_LONGEST_BUILD_ID], size, reserved[3];
		} body = { .machine = HOST_MACHINE };

		memcpy(&object, out.objects.all[i]->key, sizeof(void *));
		body.size = object->build_id_size;
		memcpy(body.id, object->build_id, body.size);
		perf_file_put(0, PERF_RECORD_MISC_USER | MISC_BUILD_ID_SIZE, &body, sizeof(body),
			      object->path);
	}
}

static void put_event_descriptions(void)
{
	put_u32(out.events.count);
	put_u32(ATTR_SIZE);
	for (uint64_t id = 1; id <= out.events.count; id++) {
		const char *name = event_key(id) + 1;

		put_attr(id);
		put_u32(1);	/* ids */
		put_u32(padded_size(name));
		put_padded(name);
		put(&id, sizeof(id));
	}
}

static void put_sized(const char *text)
{
	uint64_t size = strlen(text);

	put(&size, sizeof(size));
	put(text, size);
}

/* What perf would have copied from tracefs, if that had one tracepoint with a struct perf_text. */
static void put_tracing_data(void)
{
	static const char start[] = "\x17\x08\x44tracing0.6\0\0\x08";	/* little-endian, 64 bits */

	put(start, sizeof(start) - 1);
	put_u32(4096);	/* the size of a page */
	put("header_page", sizeof("header_page"));
	put_sized("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		  "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
	put("header_event", sizeof("header_event"));
	put_sized("");
	put_u32(0);	/* ftrace's own events */
	put_u32(1);	/* groups */
	put("rawpmu", sizeof("rawpmu"));
	put_u32(1);	/* its tracepoints */
	put_sized("name: arguments\nID: 1\nformat:\n"
		  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		  "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		  "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		  "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
		  "\tfield:__data_loc char[] text;\toffset:8;\tsize:4;\tsigned:1;\n\n"
		  "print fmt: \"%s\", __get_str(text)\n");
	put_u32(0);	/* kernel symbols */
	put_u32(0);	/* formats of printk() */
	put_sized("");	/* names of threads */
}

static struct section put_section(void (*put_content)(void))
{
	uint64_t start = out.size;

	put_content();
	return (struct section){ start, out.size - start };
}

/* A table of the features' sections must come right after the records. */
static uint64_t put_features(void)
{
	bool has_branches = out.attr.sample_type & PERF_SAMPLE_BRANCH_STACK;
	struct section table[4] = {}, *next = table;
	uint64_t start = out.size;

	put(table, sizeof(table));
	if (out.nr_tracepoints)
		*next++ = put_section(put_tracing_data);
	*next++ = put_section(put_build_ids);
	*next++ = put_section(put_event_descriptions);
	next->offset = out.size;
	output_overwrite((off_t)start, table, sizeof(table));
	return 1 << FEATURE_BUILD_ID | 1 << FEATURE_EVENT_DESC |
	       (out.nr_tracepoints ? 1 << FEATURE_TRACING_DATA : 0) |
	       (has_branches ? 1 << FEATURE_BRANCH_STACK : 0);
}

static struct section put_attrs(void)
{
	struct section ids = { out.size, sizeof(uint64_t) };
	uint64_t start;

	for (uint64_t id = 1; id <= out.events.count; id++)
		put(&id, sizeof(id));
	start = out.size;
	for (size_t i = 0; i < out.events.count; i++, ids.offset += ids.size) {
		put_attr(i + 1);
		put(&ids, sizeof(ids));
	}
	return (struct section){ start, out.size - start };
}

bool perf_file_close(void)
{
	struct file_header header = {
		.size = sizeof(header),
		.attr_size = ATTR_SIZE + sizeof(struct section),
	};

	/*
	 * perf refuses a file that has no event, reports no branches from one that has only
	 * tracepoints, and takes one with no record for unfinished.
	 */
	if (out.events.count == out.nr_tracepoints)
		perf_file_event("none", false, true);
	perf_file_put(RECORD_FINISHED_ROUND, 0, "", 0, NULL);

	memcpy(header.magic, "PERFILE2", sizeof(header.magic));
	header.data = (struct section){ sizeof(header), out.size - sizeof(header) };
	header.features[0] = put_features();
	header.attrs = put_attrs();
	output_overwrite(0, &header, sizeof(header));
	tally_free(&out.events);
	tally_free(&out.objects);
	return output_close();
}
