# SPDX-License-Identifier: GPL-2.0
# time() through the legacy vsyscall page, and then mprotect(PROT_EXEC).

	.globl _start
_start:	xor %edi, %edi
	mov $0xffffffffff600400, %rax
	call *%rax
back:	mov $10, %eax
	mov $_start, %edi
	and $-4096, %edi
	mov $4096, %esi
	mov $5, %edx
	syscall
	mov %eax, %edi
	mov $231, %eax
	syscall

	.section .note.GNU-stack, ""
