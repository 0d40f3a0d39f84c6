// SPDX-License-Identifier: GPL-2.0
/* Copying ioctls in and their replies out, for callers of any age. */
#include <linux/fs.h>
#include <linux/nospec.h>
#include <linux/uaccess.h>

#include "claim/claim.h"
#include "core/reply.h"
#include "count/requests.h"
#include "ioctl.h"
#include "msr/msr.h"
#include "task/attach.h"
#include "task/attach_scope.h"
#include "task/attach_tree.h"
#include "task/detach.h"
#include "trace/setup.h"
#include "trace/snapshot.h"

union args {
	struct rawpmu_why why;
	struct rawpmu_trace_config trace;
	struct rawpmu_trace_end trace_end;
	struct rawpmu_attach attach;
	struct rawpmu_attach_tree tree;
	struct rawpmu_attach_cgroup cgroup;
	struct rawpmu_attach_all all;
	struct rawpmu_scope_status scope_status;
	struct rawpmu_detach detach;
	struct rawpmu_untraced untraced;
	struct rawpmu_snapshot_request snapshot;
	struct rawpmu_open_mapped open_mapped;
	struct rawpmu_count_config count;
	struct rawpmu_count_add_set add_set;
	struct rawpmu_count_select select;
	struct rawpmu_counts counts;
	struct rawpmu_count_end count_end;
	struct rawpmu_count_reset count_reset;
	struct rawpmu_core_info core_info;
	struct rawpmu_claim_request claim;
	struct rawpmu_msr_batch batch;
	struct rawpmu_msr_restore restore;
	struct rawpmu_msr_rules rules;
};

enum reply {
	NO_REPLY,
	REPLY,		/* the structure is copied back */
	PINNED_REPLY,	/* likewise, after a change, which must not be made if that would fail */
};

struct layout {
	u16 least_size;
	u16 size;
	enum reply reply;
};

#define FIRST_IOCTL	RAWPMU_IOC_WHY

/* @last is the structure's last field when it was first released, and so never changes. */
#define LAYOUT(cmd, type, last, reply) \
	[(cmd) - FIRST_IOCTL] = { offsetofend(struct type, last), sizeof(struct type), reply }

static const struct layout layouts[] = {
	LAYOUT(RAWPMU_IOC_WHY, rawpmu_why, text, REPLY),
	LAYOUT(RAWPMU_IOC_TRACE, rawpmu_trace_config, syscalls_32, PINNED_REPLY),
	LAYOUT(RAWPMU_IOC_TRACE_END, rawpmu_trace_end, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_ATTACH, rawpmu_attach, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_ATTACH_TREE, rawpmu_attach_tree, tid, NO_REPLY),
	LAYOUT(RAWPMU_IOC_ATTACH_CGROUP, rawpmu_attach_cgroup, fd, NO_REPLY),
	LAYOUT(RAWPMU_IOC_ATTACH_ALL, rawpmu_attach_all, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_SCOPE_STATUS, rawpmu_scope_status, busy, REPLY),
	LAYOUT(RAWPMU_IOC_DETACH, rawpmu_detach, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_UNTRACED, rawpmu_untraced, displaced, REPLY),
	LAYOUT(RAWPMU_IOC_SNAPSHOT, rawpmu_snapshot_request, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_OPEN_MAPPED, rawpmu_open_mapped, file_id, NO_REPLY),
	LAYOUT(RAWPMU_IOC_COUNT, rawpmu_count_config, rdpmc, PINNED_REPLY),
	LAYOUT(RAWPMU_IOC_COUNT_READ, rawpmu_counts, running_ns, REPLY),
	LAYOUT(RAWPMU_IOC_COUNT_END, rawpmu_count_end, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_COUNT_RESET, rawpmu_count_reset, first_cpu, PINNED_REPLY),
	LAYOUT(RAWPMU_IOC_COUNT_ADD_SET, rawpmu_count_add_set, counters, NO_REPLY),
	LAYOUT(RAWPMU_IOC_COUNT_SELECT, rawpmu_count_select, set, NO_REPLY),
	LAYOUT(RAWPMU_IOC_CORE_INFO, rawpmu_core_info, events, REPLY),
	LAYOUT(RAWPMU_IOC_CLAIM, rawpmu_claim_request, reserved, PINNED_REPLY),
	LAYOUT(RAWPMU_IOC_MSR_BATCH, rawpmu_msr_batch, values, NO_REPLY),
	LAYOUT(RAWPMU_IOC_MSR_RESTORE, rawpmu_msr_restore, flags, NO_REPLY),
	LAYOUT(RAWPMU_IOC_MSR_ALLOW, rawpmu_msr_rules, reserved, NO_REPLY),
	LAYOUT(RAWPMU_IOC_MSR_ALLOWED, rawpmu_msr_rules, reserved, REPLY),
};

static int tell_why(struct rawpmu_request *req, struct rawpmu_why *args)
{
	struct rawpmu_file *file = req->file->private_data;

	if (args->reserved)
		return -EINVAL;

	spin_lock(&file->why_lock);
	strscpy_pad(args->text, file->refused_tid == current->pid ? file->why : "",
		    sizeof(args->text));
	spin_unlock(&file->why_lock);
	return 0;
}

