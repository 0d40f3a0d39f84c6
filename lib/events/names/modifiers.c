// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses and applies the modifiers after a name. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/cpu/selector.h"
#include "events/names/modifiers.h"
#include "events/names/sources.h"
#include "events/text/text.h"
#include "number.h"

/* Those of perf's modifier letters that cannot be mistaken for a libpfm4 unit mask. */
#define PERF_LETTERS	"ukhpg"

enum form {
	NUMBER_FOLLOWS,	/* a word only if the rest is a number, as in c1 */
	HEX_FOLLOWS,	/* the same, and the number starts with 0x */
	VALUE_FOLLOWS,	/* the rest must be a number, as in c=1 */
	FLAG,		/* nothing follows, and the value is 1 */
};

/* The words that set a field of the selector. */
static const struct {
	const char *start, *field;
	enum form form;
} field_words[] = {
	/* libpfm4 */
	{ "c=", "cmask", VALUE_FOLLOWS },
	{ "e=", "edge", VALUE_FOLLOWS },
	{ "i=", "inv", VALUE_FOLLOWS },
	{ "t=", "any", VALUE_FOLLOWS },
	{ "e", "edge", FLAG },
	{ "i", "inv", FLAG },
	{ "t", "any", FLAG },
	/* Intel's metrics, and toplev */
	{ "c", "cmask", NUMBER_FOLLOWS },
	{ "e", "edge", NUMBER_FOLLOWS },
	{ "i", "inv", NUMBER_FOLLOWS },
	{ "eq", "eq", NUMBER_FOLLOWS },
	{ "amt", "any", NUMBER_FOLLOWS },
	{ "u", "umask", HEX_FOLLOWS },
};

#define NEEDS_PEBS	"retirement latency comes only from sampling with PEBS: use perf"

static const struct {
	const char *word, *cause;
} refused_words[] = {
	{ "percore",
	  "percore asks for a sum over a core's threads: leave it out, and count on each of the core's CPUs" },
	{ "retire_latency", NEEDS_PEBS },
	{ "r", NEEDS_PEBS },
};

static int read_modes(const char *letters, struct modifiers *modifiers)
{
	for (; *letters; letters++) {
		if (*letters == 'u')
			modifiers->user = MODE_ON;
		else if (*letters == 'k')
			modifiers->kernel = MODE_ON;
		else if (*letters == 'p')
			return rawpmu_fail(EINVAL, "the modifier p is for sampling: leave it out");
		else
			return rawpmu_fail(EINVAL, "of perf's modifiers, only u and k apply");
	}
	return 1;
}

static int read_mode(const char *value, enum mode_choice *choice)
{
	if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
		return rawpmu_fail(EINVAL, "a mode is 0 or 1, not '%s'", value);
	*choice = *value == '1' ? MODE_ON : MODE_OFF;
	return 1;
}

/* What follows the start, or NULL if the word starts otherwise. */
static const char *after(const char *start, const char *word)
{
	return strncmp(word, start, strlen(start)) ? NULL : word + strlen(start);
}

static bool has_form(const char *rest, enum form form)
{
	uint64_t number;

	if (form == FLAG || form == VALUE_FOLLOWS)
		return form == VALUE_FOLLOWS || !*rest;
	if (number_parse(rest, NUMBER_DECIMAL_OR_HEX, &number, NULL) == -EINVAL)
		return false;
	return form == NUMBER_FOLLOWS || number_has_0x(rest);
}

static int read_field(enum vendor vendor, const char *word, struct modifiers *modifiers)
{
	for (size_t i = 0; i < ARRAY_SIZE(field_words); i++) {
		const char *rest = after(field_words[i].start, word), *field = field_words[i].field;

		if (!rest || !has_form(rest, field_words[i].form))
			continue;
		if (selector_set(vendor, &modifiers->bits, field,
				 field_words[i].form == FLAG ? "1" : rest))
			return -1;
		modifiers->mask |= selector_field(vendor, field)->mask;
		return 1;
	}
	return 0;
}

