#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Functions and lines from each layout of Go's table, with no Go toolchain.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

build()
{
	gcc -s -nostdlib -o program "$ROOT/tests/fixtures/symbols/go-table.S" "$@"
}

places()
{
	marks trace.json '.branches[0].to_sym, .branches[0].to_line, .ip_sym, .ip_line' | paste -sd ' '
}

wanted='main.first+0x0 /src/one.go:10 main.first+0x7 /src/one.go:12'
wanted+=' example.org/a.(*T).Second+0x0 /src/two.go:300 example.org/a.(*T).Second+0x7 /src/two.go:297'

for version in 2 16 18 20 26; do
	for link in -static '-static -m32' '-static-pie -DMERGED'; do
		# shellcheck disable=SC2086
		build -DGO_VERSION=$version $link
		stepped trace --json --lines -o trace.json -- ./program
		expect_equal "for Go 1.$version and $link, the places" "$(places)" "$wanted"
		marks trace.json '.branches[0].from_sym' >callers
		expect_no_match callers 'main|example'
	done
done

echo "report finds the lines later"
stepped record -o go.rp -- ./program
rawpmu report --json --lines go.rp >trace.json
expect_equal "the places" "$(places)" "$wanted"

echo "a table that claims too many functions names nothing"
build -DGO_VERSION=20 -static
objcopy --dump-section .gopclntab=table program
printf '\377\377\377\177' | dd of=table bs=1 seek=8 conv=notrunc status=none
objcopy --update-section .gopclntab=table program
stepped trace --json --lines -o trace.json -- ./program
expect_equal "the functions" "$(marks trace.json '.ip_sym == .ip_obj' | xargs)" 'true true'
