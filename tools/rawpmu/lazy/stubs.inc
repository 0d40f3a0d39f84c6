/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The structs of lazy.h, and a stub for each call. The family's file defines jump_through,
 * which jumps to the function of a struct lazy_call, and first_call, which binds it.
 */

.macro	library paths:vararg
	.data
	.balign	8
1:	.quad	0
	.asciz	\paths
	.byte	0
.endm

/* It belongs to the latest library. */
.macro	stub name
	.data
	.balign	8
2:	.quad	first_call, 1b
	.asciz	"\name"

	.text
	.globl	\name
	.hidden	\name
	.type	\name, %function
\name:	jump_through 2b, \name
	.size	\name, . - \name
.endm

#include "lazy-calls.s"
