#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Shows that the checker accepts a right trace and refuses each kind of wrong
# one. The run is small enough to follow by eye, on a stack of three entries.
set -eu

known=${B:-$(dirname "$0")/../../../build}/tests/fixtures/known
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failures=0

cat >"$work/expect" <<EOF
text 0x100 0x900
branch call 0x110 0x200
syscall 3 close 64 0x210 0x1 0x2 0x3 0x4 0x5 0x6 -9 10 2 1
branch cond 0x220 0x230
branch ind_call 0x240 0x300
branch ret 0x310 0x245
syscall 39 getpid 64 0x250 0x1 0x2 0x3 0x4 0x5 0x6 ? 20 3 3
branch jump 0x260 0x270
syscall 231 exit_group 64 0x280 0x1 0x2 0x3 0x4 0x5 0x6 ? 5 1 1
total 35 6 5
EOF

call='{"from":"0x110","to":"0x200"}'
cond='{"from":"0x220","to":"0x230"}'
ind_call='{"from":"0x240","to":"0x300"}'
ret='{"from":"0x310","to":"0x245"}'
jump='{"from":"0x260","to":"0x270"}'

# syscall TYPE NR NAME IP FRESH FLAGS BRANCHES INSTRUCTIONS
syscall() {
	printf '{"type":"%s","nr":%s,"name":"%s","ip":"%s","fresh":%s,"flags":[%s],' "${@:1:6}"
	printf '"args":["0x1","0x2","0x3","0x4","0x5","0x6"],"ret":-9,'
	printf '"counts":{"i":%s},"branches":[%s]}\n' "$8" "$7"
}

# trace FRESH FLAGS BRANCHES, three times: the history at each of the calls
trace() {
	echo '{"type":"exec"}'
	syscall enter 3 close 0x210 "$1" "$2" "$3" 10
	syscall exit 3 close 0x210 0 '' "$3" 0
	syscall enter 39 getpid 0x250 "$4" "$5" "$6" 20
	syscall exit 39 getpid 0x250 0 '' "$6" 0
	syscall enter 231 exit_group 0x280 "$7" "$8" "$9" 5
	echo '{"type":"end","reason":"exit","status":0}'
}

# verdict STATUS WHAT SED-SCRIPT [OPTION...]: edits $records, then numbers them
verdict() {
	local status=0

	sed -e "$3" <<<"$records" |
		awk '{ sub(/^./, ""); print "{\"seq\":" NR - 1 ",\"pid\":9,\"tid\":9," \
			"\"time_ns\":" NR "," $0 }' | sed -e "${renumber:-}" |
		"$known/check" --stack 3 "${@:4}" "$work/expect" - >"$work/said" 2>&1 || status=$?
	if [ "$status" = "$1" ]; then
		echo "ok: $2"
	else
		echo "FAILED: $2: status $status: $(cat "$work/said")"
		failures=$((failures + 1))
	fi
}
accepts() { verdict 0 "accepts $1" "${@:2}"; }
refuses() { verdict 1 "refuses $1" "${@:2}"; }

records=$(trace 1 '' "$call" 3 '"overrun"' "$ret,$ind_call,$cond" 1 '' "$jump,$ret,$ind_call")
accepts 'the right trace' '' --count i=instructions
refuses 'an empty trace' d
for line in 1 2 3 4 5 6 7; do
	refuses "record $line missing" "${line}d"
	refuses "record $line twice" "${line}p"
done
refuses 'a call missing' 4,5d
refuses 'a wrong source' '6s/0x240/0x241/'
refuses 'a wrong target' '5s/0x230/0x231/'
refuses 'a short history' "6s/,$ind_call//"
refuses 'a branch from before exec' "2s/$call/&,$jump/"
refuses 'a wrong fresh' '6s/"fresh":1/"fresh":2/'
refuses 'fresh branches at an exit' '3s/"fresh":0/"fresh":1/'
refuses 'a missing overrun' 's/"overrun"//'
refuses 'a false overrun' '6s/"flags":\[/&"overrun"/'
refuses 'a wrong argument' '2s/"0x6"/"0x7"/'
refuses 'a wrong result' '3s/-9/0/'
refuses 'a wrong ip' '2s/0x210/0x20e/'
refuses 'a wrong name' '2s/close/read/'
refuses 'a wrong number' '2s/"nr":3/"nr":6/'
refuses 'a wrong count' '4s/"i":20/"i":21/' --count i=instructions
refuses 'a failed program' 's/"status":0/"status":1/'
refuses 'a lost record' '3a{"type":"lost","count":1}'
renumber='7s/"seq":6/"seq":7/' refuses 'a hole in seq' ''
renumber='4s/"tid":9/"tid":8/' refuses 'another thread' ''
renumber='4s/"time_ns":4/"time_ns":1/' refuses 'time running backwards' ''

flag_gap='6s/"flags":\[/&"gap"/'
refuses 'a gap' "$flag_gap"
accepts 'a short history flagged gap' "$flag_gap; 6s/,$ret,$ind_call//" --gaps
refuses 'a short history not flagged' "6s/,$ret,$ind_call//" --gaps
refuses 'a splice flagged gap' "$flag_gap; 6s/,$ret//" --gaps
refuses 'a stale history flagged gap' "$flag_gap; 6s/$jump,//" --gaps

shorten="4,5s/,$cond//; 4s/\"fresh\":3/\"fresh\":2/"
refuses 'an early overrun' "$shorten"
accepts 'an early overrun on AMD' "$shorten" --wrong-path
refuses 'a broken run on AMD' "$shorten; 4,5s/$ind_call/$cond/" --wrong-path
refuses 'a silent loss on AMD' "6s/,$ind_call//" --wrong-path

only_last="2,5d; 6s/\"fresh\":1,\"flags\":\[/\"fresh\":3,\"flags\":[\"overrun\"/; 6s/:5}/:35}/"
accepts 'chosen syscalls' "$only_last" -e exit_group --count i=instructions
refuses 'a syscall that was not chosen' '' -e exit_group
refuses 'a filter ignored' '' -j any_call
refuses 'a depth ignored' '' --depth 1

records=$(trace 1 '"overrun"' "$call" 1 '"overrun"' "$ret" 1 '"overrun"' "$jump")
accepts 'a smaller depth' '' --depth 1
records=$(trace 1 '' "$call" 1 '' "$ind_call,$call" 0 '' "$ind_call,$call")
accepts 'calls only' '' -j any_call,u
refuses 'a call stack with a closed call' '3s/"fresh":0/"fresh":1/' -j call_stack
records=$(trace 1 '' "$call" 0 '' "$call" 0 '' "$call")
accepts 'a call stack' 's/"fresh":0/"fresh":1/' -j call_stack
accepts 'direct calls only' '' -j call

[ "$failures" = 0 ]
