#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How rawpmu trace runs CMD: statuses, streams, the output file, users and signals.
# shellcheck disable=SC2016

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

trace=(rawpmu trace -e exit_group -o text)

expect_status 7 "${trace[@]}" sh -c 'exit 7'
expect_status 139 "${trace[@]}" sh -c 'ulimit -c 0; kill -SEGV $$'
expect_match text '^\[[0-9]+\] --- SIGSEGV '
expect_match text 'killed by SIGSEGV'
expect_status 7 env --ignore-signal=CHLD "${trace[@]}" sh -c 'exit 7'
expect_status 5 "${trace[@]}" sh -c '(sleep 1; : >late) & exit 5'
[ -e late ] || fail "it did not wait for the last descendant"

echo in | "${trace[@]}" sh -c 'cat; echo error >&2' >out 2>err
expect_equal streams "$(cat out err)" $'in\nerror'
for look in 'ls /proc/self/fd' 'grep -E ^Sig(Blk|Ign) /proc/self/status'; do
	read -r -a look <<<"$look"
	for given in --default-signal --ignore-signal=INT,HUP,PIPE --block-signal=TERM; do
		expect_equal "${look[*]} with $given" "$(env "$given" "${trace[@]}" "${look[@]}")" \
			"$(env "$given" "${look[@]}")"
	done
done
rawpmu trace -e exit_group -o /dev/stdout echo shared >both
expect_match both '^shared$'
expect_match both 'exited with 0'

expect_equal 'mode of a new file' "$(stat -c %a text)" 600
seq 100000 >text
chmod 644 text
cp text before
expect_error 127 'nonesuch: command not found' "${trace[@]}" nonesuch
expect_error 126 'Permission denied' "${trace[@]}" ./before
expect_error 125 'cannot attach to process 999999' "${trace[@]}" -p 999999
expect_same text before
expect_error 127 'not found' rawpmu trace -o new nonesuch
[ ! -e new ] || fail "a run that did not start left its file"
"${trace[@]}" true
expect_no_match text '^[0-9]+$'
expect_equal 'mode of a reused file' "$(stat -c %a text)" 600

expect_error 125 'cannot write to /dev/full: No space' \
	rawpmu trace --ring-size 4K -o /dev/full sh -c 'sleep 1; : >finished'
[ -e finished ] || fail "a failed write cut the command short"
expect_error 125 'File too large' sh -c 'ulimit -f 1; rawpmu trace -o big true'

expect_status 0 "${trace[@]}" --user nobody id
expect_equal --user "$(cat out)" "$(id nobody)"
mkdir -m 700 private
PATH=$PWD/private:$PATH expect_error 127 'command not found' "${trace[@]}" --user nobody nonesuch
expect_error 125 'only root' as_nobody rawpmu trace --user root true

# ends_by SIGNAL STATUS SCRIPT: the script makes the file "ready", and then we send the signal.
ends_by()
{
	local status=0

	rm -f ready
	env --default-signal "${trace[@]}" sh -c "$3" &
	wait_until test -s ready
	kill "-$1" $!
	wait $! || status=$?
	expect_equal "status after SIG$1" "$status" "$2"
}

ends_by TERM 143 'echo >ready; exec sleep 600'
expect_match text 'killed by SIGTERM'
ends_by INT 9 'trap "exit 9" INT; echo >ready; while :; do sleep 0.2; done'
for on_signal in - '"sleep 2; trap - HUP; kill -HUP $$"'; do
	ends_by HUP 129 "trap $on_signal HUP;"' sleep 600 & echo $! >ready; wait'
	expect_match text "^\[$(cat ready)\] \+\+\+ detached"
	kill "$(cat ready)"
done

# Ctrl-C on a terminal reaches CMD, and we report to the end.
rm ready
status=0
{ wait_until test -e ready; printf '\3'; } | SHELL=/bin/sh env --default-signal \
	script -qec "exec ${trace[*]} sh -c ': >ready; exec sleep 600'" /dev/null || status=$?
expect_equal 'status after Ctrl-C' "$status" 130
expect_match text 'killed by SIGINT'
