# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Starting and stopping a trace that only a signal ends.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

CGROUPS=/sys/fs/cgroup
known=$BUILD/tests/fixtures/known

# The file of -o is emptied once everything is attached.
has_started()
{
	kill -0 "$tracer" || fail "the tracer has ended: $(cat trace.err)"
	[ "$(head -c 7 trace.out | tr -d '\0')" != 'not yet' ]
}

# start_tracing trace|record OPTION...: writes to trace.out and trace.err.
start_tracing()
{
	echo 'not yet' >trace.out
	rawpmu "$@" -o trace.out 2>trace.err &
	tracer=$!
	wait_until has_started
}

# stop_tracing SIGNAL STATUS
stop_tracing()
{
	local status=0

	kill "-$1" "$tracer"
	wait "$tracer" || status=$?
	expect_equal "the tracer's status, with '$(cat trace.err)'," "$status" "$2"
}

# The threads that were still traced at the end of a JSON trace.
detached()
{
	sed -n 's/.*"tid":\([0-9]*\),.*"reason":"detached".*/\1/p' trace.out | sort -n | xargs
}

# run_known CGROUP: a shell moves itself there, and becomes a known program. Sets $known_pid.
run_known()
{
	sh -c 'echo $$ >"$1/cgroup.procs"; exec "$2"' - "$CGROUPS/$1" "$known/small" &
	known_pid=$!
	wait "$known_pid"
}

# From its exec on, that program's records in trace.out are exact.
check_known()
{
	# The checker wants them numbered as if they were alone.
	grep -F "\"pid\":$known_pid," trace.out | sed -n '/"type":"exec".*"comm":"small"/,$p' |
		awk '{ sub(/"seq":[0-9]+/, "\"seq\":" (NR - 1)); print }' >known.json
	"$known/check" "$known/small.expect" known.json
}
