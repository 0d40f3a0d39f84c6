// SPDX-License-Identifier: GPL-2.0
/*
 * The options, output and exit statuses of msr-tools 1.3. Scripts match its messages
 * about CPUs and registers, so those are the same too.
 */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "msr/drop-in.h"
#include "msr/msr.h"

enum { STATUS_REFUSED_BY_CPU = 4, STATUS_OTHER = 127 };

/* msr-tools refuses a higher number, even if there is such a CPU. */
#define LAST_OLD_CPU	255

/* wrmsr has the last five. */
static const struct option names[] = {
	{ "hexadecimal", no_argument, NULL, 'x' },
	{ "capital-hexadecimal", no_argument, NULL, 'X' },
	{ "decimal", no_argument, NULL, 'd' },
	{ "signed-decimal", no_argument, NULL, 'd' },
	{ "unsigned-decimal", no_argument, NULL, 'u' },
	{ "octal", no_argument, NULL, 'o' },
	{ "c-language", no_argument, NULL, 'c' },
	{ "zero-fill", no_argument, NULL, '0' },
	{ "zero-pad", no_argument, NULL, '0' },
	{ "raw", no_argument, NULL, 'r' },
	{ "bitfield", required_argument, NULL, 'f' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "all", no_argument, NULL, 'a' },
	{ "processor", required_argument, NULL, 'p' },
	{ "cpu", required_argument, NULL, 'p' },
	{}
};

struct call {
	const char *program;	/* as it was typed */
	const char *name;
	bool writes;
	bool all;
	uint32_t cpu;
	struct msr_bits bits;
	struct number_format format;
};

bool is_msr_tools_name(const char *program)
{
	return !strcmp(basename(program), "rdmsr") || !strcmp(basename(program), "wrmsr");
}

static _Noreturn void exit_with_usage(const struct call *call, int status)
{
	fprintf(stderr, "Usage: %s [options] regno%s\n"
		"  -p, --processor, --cpu N  use this CPU (default: 0)\n"
		"  -a, --all                 use every online CPU\n"
		"%sThis is rawpmu in the place of msr-tools: see rawpmu-msr(1).\n",
		call->program, call->writes ? " value..." : "", call->writes ? "" :
		"  -f, --bitfield H:L        print only bits H down to L\n"
		"  -x, -X, -d, -u, -o, -r    hexadecimal, capitals, signed, unsigned, octal or bytes\n"
		"  -c, -0                    as a C constant, and with leading zeros\n");
	exit(status);
}

/* In C's notation, so a leading 0 means octal. */
static bool parse_c_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 0);
	return *text && !*end && !errno;
}

static bool is_online(uint64_t cpu)
{
	struct cpus online = online_cpus();
	bool found = false;

	for (uint32_t i = 0; i < online.count; i++)
		found |= online.ids[i] == cpu;
	free(online.ids);
	return found;
}

static bool take_option(struct call *call, int key)
{
	uint64_t cpu;

	switch (key) {
	case 'h':
		exit_with_usage(call, 0);
	case 'V':
		fprintf(stderr, "%s: version rawpmu-" RAWPMU_VERSION "\n", call->program);
		exit(0);
	case 'a':
		call->all = true;
		return true;
	case 'p':
		if (!parse_c_number(optarg, &cpu) || (cpu > LAST_OLD_CPU && !is_online(cpu)))
			return false;
		call->all = false;
		call->cpu = cpu;
		return true;
	case 'f':
		/* NOLINTNEXTLINE(cert-err34-c): msr-tools ignores what follows the numbers */
		return sscanf(optarg, "%u:%u", &call->bits.high, &call->bits.low) == 2 &&
		       call->bits.high < 64 && call->bits.low <= call->bits.high;
	case 'c':
		call->format.c_constant = true;
		return true;
	case '0':
		call->format.zero_pad = true;
		return true;
	default:
		call->format.radix = (char)key;
		return key != '?';
	}
}

