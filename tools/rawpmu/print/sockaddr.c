// SPDX-License-Identifier: GPL-2.0
/* Writes socket addresses as text. */
#include <netinet/in.h>
#include <sys/param.h>

#include <linux/netlink.h>
#include <linux/vm_sockets.h>

#include "common/escape.h"
#include "common/numbers.h"
#include "print/sockaddr.h"
#include "rawpmu-words.h"

#define FAMILY_SIZE	sizeof(sa_family_t)

/* An aligned copy with zeros after it, and its parts. */
struct address {
	union {
		sa_family_t family;
		struct sockaddr_in6 in6;
		struct sockaddr_nl nl;
		struct sockaddr_vm vm;
		char bytes[RAWPMU_MAX_SOCKADDR_SIZE + 1];
	};
	size_t size;
	struct rawpmu_sockaddr parts;
};

static void copy_address(struct address *address, const struct rawpmu_arg *arg)
{
	memset(address->bytes, 0, sizeof(address->bytes));
	address->size = MIN(arg->size, RAWPMU_MAX_SOCKADDR_SIZE);
	memcpy(address->bytes, arg->data, address->size);
	rawpmu_sockaddr_split(arg, &address->parts);
}

/* Escapes the bytes from an offset on, with their NULs. */
static char *put_rest(char *text, const struct address *address, size_t at)
{
	while (at < address->size) {
		text = put_escaped(text, &address->bytes[at]);
		at += strlen(&address->bytes[at]);
		if (at++ < address->size)
			text = stpcpy(text, "\\x00");
	}
	return text;
}

static char *put_inet6_fields(char *text, const struct address *address)
{
	const struct rawpmu_sockaddr *parts = &address->parts;

	text = put_unsigned(stpcpy(text, ", sin6_port=htons("), parts->port);
	text = put_unsigned(stpcpy(text, "), sin6_flowinfo=htonl("),
			    ntohl(address->in6.sin6_flowinfo));
	text = stpcpy(stpcpy(text, "), inet_pton(AF_INET6, \""), parts->addr);
	text = stpcpy(text, "\", &sin6_addr)");
	if (address->size < sizeof(address->in6))
		return text;
	return put_unsigned(stpcpy(text, ", sin6_scope_id="), parts->scope_id);
}

static char *put_fields(char *text, const struct address *address)
{
	const struct rawpmu_sockaddr *parts = &address->parts;

	switch (parts->is_known ? address->family : AF_UNSPEC) {
	case AF_INET:
		text = put_unsigned(stpcpy(text, ", sin_port=htons("), parts->port);
		return stpcpy(stpcpy(stpcpy(text, "), sin_addr=inet_addr(\""), parts->addr), "\")");
	case AF_INET6:
		return put_inet6_fields(text, address);
	case AF_UNIX:
		text = stpcpy(text, ", sun_path=");
		if (parts->is_abstract)
			text = put_rest(stpcpy(text, "@\""), address, FAMILY_SIZE + 1);
		else
			text = put_escaped(stpcpy(text, "\""), parts->addr);
		return stpcpy(text, "\"");
	case AF_NETLINK:
		return text + sprintf(text, ", nl_pid=%d, nl_groups=%#08x", (int)address->nl.nl_pid,
				      parts->groups);
	case AF_VSOCK:
		text = put_hex_or_zero(stpcpy(text, ", svm_cid="), address->vm.svm_cid);
		return put_hex_or_zero(stpcpy(text, ", svm_port="), parts->port);
	default:
		return stpcpy(put_rest(stpcpy(text, ", sa_data=\""), address, FAMILY_SIZE), "\"");
	}
}

char *put_sockaddr(char *text, const struct rawpmu_arg *arg)
{
	struct address address;
	const char *family;

	copy_address(&address, arg);
	if (address.size < FAMILY_SIZE)
		return stpcpy(text, "{}");
	family = rawpmu_address_family_name(address.family);
	text = stpcpy(text, "{sa_family=");
	text = family ? stpcpy(text, family) : put_hex(text, address.family);
	if (address.size > FAMILY_SIZE)
		text = put_fields(text, &address);
	return stpcpy(text, "}");
}

char *put_short_sockaddr(char *text, const struct rawpmu_arg *arg)
{
	struct address address;
	const struct rawpmu_sockaddr *parts = &address.parts;

	copy_address(&address, arg);
	if (!parts->addr[0])
		return stpcpy(text, parts->family);
	if (parts->is_abstract)
		return put_rest(stpcpy(text, "@"), &address, FAMILY_SIZE + 1);
	if (address.family == AF_UNIX)
		return put_escaped(text, parts->addr);

	if (address.family == AF_INET6)
		text = stpcpy(stpcpy(stpcpy(text, "["), parts->addr), "]");
	else if (address.family == AF_INET)
		text = stpcpy(text, parts->addr);
	else
		text = stpcpy(stpcpy(stpcpy(text, parts->family), ":"), parts->addr);
	return parts->port < 0 ? text : put_unsigned(stpcpy(text, ":"), parts->port);
}
