// SPDX-License-Identifier: GPL-2.0
/* What rawpmu scan writes, as text or JSON. */
#include <inttypes.h>

#include "common/escape.h"
#include "common/output.h"
#include "common/progress.h"
#include "scan/scan.h"

/* Names that have the code, and among them those that mean just what was counted. */
struct names {
	const struct rawpmu_counter *counter;
	json_t *exact, *similar;
};

static int add_name(const struct rawpmu_event_info *info, void *arg)
{
	const struct rawpmu_encoding *encoding = &info->encoding;
	struct names *names = arg;
	bool exact = (encoding->config == names->counter->config ||
		      encoding->second_config == names->counter->config) &&
		     encoding->config1 == names->counter->config1;

	json_array_append_new(exact ? names->exact : names->similar, json_text(info->name));
	return 0;
}

static json_t *code_record(const struct scan *scan, const char *type, uint64_t config)
{
	return allocated(json_pack("{s:s, s:s, s:o, s:o, s:o}", "type", type,
				   "pmu", rawpmu_core_type_name(scan->core->type),
				   "event", json_hex(scan_event(config)),
				   "umask", json_hex(scan_umask(config)),
				   "config", json_hex(config)));
}

static void print_hit_json(const struct scan *scan, const struct scan_hit *hit,
			   const struct names *names, bool documented)
{
	json_t *record = code_record(scan, "event", hit->counter->config);
	json_t *counters = allocated(json_array());

	if (hit->counter->config1)
		json_object_set_new(record, "config1", json_hex(hit->counter->config1));
	json_object_set_new(record, "count", json_integer((json_int_t)hit->count));
	if (hit->disturbed)
		json_object_set_new(record, "disturbed", json_true());
	for (uint32_t left = hit->counted_on; left; left &= left - 1)
		json_array_append_new(counters, json_integer(__builtin_ctz(left)));
	if (hit->counted_on)
		json_object_set(record, "counters", counters);
	json_decref(counters);
	json_object_set_new(record, "documented", json_boolean(documented));
	json_object_set(record, "names", names->exact);
	json_object_set(record, "similar", names->similar);
	print_json_line(scan->file, record);
}

static void print_hit_text(const struct scan *scan, const struct scan_hit *hit,
			   const struct names *names, bool documented)
{
	const json_t *name = json_array_get(names->exact, 0);
	const char *before = ", only on counter ";
	uint64_t config = hit->counter->config;

	fprintf(scan->file, "%-8s  0x%-3.2x  0x%02x  %15" PRIu64 "  %s",
		rawpmu_core_type_name(scan->core->type), scan_event(config), scan_umask(config),
		hit->count, !documented ? "UNDOCUMENTED" : name ? "" : "like ");
	if (documented)
		print_text(scan->file, json_string_value(name ?: json_array_get(names->similar, 0)));
	if (hit->counter->config1)
		fprintf(scan->file, ", with config1=%#llx", hit->counter->config1);
	if (hit->counted_on != scan->core->info.general) {
		for (uint32_t left = hit->counted_on; left; left &= left - 1, before = ",")
			fprintf(scan->file, "%s%d", before, __builtin_ctz(left));
	}
	fputs(hit->disturbed ? ", disturbed\n" : "\n", scan->file);
}

void scan_print_begin(struct scan *scan)
{
	output_begin();
	if (!scan->json)
		fprintf(scan->file, "%-8s  event  umask %15s  name\n", "pmu", "count");
	for (size_t i = 0; i < json_array_size(scan->pending); i++)
		print_json_line(scan->file, json_incref(json_array_get(scan->pending, i)));
	json_decref(scan->pending);
	scan->pending = NULL;
}

void scan_print_hit(struct scan *scan, const struct scan_hit *hit)
{
	struct names names = { hit->counter, allocated(json_array()), allocated(json_array()) };
	bool documented;

	rawpmu_catalog_find_code(scan->catalog, scan->core->type, hit->counter->config, add_name,
				 &names);
	documented = json_array_size(names.exact) || json_array_size(names.similar);
	scan->found++;
	scan->undocumented += !documented;
	if (scan->json)
		print_hit_json(scan, hit, &names, documented);
	else
		print_hit_text(scan, hit, &names, documented);
	json_decref(names.exact);
	json_decref(names.similar);
}

void scan_print_skipped(struct scan *scan, uint64_t config, const char *reason)
{
	json_t *record;

	scan->skipped++;
	if (!scan->json)
		return;
	record = code_record(scan, "skipped", config);
	json_object_set_new(record, "reason", json_text(reason));
	if (scan->runs) {
		print_json_line(scan->file, record);
		return;
	}
	scan->pending = scan->pending ?: allocated(json_array());
	json_array_append_new(scan->pending, record);
}

void scan_print_progress(const struct scan *scan)
{
	unsigned int seconds_left;

	if (!scan->runs || !progress_is_due())
		return;
	seconds_left = (unsigned int)(progress_seconds() * (scan->total - scan->done) / scan->done);
	if (scan->json_on_stderr)
		print_json_line(scan->file, json_pack("{s:s, s:i, s:i, s:i}",
						      "type", "progress",
						      "done", scan->done, "total", scan->total,
						      "seconds_left", seconds_left));
	else
		progress_show("%u of %u codes, %u found, about %u s left", scan->done, scan->total,
			      scan->found, seconds_left);
}

void scan_print_summary(const struct scan *scan)
{
	if (!scan->json) {
		fprintf(scan->file, "%u of %u codes in %u runs: %u count, %u of them undocumented",
			scan->done, scan->total, scan->runs, scan->found, scan->undocumented);
		if (scan->skipped)
			fprintf(scan->file, "; %u skipped (--json says why)", scan->skipped);
		fputc('\n', scan->file);
		return;
	}
	print_json_line(scan->file, json_pack("{s:s, s:o, s:i, s:i, s:i, s:i, s:i, s:i}",
					      "type", "summary",
					      "cpu", json_text(rawpmu_catalog_cpu(scan->catalog)),
					      "done", scan->done, "total", scan->total,
					      "runs", scan->runs, "found", scan->found,
					      "undocumented", scan->undocumented,
					      "skipped", scan->skipped));
}
