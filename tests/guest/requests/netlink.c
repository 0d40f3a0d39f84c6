// SPDX-License-Identifier: GPL-2.0
/*
 * Netlink requests that the specification forbids get an error, and so may $MESSAGES
 * that $SEED makes up. An error comes alone and changes nothing.
 */
#include <sys/mman.h>
#include <sys/socket.h>

#include "stress/ioctl-requests.h"
#include "stress/raw-netlink.h"
#include "stress/seeded.h"
#include "untouched.h"

#define I386_SENDTO		369
#define MESSAGES_PER_SOCKET	20
#define MOST_ATTRIBUTES		32

static struct message *message;
static int fd;

static void put_flag(uint16_t type)
{
	put_attribute(message, type, NULL, 0);
}

static void fill_batch(void)
{
	struct nlattr *nest;

	put_u32(message, RAWPMU_A_MSR_CPU, 0);
	put_u32(message, RAWPMU_A_MSR_CPU, 1);
	put_msr_op(message, selector_msr(2), NULL);
	nest = begin_nest(message, RAWPMU_A_MSR_OP);
	put_u32(message, RAWPMU_A_MSR_OP_ADDRESS, selector_msr(3));
	put_u64(message, RAWPMU_A_MSR_OP_VALUE, COUNT_INSTRUCTIONS);
	put_u64(message, RAWPMU_A_MSR_OP_PRESERVE, 0xff00);
	end_nest(message, nest);
}

static void fill_keep(void)
{
	put_flag(RAWPMU_A_MSR_KEEP);
}

static void fill_kept_batch(void)
{
	fill_batch();
	fill_keep();
}

static void fill_cpu(void)
{
	put_u32(message, RAWPMU_A_COUNT_CPU, 1);
}

static void fill_count(void)
{
	struct nlattr *nest;

	fill_cpu();
	nest = begin_nest(message, RAWPMU_A_COUNT_EVENT);
	put_u64(message, RAWPMU_A_EVENT_CONFIG, 0xc0);
	put_u64(message, RAWPMU_A_EVENT_CONFIG1, 0);
	put_u32(message, RAWPMU_A_EVENT_GENERAL, 3);
	put_u32(message, RAWPMU_A_EVENT_FIXED, 0);
	put_u32(message, RAWPMU_A_EVENT_CORE_TYPE, 0);
	put_attribute(message, RAWPMU_A_EVENT_SECOND_CODE, NULL, sizeof(uint16_t));
	put_flag(RAWPMU_A_EVENT_EXCLUDE_KERNEL);
	end_nest(message, nest);
}

/* In this order, each works. */
static const struct example {
	uint8_t command;
	uint16_t flags;
	void (*fill)(void);
} examples[] = {
	{ RAWPMU_CMD_CAPS_GET },
	{ RAWPMU_CMD_CONTEXT_GET, NLM_F_DUMP },
	{ RAWPMU_CMD_CORE_GET, NLM_F_DUMP },
	{ RAWPMU_CMD_MSR_BATCH, 0, fill_kept_batch },
	{ RAWPMU_CMD_HELD_GET, NLM_F_DUMP },
	{ RAWPMU_CMD_MSR_RESTORE, 0, fill_keep },
	{ RAWPMU_CMD_MSR_BATCH, 0, fill_batch },
	{ RAWPMU_CMD_MSR_RESTORE },
	{ RAWPMU_CMD_COUNT_START, 0, fill_count },
	{ RAWPMU_CMD_COUNT_GET, 0, fill_cpu },
	{ RAWPMU_CMD_COUNT_END },
};

/* The message's attributes, the nested ones too. */
static struct nlattr *attributes[MOST_ATTRIBUTES];
static size_t nr_attributes;

static char *end_of_message(void)
{
	return (char *)message + message->head.nlmsg_len;
}

