/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_SYSCALL_H
#define RAWPMU_SYSCALL_H

void rawpmu_syscall_init(void);

#endif
