// SPDX-License-Identifier: GPL-2.0
/* Prints encodings and register values, as text and as JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "common/escape.h"
#include "common/message.h"
#include "events/encoding.h"
#include "events/event-options.h"

#define INDENT		15
#define LINE_WIDTH	80

static const struct {
	const char *name;
	unsigned int msr;
} extras[] = {
	[RAWPMU_EVENT_OFFCORE] = { "offcore_rsp", RAWPMU_EVENT_MSR_OFFCORE },
	[RAWPMU_EVENT_FRONTEND] = { "frontend", RAWPMU_EVENT_MSR_FRONTEND },
	[RAWPMU_EVENT_LDLAT] = { "ldlat", RAWPMU_EVENT_MSR_LDLAT },
};

static const struct {
	const char *name, *counted_by;
} sources[] = {
	[RAWPMU_EVENT_FREE_RUNNING] = { "free-running", "a free-running register" },
	[RAWPMU_EVENT_SOFTWARE] = { "software", "Linux, as a software event" },
	[RAWPMU_EVENT_TOOL] = { "tool", "rawpmu stat, as a time" },
};

const char *extra_name(enum rawpmu_event_extra extra)
{
	return extras[extra].name;
}

static const char *field_name(const struct rawpmu_event_field *field, char buffer[8])
{
	if (field->name)
		return field->name;
	snprintf(buffer, 8, "bit%d", __builtin_ctzll(field->mask));
	return buffer;
}

json_t *json_fields(unsigned int core_type, enum rawpmu_event_extra reg, uint64_t value)
{
	struct rawpmu_event_field fields[RAWPMU_EVENT_MAX_FIELDS];
	unsigned int count = rawpmu_catalog_fields(event_catalog(), core_type, reg, value, fields);
	json_t *object = allocated(json_object());
	char buffer[8];

	for (unsigned int i = 0; i < count; i++)
		json_object_set_new(object, field_name(&fields[i], buffer),
				    json_hex(fields[i].value));
	return object;
}

json_t *json_bit_numbers(uint32_t mask)
{
	json_t *list = allocated(json_array());

	for (; mask; mask &= mask - 1)
		json_array_append_new(list, json_integer(__builtin_ctz(mask)));
	return list;
}

static json_t *json_counters(uint32_t counters)
{
	if (counters == RAWPMU_EVENT_ANY_COUNTER)
		return json_string("any");
	return json_bit_numbers(counters);
}

/* Bit N is set if the event can use the MSR at its extra register's address plus N. */
static unsigned int usable_msrs(const struct rawpmu_encoding *encoding)
{
	return encoding->extra == RAWPMU_EVENT_OFFCORE ? encoding->offcore : 1;
}

static void add_extra(json_t *object, const struct rawpmu_encoding *encoding)
{
	json_t *msrs = allocated(json_array());

	for (unsigned int i = 0; i < 2; i++)
		if (usable_msrs(encoding) >> i & 1)
			json_array_append_new(msrs, json_hex(extras[encoding->extra].msr + i));
	json_object_set_new(object, "extra", json_string(extra_name(encoding->extra)));
	json_object_set_new(object, "msrs", msrs);
	if (encoding->second_config)
		json_object_set_new(object, "second_config",
				    json_hex(encoding->second_config));
}

void add_encoding(json_t *object, const struct rawpmu_encoding *encoding)
{
	json_object_set_new(object, "config", json_hex(encoding->config));
	json_object_set_new(object, "config1", json_hex(encoding->config1));
	json_object_set_new(object, "pmu",
			    json_string(sources[encoding->source].name ?:
					rawpmu_core_type_name(encoding->core_type)));
	if (encoding->source || !rawpmu_catalog_is_x86(event_catalog()))
		return;
	json_object_set_new(object, "general", json_counters(encoding->general));
	json_object_set_new(object, "fixed", json_counters(encoding->fixed));
	if (encoding->extra)
		add_extra(object, encoding);
}

void print_label(const char *label)
{
	printf("  %-*s", INDENT - 2, label);
}

void print_register(unsigned int core_type, enum rawpmu_event_extra reg, uint64_t value)
{
	struct rawpmu_event_field fields[RAWPMU_EVENT_MAX_FIELDS];
	unsigned int count = rawpmu_catalog_fields(event_catalog(), core_type, reg, value, fields);
	int column = INDENT + printf("0x%" PRIx64 "%s", value, count ? " " : "");

	for (unsigned int i = 0; i < count; i++) {
		bool is_flag = !(fields[i].mask & (fields[i].mask - 1));
		char word[64], buffer[8];
		int length = snprintf(word, sizeof(word), is_flag ? "%s" : "%s=0x%" PRIx64,
				      field_name(&fields[i], buffer), fields[i].value);

		if (column + 1 + length > LINE_WIDTH)
			column = printf("\n%*s", INDENT - 1, "") - 1;
		column += printf(" %s", word);
	}
	putchar('\n');
}

static void print_ranges(uint32_t counters)
{
	for (const char *separator = " "; counters; separator = ",") {
		int first = __builtin_ctz(counters), last = first;

		while (last < 31 && counters >> (last + 1) & 1)
			last++;
		printf(last > first ? "%s%d-%d" : "%s%d", separator, first, last);
		counters &= ~1U << last;
	}
}

static void print_counters(const struct rawpmu_encoding *encoding)
{
	print_label("counters");
	if (!encoding->fixed && !encoding->general)
		fputs("the top-down metrics register, with fixed 3", stdout);
	if (encoding->fixed) {
		fputs("fixed", stdout);
		print_ranges(encoding->fixed);
		fputs(encoding->general ? ", or " : "", stdout);
	}
	if (encoding->general == RAWPMU_EVENT_ANY_COUNTER) {
		fputs("any general", stdout);
	} else if (encoding->general) {
		fputs("general", stdout);
		print_ranges(encoding->general);
	}
	putchar('\n');
}

static void print_extra(const struct rawpmu_encoding *encoding)
{
	unsigned int msr = extras[encoding->extra].msr, usable = usable_msrs(encoding);

	print_label(extra_name(encoding->extra));
	print_register(encoding->core_type, encoding->extra, encoding->config1);
	print_label("goes in");
	if (usable & 1)
		printf("MSR %#x%s", msr, usable & 2 ? ", or " : "");
	if (usable & 2)
		printf("MSR %#x with selector %#" PRIx64, msr + 1, encoding->second_config);
	putchar('\n');
}

void print_encoding(const struct rawpmu_encoding *encoding)
{
	print_label(encoding->source ? "counted by" : "selector");
	if (encoding->source)
		puts(sources[encoding->source].counted_by);
	else
		print_register(encoding->core_type, RAWPMU_EVENT_NO_EXTRA, encoding->config);
	if (!encoding->user || !encoding->kernel) {
		print_label("mode");
		puts(encoding->user ? "user only" : "kernel only");
	}
	if (!encoding->source && rawpmu_catalog_is_x86(event_catalog()))
		print_counters(encoding);
	if (encoding->extra)
		print_extra(encoding);
}
