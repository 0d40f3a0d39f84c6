#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# With the build folder's pkg-config files, a program builds and runs without installing.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

unset LD_LIBRARY_PATH

# run_with PACKAGE HEADER EXPRESSION: prints the value of EXPRESSION, a string.
run_with()
{
	printf '#include <stdio.h>\n#include <%s>\n#include <rawpmu.h>\n' "$2" >program.c
	echo "int main(void) { char name[64]; (void)name; return puts($3) < 0; }" >>program.c
	# The path is relative, as a user would give it. pkg-config quotes its output for the shell.
	eval "gcc -Wall -Werror -o program program.c $(cd "$BUILD" &&
		PKG_CONFIG_PATH=lib/pkgconfig pkg-config --cflags --libs "$1")"
	expect_status 0 ./program
	ldd program >libraries
	expect_match libraries "lib$1\\.so\\.0 => $(realpath "$BUILD/lib")/"
}

# From Intel's manual.
run_with rawpmu rawpmu-msr.h 'rawpmu_msr_name(0x1d9, name)'
expect_match out '^IA32_DEBUGCTL$'

run_with rawpmu-events rawpmu-events.h 'rawpmu_catalog_open("nonesuch", NULL) ? "" : rawpmu_error()'
expect_match out nonesuch

run_with rawpmu-trace rawpmu-syscalls.h 'rawpmu_syscall_name(RAWPMU_ABI_X86_64, SYS_openat)'
expect_match out '^openat$'
