// SPDX-License-Identifier: GPL-2.0
/* Handles --cpu and --events-file, and opens the catalog that they choose. */
#include <stdlib.h>

#include "common/message.h"
#include "events/event-options.h"
#include "rawpmu.h"

static const char *cpu;
static const char **files;
static size_t nr_files;

bool take_event_option(int key)
{
	if (key == OPTION_CPU_ID) {
		cpu = optarg;
	} else if (key == OPTION_EVENTS_FILE) {
		files = allocated(reallocarray(files, nr_files + 2, sizeof(*files)));
		files[nr_files++] = optarg;
		files[nr_files] = NULL;
	}
	return key == OPTION_CPU_ID || key == OPTION_EVENTS_FILE;
}

void use_core_type(unsigned int core_type)
{
	if (core_type)
		cpu = rawpmu_core_type_name(core_type);
}

const struct rawpmu_catalog *event_catalog(void)
{
	static struct rawpmu_catalog *catalog;

	if (catalog)
		return catalog;
	catalog = rawpmu_catalog_open(cpu, files);
	if (!catalog)
		die("%s", rawpmu_error());
	if (rawpmu_catalog_note(catalog))
		note("%s", rawpmu_catalog_note(catalog));
	return catalog;
}

void parse_events(const char *list, struct rawpmu_event **events, size_t *nr_events)
{
	if (rawpmu_event_parse_list(event_catalog(), list, events, nr_events))
		die("%s", rawpmu_error());
}
