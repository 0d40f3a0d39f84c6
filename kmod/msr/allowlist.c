// SPDX-License-Identifier: GPL-2.0
/* The rules that root has loaded on top of the built-in ones. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "allowlist.h"
#include "arch.h"
#include "msr.h"
#include "rules.h"

struct allowlist {
	struct rawpmu_msr_rule *rules;
	unsigned int count;
};

/* Normalised; rawpmu_control_lock. */
static struct allowlist loaded;

u64 rawpmu_msr_loaded_mask(u32 address)
{
	return rawpmu_rules_mask(loaded.rules, loaded.count, address);
}

void rawpmu_msr_allowlist_exit(void)
{
	kvfree(loaded.rules);
}

static int check_allow(struct rawpmu_request *req, const struct rawpmu_msr_rules *args)
{
	if (args->cpu || args->reserved)
		return rawpmu_refuse(req, -EINVAL, "a reserved field is not zero");
	if (args->nr_rules > RAWPMU_MSR_MAX_RULES)
		return rawpmu_refuse(req, -EINVAL, "an allowlist has at most %u rules, not %u",
				     RAWPMU_MSR_MAX_RULES, args->nr_rules);

	/* Otherwise whoever the allowlist binds could lift it. */
	return rawpmu_require(req, CAP_SYS_RAWIO, "loading an allowlist") ?:
	       rawpmu_require(req, CAP_SYS_ADMIN, "loading an allowlist") ?:
	       args->nr_rules ? rawpmu_msr_require_writing(req) : 0;
}

static int replace_loaded(struct rawpmu_request *req, void *list)
{
	kvfree(loaded.rules);
	loaded = *(struct allowlist *)list;
	return 0;
}

int rawpmu_msr_allow(struct rawpmu_request *req, struct rawpmu_msr_rules *args)
{
	unsigned int count = args->nr_rules, i;
	int err = check_allow(req, args);
	struct rawpmu_msr_rule *rules;

	if (err)
		return err;
	rules = vmemdup_user(u64_to_user_ptr(args->rules), count * sizeof(*rules));
	if (IS_ERR(rules))
		return PTR_ERR(rules);
	for (i = 0; i < count; i++) {
		if (rules[i].reserved) {
			kvfree(rules);
			return rawpmu_refuse(req, -EINVAL, "a rule's reserved field is not zero");
		}
	}
	count = rawpmu_rules_normalise(rules, count);
	return rawpmu_control(req, replace_loaded, &(struct allowlist){ rules, count });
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

/* Copies the loaded rules to a new array, with room for as many more as @arg's count says. */
static int copy_loaded(struct rawpmu_request *req, void *arg)
{
	struct allowlist *list = arg;

	list->rules = kvmalloc_array(loaded.count + list->count, sizeof(*list->rules), GFP_KERNEL);
	if (!list->rules)
		return -ENOMEM;
	if (loaded.count)
		memcpy(list->rules, loaded.rules, loaded.count * sizeof(*list->rules));
	list->count = loaded.count;
	return 0;
}

static struct rawpmu_msr_rule *list_all(u32 cpu, unsigned int *count)
{
	unsigned int room = list_built_in(cpu, NULL, UINT_MAX);
	struct allowlist list = { .count = room };

	if (rawpmu_control(NULL, copy_loaded, &list))
		return NULL;
	list.count += list_built_in(cpu, list.rules + list.count, room);
	*count = rawpmu_rules_normalise(list.rules, list.count);
	return list.rules;
}

int rawpmu_msr_allowed(struct rawpmu_request *req, struct rawpmu_msr_rules *args)
{
	int err = rawpmu_may_access_msrs(req);
	struct rawpmu_msr_rule *rules;
	unsigned int count;

	if (err)
		return err;
	if (args->reserved)
		return rawpmu_refuse(req, -EINVAL, "a reserved field is not zero");
	if (args->cpu >= nr_cpu_ids || !cpu_online(args->cpu))
		return rawpmu_msr_refuse_cpu(req, args->cpu);

	rules = list_all(args->cpu, &count);
	if (!rules)
		return -ENOMEM;
	if (copy_to_user(u64_to_user_ptr(args->rules), rules,
			 min(count, args->nr_rules) * sizeof(*rules)))
		err = -EFAULT;
	args->nr_rules = count;
	kvfree(rules);
	return err;
}
