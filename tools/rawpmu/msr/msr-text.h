/* SPDX-License-Identifier: GPL-2.0 */
/* Registers and their values, from the command line and to the output. */
#ifndef MSR_TEXT_H
#define MSR_TEXT_H

#include <jansson.h>
#include <stdbool.h>

#include "rawpmu-msr.h"

/* Some bits of a register. */
struct msr_bits {
	uint32_t address;
	unsigned int high;
	unsigned int low;
	bool narrowed;		/* to a field, rather than all 64 by default */
};

/* A name or a number, and perhaps .FIELD. A mistake is a usage error. */
struct msr_bits parse_register(const char *text);

/* Narrows to HIGH:LOW. */
void parse_bitfield(const char *text, struct msr_bits *bits);

/* A write of those bits, which preserves the rest. The value is a number, or "ones". */
struct rawpmu_msr_op parse_write(struct msr_bits bits, const char *value);

/* Such as "IA32_PMC0 (0xc1)", or just the number. Valid until the next call. */
const char *register_label(uint32_t address);

/* Adds "address" and, if there is one, "name". */
void json_set_register(json_t *object, uint32_t address);

/* rdmsr's choices. */
struct number_format {
	char radix;		/* the letter of its option: one of xXduor */
	bool c_constant;
	bool zero_pad;
	bool sign_and_magnitude;	/* for 'd', in place of two's complement */
};

/* Each shows some bits of a register's whole value. */
void print_msr_number(struct msr_bits bits, uint64_t value, struct number_format format);
void print_msr_fields(struct msr_bits bits, uint32_t cpu, uint64_t value);
void print_msr_json(struct msr_bits bits, uint32_t cpu, uint64_t value);

/* Lists the registers with this text in their names, and their fields. Dies if there is none. */
void print_msr_names(const char *pattern);

#endif /* MSR_TEXT_H */
