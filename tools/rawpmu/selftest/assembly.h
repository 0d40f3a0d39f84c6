/* SPDX-License-Identifier: GPL-2.0 */
/* For each processor family's assembly of programs.h. */
#ifndef SELFTEST_ASSEMBLY_H
#define SELFTEST_ASSEMBLY_H

#include "selftest/programs.h"

#define STRING(text)	#text
#define NUMBER(macro)	STRING(macro)

#define LABEL(name)	".globl " #name "\n.hidden " #name "\n" #name ":\n"

/* Adds to a table of branches, oldest first. */
#define IN_TABLES(text)	".pushsection .data.rel.ro, \"aw\"\n.balign 8\n" text "\n.popsection\n"

/* A leg's branches, by the labels that every family gives them. */
#define LEG_TABLE	IN_TABLES(".quad 10b, 11b, 11b, 12b, 13b, 14b, 14b, .Lleaf, .Lleaf, 15b\n" \
				  ".quad 16b, .Lleaf, .Lleaf, 17b")

#endif /* SELFTEST_ASSEMBLY_H */
