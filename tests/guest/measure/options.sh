#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What rawpmu measure reads, and what it says of code that is wrong, on skylake.
# shellcheck disable=SC2016

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# fails REGEX OPTION...
fails()
{
	expect_status 1 rawpmu measure "${@:2}"
	expect_match err "$1"
	expect_no_match out .
}

echo "files as people save them"
printf '\xef\xbb\xbfnop # one\r\n\r\n\tadd %%rax, %%rbx' >code.s
printf '# Loads\r\nD1.01 MY.LOADS\r\nCD.01.MSR_3F6H=4 MY.LATENCY\r\n0E.01.CMSK=1 MY.BUSY' >config.txt
expect_status 0 rawpmu measure --asm-file code.s --config config.txt -e instructions:u
expect_equal "the lines" "$(xargs <out)" "14.00 MY.LOADS 2.00 MY.BUSY 2.00 instructions:u"
expect_match err "leaving out 'MY.LATENCY'.*PEBS"
expect_status 0 rawpmu measure --asm-file - --events-file config.txt -e my.loads:u <code.s
expect_equal "the line" "$(xargs <out)" "14.00 my.loads:u"

echo "the code may change any register, and use its scratch memory"
expect_status 0 rawpmu measure -e instructions:u --scratch 8M \
	--asm 'movq $1, 4000000(%r14); xor %esp, %esp; xor %ebp, %ebp; std; fld1; mov $-1, %r15'
expect_equal "the line" "$(xargs <out)" "6.00 instructions:u"
expect_status 0 rawpmu measure --json -e instructions:k --unroll 10 --asm 'mov $39, %eax; syscall'
jq -e '.per_run > 20' out

echo "mistakes"
fails "no such instruction.*, in 'nopp'" --asm nopp
fails "undefined symbol 'rax'" --asm 'inc rax'
fails 'only .text is loaded' --asm '.data; .long 1'
fails 'its copies would not be' --asm '.p2align 4; nop'
fails 'at most 64 fit' --asm '.fill 1 << 20, 1, 0x90' --unroll 65
fails 'CPU 7' -C 7 --asm nop
fails "only 'rawpmu stat' takes it" -e task-clock --asm nop
expect_status 1 env PATH=/nowhere "$(command -v rawpmu)" measure --asm nop
expect_match err 'install binutils'
expect_status 2 rawpmu measure

echo "crashes"
fails "crashed at 'ud2', byte 1 of --asm in copy 1: SIGILL" --asm 'nop; ud2'
fails 'SIGFPE, a division by zero' --asm 'div %rcx'
fails 'SIGSEGV, an access to address 0\b' --asm 'mov (%rax), %rbx'
fails 'of --init: SIGSEGV, a privileged instruction' --init wrmsr --asm nop
fails 'beyond the scratch memory of %rsp' --asm 'push %rax' --unroll 70000
fails 'after a jump or return' --asm ret
fails 'ended its process with status 3' --asm 'mov $60, %eax; mov $3, %edi; syscall'
fails "did not end within 1 s, and was stopped at 'jmp" --timeout 1 --asm '1: jmp 1b'
wait_until grep -q 1 /proc/sys/kernel/nmi_watchdog
