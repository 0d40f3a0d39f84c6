#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each export through its real consumer, the Python example, and awkward names in all of them.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

# export_all TRACE OPTION...
export_all()
{
	rawpmu report --json "$@" >report.json
	for format in perf ctf dot; do
		rawpmu export --to "$format" -o "out.$format" "$@"
	done
	# An enumeration is shown as its label and its value. Only the label matters.
	babeltrace2 out.ctf | sed 's/= ( "/= "/g; s/" : container = [0-9]* )/"/g' >ctf.txt
	dot -Tjson out.dot >dot.json
}

# histories EXPRESSION: jq's on each branch, a line for each record that has any.
histories()
{
	jq -r ".branches | select(length > 0) | map($1) | join(\" \")" report.json
}

# The same for perf, whose samples hold only fresh branches.
fresh_histories()
{
	jq -r ".branches[:.fresh] | select(length > 0) | map($1) | join(\" \")" report.json
}

# perf_histories FIELD
perf_histories()
{
	perf script -i out.perf -F "$1" | sed -E 's|/[-MP]/-/-/[0-9]+/[A-Z_]*||g; s/ +/ /g; s/^ | $//g; /^$/d'
}

# Each branch has the names in CTF that it has in JSON.
same_names()
{
	expect_same <(LC_ALL=C grep -o 'kind = [^}]*to_line = "[^"]*"' ctf.txt) <(jq -r '.branches[]? |
		[("kind", "from_sym", "from_obj", "from_line", "to_sym", "to_obj", "to_line") as $key |
		"\($key) = \"\(.[$key] // "-")\""] | join(", ")' report.json)
}

same_branches()
{
	histories '.from + "/" + .to' >wanted
	[ -s wanted ] || fail "the report has no branches"
	expect_same <(perf_histories brstack) <(fresh_histories '.from + "/" + .to')
	awk '/from = / {
		n = split($0, part, /\{ from = /)
		for (i = 2; i <= n; i++) {
			split(tolower(part[i]), word, /[ ,]+/)
			printf "%s/%s%s", word[1], word[4], i < n ? " " : "\n"
		}
	}' ctf.txt >got
	expect_same got wanted
	expect_equal "CTF's events" "$(wc -l <ctf.txt)" "$(wc -l <report.json)"
	same_names

	# Functions of one name in two files are two nodes.
	jq -r '.objects as $nodes | .edges[] | select(.style != "dashed") |
		"\(.label) \($nodes[.tail].label) \($nodes[.head].label)"' dot.json | sort >got
	jq -r 'def shown(name; address): if name == "[anon]" then address + name else name end;
		select(.type == "enter") | .branches |
		map("\(.kind) \(shown(.from_sym; .from)) \(shown(.to_sym; .to)) \(.from_obj) \(.to_obj)") |
		unique[]' report.json | sort | uniq -c | awk '{ print "", $2, $1, $3, $4 }' | sort >wanted
	expect_same got wanted
}

stepped record -o loader.rp -- ./loader ./alpha.so ./beta.so
export_all loader.rp -e getppid,munmap,exit_group
same_branches
expect_equal "the modes" "$(stat -c %a out.{perf,dot,ctf} out.ctf/* | xargs)" '600 600 700 600 600'
expect_equal "the graph's syscalls" \
	"$(jq -r '.objects[] | select(.shape == "ellipse") | .label' dot.json | sort | xargs)" \
	'exit_group getppid munmap'
expect_match ctf.txt 'enter: .*name = "getppid".*kind = "call", from_sym = "enter\+0x.*to_sym = "beta\+0x0"'
perf_histories brstacksym >named
expect_match named '^enter\+0x[0-9a-f]+/alpha\+0x0 '
expect_match named '^enter\+0x[0-9a-f]+/beta\+0x0 '
perf report -b --stdio -i out.perf >named 2>/dev/null
expect_match named 'loader +beta.so +\[\.\] enter +\[\.\] beta '

# A second process, and then counts and timing.
stepped record -o fork.rp -- /bin/sh -c '(exit 0); :'
export_all fork.rp -e exit_group
same_branches
expect_equal "perf's processes" "$(perf script -i out.perf -F comm,pid | sort -u | grep -c ' sh ')" 2
export_all "$ROOT/tests/fixtures/trace-files/version-1.rp" 2>/dev/null
same_branches
expect_same <(grep -o 'count0_instructions_u = [0-9]*' ctf.txt | cut -d ' ' -f 3) \
	<(jq '.counts["instructions:u"] // empty' report.json)
expect_same <(perf script -i out.perf -F brstack 2>/dev/null | grep -o '/[MP]/-/-/[0-9]*') \
	<(jq -r '.branches[:.fresh][]? | "/\(if .mispredicted then "M" else "P" end)/-/-/\(.cycles // 0)"' \
		report.json)

# More places than one set of enumerations takes, with lines. An event is still small.
export_all fork.rp --lines
same_names
[ "$(grep -c '} from_sym;' out.ctf/metadata)" -gt 1 ] || fail "one set of enumerations was enough"
[ "$(stat -c %s out.ctf/records)" -lt $((800 * $(wc -l <report.json))) ] || fail "the events are large"

# What is whole of a file that was cut short, and a choice that leaves nothing.
head -c -200 loader.rp >cut.rp
expect_error 1 'cut short' rawpmu export --to perf -o out.perf cut.rp
rawpmu report --json cut.rp >report.json 2>/dev/null || true
expect_same <(perf_histories brstack) <(fresh_histories '.from + "/" + .to')
export_all loader.rp -t 1
expect_equal "the samples" "$(perf script -i out.perf -F brstack)" ''

# perf gets no names from a file that has changed, with or without a build id.
for link in --remove-section=.comment --remove-section=.note.gnu.build-id; do
	objcopy "$link" "$programs/alpha.so" alpha.so 2>/dev/null
	stepped record -o remap.rp -- ./remap
	objcopy "$link" --redefine-sym beta=impostor beta.so alpha.so 2>/dev/null
	expect_error 0 'has changed' rawpmu export --to perf -o out.perf remap.rp
	perf_histories brstacksym >named 2>/dev/null
	expect_match named 'beta\+0x0'
	expect_no_match named impostor
done

# The example: a row for each entry, and the same rows for a stripped program at another address.
strip loader
for run in 1 2; do
	stepped trace --json -o "$run.json" -e getppid,mmap -- ./loader
	"$ROOT/tools/examples/features.py" <"$run.json" >"$run.csv"
done
[ "$(marks 1.json .ip)" != "$(marks 2.json .ip)" ] || fail "ASLR is off"
expect_same <(cut -d , -f 3- 1.csv) <(cut -d , -f 3- 2.csv)
expect_same <(awk -F , 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
	{ print $at["syscall"], $at["branches"], $at["ret"], $at["anon"], $at["site"] }' 1.csv) \
	<(jq -r 'def count(f): .branches | map(select(f)) | length; select(.type == "enter") |
		"\(.name) \(count(true)) \(count(.kind == "ret")) \(count(.from_obj == "[anon]")) \(.ip_obj)"' \
		1.json)
expect_error 1 'line 1' "$ROOT/tools/examples/features.py" 1.csv

# One name for a folder, a program, a function and a source file.
name=$'"\\N&lt;\n\e[1m\xff\xc3\xa9,'
escaped='\"\\N&lt;\n\x1b[1m\xffé,'
mkdir "$name"
cp remap "$name/$name"
# gcc cannot compile inline assembly from such a path, but it can be told to record one.
sources=$ROOT/tests/fixtures/symbols
cc -g -fdebug-prefix-map="$sources=$PWD/$name" -shared -nostdlib -Wl,-e,enter \
	-o "$name/alpha.so" "$sources/plugin.c"
(cd "$name" &&
	objcopy --redefine-sym "unnamed=$name" alpha.so && strip -o beta.so alpha.so &&
	strip "./$name" && stepped record --lines -o ../odd.rp -- "./$name")
export_all odd.rp --lines
rawpmu report --lines odd.rp >text
rawpmu report --lines --summary odd.rp >summary
rawpmu report --summary --json odd.rp >summary.json
"$ROOT/tools/examples/features.py" report.json >features.csv
perf script -i out.perf -F comm,brstacksym,dso >perf.txt 2>/dev/null
jq -r '.objects[]._ldraw_[].text // empty' dot.json >drawn
rm -r "$name"
expect_status 0 rawpmu report odd.rp
for output in text summary report.json summary.json features.csv ctf.txt perf.txt out.dot drawn err; do
	iconv -f UTF-8 -t UTF-8 "$output" >/dev/null
	expect_no_match "$output" $'\e'
	expect_match "$output" 'lt;'
done
for output in text summary drawn; do
	grep -qF "$escaped+0x0 ($PWD/$escaped/plugin.c:" "$output" || fail "$output lacks the function"
	grep -qF "$PWD/$escaped/beta.so+0x" "$output" || fail "$output lacks the file"
done
for output in report.json summary.json; do
	jq -se 'any(.[].branches[]; .to_sym == "\"\\N&lt;\n\u001b[1m\\xff\u00e9,+0x0")' "$output" >/dev/null
done
grep -qF 'to_sym = "\\\"\\\\N&lt;\\n\\x1b[1m\\xffé,+0x0"' ctf.txt || fail "CTF lacks the function"
expect_equal "CTF's lines" "$(wc -l <ctf.txt)" "$(wc -l <report.json)"
expect_equal "perf's lines" "$(wc -l <perf.txt)" \
	"$(jq -s 'map(select(.type == "enter" or .fresh > 0 or .argv)) | length' report.json)"
expect_equal "the CSV's lines" "$(wc -l <features.csv)" $(($(grep -c '"type":"enter"' report.json) + 1))

echo old >kept
expect_error 2 "not 'svg'" rawpmu export --to svg -o kept fork.rp
expect_error 2 'give --to' rawpmu export -o kept fork.rp
expect_error 2 'give -o' rawpmu export --to dot fork.rp
expect_error 1 'not a trace file' rawpmu export --to perf -o kept report.json
expect_error 1 'Not a directory' rawpmu export --to ctf -o kept fork.rp
expect_error 1 'directory of its own' rawpmu export --to ctf -o . fork.rp
expect_error 1 'must go to a file' rawpmu export --to perf -o - fork.rp
expect_error 1 'that is the trace file' rawpmu export --to dot -o fork.rp fork.rp
expect_error 1 'No space' rawpmu export --to perf -o /dev/full fork.rp
expect_equal "the older file" "$(cat kept)" old
