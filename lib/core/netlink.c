// SPDX-License-Identifier: LGPL-2.1-or-later
/* Talking to the generic netlink family. */
#include <errno.h>
#include <linux/genetlink.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "failure.h"
#include "netlink.h"
#include "no-module.h"
#include "rawpmu.h"

static int unpack_field(const struct nlattr *attr, const struct netlink_field *field, char *out)
{
	if (field->type == MNL_TYPE_FLAG) {
		out[field->offset] = 1;
		return MNL_CB_OK;
	}
	if (mnl_attr_validate(attr, field->type))
		return MNL_CB_ERROR;
	if (field->type == MNL_TYPE_NUL_STRING)
		snprintf(out + field->offset, field->size, "%s", mnl_attr_get_str(attr));
	else
		memcpy(out + field->offset, mnl_attr_get_payload(attr), field->size);
	return MNL_CB_OK;
}

static int unpack_all(const void *start, size_t size, const struct netlink_field *fields, void *out)
{
	const struct netlink_field *field;
	const struct nlattr *attr;

	mnl_attr_for_each_payload(start, size) {
		for (field = fields; field->size; field++) {
			if (field->attribute == mnl_attr_get_type(attr) &&
			    unpack_field(attr, field, out) != MNL_CB_OK)
				return MNL_CB_ERROR;
		}
	}
	return MNL_CB_OK;
}

int netlink_unpack(const struct nlmsghdr *reply, const struct netlink_field *fields, void *out)
{
	return unpack_all(mnl_nlmsg_get_payload_offset(reply, GENL_HDRLEN),
			  mnl_nlmsg_get_payload_len(reply) - GENL_HDRLEN, fields, out);
}

int netlink_unpack_nest(const struct nlattr *nest, const struct netlink_field *fields, void *out)
{
	return unpack_all(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), fields, out);
}

static struct nlmsghdr *start_request(char *buffer, uint16_t family, uint8_t command,
				      uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	header->cmd = command;
	header->version = RAWPMU_FAMILY_VERSION;
	return request;
}

/* Replies overwrite the request, which starts a buffer of NETLINK_BUFFER_SIZE. */
static int exchange(struct mnl_socket *sock, struct nlmsghdr *request, mnl_cb_t on_reply,
		    void *arg)
{
	int ret = MNL_CB_OK;

	if (mnl_socket_sendto(sock, request, request->nlmsg_len) < 0)
		return -1;
	while (ret == MNL_CB_OK) {
		ssize_t size = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(sock, request,
								      NETLINK_BUFFER_SIZE));

		if (size < 0)
			return -1;
		ret = mnl_cb_run(request, size, 0, mnl_socket_get_portid(sock), on_reply, arg);
	}
	return ret;
}

/* The ids that the kernel gave the family and a group when the module was loaded. */
struct family {
	uint16_t id;
	const char *group_name;		/* the one that is wanted, or NULL */
	uint32_t group;
};

static void take_group(const struct nlattr *nest, struct family *family)
{
	const struct nlattr *attr;
	bool wanted = false;
	uint32_t id = 0;

	mnl_attr_for_each_nested(attr, nest) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_ID)
			id = mnl_attr_get_u32(attr);
		else if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_NAME)
			wanted = !strcmp(mnl_attr_get_str(attr), family->group_name);
	}
	if (wanted)
		family->group = id;
}

static int take_family(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *attr, *group;
	struct family *family = data;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			family->id = mnl_attr_get_u16(attr);
		if (mnl_attr_get_type(attr) != CTRL_ATTR_MCAST_GROUPS || !family->group_name)
			continue;
		mnl_attr_for_each_nested(group, attr)
			take_group(group, family);
	}
	return MNL_CB_OK;
}

static void close_keeping_errno(struct mnl_socket *sock)
{
	int error = errno;

	mnl_socket_close(sock);
	errno = error;
}

static struct mnl_socket *find_family(struct family *family)
{
	_Alignas(struct nlmsghdr) char buffer[NETLINK_BUFFER_SIZE] = {};
	struct mnl_socket *sock = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	struct nlmsghdr *request;

	if (!sock) {
		rawpmu_fail(errno, "cannot open a netlink socket: %m");
		return NULL;
	}
	request = start_request(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, RAWPMU_FAMILY_NAME);
	if (!mnl_socket_bind(sock, 0, MNL_SOCKET_AUTOPID) &&
	    !exchange(sock, request, take_family, family))
		return sock;

	if (errno == ENOENT)
		rawpmu_fail_no_module();
	else
		rawpmu_fail(errno, "cannot find the module over netlink: %m");
	close_keeping_errno(sock);
	return NULL;
}

int netlink_ask(uint8_t command, uint16_t flags, mnl_cb_t on_reply, void *arg)
{
	_Alignas(struct nlmsghdr) char buffer[NETLINK_BUFFER_SIZE] = {};
	struct family family = {};
	struct mnl_socket *sock = find_family(&family);
	int ret;

	if (!sock)
		return -1;
	ret = exchange(sock, start_request(buffer, family.id, command, flags), on_reply, arg);
	if (ret)
		rawpmu_fail(errno, "cannot ask the module over netlink: %m");
	close_keeping_errno(sock);
	return ret;
}

struct mnl_socket *netlink_join(const char *name, uint16_t *family_id)
{
	struct family family = { .group_name = name };
	struct mnl_socket *sock = find_family(&family);

	if (!sock)
		return NULL;
	*family_id = family.id;
	if (!mnl_socket_setsockopt(sock, NETLINK_ADD_MEMBERSHIP, &family.group,
				   sizeof(family.group)))
		return sock;

	rawpmu_fail(errno, "cannot join the module's netlink group '%s': %m", name);
	close_keeping_errno(sock);
	return NULL;
}
