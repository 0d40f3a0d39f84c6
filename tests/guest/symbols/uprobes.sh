#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Code in [uprobes], which the kernel maps with no syscall.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

tracing=/sys/kernel/tracing
sharer=$TMPDIR/probed-sharer
cp "$programs/sharer" "$sharer"
# A return probe sends the function's return to the start of that page.
offset=$(objdump -dF --disassemble=probed "$sharer" | sed -n 's/.*<probed> (File Offset: \(.*\)):/\1/p')
echo "r:rawpmu_test/probed $sharer:$offset" >>"$tracing/uprobe_events"
trap 'echo 0 >"$tracing/events/rawpmu_test/enable"
	echo -:rawpmu_test/probed >>"$tracing/uprobe_events"; rm "$sharer"' EXIT
echo 1 >"$tracing/events/rawpmu_test/enable"

# expect_named FILE: its first record that shows the page names it, and all else too.
expect_named()
{
	grep -m 1 -E '"(from|to|ip)_obj":"\[(uprobes|unknown)' <(grep -v '"type":"exec"' "$1" |
		grep -v '"name":"execve"') >first || true
	expect_match first '_obj":"\[uprobes\]\+0x'
	expect_no_match first '\[unknown\]'
	expect_match "$1" '"to_sym":"\[uprobes\]\+0x0","to_obj":"\[uprobes\]\+0x0"'
}

rawpmu trace --json -e getppid -o live.json -- "$sharer" probed </dev/null
expect_named live.json
expect_equal "the page's map records" "$(grep -c '"path":"\[uprobes\]"' live.json)" 1

rawpmu record -o probed.rp -- "$sharer" probed </dev/null
rawpmu report --json probed.rp >report.json
expect_named report.json

# ptrace cannot read the page, so its branches are a gap. Linux 6.11 and later make a syscall there.
stepped trace --json -o stepped.json -- "$sharer" probed </dev/null
expect_match stepped.json '"path":"\[uprobes\]"'
grep '"type":"enter"' stepped.json >entries
expect_no_match entries '\[unknown\]'

mkfifo input
rawpmu trace --json -e getppid -o waiting.json -- "$sharer" probed <>input &
wait_until grep -qs getppid waiting.json
rawpmu snapshot --json "$(marks waiting.json .tid)" >snapshot.json
echo >input
wait $!
expect_named snapshot.json
