#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every function of a stripped Go program, and a line of each, against Go's own nm and
# addr2line on the unstripped one. GO names another go command than Debian's; from
# Go 1.25, binutils 2.40 also needs GOEXPERIMENT=nodwarf5.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

go=${GO-go}
export GOCACHE=${GOCACHE-$PWD/cache} GOPATH=$PWD/path GO111MODULE=off GOTOOLCHAIN=local GOPROXY=off CC=gcc

cat >main.go <<'EOF'
package main

import "os"

func main() {
	os.Stdout.WriteString("ready\n")
	os.Stdin.Read(make([]byte, 1))
}
EOF
cat >cgo.go <<'EOF'
package main

// int from_c(void) { return 7; }
import "C"

var seven = C.from_c()
EOF
mkfifo input

# Prints the start, size and name of each function of Go's. C's lie outside its marks.
list_functions()
{
	"$go" tool nm -n -size "$1" >symbols
	awk '	{ start = sprintf("%16s", $1) }
		NR == FNR { mark[$4] = start; next }
		$3 ~ /^[Tt]$/ && $2 > 0 && start >= mark["runtime.text"] && start < mark["runtime.etext"]
	' symbols symbols | sed -E 's/^ *([0-9a-f]+) +([0-9]+) . /\1 \2 /; s/\.abi0$//' |
		grep -vE ' (runtime\.text|go[.:]buildid)$'
}

# The table leaves out a generic function's types, and the linker replaces Go's middle dots.
plain_names()
{
	sed -E 's/\[.*\]/[]/; s/·/./g'
}

# check NAME BUILD-ARGUMENT...
check()
{
	local name=$1 pid bias=0 start size

	"$go" build -o "$name" "${@:2}"
	strip -o stripped "$name"
	list_functions "$name" >functions
	[ "$(wc -l <functions)" -gt 800 ] || fail "nm lists too few functions of $name"

	rm -f ready
	./stripped <>input >ready &
	pid=$!
	wait_until test -s ready
	if readelf -h stripped | grep 'Type: *DYN' >/dev/null; then
		bias=$((0x$(awk -F - '/stripped$/ { print $1; exit }' "/proc/$pid/maps") -
			$(readelf -lW stripped | awk '$1 == "LOAD" && !seen++ { print $3 }')))
	fi
	while read -r start size _; do
		printf '%x\n' $((0x$start + size / 2)) >&3
		echo $((0x$start + size / 2 + bias)) >&4
		echo $((size / 2)) >&5
	done <functions 3>addresses 4>loaded 5>offsets
	"$BUILD/tests/fixtures/symbols/lookup" "$pid" <loaded >places
	echo >input
	wait "$pid"

	cut -d ' ' -f 3- functions | plain_names | paste - offsets >wanted
	cut -f 1,2 places | plain_names >got
	expect_same got wanted

	# Where the linker moves the table or the code, binutils judges by the DWARF instead.
	if [ "$name" = plain ] || [ "$name" = i386 ]; then
		"$go" tool addr2line "$name" <addresses | sed -n 'n; p'
	else
		addr2line -e "$name" <addresses
	fi | sed 's|.*/||' >wanted
	cut -f 3 places | sed 's|.*/||' | paste - wanted | awk -F '\t' '$2 ~ /\.(go|s):[1-9]/' >lines
	[ "$(wc -l <lines)" -gt 800 ] || fail "addr2line knows too few lines of $name"
	expect_equal "the lines that differ" "$(awk -F '\t' '$1 != $2' lines | head)" ''
	echo "$name: $(wc -l <functions) functions, $(wc -l <lines) lines"
}

"$go" version
CGO_ENABLED=0 check plain main.go
CGO_ENABLED=0 GOARCH=386 check i386 main.go
export CGO_ENABLED=1
check pie -buildmode=pie main.go
check cgo -ldflags=-linkmode=external main.go cgo.go
check cgo-pie -buildmode=pie -ldflags=-linkmode=external main.go cgo.go
GOARCH=386 check i386-pie -buildmode=pie -ldflags=-linkmode=external main.go cgo.go
