#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The ptrace example takes 100,000 right snapshots, and never reads a record.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# shellcheck disable=SC2016
echo '	.globl	_start
_start:	mov	$100000, %ebx
again:	mov	$110, %eax
from:	jmp	to
to:	syscall
	dec	%ebx
	jnz	again
	xor	%edi, %edi
	mov	$231, %eax
	syscall' | as -o calls.o
ld -o calls calls.o
read -r from to < <(nm calls | sed -nE 's/^0*(\w+) t (from|to)$/0x\1/p' | xargs)

# On one CPU, a stop needs no interrupt to wake the other side.
taskset -c 0 "$BUILD/tools/examples/ptrace-monitor" ./calls >lines
expect_equal 'right snapshots' "$(grep -c "syscall 110 after $from -> $to\$" lines)" 100000
