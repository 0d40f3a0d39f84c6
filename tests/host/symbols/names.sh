#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Functions, lines and kinds, against binutils and the known programs' own lists.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

for program in small i386; do
	stepped trace --json -o trace.json -- "$known/$program"
	jq -r '.branches[] | "\(.kind) \(.from) \(.to)"' trace.json | sort -u >got
	awk '$1 == "branch" { sub("ind_jump", "ind_jmp"); print $2, $3, $4 }' \
		"$known/$program.expect" | sort -u >wanted
	expect_equal "branches that $program does not have" "$(comm -23 got wanted)" ''
	expect_equal "its kinds" "$(cut -d ' ' -f 1 got | uniq | xargs)" \
		'call cond ind_call ind_jmp jump ret'
done

stepped trace --json --lines -o trace.json -- ./loader ./alpha.so ./beta.so
check_loader trace.json

# In these files, an offset is also the linker's address. libc's names are in a debug file.
libc=$(jq -r 'select(.type == "map") | .path // empty | select(test("/libc\\.so"))' trace.json | head -n 1)
id=$(readelf -n "$libc" | awk '/Build ID/ { print $3 }')
expect_match trace.json "\"build_id\":\"$id\""
for file in "$PWD/loader" "$PWD/beta.so" "$libc"; do
	symbols=$file
	[ "$file" != "$libc" ] || symbols=/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	nm "$symbols" | sed -E 's/@.*//; s/^0+//; s/ . / /' >table
	jq -r --arg file "$file+" '.branches[] | [.from_obj, .from_sym, .from_line],
		[.to_obj, .to_sym, .to_line] | select((.[0] | startswith($file)) and .[0] != .[1] and
		(.[1] | contains("@plt") | not)) | join(" ") | ltrimstr($file)' trace.json |
		sort -u >places
	[ "$(wc -l <places)" -ge 3 ] || fail "too few names in $file"
	while read -r offset symbol _; do
		printf '%x %s\n' $((offset - ${symbol##*+})) "${symbol%+*}"
	done <places | sort -u >got
	expect_equal "functions that $file lacks" "$(sort -u table | comm -23 got -)" ''
	[ "$file" != "$libc" ] || continue
	awk '$3 { sub(".*/", "", $3); print $3 }' places >got
	awk '{ print $1 }' places | addr2line -e "$file" | sed '/?/d; s|.*/||; s/ .*//' >wanted
	expect_match wanted '\.c:[0-9]+$'
	expect_same got wanted
done

stepped trace --json -e getppid -o chosen.json -- ./loader ./alpha.so ./beta.so
check_loader chosen.json
expect_no_match chosen.json from_line
expect_equal "the features of a second run" "$(marks chosen.json '.branches[] | .from_obj, .to_obj')" \
	"$(marks trace.json '.branches[] | .from_obj, .to_obj')"

check_remap stepped trace

names()
{
	stepped trace --json -o trace.json -- ./remap
	functions trace.json
}

# A stripped file's code takes no name from the exported function beside it.
for link in --remove-section=.comment --remove-section=.note.gnu.build-id; do
	mkdir -p .debug
	for name in alpha beta; do
		objcopy "$link" "$programs/$name.so" "$name.so" 2>/dev/null
		objcopy --only-keep-debug "$name.so" "$name.debug"
		objcopy --strip-all --add-gnu-debuglink="$name.debug" "$name.so"
	done
	mv beta.debug .debug
	expect_equal "with debug files, the functions" "$(names)" 'alpha beta|alpha beta beta'
	mv .debug/beta.debug alpha.debug
	mkfifo beta.debug
	expect_equal "with the wrong debug files, the functions" "$(names)" '|'
	marks trace.json '.branches[] | select(.kind == "call") | .to_sym' >calls
	expect_match calls "^$PWD/alpha.so\\+0x[0-9a-f]+$"
	rm alpha.debug beta.debug
done

expect_status 0 stepped trace -e getppid --depth 1 -- ./remap
expect_match err '^    > ret      run\+0x[0-9a-f]+ -> start\+0x[0-9a-f]+$'
expect_error 125 'does not go with' stepped trace --lines --no-symbols -- ./remap
