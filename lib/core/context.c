// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening and closing a context, and the requests that any context has. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "capabilities.h"
#include "context.h"
#include "failure.h"
#include "no-module.h"
#include "rawpmu-msr.h"

static void explain_open(int error)
{
	struct rawpmu_caps *caps;

	if (error == EACCES || error == EPERM) {
		rawpmu_fail(error, "no permission to open %s: run as root, or join the group rawpmu",
			    RAWPMU_DEVICE);
		return;
	}
	if (error == EUSERS) {
		rawpmu_fail(error, "too many open contexts (%d for a user, %d in all): close some",
			    RAWPMU_MAX_USER_CONTEXTS, RAWPMU_MAX_CONTEXTS);
		return;
	}
	if (error != ENOENT && error != ENODEV) {
		rawpmu_fail(error, "cannot open %s: %m", RAWPMU_DEVICE);
		return;
	}

	caps = rawpmu_get_caps();
	if (caps)
		rawpmu_fail(ENOENT, "the module is loaded, but %s is missing: in a container, pass the device in",
			    RAWPMU_DEVICE);
	else
		rawpmu_fail_no_module();
	free(caps);
}

/* NULL with errno alone. */
static struct rawpmu *open_device(const char *path)
{
	struct context *context = calloc(1, sizeof(*context));

	if (!context)
		return NULL;
	context->public.fd = open(path, O_RDWR | O_CLOEXEC);
	if (context->public.fd >= 0)
		return &context->public;
	free(context);
	return NULL;
}

struct rawpmu *rawpmu_open(void)
{
	struct rawpmu *pmu = open_device(RAWPMU_DEVICE);

	if (!pmu)
		explain_open(errno);
	return pmu;
}

struct rawpmu *rawpmu_msr_open(void)
{
	struct rawpmu *pmu = own_capabilities() & 1ULL << CAP_SYS_RAWIO ? NULL : open_device(RAWPMU_MSR_DEVICE);

	pmu = pmu ?: rawpmu_open();
	if (pmu || (errno != EACCES && errno != EPERM))
		return pmu;
	pmu = open_device(RAWPMU_MSR_DEVICE);
	if (!pmu && errno == EUSERS)
		explain_open(errno);
	else if (!pmu)
		rawpmu_fail(EACCES,
			    "no permission for raw MSRs: run as root, or join a group that the allowlist names");
	return pmu;
}

struct rawpmu *rawpmu_open_to_trace(void)
{
	struct rawpmu *pmu = rawpmu_open();

	if (!pmu && errno == ENOENT) {
		explain_if_no_recorder();
		errno = ENOENT;
	}
	return pmu;
}

void rawpmu_close(struct rawpmu *pmu)
{
	if (!pmu)
		return;
	ring_unmap(&context_of(pmu)->ring);
	close(pmu->fd);
	free(context_of(pmu));
}

int rawpmu_request_failed(struct rawpmu *pmu, int error)
{
	struct rawpmu_why why = { .size = sizeof(why) };

	if (ioctl(pmu->fd, RAWPMU_IOC_WHY, &why) == 0 && why.text[0])
		return rawpmu_fail(error, "%s", why.text);
	if (error == ENOTTY || error == E2BIG)
		return rawpmu_fail(error, "the loaded rawpmu module is older than this program: update it");
	return rawpmu_fail(error, "%m");
}

int context_request(struct rawpmu *pmu, unsigned long request, void *arg)
{
	return ioctl(pmu->fd, request, arg) ? rawpmu_request_failed(pmu, errno) : 0;
}

int rawpmu_attach(struct rawpmu *pmu, pid_t tid, unsigned int flags)
{
	struct rawpmu_attach attach = { .size = sizeof(attach), .flags = flags, .tid = tid };

	return context_request(pmu, RAWPMU_IOC_ATTACH, &attach);
}

int rawpmu_detach(struct rawpmu *pmu)
{
	struct rawpmu_detach detach = { .size = sizeof(detach) };

	return context_request(pmu, RAWPMU_IOC_DETACH, &detach);
}
