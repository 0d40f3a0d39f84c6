// SPDX-License-Identifier: GPL-2.0
/* Takes socket addresses apart, and writes them as text. */
#include <arpa/inet.h>
#include <ctype.h>
#include <sys/param.h>
#include <sys/un.h>

#include <linux/netlink.h>
#include <linux/vm_sockets.h>

#include "common/escape.h"
#include "common/numbers.h"
#include "constants/constants.h"
#include "print/sockaddr.h"

#define FAMILY_SIZE	sizeof(sa_family_t)

/* An aligned copy, with zeros after it. */
struct address {
	union {
		sa_family_t family;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
		struct sockaddr_nl nl;
		struct sockaddr_vm vm;
		char bytes[SOCKADDR_MOST_BYTES + 1];
	};
	size_t size;
};

static void copy_address(struct address *address, const struct rawpmu_arg *arg)
{
	memset(address, 0, sizeof(*address));
	address->size = MIN(arg->size, SOCKADDR_MOST_BYTES);
	memcpy(address->bytes, arg->data, address->size);
}

/* Whether we know the family, and all of its fields are there. */
static bool is_known(const struct address *address)
{
	switch (address->family) {
	case AF_INET:
		return address->size >= offsetof(struct sockaddr_in, sin_zero);
	case AF_INET6:
		return address->size >= offsetof(struct sockaddr_in6, sin6_scope_id);
	case AF_UNIX:
		return address->size >= FAMILY_SIZE;
	case AF_NETLINK:
		return address->size >= sizeof(address->nl);
	case AF_VSOCK:
		return address->size >= sizeof(address->vm);
	default:
		return false;
	}
}

static bool is_abstract(const struct address *address)
{
	return address->size > FAMILY_SIZE && !address->bytes[FAMILY_SIZE];
}

/* Writes the bytes from an offset on, with put_string() for each run between NULs. */
static char *put_rest(char *text, const struct address *address, size_t at,
		      char *(*put_string)(char *text, const char *string))
{
	while (at < address->size) {
		text = put_string(text, &address->bytes[at]);
		at += strlen(&address->bytes[at]);
		if (at++ < address->size)
			text = stpcpy(text, "\\x00");
	}
	return text;
}

/* inet_ntop() would go through sprintf(), and a server has an address for each request. */
static char *put_ipv4(char *text, const struct in_addr *address)
{
	const uint8_t *bytes = (const uint8_t *)address;

	text = put_unsigned(text, bytes[0]);
	for (size_t i = 1; i < sizeof(*address); i++)
		text = put_unsigned(stpcpy(text, "."), bytes[i]);
	return text;
}

static char *put_ipv6(char *text, const struct in6_addr *address)
{
	return strchr(inet_ntop(AF_INET6, address, text, INET6_ADDRSTRLEN), '\0');
}

static void name_family(char *text, sa_family_t family)
{
	const struct constant *found = find_constant(address_families, family);

	if (!found)
		text = put_unsigned(text, family);
	for (size_t i = strlen("AF_"); found && i < found->length; i++)
		*text++ = (char)tolower(found->name[i]);
	*text = '\0';
}

static void split(struct sockaddr_parts *parts, const struct address *address)
{
	char *end = parts->addr;

	parts->family[0] = '\0';
	if (address->size >= FAMILY_SIZE)
		name_family(parts->family, address->family);
	parts->port = -1;
	parts->scope_id = 0;
	parts->groups = 0;
	parts->is_abstract = false;
	parts->is_known = is_known(address);
	switch (parts->is_known ? address->family : AF_UNSPEC) {
	case AF_INET:
		end = put_ipv4(end, &address->in.sin_addr);
		parts->port = ntohs(address->in.sin_port);
		break;
	case AF_INET6:
		end = put_ipv6(end, &address->in6.sin6_addr);
		parts->port = ntohs(address->in6.sin6_port);
		parts->scope_id = address->in6.sin6_scope_id;
		break;
	case AF_UNIX:
		parts->is_abstract = is_abstract(address);
		if (parts->is_abstract)
			end = put_rest(stpcpy(end, "@"), address, FAMILY_SIZE + 1, stpcpy);
		else
			end = stpcpy(end, &address->bytes[FAMILY_SIZE]);
		break;
	case AF_NETLINK:
		end = put_unsigned(end, address->nl.nl_pid);
		parts->groups = address->nl.nl_groups;
		break;
	case AF_VSOCK:
		end = put_unsigned(end, address->vm.svm_cid);
		parts->port = address->vm.svm_port;
		break;
	}
	*end = '\0';
}

