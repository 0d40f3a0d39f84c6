#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# nginx, redis and a Python server are each learnt once, and then guarded for ten times as long
# with other requests. None may raise an alarm. Prints the figures of docs/profiles.md.
#
# By default it guards once, with the wider choice of syscalls, which includes the default one.
# EVERY_CASE=1 also guards with the default choice alone, and without a profile.

# shellcheck source=tests/guest/profile/lib.sh
. "$ROOT/tests/guest/profile/lib.sh"

ROUNDS=${ROUNDS-10}
SEED=${SEED-1}
WIDER=openat,connect,accept4

# guard SERVICE WHAT OPTION...: the recording gives the number of verdicts.
guard()
{
	local service=$1 what=$2 calls alarms

	serve "$service" $((10 * ROUNDS)) $((++SEED)) guard --json -o alarms --record guarded.rp "${@:3}"
	rm -f counted
	# shellcheck disable=SC2046
	calls=$(rawpmu learn $([[ $what = default* ]] || echo "-e $WIDER") -o counted guarded.rp 2>&1 |
		grep -oP '\d+(?= sensitive calls)')
	alarms=$(wc -l <alarms)
	echo "$service, $what: $(cat requests) requests, $calls verdicts, $alarms alarms, after $SECONDS s"
	[ "$alarms" = 0 ] || fail "$(jq -c '[.rule, .name, .cause, .branch]' alarms | sort | uniq -c)"
	[ "$calls" -ge $((2 * ROUNDS)) ] || fail 'too few calls were judged'
}

for service in nginx redis python; do
	serve "$service" "$ROUNDS" $((++SEED)) learn -e "$WIDER" -o "$service.profile"
	echo "$(cat requests) requests: $(tail -n 1 server.err)"
	guard "$service" 'wider calls, profile' --profile "$service.profile"
	expect_status 0 rawpmu report --profile "$service.profile" guarded.rp
	[ -n "${EVERY_CASE-}" ] || continue

	grep -v '^syscall ' "$service.profile" >default.profile
	guard "$service" 'default calls, profile' --profile default.profile
	guard "$service" 'wider calls, no profile' -e "$WIDER"
	guard "$service" 'default calls, no profile'
done
