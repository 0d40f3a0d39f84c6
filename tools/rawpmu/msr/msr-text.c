// SPDX-License-Identifier: GPL-2.0
/* Parses and prints registers and their values. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "common/options.h"
#include "msr/msr-text.h"
#include "number.h"

static uint64_t ones(unsigned int high, unsigned int low)
{
	return UINT64_MAX >> (63 - high + low);
}

static uint64_t extract(uint64_t value, unsigned int high, unsigned int low)
{
	return value >> low & ones(high, low);
}

static bool lacks_0x(const char *text)
{
	return !text[strspn(text, "0123456789abcdefABCDEF")] && text[strspn(text, "0123456789")];
}

static uint64_t parse_constant(const char *what, const char *text, uint64_t max)
{
	uint64_t value = UINT64_MAX;
	int error = number_parse(text, NUMBER_DECIMAL_OR_HEX, &value, NULL);

	if (lacks_0x(text))
		usage_error("%s '%s' is not a decimal number: write 0x%s for hexadecimal", what,
			    text, text);
	if (error == -EINVAL)
		usage_error("%s '%s' is not a decimal number, or 0x and a hexadecimal one", what,
			    text);
	/* wrmsr would take it for octal, and rdmsr -0 prints hexadecimal so. */
	if (!number_has_0x(text) && text[0] == '0' && value > 7)
		usage_error("%s '%s' is ambiguous: drop the leading zeros, or write 0x before it",
			    what, text);
	if (error || value > max)
		usage_error("%s '%s' is more than %#" PRIx64, what, text, max);
	return value;
}

static void narrow_to_field(struct msr_bits *bits, const char *name)
{
	const struct rawpmu_msr_field *field = rawpmu_msr_fields(bits->address);

	while (field->name && strcasecmp(field->name, name) != 0)
		field++;
	if (!field->name)
		usage_error("%s has no field '%s': 'rawpmu msr list' shows the fields",
			    register_label(bits->address), name);
	*bits = (struct msr_bits){ bits->address, field->high, field->low, true };
}

struct msr_bits parse_register(const char *text)
{
	char *copy = allocated(strdup(text)), *field = copy;
	const char *name = strsep(&field, ".");
	struct msr_bits bits = { .high = 63 };

	if (isdigit((unsigned char)name[0]) || lacks_0x(name))
		bits.address = (uint32_t)parse_constant("the register", name, UINT32_MAX);
	else if (rawpmu_msr_address(name, &bits.address))
		usage_error("%s: 'rawpmu msr list' shows the names", rawpmu_error());
	if (field)
		narrow_to_field(&bits, field);
	free(copy);
	return bits;
}

void parse_bitfield(const char *text, struct msr_bits *bits)
{
	char *copy = allocated(strdup(text)), *low = copy;
	const char *high = strsep(&low, ":");

	if (!low)
		usage_error("-f takes HIGH:LOW, such as 7:0, not '%s'", text);
	if (bits->narrowed)
		usage_error("give -f or a field's name, not both");
	bits->high = parse_number("the high bit of -f", high, 0, 63);
	bits->low = parse_number("the low bit of -f", low, 0, bits->high);
	bits->narrowed = true;
	free(copy);
}

struct rawpmu_msr_op parse_write(struct msr_bits bits, const char *value)
{
	uint64_t max = ones(bits.high, bits.low);
	bool known = !strcasecmp(value, "ones");

	return (struct rawpmu_msr_op){
		.address = bits.address,
		.flags = RAWPMU_MSR_OP_WRITE | (known ? RAWPMU_MSR_OP_KNOWN_BITS : 0),
		.value = (known ? max : parse_constant("the value", value, max)) << bits.low,
		.preserve = ~(max << bits.low),
	};
}

const char *register_label(uint32_t address)
{
	static char label[RAWPMU_MSR_NAME_SIZE + sizeof(" (0xffffffff)")];
	char name[RAWPMU_MSR_NAME_SIZE];

	if (rawpmu_msr_name(address, name))
		snprintf(label, sizeof(label), "%s (0x%x)", name, address);
	else
		snprintf(label, sizeof(label), "MSR 0x%x", address);
	return label;
}

void json_set_register(json_t *object, uint32_t address)
{
	char name[RAWPMU_MSR_NAME_SIZE];

	json_object_set_new(object, "address", json_hex(address));
	if (rawpmu_msr_name(address, name))
		json_object_set_new(object, "name", json_string(name));
}

