#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Profiles as people save, edit and merge them, and what learn does to an existing one.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

stored=$ROOT/tests/fixtures/profile/version-1.profile
traces=$ROOT/tests/fixtures/trace-files
trace=$traces/version-2.rp
remap=89946432ee5db75d948084d36056238ccf1f66ed

# same_lines: standard input is the stored profile in another form.
same_lines()
{
	expect_status 0 rawpmu learn -o - -
	expect_same <(grep -v '^#' out) <(grep -v '^#' "$stored")
}

# refused REGEX: so is standard input, and the profile that it was to join stays.
refused()
{
	cat >bad
	cp "$stored" kept
	expect_error 1 "^rawpmu: bad:$1" rawpmu learn -o kept "$stored" bad
	expect_same kept "$stored"
	expect_error 1 "^rawpmu: bad:$1" rawpmu report --profile bad "$trace"
}

with_line() { printf 'rawpmu-profile 1\n%s\n' "$1"; }

# departures SED-SCRIPT STATUS: of the trace from the edited profile.
departures()
{
	sed "$1" "$stored" >edited
	expect_status "$2" rawpmu report --json --profile edited "$trace"
	jq -r '"\(.name) \(.ip_sym) \(.rule): \(.cause)"' out >found
}

expect_status 0 rawpmu learn -o copy "$stored"
expect_same copy "$stored"
grep -v '^#' copy | tail -n +2 | LC_ALL=C sort -c
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' "$stored"; } >windows
expect_status 0 rawpmu learn -o - windows
expect_same out "$stored"
cat "$stored" windows "$stored" | same_lines
sort -ru "$stored" | same_lines
sed '/^file/!s/^\([a-z]*\) /\n\t\1 \t /; s/3ed871a77b/3ED871A77B/; s/+0x1040/+0x001040/' "$stored" | same_lines
grep -v '^#' "$stored" | head -c -1 | same_lines

for mark in '<<<<<<< HEAD' '||||||| base' ======= '>>>>>>> other'; do
	with_line "$mark" | refused '2: the mark of a merge conflict'
done
echo 'rawpmu-profile 2' | refused '1: the profile has version 2'
refused " not a profile: it lacks the line" </dev/null
echo 'root:x:0:0' | refused '1: not a profile'
iconv -t UTF-16 "$stored" | refused ' it is in UTF-16'
tr '\n' '\r' <"$stored" | refused '1: a carriage return'
with_line "$(printf '#%070000d' 0)" | refused '2: a line can have at most'
with_line 'permit x' | refused "2: no line starts with 'permit'"
with_line 'syscall opne' | refused "2: expected the name of an x86-64 syscall, not 'opne'"
with_line "branch mmap $remap+0x10" | refused '2: the line ends before a place'
with_line 'allow system' | refused "2: expected a place such as .*, not 'system'"
with_line "allow $remap+10" | refused '2: expected a place'
with_line "allow $remap+0x10 $remap+0x20" | refused '2: expected the end of the line'
with_line "file $remap \"/bin/x" | refused '2: the path lacks its closing quote'
with_line 'recorded any_call 32 all' | refused '2: expected a filter that includes'
with_line $'allow \e[2J' | refused "2: .*'.(033|x1b|e)\\[2J'"
expect_error 1 'it is a trace file, not a profile' rawpmu report --profile "$trace" "$trace"
expect_error 1 'a NUL byte' rawpmu report --profile /dev/zero "$trace"
expect_error 1 'Is a directory' rawpmu report --profile . "$trace"

departures '' 0
expect_no_match found .
departures /0x1238/d 1
expect_equal 'without a site' "$(cat found)" 'getppid start+0x161 profile: a site of this syscall that the profile lacks'
departures '/^site mmap/d' 1
expect_equal 'without mmap' "$(uniq found)" 'mmap run+0xb2 profile: a syscall that the profile lacks'
departures '/^site mmap/d; /32 all/d' 0
departures "s/$remap/00ff/; s,/dev/shm/fixture,/elsewhere," 1
expect_equal 'for another build' "$(cut -d ' ' -f 3- found | uniq)" \
	'changed: /dev/shm/fixture/remap has changed since the profile was learnt: it has another build id'
expect_equal 'the changed file' "$(jq -r .object out | uniq)" /dev/shm/fixture/remap
sed '/^recorded/,$d' "$stored" >short
expect_error 1 'the profile is incomplete' rawpmu report --profile short "$trace"
expect_error 1 "kernel's branches" rawpmu report --profile "$stored" "$traces/version-2-names.rp"
expect_error 2 'does not go with --profile' rawpmu report --summary --profile "$stored" "$trace"

# Adding keeps the link, the mode, the comments and the allow lines, and takes the profile's syscalls.
grep -v '^site getppid' "$stored" >real
chmod 640 real
ln -s real link
expect_status 0 rawpmu learn "$trace" -o link
expect_match err '^rawpmu: link: added 2 lines from 4 sensitive calls, the last at call 4$'
expect_same real "$stored"
expect_equal 'the link and the mode' "$(stat -c %F link) $(stat -c %a real)" 'symbolic link 640'
expect_status 0 rawpmu learn -o link "$trace"
expect_match err '^rawpmu: link: nothing new from 4 sensitive calls$'
expect_status 0 rawpmu learn -e munmap -o link "$trace"
expect_match err 'learnt without -e munmap'

for i in {10..29}; do
	with_line "allow $remap+0x$i" | rawpmu learn -o shared - 2>/dev/null &
done
wait
expect_equal 'lines from 20 at once' "$(grep -c '^allow' shared)" 20

head -c -20 "$trace" >cut.rp
expect_status 1 rawpmu learn -o new "$trace" cut.rp
expect_match err '^rawpmu: cut.rp: .*cut short'
expect_error 1 "cannot learn from .*kernel's branches" rawpmu learn -o new "$traces/version-2-names.rp"
expect_error 1 "cannot open 'absent'" rawpmu learn -o new absent
expect_error 127 absent rawpmu learn --step -o new -- absent
expect_error 125 "cannot write to the folder of 'absent/new'" rawpmu learn --step -o absent/new -- touch new
expect_error 125 'not a regular file' rawpmu learn --step -o . -- touch new
expect_error 125 'it is a trace file' rawpmu learn --step -o cut.rp -- touch new
expect_error 125 'give files or -- CMD, not both' rawpmu learn -o new "$trace" -- true
expect_error 125 'nothing to learn from' rawpmu learn -o new --
expect_error 2 'give -o PROFILE' rawpmu learn "$trace"
expect_error 2 'goes with -- CMD' rawpmu learn --step -o new "$trace"
expect_equal 'what failures left' "$(find . -name 'new*' -o -name 'kept.*')" ''