/* Returns 1 for a modifier, 0 for any other word, and -1 for a bad modifier. */
static int read_one(enum vendor vendor, const char *word, struct modifiers *modifiers)
{
	const char *offcore = after("ocr_msr_val=", word);

	if (!*word)
		return 0;
	if (!word[strspn(word, PERF_LETTERS)])
		return read_modes(word, modifiers);
	if (after("u=", word) || after("k=", word))
		return read_mode(word + 2, *word == 'u' ? &modifiers->user : &modifiers->kernel);
	if (!strcmp(word, "user") || !strcmp(word, "sup"))
		return read_modes(*word == 'u' ? "u" : "k", modifiers);
	if (!strcmp(word, "perf_metrics")) {
		modifiers->is_slots = true;
		return 1;
	}
	if (offcore) {
		modifiers->has_offcore = true;
		return text_parse_value("ocr_msr_val", offcore, UINT64_MAX, &modifiers->offcore) ?: 1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(refused_words); i++)
		if (!strcmp(word, refused_words[i].word))
			return rawpmu_fail(EINVAL, "%s", refused_words[i].cause);
	return read_field(vendor, word, modifiers);
}

/* In libpfm4's CPU_CLK_UNHALTED:C01, what looks like a modifier is a unit mask. */
static bool ends_in_unit_mask(const struct rawpmu_catalog *catalog, const char *name,
			      const char *colon)
{
	char dotted[RAWPMU_EVENT_NAME_SIZE];

	if (strlen(colon + 1) < 2)
		return false;
	snprintf(dotted, sizeof(dotted), "%.*s.%s", (int)(colon - name), name, colon + 1);
	return tables_have(catalog, dotted);
}

/* Whether it starts with a colon and one of LIKWID's counters, such as :pmc0. */
static bool is_likwid_counter(const char *colon)
{
	const char *number = after(":pmc", colon) ?: after(":fixc", colon) ?: after(":pwr", colon);
	size_t digits = number ? strspn(number, "0123456789") : 0;

	return digits && strchr(":", number[digits]);
}

