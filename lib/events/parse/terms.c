// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses perf's term syntax: cpu/event=0xb7,umask=1,offcore_rsp=0x10001,name=loads/ */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/cpu/selector.h"
#include "events/names/non-core.h"
#include "events/names/uncore.h"
#include "events/parse/resolve.h"
#include "events/parse/terms.h"
#include "events/text/text.h"
#include "rawpmu.h"

struct terms {
	const char *base;	/* what the other terms modify: a name, rNNNN or config's value */
	bool is_config;		/* base is config's value */
	uint64_t mask, bits;	/* the selector's bits to replace, and their values */
	const char *extra_term;	/* the term that gave config1, or NULL */
	enum rawpmu_event_extra extra;
	uint64_t config1;
};

static const struct {
	const char *name;
	enum rawpmu_event_extra extra;
	uint64_t limit;
} extra_terms[] = {
	{ "offcore_rsp", RAWPMU_EVENT_OFFCORE, UINT64_MAX },
	{ "frontend", RAWPMU_EVENT_FRONTEND, 0xffffff },
	{ "ldlat", RAWPMU_EVENT_LDLAT, 0xffff },
	{ "config1", RAWPMU_EVENT_NO_EXTRA, UINT64_MAX },
};

static int read_label(char *value, struct rawpmu_event *event)
{
	size_t length = strlen(value);

	if (length >= 2 && *value == '\'' && value[length - 1] == '\'') {
		value[length - 1] = '\0';
		value++;
	}
	if (!*value)
		return rawpmu_fail(EINVAL, "name= is empty");
	snprintf(event->name, sizeof(event->name), "%s", value);
	return 0;
}

static int fail_unknown_term(enum vendor vendor, const char *key)
{
	const struct selector_field *field = NULL;

	rawpmu_fail(EINVAL, "unknown term '%s': this CPU has", key);
	while ((field = selector_next(vendor, field)))
		rawpmu_fail(EINVAL, "%s %s,", rawpmu_error(), field->name);
	return rawpmu_fail(EINVAL, "%s%s config and name", rawpmu_error(),
			   vendor == VENDOR_INTEL ? " offcore_rsp, frontend, ldlat," : "");
}

static int read_extra(const char *key, const char *value, struct terms *terms)
{
	for (size_t i = 0; i < ARRAY_SIZE(extra_terms); i++) {
		if (strcmp(key, extra_terms[i].name) != 0)
			continue;
		if (terms->extra_term)
			return rawpmu_fail(EINVAL, "%s and %s both set the one extra register",
					   terms->extra_term, key);
		terms->extra_term = key;
		terms->extra = extra_terms[i].extra;
		return text_parse_value(key, value, extra_terms[i].limit, &terms->config1);
	}
	return fail_unknown_term(VENDOR_INTEL, key);
}

static int read_term(enum vendor vendor, char *value, struct terms *terms,
		     struct rawpmu_event *event)
{
	const struct selector_field *field;
	char *key = value, *equals = strchr(value, '=');
	uint64_t period;

	/* A name may have libpfm4's :c=1 after it, and nanoBench's code has .CMSK=1. */
	value = equals && key + strcspn(key, ":.") > equals ? equals + 1 : NULL;
	if (value) {
		*equals = '\0';
		value = text_trim(value);
	}
	key = text_trim(key);
	text_lower(key);
	if (!*key)
		return rawpmu_fail(EINVAL, "a term is empty");
	field = selector_field(vendor, key);
	if (field) {
		if (terms->mask & field->mask)
			return rawpmu_fail(EINVAL, "%s is set twice", key);
		if (!value && field->mask & (field->mask - 1))
			return rawpmu_fail(EINVAL, "%s needs a value", key);
		terms->mask |= field->mask;
		return selector_set(vendor, &terms->bits, key, value ?: "1");
	}
	if (!value || !strcmp(key, "config")) {
		if (terms->base)
			return rawpmu_fail(EINVAL,
					   "'%s' is neither a field nor the only event here",
					   key);
		terms->base = value ?: key;
		terms->is_config = value;
		return 0;
	}
	if (!strcmp(key, "name"))
		return read_label(value, event);
	/* perf's aliases carry a sampling period, which a count has no use for. */
	if (!strcmp(key, "period"))
		return text_parse_value(key, value, UINT64_MAX, &period);
	if (vendor != VENDOR_INTEL)
		return fail_unknown_term(vendor, key);
	return read_extra(key, value, terms);
}

/* Splits at a comma outside the quotes of name='...'. */
static char *next_term(char **rest)
{
	char *term = *rest, *comma = text_find_unquoted(term, ",");

	*rest = comma ? comma + 1 : NULL;
	if (comma)
		*comma = '\0';
	return term;
}

/* Refuses a value for a register that the event does not read, rather than ignore it. */
static int choose_extra(const struct rawpmu_catalog *catalog, const struct terms *terms,
			struct rawpmu_encoding *encoding)
{
	enum rawpmu_event_extra reads = encoding->extra ?:
					intel_frontend_or_ldlat(encoding->config);

	if (!terms->extra && !terms->config1)
		return 0;
	if (!reads && !catalog->model)
		reads = terms->extra;
	if (!reads || (terms->extra && terms->extra != reads))
		return rawpmu_fail(EINVAL, "selector %#" PRIx64 " does not read %s on %s",
				   encoding->config, terms->extra_term, catalog->cpu.id);
	encoding->extra = reads;
	if (reads == RAWPMU_EVENT_OFFCORE && !encoding->offcore)
		encoding->offcore = 1;
	return 0;
}

