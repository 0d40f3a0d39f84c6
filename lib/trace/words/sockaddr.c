// SPDX-License-Identifier: LGPL-2.1-or-later
/* Takes socket addresses apart. */
#include <arpa/inet.h>
#include <sys/param.h>
#include <sys/un.h>

#include <linux/netlink.h>
#include <linux/vm_sockets.h>

#include "array-size.h"
#include "digits.h"
#include "rawpmu-words.h"

#define FAMILY_SIZE	sizeof(sa_family_t)
#define FAMILY(name) \
	[name] = #name

/* An aligned copy, with zeros after it. */
struct address {
	union {
		sa_family_t family;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
		struct sockaddr_nl nl;
		struct sockaddr_vm vm;
		char bytes[RAWPMU_MAX_SOCKADDR_SIZE + 1];
	};
	size_t size;
};

/* It has no pointers, so start-up relocates none. */
static const char families[][16] = {
	FAMILY(AF_UNSPEC), FAMILY(AF_UNIX), FAMILY(AF_INET), FAMILY(AF_INET6),
	FAMILY(AF_NETLINK), FAMILY(AF_PACKET), FAMILY(AF_AX25), FAMILY(AF_IPX),
	FAMILY(AF_APPLETALK), FAMILY(AF_NETROM), FAMILY(AF_BRIDGE), FAMILY(AF_ATMPVC),
	FAMILY(AF_X25), FAMILY(AF_ROSE), FAMILY(AF_DECnet), FAMILY(AF_NETBEUI),
	FAMILY(AF_SECURITY), FAMILY(AF_KEY), FAMILY(AF_ASH), FAMILY(AF_ECONET),
	FAMILY(AF_ATMSVC), FAMILY(AF_RDS), FAMILY(AF_SNA), FAMILY(AF_IRDA), FAMILY(AF_PPPOX),
	FAMILY(AF_WANPIPE), FAMILY(AF_LLC), FAMILY(AF_IB), FAMILY(AF_MPLS), FAMILY(AF_CAN),
	FAMILY(AF_TIPC), FAMILY(AF_BLUETOOTH), FAMILY(AF_IUCV), FAMILY(AF_RXRPC),
	FAMILY(AF_ISDN), FAMILY(AF_PHONET), FAMILY(AF_IEEE802154), FAMILY(AF_CAIF),
	FAMILY(AF_ALG), FAMILY(AF_NFC), FAMILY(AF_VSOCK), FAMILY(AF_KCM), FAMILY(AF_QIPCRTR),
	FAMILY(AF_SMC), FAMILY(AF_XDP), FAMILY(AF_MCTP),
};

const char *rawpmu_address_family_name(unsigned int family)
{
	return family < ARRAY_SIZE(families) && families[family][0] ? families[family] : NULL;
}

/* tolower() would follow the caller's locale. */
static void name_family(char *text, sa_family_t family)
{
	const char *name = rawpmu_address_family_name(family);

	if (!name) {
		put_digits(text, family, 10);
		return;
	}
	for (name += strlen("AF_"); *name; name++)
		*text++ = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
	*text = '\0';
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

static void split_unix(struct rawpmu_sockaddr *parts, const struct address *address)
{
	char *text = parts->addr;

	parts->is_abstract = address->size > FAMILY_SIZE && !address->bytes[FAMILY_SIZE];
	if (!parts->is_abstract) {
		stpcpy(text, &address->bytes[FAMILY_SIZE]);
		return;
	}
	*text++ = '@';
	for (size_t at = FAMILY_SIZE + 1; at < address->size; at++) {
		if (address->bytes[at]) {
			*text++ = address->bytes[at];
		} else {
			text = stpcpy(text, "\\x00");
			parts->is_exact = false;
		}
	}
	*text = '\0';
}

/* inet_ntop() would go through sprintf(), and a server has an address for each request. */
static void put_ipv4(char *text, const struct in_addr *address)
{
	const uint8_t *bytes = (const uint8_t *)address;

	text = put_digits(text, bytes[0], 10);
	for (size_t i = 1; i < sizeof(*address); i++)
		text = put_digits(stpcpy(text, "."), bytes[i], 10);
}

void rawpmu_sockaddr_split(const struct rawpmu_arg *arg, struct rawpmu_sockaddr *parts)
{
	struct address address = { .bytes = {}, .size = MIN(arg->size, RAWPMU_MAX_SOCKADDR_SIZE) };

	memcpy(address.bytes, arg->data, address.size);
	parts->family[0] = '\0';
	if (address.size >= FAMILY_SIZE)
		name_family(parts->family, address.family);
	parts->addr[0] = '\0';
	parts->port = -1;
	parts->scope_id = 0;
	parts->groups = 0;
	parts->is_abstract = false;
	parts->is_known = is_known(&address);
	parts->is_exact = parts->is_known;

	switch (parts->is_known ? address.family : AF_UNSPEC) {
	case AF_INET:
		put_ipv4(parts->addr, &address.in.sin_addr);
		parts->port = ntohs(address.in.sin_port);
		break;
	case AF_INET6:
		inet_ntop(AF_INET6, &address.in6.sin6_addr, parts->addr, sizeof(parts->addr));
		parts->port = ntohs(address.in6.sin6_port);
		parts->scope_id = address.in6.sin6_scope_id;
		break;
	case AF_UNIX:
		split_unix(parts, &address);
		break;
	case AF_NETLINK:
		put_digits(parts->addr, address.nl.nl_pid, 10);
		parts->groups = address.nl.nl_groups;
		break;
	case AF_VSOCK:
		put_digits(parts->addr, address.vm.svm_cid, 10);
		parts->port = address.vm.svm_port;
		break;
	}
}
