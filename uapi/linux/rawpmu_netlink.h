/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	uapi/rawpmu.yaml */
/* YNL-GEN uapi header */

#ifndef _UAPI_LINUX_RAWPMU_NETLINK_H
#define _UAPI_LINUX_RAWPMU_NETLINK_H

#define RAWPMU_FAMILY_NAME	"rawpmu"
#define RAWPMU_FAMILY_VERSION	1

/**
 * enum rawpmu_recorder - The kind of branch recorder that the module drives.
 */
enum rawpmu_recorder {
	RAWPMU_RECORDER_NONE,
	RAWPMU_RECORDER_INTEL_LEGACY,
	RAWPMU_RECORDER_INTEL_ARCH,
	RAWPMU_RECORDER_AMD_V2,
};

/**
 * enum rawpmu_timing_cap - What the recorder knows about a branch beyond its
 *   addresses.
 */
enum rawpmu_timing_cap {
	RAWPMU_TIMING_CAP_MISPREDICT = 1,
	RAWPMU_TIMING_CAP_CYCLES = 2,
};

enum {
	RAWPMU_A_CAPS_RECORDER = 1,
	RAWPMU_A_CAPS_DEPTH,
	RAWPMU_A_CAPS_FILTERS,
	RAWPMU_A_CAPS_TIMING,
	RAWPMU_A_CAPS_NO_RECORDER_REASON,

	__RAWPMU_A_CAPS_MAX,
	RAWPMU_A_CAPS_MAX = (__RAWPMU_A_CAPS_MAX - 1)
};

enum {
	RAWPMU_A_CONTEXT_PAD = 1,
	RAWPMU_A_CONTEXT_ID,
	RAWPMU_A_CONTEXT_PID,
	RAWPMU_A_CONTEXT_UID,
	RAWPMU_A_CONTEXT_COMM,
	RAWPMU_A_CONTEXT_THREADS,
	RAWPMU_A_CONTEXT_FILTER,
	RAWPMU_A_CONTEXT_DEPTH,
	RAWPMU_A_CONTEXT_RING_SIZE,
	RAWPMU_A_CONTEXT_RECORDS,
	RAWPMU_A_CONTEXT_LOST,

	__RAWPMU_A_CONTEXT_MAX,
	RAWPMU_A_CONTEXT_MAX = (__RAWPMU_A_CONTEXT_MAX - 1)
};

enum {
	RAWPMU_CMD_CAPS_GET = 1,
	RAWPMU_CMD_CONTEXT_GET,

	__RAWPMU_CMD_MAX,
	RAWPMU_CMD_MAX = (__RAWPMU_CMD_MAX - 1)
};

#endif /* _UAPI_LINUX_RAWPMU_NETLINK_H */
