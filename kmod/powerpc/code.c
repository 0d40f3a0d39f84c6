// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the instructions that the current task has run, and judging whether they still
 * are what ran. A probe cannot look at mappings, so this goes by the page tables, which
 * stay while interrupts are off. It takes no reference to a page, because the last one
 * must not be dropped in a context switch. Instead it checks the entry after each read.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <asm/pte-walk.h>

#include "code.h"

static bool still_mapped(const struct rawpmu_code_page *page)
{
	pte_t now;

	smp_rmb(); /* orders the reads of the page before this one */
	now = READ_ONCE(*page->entry);
	return pte_present(now) && pte_pfn(now) == pte_pfn(page->pte);
}

/*
 * The task drains before each syscall by which it could change code. So what remains is a
 * store: to a writable page, to another mapping of the same file, or by another task that
 * makes this memory writable for a while.
 */
static bool may_change(const struct rawpmu_code_page *page, struct folio *folio)
{
	struct address_space *mapping = READ_ONCE(folio->mapping);

	if (pte_write(page->pte) || !still_mapped(page))
		return true;
	/* NUMA balancing hides whether a page is writable. */
	if (folio_test_anon(folio))
		return pte_protnone(page->pte) || atomic_read(&current->mm->mm_users) > 1;

	/* The page was the file's when we read this, and an inode is freed through RCU. */
	return mapping && still_mapped(page) && mapping_writably_mapped(mapping);
}

static bool find_page(struct rawpmu_code_page *page, unsigned long address)
{
	unsigned int shift;
	unsigned long pfn;

	page->words = NULL;
	if (!current->mm || address >= TASK_SIZE_MAX)
		return false;
	page->entry = find_linux_pte(current->mm->pgd, address, NULL, &shift);
	if (!page->entry)
		return false;
	page->pte = READ_ONCE(*page->entry);
	if (!pte_present(page->pte) || pte_special(page->pte))
		return false;

	pfn = pte_pfn(page->pte);
	if (shift)
		pfn += (address & (BIT(shift) - 1)) >> PAGE_SHIFT;
	if (!pfn_valid(pfn))
		return false;
	page->start = address & PAGE_MASK;
	page->words = pfn_to_kaddr(pfn);
	page->may_change = may_change(page, page_folio(pfn_to_page(pfn)));
	return true;
}

bool rawpmu_code_read(struct rawpmu_code_page *page, unsigned long address, u32 *word)
{
	if ((!page->words || page->start != (address & PAGE_MASK)) && !find_page(page, address))
		return false;
	*word = READ_ONCE(page->words[offset_in_page(address) / sizeof(*word)]);
	return still_mapped(page);
}