void split_sockaddr(struct sockaddr_parts *parts, const struct rawpmu_arg *arg)
{
	struct address address;

	copy_address(&address, arg);
	split(parts, &address);
}

static char *put_inet6_fields(char *text, const struct address *address)
{
	const struct sockaddr_in6 *in6 = &address->in6;

	text = put_unsigned(stpcpy(text, ", sin6_port=htons("), ntohs(in6->sin6_port));
	text = put_unsigned(stpcpy(text, "), sin6_flowinfo=htonl("), ntohl(in6->sin6_flowinfo));
	text = put_ipv6(stpcpy(text, "), inet_pton(AF_INET6, \""), &in6->sin6_addr);
	text = stpcpy(text, "\", &sin6_addr)");
	if (address->size < sizeof(*in6))
		return text;
	return put_unsigned(stpcpy(text, ", sin6_scope_id="), in6->sin6_scope_id);
}

static char *put_fields(char *text, const struct address *address)
{
	switch (is_known(address) ? address->family : AF_UNSPEC) {
	case AF_INET:
		text = put_unsigned(stpcpy(text, ", sin_port=htons("), ntohs(address->in.sin_port));
		text = put_ipv4(stpcpy(text, "), sin_addr=inet_addr(\""), &address->in.sin_addr);
		return stpcpy(text, "\")");
	case AF_INET6:
		return put_inet6_fields(text, address);
	case AF_UNIX:
		text = stpcpy(text, ", sun_path=");
		if (is_abstract(address))
			text = put_rest(stpcpy(text, "@\""), address, FAMILY_SIZE + 1, put_escaped);
		else
			text = put_escaped(stpcpy(text, "\""), &address->bytes[FAMILY_SIZE]);
		return stpcpy(text, "\"");
	case AF_NETLINK:
		return text + sprintf(text, ", nl_pid=%d, nl_groups=%#08x", (int)address->nl.nl_pid,
				      address->nl.nl_groups);
	case AF_VSOCK:
		text = put_hex_or_zero(stpcpy(text, ", svm_cid="), address->vm.svm_cid);
		return put_hex_or_zero(stpcpy(text, ", svm_port="), address->vm.svm_port);
	default:
		text = put_rest(stpcpy(text, ", sa_data=\""), address, FAMILY_SIZE, put_escaped);
		return stpcpy(text, "\"");
	}
}

char *put_sockaddr(char *text, const struct rawpmu_arg *arg)
{
	struct address address;

	copy_address(&address, arg);
	if (address.size < FAMILY_SIZE)
		return stpcpy(text, "{}");
	text = put_hex_choice(stpcpy(text, "{sa_family="), address_families, address.family);
	if (address.size > FAMILY_SIZE)
		text = put_fields(text, &address);
	return stpcpy(text, "}");
}

char *put_short_sockaddr(char *text, const struct rawpmu_arg *arg)
{
	struct sockaddr_parts parts;
	struct address address;

	copy_address(&address, arg);
	split(&parts, &address);
	if (!parts.addr[0])
		return stpcpy(text, parts.family);
	if (parts.is_abstract)
		return put_rest(stpcpy(text, "@"), &address, FAMILY_SIZE + 1, put_escaped);
	if (address.family == AF_UNIX)
		return put_escaped(text, parts.addr);

	if (address.family == AF_INET6)
		text = stpcpy(stpcpy(stpcpy(text, "["), parts.addr), "]");
	else if (address.family == AF_INET)
		text = stpcpy(text, parts.addr);
	else
		text = stpcpy(stpcpy(stpcpy(text, parts.family), ":"), parts.addr);
	return parts.port < 0 ? text : put_unsigned(stpcpy(text, ":"), parts.port);
}
