/* SPDX-License-Identifier: GPL-2.0 */
/* A stub for each function that the command calls in a shared library. See lazy.h. */
#include <cet.h>

/* No call passes anything in %r11. */
.macro	jump_through call, name
	_CET_ENDBR
	lea	\call(%rip), %r11
	jmp	*(%r11)
.endm

#include "stubs.inc"

/* Keeps every register that can hold an argument. Seven pushes align the stack. */
	.text
	.type	first_call, @function
first_call:
	.cfi_startproc
	_CET_ENDBR
	.irp	register, rax, rdi, rsi, rdx, rcx, r8, r9
	push	%\register
	.cfi_adjust_cfa_offset 8
	.endr
	sub	$8 * 16, %rsp
	.cfi_adjust_cfa_offset 8 * 16
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	movups	%xmm\n, \n * 16(%rsp)
	.endr

	mov	%r11, %rdi
	call	lazy_bind
	mov	%rax, %r11

	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	movups	\n * 16(%rsp), %xmm\n
	.endr
	add	$8 * 16, %rsp
	.cfi_adjust_cfa_offset -8 * 16
	.irp	register, r9, r8, rcx, rdx, rsi, rdi, rax
	pop	%\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp	*%r11
	.cfi_endproc
	.size	first_call, . - first_call

	.section .note.GNU-stack, "", @progbits
