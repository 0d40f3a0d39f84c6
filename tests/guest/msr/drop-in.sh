#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Called as rdmsr or wrmsr, the command gives msr-tools' bytes and statuses, on skylake.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

modprobe msr
mkdir ours
ln -s "$(command -v rawpmu)" ours/rdmsr
ln -s "$(command -v rawpmu)" ours/wrmsr
trap 'rawpmu msr restore' EXIT

# alike PROGRAM ARGUMENT...: the text of the help is our own, so only its first line counts.
alike()
{
	local side path status

	for side in theirs ours; do
		path=$PATH status=0
		[ $side = theirs ] || path=$PWD/ours:$PATH
		PATH=$path "$@" >$side.out 2>err || status=$?
		echo "status $status" >>$side.out
		sed '/^Usage: /q' err >>$side.out
	done
	cmp -s theirs.out ours.out || fail "$*: '$(cat -v ours.out)' instead of '$(cat -v theirs.out)'"
}

ours/wrmsr -a 0x187 0x814101c2
ours/wrmsr -p 1 0x187 0x3c
for radix in -x -X -d -u -o -r; do
	for style in -a -c0 -cf31:24 -0f31:21; do
		alike rdmsr $radix $style 0x187
	done
done
for words in 391 0607 '0x187 -p1' '--cpu 0x1 0x187' '-a -p1 0x187' '--zero-fill --unsigned 0x187' \
	'--capital-hex --c-language 0x187' '--signed-decimal --bitfield=31:31 0x187' \
	'-d -0 0x187' 0x14ce '-a 0x14ce' '-p 7 0x187' '-p 300 0x187' '-p x 0x187' '-f 3:7 0x187' \
	'-f 7 0x187' debugctl '' '0x187 0x186' -h '-q 0x187' '--zero 0x187' '0x187 -p'; do
	# shellcheck disable=SC2086
	alike rdmsr $words
done
for words in '0x187' '-p 7 0x187 0' '-x 0x187 0' 'pmc0 0' '-p 1 0x14ce 0' --help; do
	# shellcheck disable=SC2086
	alike wrmsr $words
done

echo "values in turn, in C's notation, until restore"
rawpmu msr restore
before=$(rdmsr -a 0x187)
expect_status 0 ours/wrmsr --all 0x187 1 010
expect_equal "its output" "$(cat out err)" ""
expect_equal "the values" "$(rdmsr -a 0x187 | xargs)" "8 8"
rawpmu msr restore
expect_equal "the restored values" "$(rdmsr -a 0x187)" "$before"

echo "the allowlist holds, and a failure changes nothing"
expect_error 127 'not in the allowlist.*: 0x0000020C 0x0000000000005000$' ours/wrmsr 0x20c 0x5000
expect_error 127 "'0x1g' is not a number" ours/wrmsr 0x187 1 0x1g
echo 0x187 0xffffffffffffffff | rawpmu msr allow -
expect_error 4 '^wrmsr: CPU 1 cannot set MSR 0x00000187 to 0x8000000000000000$' \
	ours/wrmsr -p 1 0x187 1 0x8000000000000000
rawpmu msr allow /dev/null
expect_equal "the values" "$(rdmsr -a 0x187)" "$before"
