// SPDX-License-Identifier: GPL-2.0
/* The requests that load and list the allowlist. */
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "allowlist.h"
#include "kept.h"
#include "msr.h"
#include "rules.h"
#include "saved.h"

static struct rawpmu_allowlist *alloc_list(unsigned int nr_rules, unsigned int nr_grants, gfp_t gfp)
{
	struct rawpmu_allowlist *list;

	list = kvzalloc(struct_size(list, rules, nr_rules) + nr_grants * sizeof(*list->grants), gfp);
	if (list)
		list->grants = (struct rawpmu_msr_grant *)(list->rules + nr_rules);
	return list;
}

static int check_allow(struct rawpmu_request *req, const struct rawpmu_msr_rules *args)
{
	if (args->cpu || args->reserved || args->reserved2)
		return rawpmu_refuse(req, -EINVAL, "a reserved field is not zero");
	if (args->nr_rules > RAWPMU_MSR_MAX_RULES)
		return rawpmu_refuse(req, -EINVAL, "an allowlist has at most %u rules, not %u",
				     RAWPMU_MSR_MAX_RULES, args->nr_rules);
	if (args->nr_grants > RAWPMU_MSR_MAX_GRANTS)
		return rawpmu_refuse(req, -EINVAL, "an allowlist has at most %u grants, not %u",
				     RAWPMU_MSR_MAX_GRANTS, args->nr_grants);

	/* Otherwise whoever the allowlist binds could lift it. */
	return rawpmu_require(req, CAP_SYS_RAWIO, "loading an allowlist") ?:
	       rawpmu_require(req, CAP_SYS_ADMIN, "loading an allowlist");
}

static int fill_list(struct rawpmu_request *req, struct rawpmu_allowlist *list,
		     const struct rawpmu_msr_rules *args)
{
	struct rawpmu_msr_rule *rule = list->rules;
	unsigned int i;

	if (copy_from_user(list->rules, u64_to_user_ptr(args->rules),
			   args->nr_rules * sizeof(*list->rules)) ||
	    copy_from_user(list->grants, u64_to_user_ptr(args->grants),
			   args->nr_grants * sizeof(*list->grants)))
		return -EFAULT;
	for (i = 0; i < args->nr_rules; i++, rule++) {
		if (rule->reserved)
			return rawpmu_refuse(req, -EINVAL, "a rule's reserved field is not zero");
	}
	for (i = 0; i < args->nr_grants; i++, rule++) {
		/* The capabilities show that the caller is in the initial user namespace. */
		if (!gid_valid(make_kgid(&init_user_ns, list->grants[i].gid)))
			return rawpmu_refuse(req, -EINVAL, "%u is not the id of a group",
					     list->grants[i].gid);
		rule->address = list->grants[i].address;
		rule->mask = list->grants[i].mask;
	}
	list->nr_rules = rawpmu_rules_normalise(list->rules, rule - list->rules);
	list->nr_grants = rawpmu_grants_normalise(list->grants, args->nr_grants);

	/* Under lockdown a list can still give reads. */
	return list->nr_rules ? rawpmu_msr_require_writing(req) : 0;
}

/* Nobody knows any longer which of a writer's groups permitted a write, so any of them counts. */
static bool loses_a_grant(const struct rawpmu_context *ctx, const struct rawpmu_allowlist *next)
{
	const struct rawpmu_saved_msr *saved;

	list_for_each_entry(saved, &ctx->saved_msrs, in_context) {
		if (!saved->by_member)
			continue;
		/* A write that changed no bit holds the register too. */
		if (saved->aliased ||
		    rawpmu_allowlist_revoked(next, saved->address) & (saved->bits ?: U64_MAX))
			return true;
	}
	return false;
}

/* A context is restored whole, since its writes may depend on each other. */
static int replace_loaded(struct rawpmu_request *req, void *list)
{
	struct rawpmu_context *ctx, *next;

	list_for_each_entry_safe(ctx, next, &rawpmu_contexts, node) {
		if (loses_a_grant(ctx, list)) {
			rawpmu_saved_restore(NULL, ctx);
			rawpmu_kept_close_if_empty(ctx);
		}
	}
	rawpmu_allowlist_replace(list);
	return 0;
}

