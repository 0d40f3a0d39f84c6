#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A profile of a stepped program has the build ids and offsets that binutils gives, and finds swapped pointers.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

programs=$BUILD/tests/fixtures/profile
libc=$(ldd "$programs/swap-64" | awk '/libc.so/ { print $3 }')

build_id() { readelf -n "$1" | awk '/Build ID/ { print $3 }'; }
record() { rawpmu record --step -j any_ret,ind_call,ind_jmp -o "$@" >/dev/null; }

# In both files, the code's addresses are its offsets.
system=$(build_id "$libc")+0x$(nm -D "$libc" | awk '$3 ~ /^system@/ { sub(/^0*/, "", $1); print $1 }')
site=$(build_id "$programs/swap-64")+0x$(objdump -d --disassemble=run_job "$programs/swap-64" |
	awk '/call +\*/ { print substr($1, 1, length($1) - 1) }')

cp "$programs/swap-64" swap
record swapped.rp --depth 16 ./swap log-to-system tail-to-system &
expect_status 2 rawpmu learn --step -o profile -- ./swap log tail job unknown
wait $!
expect_match err '^rawpmu: profile: added [0-9]+ lines from [0-9]+ sensitive calls'
expect_match profile "^branch clone3? ${site/+/.} ${system/+/.}  # ind_call swap:run_job.* -> libc.so.6:system$"
expect_no_match profile 'puts|^allow|^unbacked'

expect_status 1 rawpmu report --json --profile profile swapped.rp
jq -r 'select(.name | startswith("clone")) | "\(.branch.kind) \(.branch.from_sym) \(.branch.to_sym) \(.allow)"' out |
	sed 's/+0x[0-9a-f]* / /; s/  #.*//' >found
expect_same found <(printf "%s system+0x0 allow $system\n" 'ind_call write_log' 'ind_jmp pass_on')
expect_status 1 rawpmu report --profile profile swapped.rp
expect_match out '^\[[0-9]+\] departs at clone3?: a branch to a target that the profile has only from elsewhere: ind_call write_log'
expect_no_match out 'write\(|rt_sigaction\('
expect_status 0 rawpmu report -e mmap --profile profile swapped.rp
echo "allow $system" >>profile
expect_status 0 rawpmu report --profile profile swapped.rp
expect_no_match out .

# Without a build id, a file is known by its size and date.
cp "$programs/swap-no-id" swap
touch -d @1700000000.5 swap
rawpmu learn --step -o generated -- ./swap generate
expect_match generated "^file $(stat -c %s swap)@1700000000500000000 \"$PWD/swap\"$"
expect_match generated '^unbacked$'
touch swap
record touched.rp ./swap generate
expect_status 1 rawpmu report --profile generated touched.rp
expect_match out "departs at mmap: $PWD/swap has changed since the profile was learnt: it has no build id"
