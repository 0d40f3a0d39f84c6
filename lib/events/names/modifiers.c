// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parses and applies the modifiers after a name. */
#include <errno.h>
#include <string.h>

#include "core/failure.h"
#include "events/cpu/selector.h"
#include "events/names/modifiers.h"

/* Those of perf's modifier letters that cannot be mistaken for a libpfm4 unit mask. */
#define PERF_LETTERS	"ukhpg"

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

/* Returns 1 for a modifier, 0 for any other word, and -1 for a bad modifier. */
static int read_one(enum vendor vendor, const char *word, struct modifiers *modifiers)
{
	static const char letters[] = "ciet";
	static const char *const fields[] = { "cmask", "inv", "edge", "any" };
	const char *value, *letter, *field;

	if (!*word)
		return 0;
	if (!word[strspn(word, PERF_LETTERS)])
		return read_modes(word, modifiers);
	if (word[1] && word[1] != '=')
		return 0;
	value = word[1] ? word + 2 : "1";
	if (*word == 'u' || *word == 'k')
		return read_mode(value, *word == 'u' ? &modifiers->user : &modifiers->kernel);
	letter = strchr(letters, *word);
	if (!letter || !strcmp(word, "c"))
		return 0;
	field = fields[letter - letters];
	if (selector_set(vendor, &modifiers->bits, field, value))
		return -1;
	modifiers->mask |= selector_field(vendor, field)->mask;
	return 1;
}

int modifiers_cut(enum vendor vendor, char *name, struct modifiers *modifiers)
{
	char *colon;
	int read = 0;

	*modifiers = (struct modifiers){};
	while ((colon = strrchr(name, ':'))) {
		read = read_one(vendor, colon + 1, modifiers);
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

void modifiers_apply(const struct modifiers *modifiers, struct rawpmu_encoding *encoding)
{
	encoding->config = (encoding->config & ~modifiers->mask) | modifiers->bits;
	if (modifiers->user || modifiers->kernel) {
		encoding->user = mode_counts(modifiers->user, modifiers->kernel);
		encoding->kernel = mode_counts(modifiers->kernel, modifiers->user);
	}
}

void modifiers_apply_all(const struct modifiers *modifiers, struct rawpmu_event *event)
{
	for (unsigned int i = 0; i < event->nr_encodings; i++)
		modifiers_apply(modifiers, &event->encodings[i]);
	event->has_mode |= modifiers->user || modifiers->kernel;
}
