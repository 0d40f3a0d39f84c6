// SPDX-License-Identifier: GPL-2.0
/* Loads a profile, and answers for its allow lines. */
#include <stdlib.h>

#include "common/message.h"
#include "profile/format.h"
#include "profile/locate.h"
#include "profile/profile.h"
#include "profile/sensitive.h"
#include "rawpmu-syscalls.h"

void profile_add_file(struct profile *profile, FILE *file, const char *path)
{
	char *error = profile_read(profile, file, path);

	if (error)
		die("%s", error);
	for (size_t i = 0; i < profile->nr_lines; i++) {
		const struct line *line = profile->lines[i];

		if (line->type == LINE_SYSCALL && !sensitive_add(rawpmu_syscall_name(RAWPMU_ABI_X86_64, line->number)))
			die("%s: %s", path, rawpmu_error());
	}
}

struct profile *profile_load(const char *path)
{
	struct profile *profile = allocated(calloc(1, sizeof(*profile)));
	FILE *file = fopen(path, "re");

	if (!file)
		die("cannot open the profile '%s': %m", path);
	profile_add_file(profile, file, path);
	fclose(file);
	return profile;
}

void profile_free(struct profile *profile)
{
	if (profile)
		lines_clear(profile);
	free(profile);
}

static struct line allow_line(const struct rawpmu_place *target, char id[FILE_ID_SIZE])
{
	if (target->object->type == RAWPMU_OBJECT_ANON)
		return (struct line){ .type = LINE_ALLOW_UNBACKED };
	file_id(target->object, id);
	return (struct line){ .type = LINE_ALLOW, .to = location_in(id, target) };
}

bool profile_allows(const struct profile *profile, const struct rawpmu_place *target)
{
	char id[FILE_ID_SIZE];
	struct line key = allow_line(target, id);

	return lines_find(profile, &key);
}

bool profile_allows_unbacked(const struct profile *profile)
{
	return lines_find(profile, &(struct line){ .type = LINE_UNBACKED }) ||
	       lines_find(profile, &(struct line){ .type = LINE_ALLOW_UNBACKED });
}

char *profile_allow_line(const struct rawpmu_place *target)
{
	char id[FILE_ID_SIZE], *text;
	struct line line = allow_line(target, id);

	line.comment = line.type == LINE_ALLOW ? name_places(NULL, target) : NULL;
	text = line_text(&line);
	free(line.comment);
	return text;
}
