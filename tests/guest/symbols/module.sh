#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and trace files with the module, whose reader comes after the fact.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

check_remap rawpmu trace

# A container: its files are in a mount that only it sees. The reader is stopped until it has gone.
mkdir inside
# shellcheck disable=SC2016
rawpmu record --lines -e getppid -o container.rp -- sh -c 'kill -STOP $PPID
	unshare -m sh -c "mount -t tmpfs none inside && cp loader *.so inside &&
		cd inside && exec ./loader ./alpha.so ./beta.so"
	kill -CONT $PPID'
expect_status 0 rawpmu report --json --lines container.rp
expect_match err 'inside/loader has changed or gone'
jq -c 'select(.ip_obj // "" | contains("/inside/"))' out >container.json
check_loader container.json
expect_match container.json '"to_sym":"beta\+0x0","to_obj":"[^"]*","to_line":"[^"]*plugin.c:'

# A library that was overwritten before the reader saw it has no names, even if it got an old date.
# Its mount can go at once.
mount -t tmpfs none inside
trap 'umount -l inside 2>/dev/null || true' EXIT
cp alpha.so inside
cp alpha.so inside/dated.so
touch -d yesterday beta.so
# shellcheck disable=SC2016
rawpmu trace --json -e getppid,umount2 -o trace.json -- sh -c 'kill -STOP $PPID
	./loader inside/alpha.so; cat beta.so >inside/alpha.so; ./loader inside/alpha.so
	./loader inside/dated.so; cp -p beta.so inside/dated.so; ./loader inside/dated.so
	umount inside; status=$?; kill -CONT $PPID; exit $status'
expect_equal "the functions" "$(functions trace.json | tr -s '|')" '|beta|beta|'

# Counts and timing go through the file.
options=(--timing --count 'instructions:u,branches:u')
rawpmu record "${options[@]}" -o small.rp -- "$known/small"
rawpmu trace "${options[@]}" --json -o trace.json -- "$known/small"
rawpmu report --json small.rp >report.json
"$known/check" --count instructions:u=instructions "$known/small.expect" report.json
expect_match report.json '"mispredicted"'
expect_same <(comparable report.json | sed 's/,"cycles":[0-9]*//g') \
	<(comparable trace.json | sed 's/,"cycles":[0-9]*//g')

# Attaching and snapshots, and names again once the reader has caught up with a loss.
mkfifo input
cat <>input >copied &
target=$!
rawpmu trace --json --drop --ring-size 4K -e read -o trace.json -p "$target" &
tracer=$!
send()
{
	echo "$1" >input
	wait_until grep -qx "$1" copied
}
wait_until grep -q libc.so trace.json
send first
expect_status 0 rawpmu snapshot --lines "$target"
expect_match out '^    [> ] ind_jmp +read@plt\+0x0 -> read\+0x0 \(.*read\.c:[0-9]+\)$'
kill -STOP "$tracer"
for line in 1 2 3 4 5 6 7 8; do
	send "$line"
done
kill -CONT "$tracer"
is_named_again()
{
	echo more >input
	sed -n '/"type":"lost"/,$p' trace.json | grep -q '"to_sym":"read+0x0"'
}
wait_until is_named_again
kill "$target"
wait "$tracer"