static int decimal_digits(uint64_t value)
{
	return snprintf(NULL, 0, "%" PRIu64, value);
}

static void print_bytes(uint64_t value, bool c_constant)
{
	for (int shift = 0; shift < 64; shift += 8) {
		if (c_constant)
			printf("%c0x%02x", shift ? ',' : '{', (uint8_t)(value >> shift));
		else
			putchar((uint8_t)(value >> shift));
	}
	if (c_constant)
		puts("}");
}

void print_msr_number(struct msr_bits bits, uint64_t value, struct number_format format)
{
	int width = (int)(bits.high - bits.low + 1), pad = format.zero_pad;
	uint64_t max = ones(bits.high, bits.low), sign = max / 2 + 1;
	bool c = format.c_constant;

	value = extract(value, bits.high, bits.low);
	switch (format.radix) {
	case 'X':
		printf("%s%0*" PRIX64 "\n", c ? "0x" : "", pad * (width + 3) / 4, value);
		break;
	case 'd':
		/* In C, a leading zero would make it octal. */
		printf("%0*" PRId64 "\n", c ? 0 : pad * (decimal_digits(sign) + 1),
		       format.sign_and_magnitude && value & sign ? -(int64_t)(value ^ sign) :
								   (int64_t)((value ^ sign) - sign));
		break;
	case 'u':
		printf("%0*" PRIu64 "%s\n", c ? 0 : pad * decimal_digits(max), value, c ? "U" : "");
		break;
	case 'o':
		printf("%s%0*" PRIo64 "\n", c ? "0" : "", pad * (width + 2) / 3, value);
		break;
	case 'r':
		print_bytes(value, c);
		break;
	default:
		printf("%s%0*" PRIx64 "\n", c ? "0x" : "", pad * (width + 3) / 4, value);
	}
}

static void print_field(const char *name, unsigned int high, unsigned int low, uint64_t value)
{
	if (high == low)
		printf("  %5u  %-22s %" PRIu64 "\n", low, name, extract(value, high, low));
	else
		printf("  %*u:%u  %-22s 0x%" PRIx64 "\n", 4 - decimal_digits(low), high, low, name,
		       extract(value, high, low));
}

void print_msr_fields(struct msr_bits bits, uint32_t cpu, uint64_t value)
{
	const struct rawpmu_msr_field *field = rawpmu_msr_fields(bits.address);
	uint64_t unnamed = field->name ? value : 0;

	printf("CPU %u  %s = 0x%" PRIx64 "\n", cpu, register_label(bits.address), value);
	for (; field->name; field++) {
		print_field(field->name, field->high, field->low, value);
		unnamed &= ~(ones(field->high, field->low) << field->low);
	}
	if (unnamed)
		printf("  %5s  %-22s 0x%" PRIx64 "\n", "", "other bits", unnamed);
}

void print_msr_json(struct msr_bits bits, uint32_t cpu, uint64_t value)
{
	const struct rawpmu_msr_field *field = rawpmu_msr_fields(bits.address);
	json_t *object = allocated(json_pack("{s:i}", "cpu", cpu));
	json_t *fields = allocated(json_object());

	json_set_register(object, bits.address);
	json_object_set_new(object, "value", json_hex(extract(value, bits.high, bits.low)));
	if (bits.narrowed)
		json_object_set_new(object, "bits", json_sprintf("%u:%u", bits.high, bits.low));
	for (; field->name && !bits.narrowed; field++)
		json_object_set_new(fields, field->name,
				    json_hex(extract(value, field->high, field->low)));
	json_object_set_new(object, "fields", fields);
	print_json_line(stdout, object);
}

void print_msr_names(const char *pattern)
{
	char name[RAWPMU_MSR_NAME_SIZE];
	uint32_t address = 0;
	bool found = false;

	while ((address = rawpmu_msr_next_named(address))) {
		const struct rawpmu_msr_field *field = rawpmu_msr_fields(address);

		if (!strcasestr(rawpmu_msr_name(address, name), pattern))
			continue;
		found = true;
		printf("0x%-8x  %-*s", address, field->name ? 30 : 0, name);
		for (; field->name; field++)
			printf(" %s", field->name);
		putchar('\n');
	}
	if (!found)
		die("no register's name has '%s' in it", pattern);
}
