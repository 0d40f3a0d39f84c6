/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses. Each function takes an argument that was read, of any size and content. */
#ifndef SOCKADDR_H
#define SOCKADDR_H

#include "rawpmu-args.h"

/* The kernel takes no longer address, and we show no more. */
#define SOCKADDR_MOST_BYTES	128

struct sockaddr_parts {
	/* Such as "inet", "inet6" or "unix"; a number if it has no name; empty if it is missing. */
	char family[16];
	/*
	 * An IP address, a path, "@" and an abstract name, a vsock's CID or a netlink
	 * socket's id. Empty if there is none. A NUL within a name becomes the text \x00,
	 * and nothing else is escaped yet.
	 */
	char addr[4 * SOCKADDR_MOST_BYTES];
	int64_t port;		/* -1 if there is none */
	uint32_t scope_id;	/* inet6 */
	uint32_t groups;	/* netlink */
	bool is_abstract;
	bool is_known;		/* if not, the bytes after the family mean nothing to us */
};

void split_sockaddr(struct sockaddr_parts *parts, const struct rawpmu_arg *arg);

/* Room for each of these. They escape for a terminal, and return the end, with no NUL. */
#define SOCKADDR_TEXT_SIZE	1024

/* As strace writes it: {sa_family=AF_UNIX, sun_path="/run/x"} */
char *put_sockaddr(char *text, const struct rawpmu_arg *arg);

/* As people write it: 127.0.0.1:80, [::1]:80, /run/x, @name, netlink:0, or only the family. */
char *put_short_sockaddr(char *text, const struct rawpmu_arg *arg);

#endif /* SOCKADDR_H */
