/* SPDX-License-Identifier: GPL-2.0 */
/* Messages to the module's netlink family, built by hand so that they can be wrong. */
#ifndef SUPPORT_RAW_NETLINK_H
#define SUPPORT_RAW_NETLINK_H

#include <linux/genetlink.h>
#include <linux/rawpmu_netlink.h>

#include "harness.h"

#define MESSAGE_ROOM	16384
#define MESSAGE_HEAD	(NLMSG_HDRLEN + GENL_HDRLEN)

struct message {
	struct nlmsghdr head;
	struct genlmsghdr genl;
	uint8_t attributes[MESSAGE_ROOM];
};

void begin_message(struct message *message, uint8_t command, uint16_t flags);
struct nlattr *put_attribute(struct message *message, uint16_t type, const void *data, size_t size);
void put_u32(struct message *message, uint16_t type, uint32_t value);
void put_u64(struct message *message, uint16_t type, uint64_t value);
struct nlattr *begin_nest(struct message *message, uint16_t type);
void end_nest(struct message *message, struct nlattr *nest);

/* Valid parts of requests. With @value NULL, the access is a read. */
void put_msr_op(struct message *message, uint32_t address, const uint64_t *value);
void put_event(struct message *message, uint64_t config);

int open_netlink(void);

typedef void reply_visitor(const struct nlattr *attribute, void *arg);

/* Addresses the message to the family. The caller sends head.nlmsg_len bytes. */
void address_message(struct message *message);

/*
 * Takes all that the message just sent was answered with, and returns the number of
 * replies, or -1 with errno set. A failure must come alone. @visit may be NULL.
 */
int take_answer(int fd, reply_visitor *visit, void *arg);

/* Addresses the message, sends it and takes the answer. */
int ask_netlink(int fd, struct message *message, reply_visitor *visit, void *arg);

#endif
