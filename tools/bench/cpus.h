/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_CPUS_H
#define BENCH_CPUS_H

#define READER_CPU	0
#define WORK_CPU	1

#endif