int rawpmu_msr_allow(struct rawpmu_request *req, struct rawpmu_msr_rules *args)
{
	int err = check_allow(req, args);
	struct rawpmu_allowlist *list;

	if (err)
		return err;
	list = alloc_list(args->nr_rules + args->nr_grants, args->nr_grants, GFP_KERNEL);
	if (!list)
		return -ENOMEM;
	err = fill_list(req, list, args) ?: rawpmu_control(req, replace_loaded, list);
	if (err)
		kvfree(list);
	return err;
}

/* Lists up to @room of the built-in rules, and returns how many. With NULL it only counts. */
static unsigned int list_built_in(u32 cpu, struct rawpmu_msr_rule *rules, unsigned int room)
{
	unsigned int count = 0;
	u32 address = 0;

	while (count < room && (address = rawpmu_arch_msr_next_writable(cpu, address))) {
		if (rules)
			rules[count] = (struct rawpmu_msr_rule){
				.address = address,
				.mask = rawpmu_arch_msr_describe(cpu, address).writable,
			};
		count++;
	}
	return count;
}

/* Copies the loaded list, with room for @extra more rules. */
static struct rawpmu_allowlist *copy_loaded(unsigned int extra)
{
	unsigned int nr_rules = 0, nr_grants = 0;
	const struct rawpmu_allowlist *loaded;
	struct rawpmu_allowlist *copy;

	/* The first round only learns the size, which can grow before the next. */
	for (;;) {
		copy = alloc_list(nr_rules + extra, nr_grants, GFP_KERNEL_ACCOUNT);
		if (!copy)
			return NULL;
		rcu_read_lock();
		loaded = rawpmu_allowlist();
		if (loaded->nr_rules <= nr_rules && loaded->nr_grants <= nr_grants)
			break;
		nr_rules = loaded->nr_rules;
		nr_grants = loaded->nr_grants;
		rcu_read_unlock();
		kvfree(copy);
	}
	for (; copy->nr_rules < loaded->nr_rules; copy->nr_rules++)
		copy->rules[copy->nr_rules] = loaded->rules[copy->nr_rules];
	for (; copy->nr_grants < loaded->nr_grants; copy->nr_grants++)
		copy->grants[copy->nr_grants] = loaded->grants[copy->nr_grants];
	rcu_read_unlock();
	return copy;
}

static void keep_own_grants(struct rawpmu_allowlist *list, struct rawpmu_msr_requester who)
{
	unsigned int kept = 0, i;

	for (i = 0; i < list->nr_grants; i++) {
		struct rawpmu_msr_grant grant = list->grants[i];

		if (!rawpmu_msr_in_group(who, grant.gid))
			continue;
		grant.gid = from_kgid_munged(current_user_ns(), make_kgid(&init_user_ns, grant.gid));
		list->grants[kept++] = grant;
	}
	list->nr_grants = kept;
	list->nr_rules = 0;
}

static struct rawpmu_allowlist *list_for(struct rawpmu_request *req, u32 cpu, bool by_member)
{
	unsigned int room = by_member ? 0 : list_built_in(cpu, NULL, UINT_MAX);
	struct rawpmu_allowlist *list = copy_loaded(room);

	if (!list)
		return NULL;
	if (by_member) {
		keep_own_grants(list, rawpmu_msr_requester(req));
		return list;
	}
	list->nr_rules += list_built_in(cpu, list->rules + list->nr_rules, room);
	list->nr_rules = rawpmu_rules_normalise(list->rules, list->nr_rules);
	return list;
}

int rawpmu_msr_allowed(struct rawpmu_request *req, struct rawpmu_msr_rules *args)
{
	struct rawpmu_allowlist *list;
	bool by_member;
	int err = rawpmu_msr_check_requester(req, &by_member);

	if (err)
		return err;
	if (args->reserved || args->reserved2)
		return rawpmu_refuse(req, -EINVAL, "a reserved field is not zero");
	if (args->cpu >= nr_cpu_ids || !cpu_online(args->cpu))
		return rawpmu_msr_refuse_cpu(req, args->cpu);

	list = list_for(req, args->cpu, by_member);
	if (!list)
		return -ENOMEM;
	if (copy_to_user(u64_to_user_ptr(args->rules), list->rules,
			 min(list->nr_rules, args->nr_rules) * sizeof(*list->rules)) ||
	    copy_to_user(u64_to_user_ptr(args->grants), list->grants,
			 min(list->nr_grants, args->nr_grants) * sizeof(*list->grants)))
		err = -EFAULT;
	args->nr_rules = list->nr_rules;
	args->nr_grants = list->nr_grants;
	kvfree(list);
	return err;
}
