/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_DEVICE_H
#define RAWPMU_DEVICE_H

int rawpmu_device_init(void);
void rawpmu_device_exit(void);

#endif
