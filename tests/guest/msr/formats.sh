#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On an Intel model, each of rdmsr's formats comes out as it does from rdmsr.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

modprobe msr
rawpmu msr write -a 0x187 0x814101c2
trap 'rawpmu msr restore' EXIT

for flags in -x -X -d -u -o -r -c -0 -Xc -x0c -oc -uc -u0 -o0 '-xa' '-xp1' -f31:24 '-df23:16' \
	'-d0f23:16' '-dcf23:16' '-d0' '-rf23:4' '-0f20:4' '-o0f7:0' '-u0f15:0' -rc; do
	rdmsr "$flags" 0x187 >theirs
	rawpmu msr read "$flags" 0x187 >ours
	cmp -s ours theirs || fail "$flags gives '$(cat -v ours)', rdmsr '$(cat -v theirs)'"
done

expect_equal "CPU 1's" "$(rawpmu msr read --cpu 1 -x 0x187)" 814101c2

# There rdmsr takes the top bit for a minus sign, and prints -1.
expect_equal "0x81, signed" "$(rawpmu msr read -df31:24 0x187)" -127
