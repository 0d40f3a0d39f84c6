// SPDX-License-Identifier: GPL-2.0
/* A netlink socket is a context, from its first change until it is closed. */
#include <linux/module.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "api/context.h"
#include "family.h"
#include "socket.h"

/* Like an open device, each pins the module. */
struct socket_context {
	struct list_head node;
	struct sock *sk;
	struct rawpmu_context *ctx;
};

/* A request that acts on its socket's context. */
struct socket_request {
	struct sock *sk;
	struct genl_info *info;
	rawpmu_netlink_handler *handler;
	bool changes;
};

/* Only the control worker changes the list, so only it may use what it finds there. */
static DEFINE_RAW_SPINLOCK(sockets_lock);
static LIST_HEAD(sockets);

/* With NULL, finds any socket that has been closed. */
static struct socket_context *find_socket(const struct sock *sk)
{
	struct socket_context *socket, *found = NULL;

	raw_spin_lock(&sockets_lock);
	list_for_each_entry(socket, &sockets, node) {
		if (sk ? socket->sk == sk : sock_flag(socket->sk, SOCK_DEAD)) {
			found = socket;
			break;
		}
	}
	raw_spin_unlock(&sockets_lock);
	return found;
}

static struct socket_context *add_socket(struct sock *sk)
{
	struct socket_context *socket = kzalloc(sizeof(*socket), GFP_KERNEL);
	struct rawpmu_context *ctx;

	if (!socket)
		return ERR_PTR(-ENOMEM);
	ctx = rawpmu_context_open();
	if (IS_ERR(ctx)) {
		kfree(socket);
		return ERR_CAST(ctx);
	}
	socket->ctx = ctx;
	sock_hold(sk);
	socket->sk = sk;
	raw_spin_lock(&sockets_lock);
	list_add(&socket->node, &sockets);
	raw_spin_unlock(&sockets_lock);
	return socket;
}

/* The module may be unloaded after the put, but unloading waits for our callers. */
static void remove_socket(struct socket_context *socket)
{
	rawpmu_context_close(socket->ctx);
	/* Only now, since a close() that does not find its socket does not wait. */
	raw_spin_lock(&sockets_lock);
	list_del(&socket->node);
	raw_spin_unlock(&sockets_lock);
	sock_put(socket->sk);
	kfree(socket);
	module_put(THIS_MODULE);
}

static int run_as_new_context(struct sock *sk, struct rawpmu_request *req, struct genl_info *info,
			      rawpmu_netlink_handler *handler)
{
	struct socket_context *socket;
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	socket = add_socket(sk);
	if (IS_ERR(socket)) {
		module_put(THIS_MODULE);
		return rawpmu_refuse_context(req, PTR_ERR(socket));
	}
	req->ctx = socket->ctx;
	err = handler(req, info);
	if (err)
		remove_socket(socket);
	return err;
}

/*
 * Netlink's core would answer after @why has gone out of scope, and its own buffer
 * for a message is too short. EINTR tells it that the answer has been sent.
 */
static int answer_refusal(struct sk_buff *skb, struct genl_info *info, int err, const char *why)
{
	struct netlink_ext_ack cause = { ._msg = why };

	netlink_ack(skb, (struct nlmsghdr *)info->nlhdr, err, &cause);
	return -EINTR;
}

static int run_in_context(struct rawpmu_request *req, void *arg)
{
	struct socket_request *request = arg;
	struct socket_context *socket = find_socket(request->sk);

	if (!socket && request->changes)
		return run_as_new_context(request->sk, req, request->info, request->handler);
	req->ctx = socket ? socket->ctx : NULL;
	return request->handler(req, request->info);
}

static int run(struct sock *sk, struct rawpmu_request *req, struct genl_info *info,
	       rawpmu_netlink_handler *handler, bool changes)
{
	if (!changes && !find_socket(sk))
		return handler(req, info);
	return rawpmu_control(req, run_in_context,
			      &(struct socket_request){ sk, info, handler, changes });
}

static int serve(struct sk_buff *skb, struct genl_info *info, rawpmu_netlink_handler *handler,
		 int (*may_change)(struct rawpmu_request *req))
{
	/* A request runs inside its sender's sendmsg(), which keeps the file open. */
	struct sock *sk = NETLINK_CB(skb).sk;
	struct rawpmu_request req = { .file = sk->sk_socket->file };
	int err;

	if (!req.file)
		return -EPERM;
	if (rawpmu_netlink_is_loading())
		return answer_refusal(skb, info, -ENODEV, "the module is still loading");

	err = (may_change ? may_change(&req) : 0) ?: run(sk, &req, info, handler, !!may_change);
	return err && req.why[0] ? answer_refusal(skb, info, err, req.why) : err;
}

int rawpmu_netlink_query(struct sk_buff *skb, struct genl_info *info,
			 rawpmu_netlink_handler *handler)
{
	return serve(skb, info, handler, NULL);
}

int rawpmu_netlink_change(struct sk_buff *skb, struct genl_info *info,
			  rawpmu_netlink_handler *handler,
			  int (*may_change)(struct rawpmu_request *req))
{
	return serve(skb, info, handler, may_change);
}

static int remove_closed_sockets(struct rawpmu_request *req, void *unused)
{
	struct socket_context *socket;

	while ((socket = find_socket(NULL)))
		remove_socket(socket);
	return 0;
}

/* The port that the event names may have a new owner by now, so go by the sockets. */
static int on_release(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *released = data;

	if (event == NETLINK_URELEASE && released->protocol == NETLINK_GENERIC && find_socket(NULL))
		rawpmu_control(NULL, remove_closed_sockets, NULL);
	return NOTIFY_DONE;
}

static struct notifier_block release_notifier = { .notifier_call = on_release };

int __init rawpmu_netlink_sockets_init(void)
{
	return netlink_register_notifier(&release_notifier);
}

void rawpmu_netlink_sockets_exit(void)
{
	netlink_unregister_notifier(&release_notifier);
}