static void build(const struct example *example)
{
	begin_message(message, example->command, example->flags);
	if (example->fill)
		example->fill();
	nr_attributes = 0;
	for (char *at = (char *)message->attributes; at < end_of_message();) {
		struct nlattr *attribute = (void *)at;

		attributes[nr_attributes++] = attribute;
		at += attribute->nla_type & NLA_F_NESTED ? NLA_HDRLEN :
							   NLA_ALIGN(attribute->nla_len);
	}
}

/* Returns 0 or an errno. Whatever else is wrong, it is one message, and to our family. */
static int send_message(void)
{
	address_message(message);
	if (one_in(2))
		must(syscall_32(I386_SENDTO, fd, (uintptr_t)message, message->head.nlmsg_len, 0));
	else
		must(send(fd, message, message->head.nlmsg_len, 0));
	return take_answer(fd, NULL, NULL) < 0 ? errno : 0;
}

static void expect_error(const struct example *example, const char *what, size_t where)
{
	int error = send_message();

	require(error == EINVAL || error == ERANGE || error == EOPNOTSUPP,
		"command %u with %s (%zu): %s", example->command, what, where, strerror(error));
	build(example);
}

/* Adds zeros to an attribute's value, and keeps all around it in order. */
static void lengthen(struct nlattr *attribute, size_t bytes)
{
	char *end = (char *)attribute + NLA_ALIGN(attribute->nla_len);

	memmove(end + bytes, end, end_of_message() - end);
	memset(end, 0, bytes);
	message->head.nlmsg_len += bytes;
	for (size_t i = 0; i < nr_attributes && attributes[i] <= attribute; i++) {
		if ((char *)attributes[i] + attributes[i]->nla_len > (char *)attribute)
			attributes[i]->nla_len += bytes;
	}
}

static void spoil_attribute(const struct example *example, size_t i)
{
	struct nlattr *attribute = attributes[i];

	attribute->nla_type ^= NLA_F_NESTED;
	expect_error(example, "the wrong nesting", i);
	attribute->nla_type &= NLA_F_NESTED;
	expect_error(example, "type 0", i);
	attribute->nla_type += 0x20 + any_below(0x3f00);
	expect_error(example, "an unknown type", i);
	attribute->nla_len = any_below(NLA_HDRLEN);
	expect_error(example, "a length below its header's", i);
	attribute->nla_len = UINT16_MAX - any_below(0x8000);
	expect_error(example, "a length past the end", i);
	lengthen(attribute, 4 + 4 * any_below(2));
	expect_error(example, "a long value", i);
	attribute->nla_len--;
	expect_error(example, "a short value", i);
}

static void spoil_message(const struct example *example)
{
	message->head.nlmsg_flags ^= NLM_F_DUMP;
	expect_error(example, "the wrong one of do and dump", 0);
	message->head.nlmsg_flags |= NLM_F_CREATE;
	expect_error(example, "an unknown flag", 0);
	message->genl.reserved = 1 << any_below(16);
	expect_error(example, "padding", 0);
	message->head.nlmsg_len = NLMSG_HDRLEN + any_below(GENL_HDRLEN);
	expect_error(example, "half a header", 0);
	put_u32(message, 0x20, 0);
	expect_error(example, "one more attribute", 0);
	message->head.nlmsg_len += 1 + any_below(NLA_HDRLEN - 1);
	expect_error(example, "bytes after the end", 0);
	for (size_t i = 0; i < nr_attributes; i++)
		spoil_attribute(example, i);
}

/* Each list has a stated limit. */
static void overfill_lists(void)
{
	begin_message(message, RAWPMU_CMD_MSR_BATCH, 0);
	put_u32(message, RAWPMU_A_MSR_CPU, 0);
	for (int i = 0; i <= RAWPMU_MSR_MAX_OPS; i++)
		put_msr_op(message, selector_msr(2), NULL);
	assert_int_equal(send_message(), EINVAL);

	begin_message(message, RAWPMU_CMD_COUNT_START, 0);
	for (int i = 0; i <= RAWPMU_MAX_COUNTS; i++)
		put_event(message, 0xc0);
	assert_int_equal(send_message(), EINVAL);
}

