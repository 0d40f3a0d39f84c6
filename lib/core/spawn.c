// SPDX-License-Identifier: LGPL-2.1-or-later
/* Starting a command that is attached from its exec on. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "failure.h"
#include "rawpmu.h"

/* What the child sends back. A good exec closes the pipe instead. */
struct child_failure {
	int result;
	int error;
	char text[RAWPMU_ERROR_SIZE];
};

/* execvp() also says EACCES when it merely could not search some folder of PATH. */
static bool is_on_path(const char *name)
{
	const char *folder = getenv("PATH") ?: "/bin:/usr/bin";
	char path[PATH_MAX];

	for (;; folder++) {
		int length = (int)strcspn(folder, ":");

		snprintf(path, sizeof(path), "%.*s%s%s", length, folder, length ? "/" : "", name);
		if (!access(path, F_OK))
			return true;
		folder += length;
		if (!*folder)
			return false;
	}
}

/* Returns only on failure. The child attaches itself, which needs no capability. */
static int become_command(struct rawpmu *pmu, char *const argv[],
			  int (*prepare)(void *arg), void *arg)
{
	if (pmu && rawpmu_attach(pmu, 0, RAWPMU_ATTACH_ON_EXEC))
		return -1;
	if (prepare && prepare(arg))
		return rawpmu_fail(errno, "cannot prepare to run %s: %m", argv[0]);

	execvp(argv[0], argv);
	if (errno == EACCES && !strchr(argv[0], '/'))
		errno = is_on_path(argv[0]) ? EACCES : ENOENT;
	if (errno == ENOENT)
		rawpmu_fail(errno, "%s: command not found: check its name and PATH", argv[0]);
	else
		rawpmu_fail(errno, "cannot run %s: %m", argv[0]);
	return RAWPMU_EXEC_FAILED;
}

pid_t rawpmu_spawn(struct rawpmu *pmu, char *const argv[],
		   int (*prepare)(void *arg), void *arg)
{
	struct child_failure failure = {};
	int report[2];
	pid_t child;

	if (!argv[0])
		return rawpmu_fail(EINVAL, "no command to run");
	if (pipe2(report, O_CLOEXEC))
		return rawpmu_fail(errno, "cannot make a pipe: %m");

	child = fork();
	if (!child) {
		failure.result = become_command(pmu, argv, prepare, arg);
		failure.error = errno;
		snprintf(failure.text, sizeof(failure.text), "%s", rawpmu_error());
		_exit(write(report[1], &failure, sizeof(failure)) < 0 ? 125 : 127);
	}
	if (child < 0)
		rawpmu_fail(errno, "cannot start a process: %m");
	close(report[1]);

	if (child > 0 && TEMP_FAILURE_RETRY(read(report[0], &failure, sizeof(failure))) > 0) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		rawpmu_fail(failure.error, "%s", failure.text);
		child = failure.result;
	}
	close(report[0]);
	return child;
}
