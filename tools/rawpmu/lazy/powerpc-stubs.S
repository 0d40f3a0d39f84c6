/* SPDX-License-Identifier: GPL-2.0 */
/* A stub for each function that the command calls in a shared library. See lazy.h. */
	.abiversion 2

/*
 * A library has a table of contents of its own, so a call into it changes r2. A local
 * entry of 1 says so, and the linker then has each caller save and restore r2. The stub
 * finds its data without r2, because a library may call it too, through a pointer.
 */
.macro	jump_through call, name
	.localentry \name, 1
	mflr	0
	bcl	20, 31, 3f
3:	mflr	11
	mtlr	0
	addis	11, 11, (\call - 3b)@ha
	addi	11, 11, (\call - 3b)@l
	ld	12, 0(11)
	mtctr	12
	bctr
.endm

#include "stubs.inc"

/* The frame's header, then eight general and thirteen floating-point registers. */
#define FRAME	(32 + 8 * 8 + 14 * 8)

/* Moves every register that can hold an argument to or from the frame. */
.macro	arguments general, floating
	.irp	n, 3, 4, 5, 6, 7, 8, 9, 10
	\general \n, 32 + (\n - 3) * 8(1)
	.endr
	.irp	n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
	\floating \n, 96 + (\n - 1) * 8(1)
	.endr
.endm

/* r12 has this function's address, and r11 the struct lazy_call. */
	.text
	.type	first_call, @function
first_call:
	.cfi_startproc
	addis	2, 12, (.TOC. - first_call)@ha
	addi	2, 2, (.TOC. - first_call)@l
	mflr	0
	std	0, 16(1)
	stdu	1, -FRAME(1)
	.cfi_def_cfa_offset FRAME
	.cfi_offset 65, 16
	arguments std, stfd

	mr	3, 11
	bl	lazy_bind
	nop
	mr	12, 3
	mtctr	12

	arguments ld, lfd
	addi	1, 1, FRAME
	.cfi_def_cfa_offset 0
	ld	0, 16(1)
	mtlr	0
	.cfi_restore 65
	bctr
	.cfi_endproc
	.size	first_call, . - first_call

	.section .note.GNU-stack, "", @progbits
