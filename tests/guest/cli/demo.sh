#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make demo" fits two screens, and its histories are those that greet.c implies.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

SOURCE=$ROOT/tools/demo/greet.c

# line TEXT: the number of the one line of the source that has the text.
line()
{
	grep -nF -- "$1" "$SOURCE" | cut -d: -f1
}

# end_of FUNCTION: the line of its closing brace, which is where it returns.
end_of()
{
	awk -v name=" $1(" '/^static/ && index($0, name) { found = 1 }
		found && /^}/ { print NR; exit }' "$SOURCE"
}

# expect_history RECORD BRANCH...: the branches under the line that has the text RECORD.
# Each is "KIND FUNCTION:LINE TARGET". A conditional's target has its line too.
expect_history()
{
	awk -v record="$1" '/^[^ ]/ { under = /^\[/ && index($0, record) } under && / -> /' out |
		sed -E 's/^[ >]*//; s/\+0x[0-9a-f]+//g; s/ \(\.\/greet\.c(:[0-9]+)\)/\1/g
			/^cond/!s/:[0-9]+$//; s/( ->)? +/ /g' >found
	printf '%s\n' "${@:2}" >expected
	head -n $(($# - 1)) found >newest
	expect_same expected newest
}

expect_status 0 make -s -C "$ROOT" demo

(($(wc -l <out) <= 70)) || fail "the demo has $(wc -l <out) lines"
(($(wc -L <out) <= 100)) || fail "the demo has a line of $(wc -L <out) columns"
expect_match out 'PMU is emulated'
expect_equal "the number of traces" "$(grep -c '^\$ rawpmu trace ' out)" 2

expect_history 'getuid() = 0' \
	"call hello:$(line 'getuid()') getuid" \
	"call main:$(line 'hello();') hello"
expect_history ', 13) = 13' \
	"call say:$(line 'write(STDOUT') write" \
	"call hello:$(line 'Hello, root.') say" \
	"cond hello:$(line 'getuid()') hello:$(line 'Hello, root.')"
expect_history ', 9) = 9' \
	"call say:$(line 'write(STDOUT') write" \
	"call goodbye:$(line 'Goodbye.') say" \
	"call main:$(line 'goodbye();') goodbye"

# The backtrace names no function, and the history names them all.
expect_match out '^#0 +0x0+ in \?\? '
expect_no_match out '^#[0-9].*(main|log_out|wipe)'
expect_history '--- SIGSEGV' \
	"ret log_out:$(end_of log_out) 0x0[unknown]" \
	"ret wipe:$(end_of wipe) log_out" \
	"call log_out:$(line 'wipe(password') wipe" \
	"call main:$(line 'log_out();') log_out"

# Once all is built, one line says what is being waited for.
expect_status 0 make -s -C "$ROOT" demo
expect_equal "the number of lines of set-up" "$(wc -l <err)" 1
