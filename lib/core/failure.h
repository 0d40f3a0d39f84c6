/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How rawpmu's own libraries report a failure. Not for applications. */
#ifndef RAWPMU_FAILURE_H
#define RAWPMU_FAILURE_H

#define RAWPMU_ERROR_SIZE	512

/* Sets errno and the text of rawpmu_error(), and returns -1. */
__attribute__((__visibility__("default"), __format__(printf, 2, 3)))
int rawpmu_fail(int error, const char *format, ...);

#endif