static int read_likwid_option(enum vendor vendor, const char *word, struct modifiers *modifiers)
{
	static const char *const flags[][2] = {
		{ "edgedetect", "e" }, { "invert", "i" }, { "anythread", "t" },
	};
	char cmask[RAWPMU_EVENT_NAME_SIZE];

	if (!strcmp(word, "kernel")) {
		modifiers->likwid_user = false;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (!strcmp(word, flags[i][0]))
			return read_field(vendor, flags[i][1], modifiers);
	if (!after("threshold=", word))
		return rawpmu_fail(EINVAL,
				   "of LIKWID's options, only KERNEL, EDGEDETECT, INVERT, ANYTHREAD and THRESHOLD apply");
	/* LIKWID reads it as hexadecimal, with or without 0x. */
	word = after("threshold=", word);
	snprintf(cmask, sizeof(cmask), "c=%s%s", number_has_0x(word) ? "" : "0x", word);
	return read_field(vendor, cmask, modifiers);
}

/* As in EVENT:PMC0:EDGEDETECT. The module chooses the counter itself. */
static int cut_likwid(enum vendor vendor, char *counter, struct modifiers *modifiers)
{
	char *rest = counter + 1;

	*counter = '\0';
	strsep(&rest, ":");
	modifiers->likwid_user = true;
	while (rest)
		if (read_likwid_option(vendor, strsep(&rest, ":"), modifiers) < 0)
			return -1;
	return 0;
}

int modifiers_cut(const struct rawpmu_catalog *catalog, char *name, struct modifiers *modifiers)
{
	char *colon;
	int read = 0;

	*modifiers = (struct modifiers){};
	colon = strchr(name, ':');
	if (colon && is_likwid_counter(colon))
		return cut_likwid(catalog->cpu.vendor, colon, modifiers);
	while ((colon = strrchr(name, ':')) && !ends_in_unit_mask(catalog, name, colon)) {
		read = read_one(catalog->cpu.vendor, colon + 1, modifiers);
		if (read <= 0)
			break;
		*colon = '\0';
	}
	if (modifiers->user == MODE_OFF && modifiers->kernel == MODE_OFF)
		return rawpmu_fail(EINVAL, "with both modes off it would count nothing");
	return read < 0 ? -1 : 0;
}

/* Naming one mode leaves the other out, and turning one off leaves the other on. */
static bool mode_counts(enum mode_choice mode, enum mode_choice other)
{
	return mode == MODE_ON || (mode == MODE_DEFAULT && other == MODE_OFF);
}

static void apply_modes(const struct modifiers *modifiers, struct rawpmu_encoding *encoding)
{
	if (!modifiers->user && !modifiers->kernel)
		return;
	encoding->user = mode_counts(modifiers->user, modifiers->kernel);
	encoding->kernel = mode_counts(modifiers->kernel, modifiers->user);
}

static int apply_to_non_core(const struct modifiers *modifiers, struct rawpmu_encoding *encoding)
{
	if (modifiers->mask || modifiers->has_offcore || modifiers->is_slots)
		return rawpmu_fail(EINVAL, "no core counter counts it, so it has no selector to modify");
	/* perf takes a mode after the name of a time, and it changes nothing. */
	if (encoding->source != RAWPMU_EVENT_TOOL)
		apply_modes(modifiers, encoding);
	if (encoding->source == RAWPMU_EVENT_FREE_RUNNING && encoding->user != encoding->kernel)
		return rawpmu_fail(EINVAL,
				   "a free-running counter cannot tell user from kernel mode: leave the mode out");
	return 0;
}

int modifiers_apply(const struct rawpmu_catalog *catalog, const struct core *core,
		    const struct modifiers *modifiers, struct rawpmu_encoding *encoding)
{
	uint64_t before = encoding->config;

	if (encoding->source)
		return apply_to_non_core(modifiers, encoding);
	apply_modes(modifiers, encoding);
	encoding->kernel &= !modifiers->likwid_user;
	encoding->config = (before & ~modifiers->mask) | modifiers->bits;
	if ((before ^ encoding->config) & selector_code_mask(catalog->cpu.vendor)) {
		if (encoding->extra)
			return rawpmu_fail(EINVAL,
					   "with another unit mask it would not read its extra register");
		assign_counters(catalog, core, encoding);
	}
	if (modifiers->is_slots && !intel_is_slots(encoding->config))
		return rawpmu_fail(EINVAL, "perf_metrics goes only after TOPDOWN.SLOTS");
	if (!modifiers->has_offcore)
		return 0;
	if (encoding->extra != RAWPMU_EVENT_OFFCORE)
		return rawpmu_fail(EINVAL, "ocr_msr_val goes only after an offcore response event");
	encoding->config1 = modifiers->offcore;
	return 0;
}

int modifiers_apply_all(const struct rawpmu_catalog *catalog, const struct modifiers *modifiers,
			struct rawpmu_event *event)
{
	bool is_code = modifiers->has_offcore ||
		       modifiers->mask & selector_code_mask(catalog->cpu.vendor);

	for (unsigned int i = 0; i < event->nr_encodings; i++) {
		struct rawpmu_encoding *encoding = &event->encodings[i];

		if (is_code && encoding->core_type != event->encodings[0].core_type)
			return rawpmu_fail(EINVAL,
					   "the modifier means something else on each core type: write cpu_core/.../ or cpu_atom/.../");
		if (modifiers_apply(catalog, catalog_core(catalog, encoding->core_type), modifiers,
				    encoding))
			return -1;
	}
	event->has_mode |= modifiers->user || modifiers->kernel;
	return 0;
}
