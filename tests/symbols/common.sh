# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034

# shellcheck source=tests/lib.sh
. "$ROOT/tests/lib.sh"
set -o pipefail

known=$BUILD/tests/known
programs=$BUILD/tests/symbols
cp "$programs"/{alpha.so,beta.so,loader,remap} .

# An empty environment saves the dynamic linker many steps.
stepped()
{
	env -i "$BUILD/bin/rawpmu" "$1" --step "${@:2}"
}

# marks FILE EXPRESSION: jq's, on each entry to getppid.
marks()
{
	jq -r "select(.type == \"enter\" and .name == \"getppid\") | $2" "$1"
}

# functions FILE: for each mark, the plugins' functions that were entered, oldest first.
functions()
{
	marks "$1" '[.branches | reverse[] | select(.kind | IN("call", "unknown")) | .to_sym |
		select(test("^(alpha|beta)\\+0x0$|unknown"))] | join(" ")' |
		sed 's/+0x0//g; s/\(\[unknown\] *\)\+/? /; s/ $//' | paste -sd '|'
}

# comparable FILE: the records, less what differs between two runs.
comparable()
{
	jq -c 'del(.pid, .tid, .cpu, .time_ns, .old_tid, .args, .ret) |
		select(.type != "map" or .path != "[vdso]")' "$1"
}

# check_loader FILE: a trace of "loader ./alpha.so ./beta.so".
check_loader()
{
	expect_equal "the libraries' functions" "$(functions "$1" | cut -d '|' -f 1,2)" 'alpha|beta'
	expect_equal "the number of addresses that they had" \
		"$(marks "$1" .ip | head -n 2 | uniq | wc -l)" 1
	marks "$1" '.branches[:3] | reverse | map("\(.kind) \(.from_sym) \(.to_sym)") | join(", ")' |
		sed 's/+0x[0-9a-f]*//g' >paths
	expect_match paths '^(.*, )?ret time use_vdso$'
	expect_match "$1" '"from_sym":"time@plt\+0x0",[^}]*"to_sym":"time\+0x0"'
	expect_match paths 'ind_call use_generated_code \[anon\], unknown \[anon\] use_generated_code$'
	marks "$1" '.branches[0].from_obj' >objects
	expect_match objects '^\[vdso\]\+0x[0-9a-f]+$'
}

# check_remap RAWPMU...: a command that takes trace's options, and then the program.
check_remap()
{
	"$@" --json -o remap.json -- ./remap
	expect_equal "with every call recorded, the functions" "$(functions remap.json)" \
		'alpha beta|alpha beta beta'
	# Nothing says which of the two the oldest branches ran in.
	"$@" --json -o remap.json -e getppid -- ./remap
	expect_equal "with the mapping calls unseen, the functions" "$(functions remap.json)" \
		'? beta|? beta beta'
}