static void forbidden_messages(void)
{
	static const uint8_t unknown[] = { 0, RAWPMU_CMD_NOTICE, RAWPMU_CMD_MAX + 1, UINT8_MAX };

	fd = open_netlink();
	for (const struct example *example = examples; example < examples + ARRAY_SIZE(examples);
	     example++) {
		struct module_state before = read_module_state();
		const char *change;
		int error;

		build(example);
		spoil_message(example);
		change = module_change(&before);
		require(!change, "a refused command %u changed %s", example->command, change);
		error = send_message();
		require(!error, "the example of command %u: %s", example->command, strerror(error));
	}
	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++) {
		begin_message(message, unknown[i], 0);
		assert_int_equal(send_message(), EOPNOTSUPP);
	}
	overfill_lists();
	close(fd);
}

static void change_attribute(struct nlattr *attribute)
{
	uint64_t value = any_awkward_number();
	size_t size = attribute->nla_len - NLA_HDRLEN;

	if (one_in(4))
		attribute->nla_type = (attribute->nla_type & NLA_F_NESTED) | any_below(12);
	else if (one_in(3) || !size || attribute->nla_type & NLA_F_NESTED)
		put_attribute(message, attribute->nla_type, attribute + 1, size);
	else if (one_in(2))
		memcpy(attribute + 1, &value, size);
	else
		((uint8_t *)(attribute + 1))[any_below(size)] ^= 1 << any_below(8);
}

static void make_up_message(void)
{
	const struct example *example = &any_of(examples);
	size_t size;

	/* Those with the most to get wrong come more often. */
	build(example->fill ? example : &any_of(examples));
	for (uint64_t changes = any_below(3); nr_attributes && changes; changes--)
		change_attribute(attributes[any_below(nr_attributes)]);
	if (one_in(8))
		put_flag(any_below(6));
	size = message->head.nlmsg_len - NLMSG_HDRLEN;
	if (one_in(8))
		((uint8_t *)&message->genl)[any_below(size)] = any_awkward_number();
	if (one_in(12))
		message->head.nlmsg_len -= any_below(size);
	if (one_in(12))
		message->head.nlmsg_flags |= 1 << any_below(16);
}

static void made_up_messages(void)
{
	unsigned long count = number_from("MESSAGES", 100), nr_refused = 0;
	struct module_state state;

	for (unsigned long i = 0; i < count; i++) {
		bool is_limited = one_in(6);
		const char *change;
		int error;

		if (i % MESSAGES_PER_SOCKET == 0) {
			alarm(PATIENCE_SECONDS);
			if (i)
				close(fd);
			fd = open_netlink();
			state = read_module_state();
		}
		make_up_message();
		if (is_limited)
			set_effective_caps(any_bits());
		error = send_message();
		if (is_limited)
			set_effective_caps(UINT64_MAX);

		change = error ? module_change(&state) : NULL;
		require(!change, "message %lu: %s, but it changed %s", i, strerror(error), change);
		if (!error)
			state = read_module_state();
		nr_refused += !!error;
	}
	build(&(struct example){ RAWPMU_CMD_MSR_RESTORE, 0, fill_keep });
	assert_int_equal(send_message(), 0);
	close(fd);
	print_message("%lu of %lu made-up messages were refused\n", nr_refused, count);
	assert_in_range(nr_refused, count / 8, count - count / 8);
}

static void all_messages(void)
{
	struct anchor anchor = drop_anchor();
	struct machine_state before;

	message = mmap(NULL, sizeof(*message), PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	assert_ptr_not_equal(message, MAP_FAILED);
	read_machine_state(&before);
	forbidden_messages();
	made_up_messages();
	expect_machine_state(&before);
	raise_anchor(anchor);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(all_messages) };

	return run_cases(cases, argc, argv);
}
