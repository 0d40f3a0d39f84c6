// SPDX-License-Identifier: GPL-2.0
/* Each allocation fails in turn while the module loads. */
#include <fcntl.h>
#include <stdlib.h>

#include "pmu-state.h"
#include "stress/faults.h"

static struct pmu_state before;

static int load(void)
{
	const char *path = getenv("RAWPMU_KO");
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1, error;

	must(fd);
	error = syscall(SYS_finit_module, fd, "", 0) ? errno : 0;
	close(fd);
	assert_int_equal(!access(RAWPMU_DEVICE, F_OK), !error);
	expect_pmu_state(&before);
	errno = error;
	return error ? -1 : 0;
}

static void use_and_unload(void)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();

	require(caps, "%s", rawpmu_error());
	assert_int_equal(caps->depth, hardware_depth());
	free(caps);
	wait_until(!syscall(SYS_delete_module, "rawpmu", O_NONBLOCK));
}

static void loading(void)
{
	use_and_unload();
	read_pmu_state(&before);
	fail_each_step(&(struct operation){
		"load", NULL, load, use_and_unload, .failures = { 2 }, .is_slow = true,
		.is_loading = true,
	});
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(loading) };

	return run_cases(cases, argc, argv);
}
