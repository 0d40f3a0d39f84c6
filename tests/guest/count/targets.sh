#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# stat's long-running targets, its delay and multiplexing, and the events that Linux counts.
# shellcheck disable=SC2016

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

n=$(expected known instructions)

# holds CONDITION: on the array of the lines in stat.json, with $n.
holds()
{
	jq -es --argjson n "$n" "$1" stat.json >/dev/null || fail "not $1: $(cat stat.json)"
}

has_threads()
{
	rawpmu status --json | jq -es "any(.threads == $1)" >/dev/null
}

echo "a list of processes counts until the last has ended, and a thread likewise"
mkfifo one two
for option in -p -t; do
	sh -c "read -r _ <one; exec $known/known" &
	first=$!
	sh -c "read -r _ <two; exec $known/known" &
	rawpmu stat --json -o stat.json -e instructions:u,faults $option "$first,$!" &
	wait_until has_threads 2
	echo >one
	wait $first
	echo >two
	wait
	holds '.[0].count >= 2 * $n and .[0].count < 2 * $n + 20000 and .[1].count > 2'
done

echo "-t leaves the other threads out"
python3 -c 'import threading, time
def work():
    while True: pass
threading.Thread(target=work, daemon=True).start()
open("ready", "w").close()
time.sleep(1000)' &
python=$!
wait_until test -e ready
wait_until grep -q 'State:.S' /proc/$python/status
rawpmu stat --json -o stat.json -e instructions:u -p $python -- sleep 0.5
holds '.[0].count > 1000000'
sleep 1
rawpmu stat --json -o stat.json -e instructions:u,task-clock,cs -t $python -- sleep 0.5
holds 'map(.count) == [0, 0, 0]'

echo "a cgroup, beside that busy thread"
make_cgroup targets
rawpmu stat --json -o stat.json -e instructions:u,faults -G targets -- \
	sh -c "echo \$\$ >/sys/fs/cgroup/targets/cgroup.procs; exec $known/known"
holds '.[0].count >= $n and .[0].count < $n + 20000 and .[1].count > 0'
rmdir /sys/fs/cgroup/targets

echo "multiplexing: each estimate is marked, and near the model's amount"
rawpmu stat --json -o stat.json --multiplex --all-user -p $python \
	-e r412e,r4f2e,r01ee,r010e,r019c,r02c2,msr/aperf/ -- sleep 3
holds '.[6] | .estimated == null and .running_ns == .enabled_ns'
holds '.[:6] | all(.estimated and .running_ns < 0.8 * .enabled_ns and .partial == null)'
holds '(.[6].count / 8) as $each | [.[:6], [2, 3, 13, 12, 6, 9]] | transpose |
	all(.[0].count / .[1] / $each | . > 0.6 and . < 1.4)'
expect_status 0 rawpmu stat -x , --multiplex -e r412e,r4f2e,r01ee,r010e,r019c -p $python -- sleep 0.5
expect_match err '^[0-9]+,,r019c,[0-9]+,[0-9.]+,,,estimated$'
expect_status 0 rawpmu stat --multiplex -e r412e,r4f2e,r01ee,r010e,r019c -p $python -- sleep 0.5
expect_match err 'r019c  \([0-9.]+%\)  \(estimated\)$'
kill $python
rawpmu stat --json -o stat.json --multiplex -e instructions:u -- "$known/known"
holds '.[0] | .count == $n and .estimated == null'

echo "a delay"
rawpmu stat --json -o stat.json -D 3000 -e instructions:u,duration_time -- \
	sh -c "$known/known; $known/known; $known/known; sleep 4; exec $known/known"
holds '.[0].count >= $n and .[0].count < 2 * $n and .[1].count > 1e9'
rawpmu stat --json -o stat.json -D 100000 -e instructions:u,faults -- true
holds 'map(.count) == [null, null]'

echo "software events equal perf's, and need no module's context"
list=page-faults:u,minor-faults:u,major-faults:u,cs:u
perf stat -x , -o perf.csv -e $list -- "$known/known"
expect_status 0 rawpmu stat --json -e $list,task-clock,user_time,system_time,duration_time -- "$known/known"
cp err stat.json
holds "map(.count)[0] == $(awk -F , '/page-faults/ { print $1 }' perf.csv)"
holds '.[0].count == .[1].count + .[2].count and .[3].count == 0'
holds '.[4].count > 0 and .[4].count < .[7].count and .[5].count + .[6].count > 0'
expect_status 0 rawpmu stat --json -o stat.json -a -A -e cpu-clock,cycles,duration_time -- sleep 0.3
holds 'map(.cpu) == [0, 1, 0, 1, 0] and .[0].count == .[2].enabled_ns and
	(.[0].value | . > 0.9 and . < 1.1)'
expect_status 0 rawpmu stat -e task-clock -- true
expect_match err '^ +[0-9]+\.[0-9]{2} msec task-clock +# +[0-9.]+ CPUs utilized$'

echo "a command keeps its limit on open files, although these events need more"
many=$(printf 'cs,%.0s' {1..15})cs
expect_equal 'the limit' "$(ulimit -Sn 24 && rawpmu stat -a -o /dev/null -e "$many" -- sh -c 'ulimit -Sn')" 24

echo refusals
expect_refusal 'not both' rawpmu stat -p 1 -t 1
expect_refusal 'not both' rawpmu stat -t 1 -G /
expect_refusal 'not both' rawpmu stat --passes --multiplex -- true
expect_refusal 'thread 999999' rawpmu stat -t 1,999999
expect_refusal 'process 999999' rawpmu stat -e cs -p 999999
expect_refusal nonesuch rawpmu stat -G nonesuch
expect_refusal 'whole of a command' rawpmu stat -a -e user_time -- true
expect_refusal "only 'rawpmu stat' takes it" rawpmu trace --count task-clock -- true
