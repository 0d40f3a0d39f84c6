#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# guard as a command: statuses, users, descendants and signals. Then the example.

# shellcheck source=tests/guest/gate/lib.sh
. "$ROOT/tests/guest/gate/lib.sh"

expect_error 125 'nothing to guard' rawpmu guard --audit
expect_error 125 "no syscall 'nonesuch'" rawpmu guard -e getpid,nonesuch touch ran
# guard's -e only adds, so what takes syscalls away in trace is refused.
for list in none '!execve' 'getpid,!mprotect'; do
	expect_error 125 "no syscall '${list#*,}'" rawpmu guard -e "$list" touch ran
done
[ ! -e ran ] || fail "the command ran after a usage error"
echo kept >verdicts
expect_error 127 'nonesuch: command not found' rawpmu guard -o verdicts nonesuch
expect_equal "the file of a run that did not start" "$(cat verdicts)" kept

# There, the command's id is that of some other process, whose code would be judged.
expect_error 125 'another PID namespace' unshare -pf rawpmu guard "$programs/improper-64" chain
expect_report 137 "rule 'return'" \
	unshare -pf --mount-proc rawpmu guard "$programs/improper-64" chain-alone
# The command's own namespace changes nothing.
expect_report 0 "rule 'return'.*last_link" \
	rawpmu guard unshare -pf --mount-proc "$programs/improper-64" chain
expect_equal "the outcome in a container" "$(cat out)" 'signal 9, page r--'

expect_report 1 "denied at umask, rule 'gap'" \
	rawpmu guard -e umask "$programs/caller" take-recorder x86_64 95
expect_status 200 rawpmu guard --exclusive "$programs/caller" take-recorder x86_64 10 0 0 4
expect_match err 'perf_event_open.*busy'

# A verdict holds although it cannot be written.
expect_error 125 'cannot write' rawpmu guard -o /dev/full "$programs/improper-64" chain
expect_equal "the outcome" "$(cat out)" 'signal 9, page r--'

# A file's name stays text. Stripped, the program has no other.
name=$TMPDIR/$'odd\n\e[1m"\xff'
strip -o "$name" "$programs/improper-64"
expect_report 137 'odd.*\\xff\+0x' rawpmu guard "$name" chain-alone
expect_no_match err $'\e'
expect_report 137 verdict rawpmu guard --json "$name" chain-alone
iconv -f UTF-8 -t UTF-8 err >/dev/null
jq -e '.branch.to_obj | contains("/odd\n\u001b[1m\"\\xff+0x")' err

# guard waits for an orphan and judges its calls.
expect_report 0 "denied at mprotect, rule 'gap'" \
	rawpmu guard "$programs/caller" become-orphan take-recorder x86_64 10 0 0 4

# A signal ends CMD, and guard with it, although a descendant goes on.
rawpmu guard sh -c 'sleep 1000 & echo $! >daemon; wait' 2>err &
wait_until test -s daemon
wait_until grep -q sleep "/proc/$(cat daemon)/comm"
kill $!
status=0
wait $! || status=$?
expect_equal "the status after SIGTERM" $status 143
expect_match err 'leaving the command.s descendants'
kill "$(cat daemon)" || true

# SIGHUP does not end the guard of a daemon whose parent has gone, though it gets time to.
mkfifo reload
rawpmu guard sh -c '(read -r _ <reload; exec touch reloaded) & echo $$ >parent' &
wait_until test -s parent
wait_until test ! -e "/proc/$(cat parent)"
kill -HUP $!
sleep 1.5
echo >reload
wait $!
[ -e reloaded ] || fail "the daemon could not exec after SIGHUP"

# With no capability, only access to the device.
mode=$(stat -c %a /dev/rawpmu)
trap 'chmod "$mode" /dev/rawpmu' EXIT
chmod 666 /dev/rawpmu
expect_report 137 "rule 'return'.*last_link" as_nobody rawpmu guard "$programs/improper-64" chain-alone
expect_report 1 "denied at mprotect, rule 'unreadable'" \
	as_nobody rawpmu guard "$programs/caller" hide-memory x86_64 10 0 0 4
expect_status 0 as_nobody rawpmu guard grep NoNewPrivs /proc/self/status
expect_match out '1$'
expect_status 0 rawpmu guard grep NoNewPrivs /proc/self/status
expect_match out '0$'

expect_status 0 "$BUILD/tools/examples/gate" "$programs/improper-64" plain
expect_equal "the example's outcome" "$(cat out)" 'exit 1, page r--'
expect_match err 'denied mprotect in thread [0-9]+'
