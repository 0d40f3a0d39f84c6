// SPDX-License-Identifier: LGPL-2.1-or-later
/* Listening to the netlink group "monitor". */
#include <errno.h>
#include <linux/genetlink.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "failure.h"
#include "netlink.h"
#include "rawpmu-msr.h"

/* A batch on every CPU of a large machine makes thousands of notices at once. */
#define BACKLOG_BYTES		(8 << 20)

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE	0xeffffffcU

struct monitor {
	struct rawpmu_monitor public;
	struct mnl_socket *sock;
	uint16_t family;
	bool knows_pids;
	bool unloaded;
	struct rawpmu_notice notice;
};

#define NOTICE_FIELD(name, type, member) \
	NETLINK_FIELD(RAWPMU_A_NOTICE_##name, MNL_TYPE_##type, struct rawpmu_notice, member)

static const struct netlink_field notice_fields[] = {
	NOTICE_FIELD(KIND, U32, kind),
	NOTICE_FIELD(LOST, U32, lost),
	NOTICE_FIELD(TIME_NS, U64, time_ns),
	NOTICE_FIELD(CONTEXT, U64, context),
	NOTICE_FIELD(PID, U32, pid),
	NOTICE_FIELD(COMM, NUL_STRING, comm),
	NOTICE_FIELD(CPU, U32, cpu),
	NOTICE_FIELD(ADDRESS, FLAG, has_register),
	NOTICE_FIELD(ADDRESS, U32, address),
	NOTICE_FIELD(BEFORE, U64, before),
	NOTICE_FIELD(AFTER, U64, after),
	{}
};

static bool in_initial_pid_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/pid", &status) && status.st_ino == INITIAL_PID_NAMESPACE;
}

/* Enlarges the buffer, and asks to hear of an unload. Notices come even if either fails. */
static void tune_socket(struct mnl_socket *sock)
{
	int fd = mnl_socket_get_fd(sock), size = BACKLOG_BYTES;
	int family_changes = GENL_ID_CTRL;	/* nlctrl's group has the id of nlctrl itself */

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
	mnl_socket_setsockopt(sock, NETLINK_ADD_MEMBERSHIP, &family_changes, sizeof(family_changes));
}

struct rawpmu_monitor *rawpmu_monitor_open(void)
{
	struct monitor *monitor = calloc(1, sizeof(*monitor));

	if (!monitor) {
		rawpmu_fail(ENOMEM, "%m");
		return NULL;
	}
	monitor->sock = netlink_join(RAWPMU_MCGRP_MONITOR, &monitor->family);
	if (!monitor->sock) {
		if (errno == EPERM)
			rawpmu_fail(EPERM, "monitoring needs CAP_SYS_ADMIN: run as root");
		free(monitor);
		return NULL;
	}
	tune_socket(monitor->sock);
	monitor->public.fd = mnl_socket_get_fd(monitor->sock);
	monitor->knows_pids = in_initial_pid_namespace();
	return &monitor->public;
}

void rawpmu_monitor_close(struct rawpmu_monitor *handle)
{
	struct monitor *monitor = (struct monitor *)handle;

	if (monitor)
		mnl_socket_close(monitor->sock);
	free(monitor);
}

static bool is_command(const struct nlmsghdr *message, uint16_t family, uint8_t command)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(message);

	return message->nlmsg_type == family && header->cmd == command;
}

static bool is_unload(const struct monitor *monitor, const struct nlmsghdr *message)
{
	static const struct netlink_field fields[] = {
		{ CTRL_ATTR_FAMILY_ID, MNL_TYPE_U16, 0, sizeof(uint16_t) },
		{}
	};
	uint16_t family = 0;

	return is_command(message, GENL_ID_CTRL, CTRL_CMD_DELFAMILY) &&
	       netlink_unpack(message, fields, &family) == MNL_CB_OK && family == monitor->family;
}

static bool take_notice(struct monitor *monitor, const struct nlmsghdr *message)
{
	monitor->notice = (struct rawpmu_notice){ .cpu = -1 };
	if (!is_command(message, monitor->family, RAWPMU_CMD_NOTICE) ||
	    netlink_unpack(message, notice_fields, &monitor->notice) != MNL_CB_OK)
		return false;
	if (!monitor->knows_pids)
		monitor->notice.pid = 0;
	return true;
}

int rawpmu_monitor_read(struct rawpmu_monitor *handle, const struct rawpmu_notice **notice)
{
	_Alignas(struct nlmsghdr) char buffer[NETLINK_BUFFER_SIZE];
	const struct nlmsghdr *message = (const struct nlmsghdr *)buffer;
	struct monitor *monitor = (struct monitor *)handle;

	/* A multicast is one message to a datagram, and only the kernel has port 0. */
	while (!monitor->unloaded) {
		struct sockaddr_nl sender = {};
		socklen_t sender_size = sizeof(sender);
		ssize_t size = recvfrom(handle->fd, buffer, sizeof(buffer), MSG_DONTWAIT,
					(struct sockaddr *)&sender, &sender_size);

		if (size < 0)
			return rawpmu_fail(errno, "cannot read a notice: %m");
		if (sender.nl_pid || !mnl_nlmsg_ok(message, (int)size))
			continue;
		if (take_notice(monitor, message)) {
			*notice = &monitor->notice;
			return 1;
		}
		monitor->unloaded = is_unload(monitor, message);
	}
	return 0;
}