static void remember_why(struct rawpmu_file *file, const char *why)
{
	spin_lock(&file->why_lock);
	file->refused_tid = current->pid;
	strscpy(file->why, why, sizeof(file->why));
	spin_unlock(&file->why_lock);
}

static int run_msr_ioctl(struct rawpmu_request *req, unsigned int cmd, union args *args)
{
	if (!RAWPMU_HAS_MSRS)
		return rawpmu_may_access_msrs(req);

	switch (cmd) {
	case RAWPMU_IOC_MSR_BATCH:
		return rawpmu_msr_batch(req, &args->batch);
	case RAWPMU_IOC_MSR_RESTORE:
		return rawpmu_msr_restore(req, &args->restore);
	case RAWPMU_IOC_MSR_ALLOW:
		return rawpmu_msr_allow(req, &args->rules);
	case RAWPMU_IOC_MSR_ALLOWED:
		return rawpmu_msr_allowed(req, &args->rules);
	default:
		return -ENOTTY;
	}
}

static int run(struct rawpmu_request *req, unsigned int cmd, union args *args)
{
	const struct rawpmu_file *file = req->file->private_data;

	if (cmd == RAWPMU_IOC_WHY)
		return tell_why(req, &args->why);
	if (file->msrs_only)
		return run_msr_ioctl(req, cmd, args);

	switch (cmd) {
	case RAWPMU_IOC_TRACE:
		return rawpmu_trace_setup(req, &args->trace);
	case RAWPMU_IOC_TRACE_END:
		return rawpmu_trace_end(req, &args->trace_end);
	case RAWPMU_IOC_ATTACH:
		return rawpmu_attach(req, &args->attach);
	case RAWPMU_IOC_ATTACH_TREE:
		return rawpmu_attach_tree(req, &args->tree);
	case RAWPMU_IOC_ATTACH_CGROUP:
		return rawpmu_attach_cgroup(req, &args->cgroup);
	case RAWPMU_IOC_ATTACH_ALL:
		return rawpmu_attach_all(req, &args->all);
	case RAWPMU_IOC_SCOPE_STATUS:
		return rawpmu_get_scope_status(req, &args->scope_status);
	case RAWPMU_IOC_DETACH:
		return rawpmu_detach(req, &args->detach);
	case RAWPMU_IOC_UNTRACED:
		return rawpmu_get_untraced(req, &args->untraced);
	case RAWPMU_IOC_SNAPSHOT:
		return rawpmu_snapshot(req, &args->snapshot);
	case RAWPMU_IOC_OPEN_MAPPED:
		return rawpmu_trace_open_mapped(req, &args->open_mapped);
	case RAWPMU_IOC_COUNT:
		return rawpmu_count_ioctl(req, &args->count);
	case RAWPMU_IOC_COUNT_ADD_SET:
		return rawpmu_count_add_set_ioctl(req, &args->add_set);
	case RAWPMU_IOC_COUNT_SELECT:
		return rawpmu_count_select(req, &args->select);
	case RAWPMU_IOC_COUNT_READ:
		return rawpmu_count_read(req, &args->counts);
	case RAWPMU_IOC_COUNT_END:
		return rawpmu_count_end(req, &args->count_end);
	case RAWPMU_IOC_COUNT_RESET:
		return rawpmu_count_reset(req, &args->count_reset);
	case RAWPMU_IOC_CORE_INFO:
		return rawpmu_core_info(req, &args->core_info);
	case RAWPMU_IOC_CLAIM:
		return rawpmu_claim_request(req, &args->claim);
	default:
		return run_msr_ioctl(req, cmd, args);
	}
}

static const struct layout *layout_of(unsigned int cmd)
{
	unsigned int index = cmd - FIRST_IOCTL;

	if (index >= ARRAY_SIZE(layouts))
		return NULL;
	index = array_index_nospec(index, ARRAY_SIZE(layouts));
	return layouts[index].size ? &layouts[index] : NULL;
}

/* Fields that an older caller lacks are zero, and those that only a newer one has must be. */
static int copy_and_run(struct rawpmu_request *req, unsigned int cmd, void __user *user)
{
	const struct layout *layout = layout_of(cmd);
	struct rawpmu_reply reply;
	union args args = {};
	u32 size;
	int ret;

	if (!layout)
		return -ENOTTY;
	if (get_user(size, (const u32 __user *)user))
		return -EFAULT;
	if (size < layout->least_size || size > PAGE_SIZE)
		return rawpmu_refuse(req, -EINVAL, "the request gives its size as %u, not %u",
				     size, layout->size);
	ret = copy_struct_from_user(&args, layout->size, user, size);
	if (ret)
		return ret;

	size = min_t(u32, size, layout->size);
	if (layout->reply == PINNED_REPLY)
		return rawpmu_reply_pin(&reply, user, size) ?:
		       rawpmu_reply_finish(&reply, &args, run(req, cmd, &args));
	ret = run(req, cmd, &args);
	if (!ret && layout->reply == REPLY && copy_to_user(user, &args, size))
		return -EFAULT;
	return ret;
}

long rawpmu_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct rawpmu_file *ours = file->private_data;
	struct rawpmu_request req = { .ctx = ours->ctx, .file = file };
	int ret = copy_and_run(&req, cmd, (void __user *)arg);

	if (ret < 0)
		remember_why(ours, req.why);
	return ret;
}
