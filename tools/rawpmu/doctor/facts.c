// SPDX-License-Identifier: GPL-2.0
/* Loads saved facts, and looks single ones up. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/message.h"
#include "doctor/facts.h"

#define VENDOR_INTEL_EBX	0x756e6547	/* "Genu" */

json_t *load_facts(const char *path)
{
	FILE *file = fopen(path, "re");
	json_error_t error;
	json_t *facts;

	/* Facts from WSL2 may have been through a Windows editor, which adds a byte order mark. */
	if (!file || (fscanf(file, "\xef\xbb\xbf") == EOF && ferror(file)))
		die("%s: %m", path);
	facts = json_loadf(file, 0, &error);
	fclose(file);
	if (!facts)
		die("%s:%d: %s: give the file as 'rawpmu doctor --facts' wrote it",
		    path, error.line, error.text);
	if (is_x86(facts) && !fact_cpuid(facts, 0, EAX))
		die("%s has no CPUID values, so 'rawpmu doctor --facts' did not write it", path);
	return facts;
}

static uint64_t hexadecimal(const json_t *value)
{
	return strtoull(json_string_value(value) ?: "", NULL, 16);
}

uint32_t fact_cpuid(const json_t *facts, uint32_t leaf, enum cpuid_register reg)
{
	char key[sizeof("0x12345678")];

	snprintf(key, sizeof(key), "0x%x", leaf);
	return hexadecimal(json_array_get(json_object_get(json_object_get(facts, "cpuid"), key),
					  reg));
}

/* The others are named as uname -m names them. */
bool is_x86(const json_t *facts)
{
	return !fact_text(facts, "machine");
}

bool is_intel(const json_t *facts)
{
	return fact_cpuid(facts, 0, EBX) == VENDOR_INTEL_EBX;
}

const char *fact_text(const json_t *facts, const char *key)
{
	return json_string_value(json_object_get(facts, key));
}

const char *fact_file(const json_t *facts, const char *path)
{
	return fact_text(json_object_get(facts, "files"), path);
}

const char *fact_core_file(const json_t *facts, const char *name)
{
	const char *pmu = fact_file(facts, PERF_PMUS "cpu_core/type") ? "cpu_core" : "cpu";
	char path[PATH_MAX];

	snprintf(path, sizeof(path), PERF_PMUS "%s/%s", pmu, name);
	return fact_file(facts, path);
}

bool fact_perf_driver(const json_t *facts)
{
	return fact_core_file(facts, "type") || fact_is(facts, "pmuv3_driver");
}

long fact_number(const json_t *facts, const char *key)
{
	return json_integer_value(json_object_get(facts, key));
}

bool fact_is(const json_t *facts, const char *key)
{
	return json_is_true(json_object_get(facts, key));
}

bool fact_capable(const json_t *facts, int capability)
{
	return hexadecimal(json_object_get(facts, "capabilities")) >> capability & 1;
}
