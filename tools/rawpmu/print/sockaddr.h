/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses. Each function takes an argument that was read, of any size and content. */
#ifndef SOCKADDR_H
#define SOCKADDR_H

#include "rawpmu-args.h"

/* Room for each of these. They escape for a terminal, and return the end, with no NUL. */
#define SOCKADDR_TEXT_SIZE	1024

/* As strace writes it: {sa_family=AF_UNIX, sun_path="/run/x"} */
char *put_sockaddr(char *text, const struct rawpmu_arg *arg);

/* As people write it: 127.0.0.1:80, [::1]:80, /run/x, @name, netlink:0, or only the family. */
char *put_short_sockaddr(char *text, const struct rawpmu_arg *arg);

#endif /* SOCKADDR_H */
