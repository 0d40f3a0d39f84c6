/* SPDX-License-Identifier: GPL-2.0 */
/* A stub for each function that the command calls in a shared library. See lazy.h. */

/* x16 and x17 are the linker's to use between a call and its target. */
.macro	jump_through call, name
	adrp	x16, \call
	add	x16, x16, :lo12:\call
	ldr	x17, [x16]
	br	x17
.endm

#include "stubs.inc"

/* Moves every register that can hold an argument to or from the frame. */
.macro	arguments move
	\move	x0, x1, [sp, 16]
	\move	x2, x3, [sp, 32]
	\move	x4, x5, [sp, 48]
	\move	x6, x7, [sp, 64]
	\move	x8, x9, [sp, 80]
	\move	q0, q1, [sp, 96]
	\move	q2, q3, [sp, 128]
	\move	q4, q5, [sp, 160]
	\move	q6, q7, [sp, 192]
.endm

	.text
	.type	first_call, %function
first_call:
	.cfi_startproc
	stp	x29, x30, [sp, -224]!
	.cfi_def_cfa_offset 224
	.cfi_offset x29, -224
	.cfi_offset x30, -216
	mov	x29, sp
	arguments stp

	mov	x0, x16
	bl	lazy_bind
	mov	x17, x0

	arguments ldp
	ldp	x29, x30, [sp], 224
	.cfi_restore x29
	.cfi_restore x30
	.cfi_def_cfa_offset 0
	br	x17
	.cfi_endproc
	.size	first_call, . - first_call

	.section .note.GNU-stack, "", %progbits
