// SPDX-License-Identifier: GPL-2.0
/* The rules that root has loaded on top of the built-in ones. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/context.h"
#include "msr.h"
#include "rules.h"
#include "x86/msr/registers.h"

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

static int check_allow(struct rawpmu_call *call, const struct rawpmu_msr_rules *request)
{
	if (request->cpu || request->reserved)
		return rawpmu_refuse(call, -EINVAL, "a reserved field is not zero");
	if (request->nr_rules > RAWPMU_MSR_MAX_RULES)
		return rawpmu_refuse(call, -EINVAL, "an allowlist has at most %u rules, not %u",
				     RAWPMU_MSR_MAX_RULES, request->nr_rules);

	/* Otherwise whoever the allowlist binds could lift it. */
	return rawpmu_require(call, CAP_SYS_RAWIO, "loading an allowlist") ?:
	       rawpmu_require(call, CAP_SYS_ADMIN, "loading an allowlist") ?:
	       request->nr_rules ? rawpmu_msr_require_writing(call) : 0;
}

static int replace_loaded(struct rawpmu_call *call, void *list)
{
	kvfree(loaded.rules);
	loaded = *(struct allowlist *)list;
	return 0;
}

int rawpmu_msr_allow(struct rawpmu_call *call, struct rawpmu_msr_rules *request)
{
	unsigned int count = request->nr_rules, i;
	int err = check_allow(call, request);
	struct rawpmu_msr_rule *rules;

	if (err)
		return err;
	rules = vmemdup_user(u64_to_user_ptr(request->rules), count * sizeof(*rules));
	if (IS_ERR(rules))
		return PTR_ERR(rules);
	for (i = 0; i < count; i++) {
		if (rules[i].reserved) {
			kvfree(rules);
			return rawpmu_refuse(call, -EINVAL, "a rule's reserved field is not zero");
		}
	}
	count = rawpmu_rules_normalise(rules, count);
	return rawpmu_control(call, replace_loaded, &(struct allowlist){ rules, count });
}

/* Returns how many there are. With @rules NULL it only counts. */
static unsigned int list_built_in(u32 cpu, struct rawpmu_msr_rule *rules, unsigned int room)
{
	unsigned int count = 0;
	u32 address = 0;

	while (count < room && (address = rawpmu_register_next_writable(cpu, address))) {
		if (rules)
			rules[count] = (struct rawpmu_msr_rule){
				.address = address,
				.mask = rawpmu_register_describe(cpu, address).writable,
			};
		count++;
	}
	return count;
}

/* Copies the loaded rules to a new array, which has room for @arg's count more. */
static int copy_loaded(struct rawpmu_call *call, void *arg)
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

int rawpmu_msr_allowed(struct rawpmu_call *call, struct rawpmu_msr_rules *request)
{
	int err = rawpmu_may_access_msrs(call);
	struct rawpmu_msr_rule *rules;
	unsigned int count;

	if (err)
		return err;
	if (request->reserved)
		return rawpmu_refuse(call, -EINVAL, "a reserved field is not zero");
	if (request->cpu >= nr_cpu_ids || !cpu_online(request->cpu))
		return rawpmu_msr_refuse_cpu(call, request->cpu);

	rules = list_all(request->cpu, &count);
	if (!rules)
		return -ENOMEM;
	if (copy_to_user(u64_to_user_ptr(request->rules), rules,
			 min(count, request->nr_rules) * sizeof(*rules)))
		err = -EFAULT;
	request->nr_rules = count;
	kvfree(rules);
	return err;
}
