/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Requests to the module's generic netlink family, and unpacking its replies. */
#ifndef RAWPMU_LIB_NETLINK_H
#define RAWPMU_LIB_NETLINK_H

#include <libmnl/libmnl.h>
#include <stdint.h>

#define NETLINK_BUFFER_SIZE	8192

/*
 * Where a reply's attribute goes: a number of that size, a string, or for
 * MNL_TYPE_FLAG a byte that becomes 1 if the attribute is there.
 */
struct netlink_field {
	uint16_t attribute;
	enum mnl_attr_data_type type;
	size_t offset;
	size_t size;
};

#define NETLINK_FIELD(attribute, type, owner, member) \
	{ attribute, type, offsetof(owner, member), sizeof(((owner *)0)->member) }

/* Copies the attributes listed in fields, which an empty entry ends. */
int netlink_unpack(const struct nlmsghdr *reply, const struct netlink_field *fields, void *out);

/* The same for the attributes inside a nest. */
int netlink_unpack_nest(const struct nlattr *nest, const struct netlink_field *fields, void *out);

/* Sends the module a command with no attributes, and passes on each reply. */
int netlink_ask(uint8_t command, uint16_t flags, mnl_cb_t on_reply, void *arg);

/* Returns a socket that has joined the module's multicast group @name, or NULL. */
struct mnl_socket *netlink_join(const char *name, uint16_t *family);

#endif
