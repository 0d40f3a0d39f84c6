// SPDX-License-Identifier: GPL-2.0
/* Getting notices from anywhere, the context switch included, to the netlink group. */
#include <linux/kfifo.h>
#include <linux/workqueue.h>
#include <net/genetlink.h>

#include "context.h"
#include "notice.h"

#define QUEUE_SIZE	256

struct notice {
	u64 time_ns;
	u64 context;
	u64 before;
	u64 after;
	char comm[TASK_COMM_LEN];
	u32 kind;
	pid_t pid;
	int cpu;
	u32 address;
	u32 lost;
	bool has_register;
};

/* The innermost lock. It guards adding to the queue, and the count of what did not fit. */
static DEFINE_RAW_SPINLOCK(queue_lock);
static DEFINE_KFIFO(queue, struct notice, QUEUE_SIZE);
static u32 lost;

/* Guards taking from the queue, and keeps the messages in order. */
static DEFINE_MUTEX(send_lock);

static const struct genl_family *family __ro_after_init;

void __init rawpmu_notice_init(const struct genl_family *netlink_family)
{
	family = netlink_family;
}

static int put_notice(struct sk_buff *skb, const struct notice *notice)
{
	if (nla_put_u32(skb, RAWPMU_A_NOTICE_KIND, notice->kind) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_NOTICE_TIME_NS, notice->time_ns, RAWPMU_A_NOTICE_PAD) ||
	    nla_put_u64_64bit(skb, RAWPMU_A_NOTICE_CONTEXT, notice->context, RAWPMU_A_NOTICE_PAD) ||
	    nla_put_u32(skb, RAWPMU_A_NOTICE_PID, notice->pid) ||
	    nla_put_string(skb, RAWPMU_A_NOTICE_COMM, notice->comm) ||
	    (notice->cpu >= 0 && nla_put_u32(skb, RAWPMU_A_NOTICE_CPU, notice->cpu)) ||
	    (notice->lost && nla_put_u32(skb, RAWPMU_A_NOTICE_LOST, notice->lost)))
		return -EMSGSIZE;
	if (notice->has_register &&
	    (nla_put_u32(skb, RAWPMU_A_NOTICE_ADDRESS, notice->address) ||
	     nla_put_u64_64bit(skb, RAWPMU_A_NOTICE_BEFORE, notice->before, RAWPMU_A_NOTICE_PAD) ||
	     nla_put_u64_64bit(skb, RAWPMU_A_NOTICE_AFTER, notice->after, RAWPMU_A_NOTICE_PAD)))
		return -EMSGSIZE;
	return 0;
}

static int send_to(struct net *net, const struct notice *notice)
{
	/* No attribute takes more than three times the room of its member. */
	struct sk_buff *skb = genlmsg_new(3 * sizeof(*notice), GFP_ATOMIC);
	void *header = skb ? genlmsg_put(skb, 0, 0, family, 0, RAWPMU_CMD_NOTICE) : NULL;

	if (!header || put_notice(skb, notice)) {
		nlmsg_free(skb);
		return -ENOMEM;
	}
	genlmsg_end(skb, header);
	genlmsg_multicast_netns(family, net, skb, 0, RAWPMU_MONITOR_GROUP, GFP_ATOMIC);
	return 0;
}

/* With a NULL @notice, the listeners get ENOBUFS instead. */
static void send_everywhere(const struct notice *notice)
{
	struct net *net;

	rcu_read_lock();
	/* Joining checks CAP_SYS_ADMIN only in the owner of the network namespace. */
	for_each_net_rcu(net) {
		if (net->user_ns == &init_user_ns && (!notice || send_to(net, notice)))
			genl_set_err(family, net, 0, RAWPMU_MONITOR_GROUP, -ENOBUFS);
	}
	rcu_read_unlock();
}

/* The next notice would report a loss, but there may never be one. */
static bool take_unreported_loss(void)
{
	bool unreported;

	raw_spin_lock_irq(&queue_lock);
	unreported = lost;
	lost = 0;
	raw_spin_unlock_irq(&queue_lock);
	return unreported;
}

static void send_queued(struct work_struct *unused)
{
	struct notice notice;

	mutex_lock(&send_lock);
	while (kfifo_get(&queue, &notice))
		send_everywhere(&notice);
	if (take_unreported_loss())
		send_everywhere(NULL);
	mutex_unlock(&send_lock);
}

void rawpmu_notice_make_room(void)
{
	if (kfifo_len(&queue) >= QUEUE_SIZE / 2)
		send_queued(NULL);
}

static DECLARE_WORK(sender, send_queued);

static void wake_sender(struct irq_work *work)
{
	schedule_work(&sender);
}

static DEFINE_IRQ_WORK(waker, wake_sender);

static void post(struct notice *notice, const struct rawpmu_context *ctx)
{
	struct task_struct *requester;
	unsigned long flags;

	if (!genl_has_listeners(family, &init_net, RAWPMU_MONITOR_GROUP))
		return;

	/* The module's own context only ever acts for the task that is being served. */
	requester = ctx->is_kept ? rawpmu_requester() : NULL;
	notice->context = ctx->id;
	notice->pid = task_tgid_nr(requester ?: ctx->opener);
	strscpy(notice->comm, requester ? requester->comm : ctx->comm, sizeof(notice->comm));

	raw_spin_lock_irqsave(&queue_lock, flags);
	notice->time_ns = ktime_get_mono_fast_ns();
	notice->lost = lost;
	lost = kfifo_in(&queue, notice, 1) ? 0 : lost + 1;
	raw_spin_unlock_irqrestore(&queue_lock, flags);
	irq_work_queue(&waker);
}

void rawpmu_notice(enum rawpmu_notice_kind kind, const struct rawpmu_context *ctx, int cpu)
{
	post(&(struct notice){ .kind = kind, .cpu = cpu }, ctx);
}

void rawpmu_notice_register(enum rawpmu_notice_kind kind, const struct rawpmu_context *ctx,
			    int cpu, u32 address, u64 before, u64 after)
{
	struct notice notice = {
		.kind = kind,
		.cpu = cpu,
		.has_register = true,
		.address = address,
		.before = before,
		.after = after,
	};

	post(&notice, ctx);
}

void rawpmu_notice_exit(void)
{
	irq_work_sync(&waker);
	flush_work(&sender);
}
