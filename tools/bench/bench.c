// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "bench.h"

#define STACK_BYTES	(64 << 10)

long must_not_fail(long result, const char *call)
{
	if (result < 0)
		err(1, "%s", call);
	return result;
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		err(1, "calloc");
	return memory;
}

void *allocate_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

struct rawpmu *open_context(void)
{
	struct rawpmu *pmu = rawpmu_open();

	if (!pmu)
		errx(1, "%s", rawpmu_error());
	return pmu;
}

struct rawpmu *trace_this_thread(void)
{
	struct rawpmu_trace_config config = {
		.size = sizeof(config), .flags = RAWPMU_TRACE_NO_RING
	};
	struct rawpmu *pmu = open_context();

	MUST_PMU(rawpmu_trace(pmu, &config));
	MUST_PMU(rawpmu_attach(pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
	return pmu;
}

unsigned int recorder_depth(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();
	unsigned int depth;

	if (!caps || !caps->depth)
		errx(1, "%s", caps ? caps->no_recorder_reason : rawpmu_error());
	depth = caps->depth;
	free(caps);
	return depth;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot run on CPU %d", cpu);
}

int wait_for(pid_t pid)
{
	int status;

	MUST(waitpid(pid, &status, 0));
	return status;
}

static sem_t started;

static void *sleep_for_ever(void *unused)
{
	sem_post(&started);
	pause();
	return NULL;
}

void start_threads(unsigned int count)
{
	pthread_attr_t attr;
	pthread_t thread;

	sem_init(&started, 0, 0);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_BYTES);
	while (count--) {
		if (pthread_create(&thread, &attr, sleep_for_ever, NULL))
			errx(1, "cannot start a thread");
		sem_wait(&started);
	}
}

void run_shell(const char *command)
{
	if (system(command))
		errx(1, "failed: %s", command);
}

void print_row(const char *work, const char *target, enum verdict verdict,
	       const char *measured, ...)
{
	static const char *const verdicts[] = { "-", "met", "missed" };
	va_list ap;

	printf("| %s | %s | ", work, target);
	va_start(ap, measured);
	vprintf(measured, ap);
	va_end(ap);
	printf(" | %s |\n", verdicts[verdict]);
	MUST(fflush(stdout));
}

const char *number(double value)
{
	static char texts[16][32];
	static unsigned int next;
	char *at = texts[next++ % ARRAY_SIZE(texts)] + sizeof(*texts) - 1;
	unsigned long left = labs(lround(value));

	for (int digits = 0; left || !digits; digits++, left /= 10) {
		if (digits && digits % 3 == 0)
			*--at = ',';
		*--at = '0' + left % 10;
	}
	if (value <= -0.5)
		*--at = '-';
	return at;
}
