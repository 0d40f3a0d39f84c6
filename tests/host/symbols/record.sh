#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# record and report: the same records as trace, whatever happens to the files.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

for options in '' '--no-exit --depth 5 -e getpid,close' '-j call_stack'; do
	read -r -a words <<<"$options"
	stepped record "${words[@]}" -o small.rp -- "$known/small"
	stepped trace "${words[@]}" --json -o trace.json -- "$known/small"
	rawpmu report --json small.rp >report.json
	expect_same <(comparable report.json) <(comparable trace.json)
	"$ROOT/tests/fixtures/trace-files/read-format.py" small.rp report.json
done
stepped record --no-exit -o remap.rp -- ./remap
stepped trace --no-exit -o text -- ./remap
expect_same <(rawpmu report - <remap.rp | cut -d ']' -f 2-) <(cut -d ']' -f 2- text)

# One of each version, which every later release must read.
for fixture in "$ROOT"/tests/fixtures/trace-files/version-{1,2}.rp; do
	expect_status 0 rawpmu report --json --lines "$fixture"
	"$ROOT/tests/fixtures/trace-files/read-format.py" "$fixture" out
	expect_equal "the fixture's functions" "$(functions out)" 'alpha beta|alpha beta beta'
	expect_match out '"counts":\{"instructions:u":[0-9]+.*"from_line":".*plugin.c:.*"mispredicted"'
done

# Only its owner reads a trace, and a run that does not start leaves it alone.
echo old >kept
chmod 644 kept
expect_error 127 'not found' stepped record -o kept -- ./nonesuch
expect_equal "the older file" "$(cat kept)" old
expect_status 3 stepped record -o kept -- /bin/sh -c '(exit 1); exit 3'
expect_equal "its mode" "$(stat -c %a kept)" 600

# Filters and the summary, against jq.
rawpmu report --json kept >all.json
child=$(jq 'select(.type == "fork") | .child' all.json)
expect_same <(rawpmu report --json -t "$child" kept | jq -c .) \
	<(jq -c "select(.tid == $child)" all.json)
expect_equal "a child's unnamed branches" \
	"$(rawpmu report -p "$child" kept | grep -c unknown || true)" 0
expect_same <(rawpmu report --json -e mmap,close kept | jq -c .) \
	<(jq -c 'select(.name | IN(null, "mmap", "close"))' all.json)
for depth in 2 32; do
	path="[.name, (.branches[:$depth][] | .from_obj, .to_obj)]"
	rawpmu report --summary --depth "$depth" --json kept | jq -r "\"\\(.count) \\($path)\"" >got
	jq -c "select(.type == \"enter\") | $path" all.json | sort | uniq -c | sed 's/^ *//' >wanted
	expect_same <(sort got) <(sort wanted)
done
expect_status 0 rawpmu report --summary kept
expect_match out "^mmap: $(grep -c '"enter".*"mmap"' all.json) calls, [0-9]+ paths$"

# Cut short, by a crash and by a full disk.
head -c $(($(stat -c %s kept) / 2)) kept >half
expect_error 1 'half: the file is cut short after [1-9][0-9]+ whole records' rawpmu report --json half
expect_match err " $(wc -l <out) whole"
expect_same out <(head -n "$(wc -l <out)" all.json)
head -c 4096 /dev/zero >>half
expect_error 1 'cut short' rawpmu report half
limited() { (ulimit -f 1 && stepped record -o full -- "$known/small"); }
expect_error 125 'File too large' limited
expect_error 1 'cut short after [1-9]' rawpmu report full
expect_error 125 'cannot write to /dev/full: No space left' stepped record -o /dev/full -- ./remap

# kill_during SCRIPT: what a shell had written a second before its record was killed is in the file.
kill_during()
{
	local record lines

	: >lines
	env -i "$BUILD/bin/rawpmu" record --step -o killed -- /bin/sh -c "echo \$\$; $1" >>lines &
	record=$!
	until [ "$(wc -l <lines)" -ge 3 ]; do
		kill -0 "$record"
		sleep 0.05
	done
	lines=$(wc -l <lines)
	sleep 1
	kill -KILL "$record"
	kill -KILL "$(head -n 1 lines)" 2>/dev/null || true
	expect_status 137 wait "$record"
	expect_error 1 'cut short' rawpmu report --json -e write killed
	[ "$(grep -c '"type":"enter"' out)" -ge "$lines" ] || fail "'$1' lost some of $lines writes"
}
mkfifo never
kill_during 'echo; echo; read -r line <never'
kill_during 'while :; do echo; done'

# Lines can be added while the file is unchanged, and only then.
rawpmu report --lines remap.rp >before
expect_match before 'alpha\+0x0 \(.*plugin.c:[0-9]+\)'
cp beta.so alpha.so
expect_error 0 'alpha.so has changed' rawpmu report --lines --json remap.rp
expect_equal "the functions" "$(functions out)" 'alpha beta|alpha beta beta'
expect_equal "lines from the new file" \
	"$(jq '.branches[] | select(.to_obj | contains("alpha")) | .to_line' out | sort -u)" null

# So can the names in a debug file that came later.
for link in --remove-section=.comment --remove-section=.note.gnu.build-id; do
	objcopy "$link" "$programs/alpha.so" whole.so 2>/dev/null
	objcopy --only-keep-debug whole.so alpha.debug
	objcopy --strip-all --add-gnu-debuglink=alpha.debug whole.so alpha.so
	mv alpha.debug later
	stepped record -o remap.rp -- ./remap
	expect_equal "without it" "$(functions <(rawpmu report --json remap.rp))" 'beta|beta beta'
	mv later alpha.debug
	expect_equal "with it" "$(functions <(rawpmu report --json remap.rp))" \
		'alpha beta|alpha beta beta'
	objcopy "$link" beta.so alpha.so 2>/dev/null
	expect_error 0 'alpha.so has changed' rawpmu report --json remap.rp
	expect_equal "after a change" "$(functions out)" 'beta|beta beta'
done

expect_error 125 'give -o FILE' rawpmu record -- true
expect_error 2 'one trace file' rawpmu report
expect_error 2 'does not go with --summary' rawpmu report --summary -c kept
expect_error 1 "cannot open 'nonesuch'" rawpmu report nonesuch
expect_error 1 'Is a directory' rawpmu report .
expect_error 1 'not a trace file' rawpmu report all.json
expect_error 1 'cut short after 0' rawpmu report /dev/null
expect_error 1 'version 3,' rawpmu report <(printf '\x89RAWPMU\n\3\0\0\0')
expect_error 1 'damaged' rawpmu report <(cat kept kept)
expect_error 1 'No space' rawpmu report -o /dev/full kept
expect_error 1 'that is the trace file' rawpmu report -o ./kept kept
