# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs nginx, redis or a Python server under a command of rawpmu, and puts load on it.

. "$ROOT/tests/support/lib.sh"

FIXTURES=$ROOT/tests/fixtures/profile

cat >nginx.conf <<-END
	user root;
	daemon off;
	worker_processes 2;
	pid $PWD/nginx.pid;
	events {}
	http {
		access_log $PWD/access.log;
		client_body_temp_path $PWD/temp;
		proxy_temp_path $PWD/temp;
		fastcgi_temp_path $PWD/temp;
		uwsgi_temp_path $PWD/temp;
		scgi_temp_path $PWD/temp;
		root $PWD/site;
		gzip on;
		gzip_types *;
		server {
			listen 127.0.0.1:8080;
			autoindex on;
			location /proxy/ { proxy_pass http://127.0.0.1:8081/; }
		}
		server {
			listen 127.0.0.1:8081;
			location /upload { return 200; }
		}
	}
END
# It is one program, which goes by its name. The package redis-server would start it at each boot.
ln -sf "$(command -v redis-check-rdb)" redis-server

last_words() { tail -n 20 server.err; head -n 3 alarms; }

# serve SERVICE ROUNDS SEED ARGUMENT...: leaves the number of requests in the file "requests".
serve()
{
	local service=$1 rounds=$2 seed=$3 server

	shift 3
	rm -rf site appendonlydir dump.rdb
	: >alarms
	mkdir -p site/list
	touch site/list/{one,two}
	case $service in
	nginx) set -- "$@" -- "$BUILD/tests/nginx" -e "$PWD/error.log" -c "$PWD/nginx.conf" ;;
	redis) set -- "$@" -- ./redis-server --bind 127.0.0.1 --port 8080 --appendonly yes --appendfsync no ;;
	python) set -- "$@" -- /usr/bin/python3 -I "$FIXTURES/server.py" ;;
	esac
	rawpmu "$@" >server.out 2>server.err &
	server=$!
	if ! /usr/bin/python3 -IS "$FIXTURES/client.py" "$service" "$rounds" "$seed" >requests; then
		kill "$server" || true
		fail "$service did not serve: $(last_words)"
	fi
	wait "$server" || fail "rawpmu $* failed: $(last_words)"
}
