/* SPDX-License-Identifier: GPL-2.0 */
/* The character device /dev/rawpmu. */
#ifndef RAWPMU_API_DEVICE_H
#define RAWPMU_API_DEVICE_H

int rawpmu_device_init(void);
void rawpmu_device_exit(void);

#endif
