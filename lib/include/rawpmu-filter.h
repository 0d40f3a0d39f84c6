/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Branch filters by name
 *
 * A filter is a set of RAWPMU_BRANCH_* bits, which says what branches are
 * recorded. These calls turn it into the names of the option -j, and back. Link
 * with -lrawpmu-trace -lrawpmu. Any thread may call them, and they need no module.
 *
 * The names are any, any_call, any_ret, ind_call, ind_jmp, call, cond, jump,
 * call_stack, u and k. All but jump are perf's.
 */
#ifndef RAWPMU_FILTER_H
#define RAWPMU_FILTER_H

#include <rawpmu.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * rawpmu_filter_parse() - add a list of names to a filter
 * @filter: the bits so far, such as the filter of a &struct rawpmu_trace_config
 * @list: names in either case with commas between, such as "any_call,u"
 *
 * Return: 0, or -1 with @filter unchanged. errno is EINVAL for an empty or
 * unknown name, or for call_stack with anything but u; or ENOMEM.
 */
int rawpmu_filter_parse(uint32_t *filter, const char *list);

/**
 * rawpmu_filter_format() - write a filter as a list of names
 * @filter: RAWPMU_BRANCH_* bits. Unknown ones are left out.
 * @text: gets the shortest list that parses to @filter, cut to fit and ending in NUL
 * @size: the room at @text, which may be 0
 *
 * Return: the length of the whole list, as from snprintf().
 */
size_t rawpmu_filter_format(uint32_t filter, char *text, size_t size);

/**
 * rawpmu_filter_take_name() - take the next name out of a filter
 * @filter: loses the bits of that name
 *
 * Repeated calls give the names of rawpmu_filter_format(), one at a time.
 *
 * Return: the broadest name that fits, which is never freed; or NULL if none does.
 */
const char *rawpmu_filter_take_name(uint32_t *filter);

/**
 * rawpmu_filter_name_at() - list all names
 * @index: counts from 0
 * @bits: gets the bits that the name stands for
 *
 * Return: the name, which is never freed; or NULL past the last.
 */
const char *rawpmu_filter_name_at(unsigned int index, uint32_t *bits);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_FILTER_H */
