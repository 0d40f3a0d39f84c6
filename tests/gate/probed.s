# SPDX-License-Identifier: GPL-2.0
# Each kind of call and a jump, for uprobes to lie on, and then mprotect(PROT_EXEC).

	.globl _start
_start:	call wrapper
	lea leaf(%rip), %rax
indirect:
	call *%rax
direct:	call leaf
	mov $10, %eax
	mov $_start, %edi
	and $-4096, %edi
	mov $4096, %esi
	mov $5, %edx
	syscall
	mov %eax, %edi
	mov $231, %eax
	syscall

wrapper:
	jmp leaf
	ud2
leaf:	nop
return:	ret

	.section .note.GNU-stack, ""
