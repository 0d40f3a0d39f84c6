// SPDX-License-Identifier: GPL-2.0
/* Each counter's registers. A register's number is part of the instruction, hence the switches. */
#include "access.h"

#define ACCESS(how, name) \
	do { \
		switch (counter) { \
		how(name, 0); how(name, 1); how(name, 2); how(name, 3); how(name, 4); \
		how(name, 5); how(name, 6); how(name, 7); how(name, 8); how(name, 9); \
		how(name, 10); how(name, 11); how(name, 12); how(name, 13); how(name, 14); \
		how(name, 15); how(name, 16); how(name, 17); how(name, 18); how(name, 19); \
		how(name, 20); how(name, 21); how(name, 22); how(name, 23); how(name, 24); \
		how(name, 25); how(name, 26); how(name, 27); how(name, 28); how(name, 29); \
		how(name, 30); \
		} \
	} while (0)

#define READ(name, n)	case n: value = read_sysreg(name##n##_el0); break
#define WRITE(name, n)	case n: write_sysreg(value, name##n##_el0); break

u64 rawpmu_read_counter(unsigned int counter)
{
	u64 value = 0;

	ACCESS(READ, pmevcntr);
	return value;
}

void rawpmu_write_counter(unsigned int counter, u64 value)
{
	ACCESS(WRITE, pmevcntr);
}

u64 rawpmu_read_type(unsigned int counter)
{
	u64 value = 0;

	ACCESS(READ, pmevtyper);
	return value;
}

void rawpmu_write_type(unsigned int counter, u64 value)
{
	ACCESS(WRITE, pmevtyper);
}
