// SPDX-License-Identifier: GPL-2.0
/* Each counter's registers. A register's number is part of the instruction, hence the switches. */
#include "access.h"

#define EACH_COUNTER(access, name)								\
	access(name, 0); access(name, 1); access(name, 2); access(name, 3); access(name, 4);	\
	access(name, 5); access(name, 6); access(name, 7); access(name, 8); access(name, 9);	\
	access(name, 10); access(name, 11); access(name, 12); access(name, 13);			\
	access(name, 14); access(name, 15); access(name, 16); access(name, 17);			\
	access(name, 18); access(name, 19); access(name, 20); access(name, 21);			\
	access(name, 22); access(name, 23); access(name, 24); access(name, 25);			\
	access(name, 26); access(name, 27); access(name, 28); access(name, 29); access(name, 30)

#define READ(name, n)	case n: value = read_sysreg(name##n##_el0); break
#define WRITE(name, n)	case n: write_sysreg(value, name##n##_el0); break

u64 rawpmu_read_counter(unsigned int counter)
{
	u64 value = 0;

	switch (counter) {
	EACH_COUNTER(READ, pmevcntr);
	}
	return value;
}

void rawpmu_write_counter(unsigned int counter, u64 value)
{
	switch (counter) {
	EACH_COUNTER(WRITE, pmevcntr);
	}
}

u64 rawpmu_read_type(unsigned int counter)
{
	u64 value = 0;

	switch (counter) {
	EACH_COUNTER(READ, pmevtyper);
	}
	return value;
}

void rawpmu_write_type(unsigned int counter, u64 value)
{
	switch (counter) {
	EACH_COUNTER(WRITE, pmevtyper);
	}
}
