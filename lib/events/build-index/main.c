// SPDX-License-Identifier: GPL-2.0
/*
 * A program that the build runs. It indexes perf's event tables, our supplement
 * and PAPI's presets, with the code that loads a user's event files.
 */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "events/tables/load.h"
#include "events/tables/map.h"
#include "rawpmu.h"

static int add_table(struct loader *loader, const char *name, const char *path)
{
	if (load_path(loader, path))
		return -1;
	index_end_table(loader->index, name);
	return 0;
}

static int add_model(struct loader *loader, const char *model, const char *supplements)
{
	char name[NAME_MAX], path[PATH_MAX];

	/* model points into the index's strings, which move as they grow, so copy it. */
	snprintf(name, sizeof(name), SUPPLEMENT_PREFIX "%s", model);
	model = name + sizeof(SUPPLEMENT_PREFIX) - 1;
	if (index_table_named(loader->index, model))
		return 0;
	snprintf(path, sizeof(path), "%s/%s", loader->standard_folder, model);
	if (add_table(loader, model, path))
		return -1;
	snprintf(path, sizeof(path), "%s/%s.json", supplements, model);
	return access(path, F_OK) ? 0 : add_table(loader, name, path);
}

static size_t count_rows(const struct index *index)
{
	return index->sections[INDEX_ROWS].size / sizeof(struct index_row);
}

/* The events of Arm's architecture, and Arm's metrics for servers. */
static int add_pmuv3(struct loader *loader)
{
	char events[PATH_MAX], metrics[PATH_MAX];

	snprintf(events, sizeof(events), "%s/common-and-microarch.json", loader->standard_folder);
	snprintf(metrics, sizeof(metrics), "%s/sbsa.json", loader->standard_folder);
	if (access(events, F_OK))
		return 0;
	if (!access(metrics, F_OK) && load_path(loader, metrics))
		return -1;
	return add_table(loader, PMUV3_TABLE, events);
}

static int add_arch(struct index *index, const char *tables, enum arch arch,
		    const char *supplements)
{
	size_t row = count_rows(index);
	char folder[PATH_MAX - NAME_MAX];
	struct loader loader = { .index = index, .arch = arch, .standard_folder = folder };
	int failed;

	snprintf(folder, sizeof(folder), "%s/%s", tables, arch_name(arch));
	if (arch != ARCH_X86 && !is_folder(folder))
		return 0;
	failed = map_load(index, folder);
	for (; !failed && row < count_rows(index); row++) {
		const struct index_row *rows = index->sections[INDEX_ROWS].data;

		failed = add_model(&loader, index_string(index, rows[row].table), supplements);
	}
	if (!failed && arch == ARCH_ARM64)
		failed = add_pmuv3(&loader);
	loader_end(&loader);
	return failed;
}

static int add_common_metrics(struct loader *loader, const char *tables)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/common/common/metrics.json", tables);
	return access(path, F_OK) ? 0 : add_table(loader, COMMON_TABLE, path);
}

int main(int argc, char **argv)
{
	struct index index = {};
	struct loader loader = { .index = &index };
	int failed = 0;

	if (argc != 5) {
		fputs("usage: build-index OUTPUT SUPPLEMENTS ARCH-FOLDER|'' PRESETS|''\n", stderr);
		return 2;
	}
	for (enum arch arch = 0; arch < NR_ARCHS && *argv[3] && !failed; arch++)
		failed = add_arch(&index, argv[3], arch, argv[2]);
	if (!failed && *argv[3])
		failed = add_common_metrics(&loader, argv[3]);
	if (!failed && *argv[4])
		failed = load_path(&loader, argv[4]);
	if (failed || index_check(&index, argv[1]) || index_write(&index, argv[1])) {
		fprintf(stderr, "build-index: %s\n", rawpmu_error());
		failed = 1;
	}
	index_free(&index);
	return failed;
}
