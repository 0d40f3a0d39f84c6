#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each rule of docs/guard-rules.md, and the nearest thing that it must refuse, in each kind of file.

# shellcheck source=tests/host/flow/common.sh
. "$ROOT/tests/host/flow/common.sh"

always='
proper	direct_site	middle

proper	call_site	plain
proper	call_site	marked
proper	call_site	stub
proper	call_site	after_padding
proper	call_site	after_morestack
proper	call_site	only_sized
proper	call_site	uncovered
call	call_site	middle
call	call_site	own_middle
call	call_site	after_call
call	call_site	after_first
call	call_site	landing_pad
call	call_site	bare_syscall

proper	jump_site	plain
proper	jump_site	own_middle
proper	jump_site	after_call
proper	jump_site	landing_pad
proper	jump_site	uncovered
proper	sized_jump	sized_middle
proper	sized_jump	sized_cold_middle
jump	jump_site	middle
jump	jump_site	no_landing_pad
jump	jump_site	bare_syscall
jump	sized_jump	middle

proper	hot_jump	fragment_middle
proper	fragment_jump	hot_middle
proper	leaf_jump	leaf_fragment_middle
proper	offset_jump	hot_middle
jump	hot_jump	same_frame_middle
jump	hot_jump	other_fragment_middle
jump	jump_site	fragment_middle
jump	leaf_jump	middle
jump	pointer_jump	hot_middle

proper	long_jump	unlisted_pad
proper	switch_jump	middle
jump	long_jump	middle
jump	long_jump	no_landing_pad
jump	jump_site	unlisted_pad
jump	jump_site	taken_label

proper	return_site	after_call
proper	return_site	fiber_end
proper	switch_return	plain
proper	switch_return	uncovered
proper	one_way		plain
proper	pivot		landing_pad
proper	pushed_return	plain
return	pushed_return	middle
return	popped_return	plain
return	return_site	plain
return	return_site	middle
return	return_site	uncovered
return	return_site	landing_pad
return	return_site	fiber_end_middle
return	one_way		middle
return	pivot		plain
return	pivot		uncovered
return	exchange_pivot	plain
return	aligned_return	plain
return	frame_return	plain'

with_sections='proper long_jump taken_label'

with_symbols='
proper	call_site	exported
proper	call_site	second_entry
call	call_site	sized_middle
jump	jump_site	sized_middle
jump	jump_site	sized_cold_middle'

stripped='
proper	call_site	sized_middle
proper	jump_site	sized_middle
call	call_site	second_entry'

absolute='
proper	table_jump	hot_middle
jump	table_jump	middle'

# Clears e_shoff, e_shnum and e_shstrndx.
drop_sections()
{
	local place places=(40:8 60:4)

	[ "$2" = 64 ] || places=(32:4 48:4)
	for place in "${places[@]}"; do
		dd if=/dev/zero of="$1" bs=1 seek="${place%:*}" count="${place#*:}" conv=notrunc status=none
	done
}

for bits in 64 32; do
	pie=pie-$bits static=static-$bits
	gcc -m$bits -nostdlib -fPIE -pie -rdynamic -o $pie "$fixtures/branches.S"
	gcc -m$bits -nostdlib -fno-PIE -static -Wl,--no-eh-frame-hdr -o $static "$fixtures/branches.S"
	strip -o $pie-stripped $pie
	strip -o $static-stripped $static
	cp $pie $pie-bare
	drop_sections $pie-bare $bits

	printf '%s\n' "$always" "$with_sections" "$with_symbols" | expect_branches $pie $pie
	printf '%s\n' "$always" "$with_sections" "$with_symbols" "$absolute" | expect_branches $static $static
	printf '%s\n' "$always" "$with_sections" "$stripped" 'proper call_site exported' |
		expect_branches $pie $pie-stripped
	printf '%s\n' "$always" "$with_sections" "$stripped" "$absolute" | expect_branches $static $static-stripped
	printf '%s\n' "$always" "$stripped" | expect_branches $pie $pie-bare
done

echo "a file with no tables at all gives no way to know, but its returns are still judged"
objcopy -R .eh_frame static-64-stripped tableless
expect_branches static-64 tableless <<'EOF'
proper	call_site	middle
proper	jump_site	middle
return	return_site	plain
EOF

echo "a debug file changes no answer"
objcopy --only-keep-debug pie-64 pie-64.debug
objcopy --add-gnu-debuglink=pie-64.debug pie-64-stripped linked
expect_branches pie-64 linked <<<"$stripped"

echo "what one file may do within itself, it may not do to another"
offset()
{
	printf %x $((0x$(nm pie-64 | awk -v name="$1" '$3 == name { print $1 }') - $(bias pie-64)))
}
while read -r answer from to; do
	echo "branch pie-64 $(offset "$from") linked $(offset "$to") $from $to $answer"
done <<'EOF' | expect_answers "two files"
proper	call_site	plain
proper	long_jump	landing_pad
jump	jump_site	own_middle
jump	offset_jump	hot_middle
jump	hot_jump	fragment_middle
return	return_site	fiber_end
EOF

echo "branch pie-64 $(offset call_site) pie-64 ffffff unreadable" | expect_answers "past the end"
