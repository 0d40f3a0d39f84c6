#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names from perf maps with the module: containers, other users, and a reader that is late.
# EVERY_CASE=1 adds the slow cases.

# The guest's own /tmp is read-only. The checkout may be below it, so we work on copies.
if [ -z "${HAS_OWN_TMP-}" ]; then
	mkdir /run/generated
	trap 'rm -r /run/generated' EXIT
	mkdir -p /run/generated/{bin,tests/{support,host/symbols,fixtures/symbols}}
	cp "$BUILD/bin/rawpmu" /run/generated/bin
	cp "$BUILD"/tests/fixtures/symbols/{*.so,generator,loader,remap} /run/generated/tests/fixtures/symbols
	(cd "$ROOT" && cp --parents tests/support/lib.sh tests/host/symbols/common.sh /run/generated)
	cp "$0" /run/generated/test
	cd /run/generated || exit
	HAS_OWN_TMP=yes ROOT=$PWD BUILD=$PWD PATH=$PWD/bin:$PATH \
		unshare -m sh -c 'mount -t tmpfs none /tmp && exec ./test'
	exit
fi

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

cp "$programs/generator" .
named='f+0x7 f+0x0'
unnamed='[anon] [anon]'

# late CMD...: traces a command that has ended before the reader sees any of its records.
late()
{
	# shellcheck disable=SC2016
	rawpmu trace --json -e getpid,getppid -o trace.json -- \
		sh -c 'kill -STOP $PPID; "$@"; kill -CONT $PPID' sh "$@"
	generated trace.json
}

expect_equal "for a short program, the names" "$(late ./generator name=f run fork run)" "$named|$named"

# A container of another user. It waits until the reader has seen its code, and ends before the rest is read.
mkdir -p root/tmp
cp generator root
mkfifo go
start_container()
{
	rm -f ready trace.json
	rawpmu trace --json -e getppid -o trace.json -- unshare -mpf sh -c \
		'mount -t tmpfs none root/tmp && exec chroot --userspec=65534:65534 root /generator "$@"' \
		sh "$@" <>go >ready &
	tracer=$!
	wait_until test -s ready
	wait_until grep -qs '"path":"\[anon\]"' trace.json
	target=$(sed -nE '/"path":"\[anon\]"/s/.*"pid":([0-9]+).*/\1/p' trace.json)
}

end_container()
{
	kill -STOP "$tracer"
	echo >go
	wait_until test ! -e "/proc/$target"
	kill -CONT "$tracer"
	wait "$tracer"
}

start_container wait name=f run
end_container
expect_equal "in a container, the names" "$(generated trace.json)" "$named"

[ -n "${EVERY_CASE-}" ] || exit 0

expect_equal "in a PID namespace, the names" "$(late unshare -pf ./generator name=f run)" "$named"
expect_equal "with that map left over, the names" "$(late unshare -pf ./generator run)" "$unnamed"
expect_equal "for replaced code, the names" \
	"$(late ./generator name=f sleep run sleep sleep name=g sleep run)" "$named|${named//f/g}"

# planted OWNER MODE NAMES: someone else makes the map.
planted()
{
	start_container wait run
	kill -STOP "$tracer"
	jq -r 'select(.path == "[anon]") | .start + " 8 f"' trace.json >map
	install -o "$1" -m "$2" map "/proc/$target/root/tmp/perf-1.map"
	end_container
	expect_equal "with owner $1 and mode $2, the names" "$(generated trace.json)" "$3"
}

planted 0 644 "$named"
planted 0 600 "$unnamed"
planted 1234 644 "$unnamed"

# A snapshot, of a process that was running before the trace.
./generator name=f wait block <>go >blocked &
target=$!
wait_until test -s blocked
rawpmu trace --json -e pause -o attached.json -p "$target" &
tracer=$!
wait_until grep -qs '"path":"\[anon\]"' attached.json
echo >go
wait_until grep -q '"ip_sym":"f+0x17"' attached.json
expect_equal "in a snapshot, the name" \
	"$(rawpmu snapshot --json "$target" | jq -r '.branches[0].to_sym')" f+0x10
kill "$target"
wait "$tracer"

# A real runtime, against what perf makes of its map. There is a call of getuid in the compiled function.
rawpmu record -e getuid -o node.rp -- node --perf-basic-prof --always-sparkplug -e '
	function hot() { return process.getuid() }
	for (let i = 0; i < 100; i++) hot()'
rawpmu report --json node.rp >node.json
jq -r '.branches[] | [.from_obj, .from_sym], [.to_obj, .to_sym] | select(.[0] == "[anon]")[1]' node.json |
	sort -u >ours
expect_match ours '^JS:.hot '
rawpmu export --to perf -o perf.data node.rp
expect_same ours <(perf script -F brstacksym --no-demangle | grep -o 'JS:[^/]*' | sort -u)