static int apply_terms(const struct rawpmu_catalog *catalog, const struct core *core,
		       const struct terms *terms, struct rawpmu_encoding *encoding)
{
	uint64_t before = encoding->config, ignored;
	bool is_named = terms->base && !terms->is_config &&
			!selector_parse_raw(terms->base, &ignored);

	encoding->config = (before & ~terms->mask) | terms->bits;
	if (terms->extra_term)
		encoding->config1 = terms->config1;
	if (!is_named || (before ^ encoding->config) & selector_code_mask(catalog->cpu.vendor))
		assign_counters(catalog, core, encoding);
	return choose_extra(catalog, terms, encoding);
}

static const char *pmu_choices(const struct rawpmu_catalog *catalog)
{
	if (catalog->nr_cores > 2)
		return "cpu_core/.../, cpu_atom/.../ or cpu_lowpower/.../";
	return catalog->nr_cores > 1 ? "cpu_core/.../ or cpu_atom/.../" : "cpu/.../";
}

static int find_core(const struct rawpmu_catalog *catalog, const char *pmu,
		     const struct core **only)
{
	const struct core *core;

	*only = NULL;
	for_each_core(core, catalog)
		if (!strcasecmp(pmu, rawpmu_core_type_name(core->type)) ||
		    !strcasecmp(pmu, rawpmu_core_type_name(core->table_type)))
			*only = core;
	/* Linux names an Arm core's PMU after the core, or armv8_pmuv3_0. */
	if (catalog->cpu.arch == ARCH_ARM64 && !strncasecmp(pmu, "armv", strlen("armv")))
		*only = catalog->cores;
	if (*only || !strcasecmp(pmu, "cpu"))
		return 0;
	if (uncore_is_pmu(pmu))
		return fail_uncore();
	return rawpmu_fail(EINVAL, "%s has no core PMU '%s': write %s", catalog->cpu.id, pmu,
			   pmu_choices(catalog));
}

/* Gives the event its encodings as they are before the field terms. */
static int start_event(const struct rawpmu_catalog *catalog, const struct core *only,
		       const struct terms *terms, struct rawpmu_event *event)
{
	enum vendor vendor = catalog->cpu.vendor;
	bool is_named = terms->base && !terms->is_config;

	if (!only && (!is_named || terms->extra_term || terms->mask & selector_code_mask(vendor)))
		return rawpmu_fail(EINVAL,
				   "a code means something else on each core type: write %s",
				   pmu_choices(catalog));
	if (is_named)
		return resolve_name(catalog, only, terms->base, event);
	if (!terms->base && !(terms->mask & selector_field(vendor, "event")->mask))
		return rawpmu_fail(EINVAL, "it needs event=, config= or an event's name");
	event->nr_encodings = 1;
	event->encodings[0].core_type = only->type;
	event->encodings[0].user = true;
	event->encodings[0].kernel = true;
	if (!terms->base)
		return 0;
	return text_parse_value("config", terms->base, UINT64_MAX, &event->encodings[0].config);
}

static int read_non_core_term(const struct rawpmu_catalog *catalog, const char *pmu, char *value,
			      struct rawpmu_event *event)
{
	char *key = text_trim(strsep(&value, "="));
	uint64_t code;

	text_lower(key);
	if (value && !strcmp(key, "name"))
		return read_label(text_trim(value), event);
	if (value && strcmp(key, "event") != 0 && strcmp(key, "config") != 0)
		return rawpmu_fail(EINVAL, "unknown term '%s': %s has event, config and name", key,
				   pmu);
	if (!*key)
		return rawpmu_fail(EINVAL, "a term is empty");
	if (event->nr_encodings)
		return rawpmu_fail(EINVAL, "'%s' is a second event here", key);
	if (!value)
		return non_core_find(catalog, pmu, key, event);
	return text_parse_value(key, text_trim(value), UINT64_MAX, &code) ?:
	       non_core_find_code(catalog, pmu, code, event);
}

/* msr/tsc/, power/event=2,name=package/ and the like. */
static int parse_non_core(const struct rawpmu_catalog *catalog, char *pmu, char *text,
			  struct rawpmu_event *event)
{
	text_lower(pmu);
	while (text)
		if (read_non_core_term(catalog, pmu, next_term(&text), event) < 0)
			return -1;
	if (!event->nr_encodings)
		return rawpmu_fail(EINVAL, "it needs event=, config= or an event's name");
	return 0;
}

int terms_parse(const struct rawpmu_catalog *catalog, char *pmu, char *text,
		struct rawpmu_event *event)
{
	struct terms terms = {};
	const struct core *only;

	if (non_core_is_pmu(pmu))
		return parse_non_core(catalog, pmu, text, event);
	if (find_core(catalog, pmu, &only))
		return -1;
	while (text)
		if (read_term(catalog->cpu.vendor, next_term(&text), &terms, event))
			return -1;
	if (start_event(catalog, only, &terms, event))
		return -1;
	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		struct rawpmu_encoding *encoding = &event->encodings[i];
		const struct core *core = catalog_core(catalog, encoding->core_type);

		if (apply_terms(catalog, core, &terms, encoding))
			return -1;
	}
	return 0;
}
