/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The addresses of PMUv3's registers, which the module and the library share. An address
 * is the 16 bits that name the register in an MRS instruction. This file is not installed.
 */
#ifndef RAWPMU_ARM_PMUV3_H
#define RAWPMU_ARM_PMUV3_H

#define ARM_SYSREG(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

#define ARM_PMINTENSET		ARM_SYSREG(3, 0, 9, 14, 1)
#define ARM_PMINTENCLR		ARM_SYSREG(3, 0, 9, 14, 2)
#define ARM_PMMIR		ARM_SYSREG(3, 0, 9, 14, 6)
#define ARM_PMCR		ARM_SYSREG(3, 3, 9, 12, 0)
#define ARM_PMCNTENSET		ARM_SYSREG(3, 3, 9, 12, 1)
#define ARM_PMCNTENCLR		ARM_SYSREG(3, 3, 9, 12, 2)
#define ARM_PMOVSCLR		ARM_SYSREG(3, 3, 9, 12, 3)
#define ARM_PMSELR		ARM_SYSREG(3, 3, 9, 12, 5)
#define ARM_PMCEID0		ARM_SYSREG(3, 3, 9, 12, 6)
#define ARM_PMCEID1		ARM_SYSREG(3, 3, 9, 12, 7)
#define ARM_PMCCNTR		ARM_SYSREG(3, 3, 9, 13, 0)
#define ARM_PMUSERENR		ARM_SYSREG(3, 3, 9, 14, 0)
#define ARM_PMOVSSET		ARM_SYSREG(3, 3, 9, 14, 3)
#define ARM_PMCCFILTR		ARM_SYSREG(3, 3, 14, 15, 7)

/* Add a counter's number, from 0 to 30. */
#define ARM_PMEVCNTR0		ARM_SYSREG(3, 3, 14, 8, 0)
#define ARM_PMEVTYPER0		ARM_SYSREG(3, 3, 14, 12, 0)

/* The events that PMCEID0_EL0 and PMCEID1_EL0 list: 64 from 0 on, and 64 from here on. */
#define ARM_EXTENDED_EVENTS	0x4000

#endif /* RAWPMU_ARM_PMUV3_H */
