// SPDX-License-Identifier: LGPL-2.1-or-later
/* Talking to the generic netlink family. */
#include <errno.h>
#include <linux/genetlink.h>
#include <stdio.h>
#include <string.h>

#include "failure.h"
#include "netlink.h"
#include "rawpmu.h"

#define BUFFER_SIZE	8192

static int unpack_field(const struct nlattr *attr, const struct netlink_field *field, char *out)
{
	if (mnl_attr_validate(attr, field->type))
		return MNL_CB_ERROR;
	if (field->type == MNL_TYPE_NUL_STRING)
		snprintf(out + field->offset, field->size, "%s", mnl_attr_get_str(attr));
	else
		memcpy(out + field->offset, mnl_attr_get_payload(attr), field->size);
	return MNL_CB_OK;
}

int netlink_unpack(const struct nlmsghdr *reply, const struct netlink_field *fields, void *out)
{
	const struct netlink_field *field;
	const struct nlattr *attr;

	mnl_attr_for_each(attr, reply, GENL_HDRLEN) {
		for (field = fields; field->size; field++) {
			if (field->attribute == mnl_attr_get_type(attr) &&
			    unpack_field(attr, field, out) != MNL_CB_OK)
				return MNL_CB_ERROR;
		}
	}
	return MNL_CB_OK;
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

/* Replies overwrite the request, which starts a buffer of BUFFER_SIZE. */
static int exchange(struct mnl_socket *sock, struct nlmsghdr *request, mnl_cb_t on_reply,
		    void *arg)
{
	int ret = MNL_CB_OK;

	if (mnl_socket_sendto(sock, request, request->nlmsg_len) < 0)
		return -1;
	while (ret == MNL_CB_OK) {
		ssize_t size = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(sock, request, BUFFER_SIZE));

		if (size < 0)
			return -1;
		ret = mnl_cb_run(request, size, 0, mnl_socket_get_portid(sock), on_reply, arg);
	}
	return ret;
}

static int take_family_id(const struct nlmsghdr *reply, void *id)
{
	static const struct netlink_field fields[] = {
		{ CTRL_ATTR_FAMILY_ID, MNL_TYPE_U16, 0, sizeof(uint16_t) },
		{}
	};

	return netlink_unpack(reply, fields, id);
}

int netlink_ask(uint8_t command, uint16_t flags, mnl_cb_t on_reply, void *arg)
{
	struct mnl_socket *sock = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	_Alignas(struct nlmsghdr) char buffer[BUFFER_SIZE] = {};
	struct nlmsghdr *request;
	uint16_t family = 0;
	int ret;

	if (!sock)
		return rawpmu_fail(errno, "cannot open a netlink socket: %m");

	request = start_request(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, RAWPMU_FAMILY_NAME);
	ret = mnl_socket_bind(sock, 0, MNL_SOCKET_AUTOPID);
	if (!ret)
		ret = exchange(sock, request, take_family_id, &family);
	if (!ret)
		ret = exchange(sock, start_request(buffer, family, command, flags), on_reply, arg);

	if (ret && errno == ENOENT && !family)
		rawpmu_fail_no_module();
	else if (ret)
		rawpmu_fail(errno, "cannot ask the module over netlink: %m");
	mnl_socket_close(sock);
	return ret;
}