static int report_failure(const struct call *call, struct rawpmu *pmu, struct cpus cpus,
			  const struct rawpmu_msr_op *ops, int nr_ops)
{
	if (errno == ENXIO)
		fprintf(stderr, "%s: open: %s\n", call->name, strerror(ENOENT));
	else
		msr_explain_refusal(pmu, cpus, ops, nr_ops);
	return STATUS_OTHER;
}

static int read_each(const struct call *call, struct rawpmu *pmu, struct cpus cpus)
{
	const struct rawpmu_msr_op op = { .address = call->bits.address };
	uint64_t value;

	for (uint32_t i = 0; i < cpus.count; i++) {
		if (!rawpmu_msr_read(pmu, cpus.ids[i], op.address, &value)) {
			print_msr_number(call->bits, value, call->format);
			continue;
		}
		if (errno != EIO)
			return report_failure(call, pmu, cpus, &op, 1);
		fprintf(stderr, "rdmsr: CPU %u cannot read MSR 0x%08x\n", cpus.ids[i], op.address);
		return STATUS_REFUSED_BY_CPU;
	}
	return 0;
}

/* The module's message starts with the CPU, and has the value if it got as far as writing it. */
static int report_rejection(uint32_t cpu, uint32_t address, uint64_t value)
{
	/* NOLINTNEXTLINE(cert-err34-c): the module wrote the numbers */
	sscanf(rawpmu_error(), "CPU %u rejected %" SCNx64, &cpu, &value);
	fprintf(stderr, "wrmsr: CPU %u cannot set MSR 0x%08x to 0x%016" PRIx64 "\n", cpu, address,
		value);
	return STATUS_REFUSED_BY_CPU;
}

static int write_all(const struct call *call, struct rawpmu *pmu, struct cpus cpus, char **values)
{
	struct rawpmu_msr_op ops[RAWPMU_MSR_MAX_OPS];
	uint64_t value = 0;
	int count = 0;

	for (; *values; values++) {
		/* msr-tools would write what it can read of it, or zero. */
		if (!parse_c_number(*values, &value))
			die("the value '%s' is not a number of 64 bits", *values);
		if (count == RAWPMU_MSR_MAX_OPS)
			die("give at most %d values", RAWPMU_MSR_MAX_OPS);
		ops[count++] = (struct rawpmu_msr_op){
			.address = call->bits.address,
			.flags = RAWPMU_MSR_OP_WRITE | RAWPMU_MSR_OP_NO_READ_BACK,
			.value = value,
		};
	}
	if (!rawpmu_msr_batch(pmu, cpus.ids, cpus.count, ops, count, NULL, RAWPMU_MSR_KEEP))
		return 0;
	if (errno == EIO)
		return report_rejection(cpus.ids[0], call->bits.address, value);
	return report_failure(call, pmu, cpus, ops, count);
}

int run_as_msr_tools(int argc, char **argv)
{
	struct call call = {
		.program = argv[0],
		.name = basename(argv[0]),
		.writes = *basename(argv[0]) == 'w',
		.bits.high = 63,
		.format = { .radix = 'x', .sign_and_magnitude = true },
	};
	const struct option *options = call.writes ? names + ARRAY_SIZE(names) - 6 : names;
	struct cpus cpus = { &call.cpu, 1 }, online = {};
	struct rawpmu *pmu;
	uint64_t address;
	int key, status;

	set_failure_status(STATUS_OTHER);
	while ((key = getopt_long(argc, argv, call.writes ? "hVap:" : "hVap:xXduorc0f:", options,
				  NULL)) != -1) {
		if (!take_option(&call, key))
			exit_with_usage(&call, STATUS_OTHER);
	}
	if (call.writes ? argc - optind < 2 : argc - optind != 1)
		exit_with_usage(&call, STATUS_OTHER);
	if (!parse_c_number(argv[optind], &address) || address > UINT32_MAX) {
		puts("Failed to parse register number.");
		return STATUS_OTHER;
	}
	call.bits.address = address;

	if (call.all) {
		online = online_cpus();
		cpus = online;
	}
	pmu = msr_open();
	status = call.writes ? write_all(&call, pmu, cpus, argv + optind + 1) :
			       read_each(&call, pmu, cpus);
	rawpmu_close(pmu);
	free(online.ids);
	return status;
}
