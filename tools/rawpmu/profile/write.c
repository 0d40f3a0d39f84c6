// SPDX-License-Identifier: GPL-2.0
/* Writes a profile, with its lines in the order of sort in the C locale. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/exit-status.h"
#include "profile/format.h"
#include "rawpmu-filter.h"
#include "rawpmu-syscalls.h"

struct written {
	char *text;
	const char *above;
};

const char *line_keyword(enum line_type type)
{
	static const char keywords[][sizeof("allow unbacked")] = {
		[LINE_ALLOW] = "allow",
		[LINE_ALLOW_UNBACKED] = "allow unbacked",
		[LINE_BRANCH] = "branch",
		[LINE_FILE] = "file",
		[LINE_RECORDED] = "recorded",
		[LINE_SITE] = "site",
		[LINE_SYSCALL] = "syscall",
		[LINE_UNBACKED] = "unbacked",
	};

	return keywords[type];
}

static void write_location(FILE *file, struct location location)
{
	if (location.id)
		fprintf(file, " %s", location.id);
	if (location.id && location.id[0] != '[')
		fprintf(file, "+0x%" PRIx64, location.offset);
}

static void write_view(FILE *file, struct trace_view view)
{
	char kinds[64];

	rawpmu_filter_format(view.kinds, kinds, sizeof(kinds));
	fprintf(file, " %s %u %s", kinds, view.depth, view.is_chosen ? "chosen" : "all");
}

char *line_text(const struct line *line)
{
	char *text = NULL;
	size_t size;
	FILE *file = allocated(open_memstream(&text, &size));

	fputs(line_keyword(line->type), file);
	if (line->type == LINE_BRANCH || line->type == LINE_SITE || line->type == LINE_SYSCALL)
		fprintf(file, " %s", rawpmu_syscall_name(RAWPMU_ABI_X86_64, line->number));
	if (line->type == LINE_FILE) {
		fprintf(file, " %s \"%s\"", line->to.id, line->path);
	} else if (line->type == LINE_RECORDED) {
		write_view(file, line->view);
	} else {
		write_location(file, line->from);
		write_location(file, line->to);
	}
	if (line->comment)
		fprintf(file, "  %s", line->comment);
	return allocated(fclose(file) ? NULL : text);
}

static int compare_written(const void *a, const void *b)
{
	return strcmp(((const struct written *)a)->text, ((const struct written *)b)->text);
}

void profile_write(const struct profile *profile, FILE *file)
{
	struct written *all = allocated(calloc(profile->nr_lines + 1, sizeof(*all)));

	for (size_t i = 0; i < profile->nr_lines; i++)
		all[i] = (struct written){ line_text(profile->lines[i]), profile->lines[i]->above };
	qsort(all, profile->nr_lines, sizeof(*all), compare_written);

	fprintf(file, "%s" PROFILE_MAGIC " %d\n", profile->head ?: "", PROFILE_VERSION);
	for (size_t i = 0; i < profile->nr_lines; i++) {
		fprintf(file, "%s%s\n", all[i].above ?: "", all[i].text);
		free(all[i].text);
	}
	fputs(profile->tail ?: "", file);
	free(all);
}
