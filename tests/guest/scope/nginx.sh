#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# nginx is running and under load when --tree, -G and -a begin, and is then reloaded.
# Its access log says which worker served which file, and the trace must agree.

# shellcheck source=tests/guest/scope/lib.sh
. "$ROOT/tests/guest/scope/lib.sh"

URL=http://127.0.0.1:8080
REQUESTS=20	# before the reload, and again after it
BURST=100	# during it

mkdir -p "$CGROUPS/web" site
cat >nginx.conf <<-END
	user root;
	daemon off;
	worker_processes 2;
	pid $PWD/nginx.pid;
	events {}
	http {
		log_format served '\$pid $PWD/site\$uri';
		access_log $PWD/access.log served;
		log_not_found off;
		client_body_temp_path $PWD/temp;
		proxy_temp_path $PWD/temp;
		fastcgi_temp_path $PWD/temp;
		uwsgi_temp_path $PWD/temp;
		scgi_temp_path $PWD/temp;
		server { listen ${URL#http://} reuseport; root $PWD/site; }
	}
END
echo load >site/load

# shellcheck disable=SC2016
sh -c 'echo $$ >"$1/cgroup.procs"; exec "$BUILD/tests/nginx" -e stderr -c "$2"' - \
	"$CGROUPS/web" "$PWD/nginx.conf" &
master=$!
get() { curl --noproxy '*' -fsS "$@" >/dev/null; }
wait_until get "$URL/load" 2>/dev/null

# At a steady rate, which a reader in an emulator can keep up with under -a.
curl --noproxy '*' -s --rate 5/s -H 'Connection: close' "$URL/load?[1-1000000]" >/dev/null &
load=$!
trap 'kill "$load" "$master"' EXIT

# request NAME: each file by a connection of its own, so that both workers serve some.
request()
{
	for ((i = 1; i <= REQUESTS; i++)); do
		echo "$i" >"site/$1-$i"
	done
	get -H 'Connection: close' "$URL/$1-[1-$REQUESTS]"
}

has_new_workers()
{
	local worker

	for worker in $old_workers; do
		[ ! -e "/proc/$worker" ] || return
	done
}

# through_reload NAME OPTION...
through_reload()
{
	local name=$1

	start_tracing trace --json "${@:2}"
	request "$name-old"
	old_workers=$(cat "/proc/$master/task/$master/children")
	echo burst >"site/$name-burst"
	ab -q -n "$BURST" -c 4 "$URL/$name-burst" >ab.out &
	wait_until grep -q "$name-burst" access.log
	kill -HUP "$master"
	wait $!
	wait_until has_new_workers
	request "$name-new"
	if [ "$name" = tree ]; then
		echo >go
		wait "$known_pid"
	else
		run_known web
	fi
	stop_tracing INT 0
	expect_no_match trace.err .

	grep -F "/site/$name-" access.log | sort >served
	grep -F '"name":"openat"' trace.out | grep -F /site/ |
		jq -r 'select(.type == "enter") | "\(.pid) \(.path) \(.comm) \(.ip_sym)"' >opens
	grep -F "/site/$name-" opens | cut -d' ' -f1,2 | sort >opened
	[ "$(wc -l <served)" -ge $((2 * REQUESTS + BURST)) ] || fail 'some requests were not served'
	expect_equal 'workers that served' "$(cut -d' ' -f1 served | uniq | wc -l)" 4
	expect_same served opened
	expect_match opens '/site/load '
	if grep -vE ' nginx [_a-z]*open(64)?\+0x' opens; then
		fail 'those opens have the wrong process name or function'
	fi
	check_known
}

# The known program is no descendant of nginx, so for --tree its shell waits beside it.
mkfifo go
# shellcheck disable=SC2016
sh -c 'read -r _ <go; exec "$1"' - "$known/small" &
known_pid=$!
echo "$known_pid" >"$CGROUPS/web/cgroup.procs"

through_reload tree --tree -p "$master,$known_pid"
through_reload cgroup -G web
through_reload all -a
