// SPDX-License-Identifier: GPL-2.0
/* Mailboxes, other commands and lock bits. No vendor gives these addresses another meaning. */
#include <linux/bits.h>

#include "one_way.h"

static u64 lock_bits(u32 address)
{
	switch (address) {
	case 0x3a:		/* FEATURE_CONTROL */
	case 0x4e:		/* PPIN_CTL */
	case 0x770:		/* PM_ENABLE: HWP stays on */
	case 0xc0010015:	/* HWCR: SmmLock */
	case 0xc00102b1:	/* CPPC_ENABLE: it stays on too */
	case 0xc00102f0:	/* AMD's PPIN_CTL */
		return BIT_ULL(0);
	case 0xc0010114:	/* VM_CR */
		return BIT_ULL(3);
	case 0x123:		/* MCU_OPT_CTRL: the mitigation of GDS */
		return BIT_ULL(5);
	case 0xe2:		/* PKG_CST_CONFIG_CONTROL */
		return BIT_ULL(15);
	case 0x1a0:		/* MISC_ENABLE: SpeedStep's lock */
		return BIT_ULL(20);
	case 0x601:		/* VR_CURRENT_CONFIG */
	case 0x618:		/* the power limits of DRAM, the cores and graphics */
	case 0x638:
	case 0x640:
	case 0x64b:		/* CONFIG_TDP_CONTROL */
	case 0x64c:		/* TURBO_ACTIVATION_RATIO */
		return BIT_ULL(31);
	case 0x610:		/* the power limits of the package and the platform */
	case 0x65c:
		return BIT_ULL(63);
	default:
		return 0;
	}
}

void rawpmu_describe_one_way(struct rawpmu_register *reg)
{
	switch (reg->canonical) {
	case 0x49:		/* PRED_CMD */
	case 0x10b:		/* FLUSH_CMD */
		reg->write_only = true;
		fallthrough;
	case 0xb0 ... 0xb1:	/* the OS mailbox and its data: Speed Select */
	case 0x150:		/* the overclocking mailbox: voltage offsets */
	case 0x607 ... 0x608:	/* the BIOS mailbox and its data */
	case 0x830:		/* the x2APIC's interrupt command */
		reg->is_command = true;
		break;
	default:
		reg->locks = lock_bits(reg->canonical);
	}
}
