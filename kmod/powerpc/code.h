/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the instructions that the current task has run, with interrupts off. */
#ifndef RAWPMU_POWERPC_CODE_H
#define RAWPMU_POWERPC_CODE_H

#include <linux/pgtable.h>

/**
 * struct rawpmu_code_page - the page of the latest instruction. It starts as zeros.
 * @start: its user address
 * @words: its contents, or NULL
 * @entry: the page-table entry that maps it
 * @pte: what that held
 * @may_change: its code may not be what ran
 */
struct rawpmu_code_page {
	unsigned long start;
	const u32 *words;
	pte_t *entry;
	pte_t pte;
	bool may_change;
};

/* False if @address is not in memory. Otherwise @page is the one that has it. */
bool rawpmu_code_read(struct rawpmu_code_page *page, unsigned long address, u32 *word);

#endif
