// SPDX-License-Identifier: GPL-2.0
/* Hands libFuzzer's inputs to the target that $PARSER names. */
#include <fcntl.h>
#include <jansson.h>
#include <rawpmu.h>
#include <stdarg.h>
#include <unistd.h>

#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct target {
	const char *name;
	void (*run)(struct input input);
} targets[] = {
	{ "allowlist", fuzz_allowlist },
	{ "choices", fuzz_choices },
	{ "cpu-id", fuzz_cpu_id },
	{ "cpu-list", fuzz_cpu_list },
	{ "decode", fuzz_decode },
	{ "elf", fuzz_elf },
	{ "event-index", fuzz_event_index },
	{ "event-json", fuzz_event_json },
	{ "event-map", fuzz_event_map },
	{ "event-presets", fuzz_event_presets },
	{ "event-syntax", fuzz_event_syntax },
	{ "export-ctf", fuzz_export_ctf },
	{ "export-dot", fuzz_export_dot },
	{ "export-perf", fuzz_export_perf },
	{ "facts", fuzz_facts },
	{ "infix", fuzz_infix },
	{ "number", fuzz_number },
	{ "postfix", fuzz_postfix },
	{ "proc-maps", fuzz_proc_maps },
	{ "register", fuzz_register },
	{ "report-json", fuzz_report_json },
	{ "report-summary", fuzz_report_summary },
	{ "report-text", fuzz_report_text },
	{ "trace-file", fuzz_trace_file },
};

static const struct target *target;

void finding(const char *file, int line, const char *format, ...)
{
	va_list args;

	dprintf(STDERR_FILENO, "%s:%d: ", file, line);
	va_start(args, format);
	vdprintf(STDERR_FILENO, format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "\n");
	abort();
}

const char *save(const char *path, struct input input)
{
	/* O_TRUNC would make ext4 write every input to the disk. */
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

	require(fd >= 0 && write(fd, input.bytes, input.size) == (ssize_t)input.size &&
		!ftruncate(fd, (off_t)input.size), "%s: %m", path);
	close(fd);
	return path;
}

void require_cause(void)
{
	require(errno && *rawpmu_error(), "errno %d, and the cause '%s'", errno, rawpmu_error());
}

void require_printable(const char *text, size_t size, const char *allowed)
{
	json_t *utf8 = json_stringn(text, size);

	require(utf8, "invalid UTF-8 in: %s", text);
	json_decref(utf8);
	for (size_t i = 0; i < size; i++) {
		unsigned char byte = text[i];

		require((byte >= ' ' && byte != 0x7f) || (byte && strchr(allowed, byte)),
			"the control character %#x in: %s", byte, text);
	}
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *name = getenv("PARSER") ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		if (!strcmp(name, targets[i].name))
			target = &targets[i];
	}
	require(target, "$PARSER names no parser");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct input input = { calloc(1, size + 1), size };

	require(input.bytes, "out of memory");
	memcpy(input.bytes, bytes, size);
	errno = 0;
	target->run(input);
	free(input.bytes);
	return 0;
}
