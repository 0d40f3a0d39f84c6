// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>

#include "raw-netlink.h"

static uint16_t family;

void begin_message(struct message *message, uint8_t command, uint16_t flags)
{
	message->head = (struct nlmsghdr){
		.nlmsg_len = MESSAGE_HEAD, .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags,
	};
	message->genl = (struct genlmsghdr){ .cmd = command, .version = RAWPMU_FAMILY_VERSION };
}

struct nlattr *put_attribute(struct message *message, uint16_t type, const void *data, size_t size)
{
	struct nlattr *attribute = (void *)((char *)message + message->head.nlmsg_len);

	message->head.nlmsg_len += NLA_HDRLEN + NLA_ALIGN(size);
	require(message->head.nlmsg_len <= sizeof(*message), "the message is too long");
	*attribute = (struct nlattr){ NLA_HDRLEN + size, type };
	memset(attribute + 1, 0, NLA_ALIGN(size));
	if (data)
		memcpy(attribute + 1, data, size);
	return attribute;
}

void put_u32(struct message *message, uint16_t type, uint32_t value)
{
	put_attribute(message, type, &value, sizeof(value));
}

void put_u64(struct message *message, uint16_t type, uint64_t value)
{
	put_attribute(message, type, &value, sizeof(value));
}

struct nlattr *begin_nest(struct message *message, uint16_t type)
{
	return put_attribute(message, type | NLA_F_NESTED, NULL, 0);
}

void end_nest(struct message *message, struct nlattr *nest)
{
	nest->nla_len = (char *)message + message->head.nlmsg_len - (char *)nest;
}

void put_msr_op(struct message *message, uint32_t address, const uint64_t *value)
{
	struct nlattr *nest = begin_nest(message, RAWPMU_A_MSR_OP);

	put_u32(message, RAWPMU_A_MSR_OP_ADDRESS, address);
	if (value)
		put_u64(message, RAWPMU_A_MSR_OP_VALUE, *value);
	end_nest(message, nest);
}

void put_event(struct message *message, uint64_t config)
{
	struct nlattr *nest = begin_nest(message, RAWPMU_A_COUNT_EVENT);

	put_u64(message, RAWPMU_A_EVENT_CONFIG, config);
	end_nest(message, nest);
}

static void visit_attributes(const struct nlmsghdr *reply, reply_visitor *visit, void *arg)
{
	for (size_t at = MESSAGE_HEAD; at < reply->nlmsg_len;) {
		const struct nlattr *attribute = (const void *)((const char *)reply + at);

		require(attribute->nla_len >= NLA_HDRLEN &&
			at + attribute->nla_len <= reply->nlmsg_len, "a malformed reply");
		if (visit)
			visit(attribute, arg);
		at += NLA_ALIGN(attribute->nla_len);
	}
}

/* The kernel answers within send(), and goes on with a dump within recv(). */
int take_answer(int fd, reply_visitor *visit, void *arg)
{
	static uint64_t buffer[65536 / sizeof(uint64_t)];
	int replies = 0, endings = 0, error = 0;
	ssize_t size;

	while ((size = recv(fd, buffer, sizeof(buffer), MSG_DONTWAIT)) >= 0) {
		for (struct nlmsghdr *reply = (void *)buffer; NLMSG_OK(reply, size);
		     reply = NLMSG_NEXT(reply, size)) {
			require(!endings, "a message follows the end of the answer");
			if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE) {
				error = -*(int *)NLMSG_DATA(reply);
				endings++;
			} else {
				visit_attributes(reply, visit, arg);
				replies++;
			}
		}
	}
	if (errno != EAGAIN)
		return -1;
	require(endings, "the message has no answer");
	require(!error || !replies, "a reply came with the error %d", error);
	errno = error;
	return error ? -1 : replies;
}

void address_message(struct message *message)
{
	message->head.nlmsg_type = family;
}

int ask_netlink(int fd, struct message *message, reply_visitor *visit, void *arg)
{
	address_message(message);
	must(send(fd, message, message->head.nlmsg_len, 0));
	return take_answer(fd, visit, arg);
}

static void note_family(const struct nlattr *attribute, void *unused)
{
	if (attribute->nla_type == CTRL_ATTR_FAMILY_ID)
		family = *(const uint16_t *)(attribute + 1);
}

int open_netlink(void)
{
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);
	struct message message;

	must(fd);
	if (family)
		return fd;
	begin_message(&message, CTRL_CMD_GETFAMILY, 0);
	put_attribute(&message, CTRL_ATTR_FAMILY_NAME, RAWPMU_FAMILY_NAME,
		      sizeof(RAWPMU_FAMILY_NAME));
	message.head.nlmsg_type = GENL_ID_CTRL;
	must(send(fd, &message, message.head.nlmsg_len, 0));
	must(take_answer(fd, note_family, NULL));
	return fd;
}
