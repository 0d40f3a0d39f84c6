# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of the rules for branches share.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

fixtures=$ROOT/tests/fixtures/flow
judge=$BUILD/tests/fixtures/flow/judge

# For awk, which may lack strtonum().
HEX='function hex(text,  i, n) {
	for (i = 1; i <= length(text); i++)
		n = 16 * n + index("0123456789abcdef", substr(text, i, 1)) - 1
	return n
}'

# bias FILE: how far the addresses of its code are from their offsets.
bias()
{
	echo $(($(readelf -lW "$1" | awk '$1 == "LOAD" && / E / && !seen++ { print $3 "-" $2 }')))
}

# expect_answers WHAT: each line of the input is a question for judge, and ends in the answer.
expect_answers()
{
	"$judge" >answers
	[ -s answers ] || fail "nothing was asked of $1"
	awk '$1 != $NF && wrong++ < 20 { print "wrong: " $0 } END { exit wrong > 0 }' answers >&2 || fail "$1"
	echo "$1: $(wc -l <answers) answers"
}

# expect_branches LABELLED FILE: each line of the input has an answer and two of LABELLED's labels.
expect_branches()
{
	nm "$1" >labels
	awk -v file="$2" -v bias="$(bias "$1")" "$HEX"'
		NR == FNR { at[$3] = sprintf("%s %x", file, hex($1) - bias); next }
		!NF || /^#/ { next }
		!($2 in at && $3 in at) { print "no such label: " $0 >"/dev/stderr"; exit 1 }
		{ print "branch", at[$2], at[$3], $2, $3, $1 }' labels - | expect_answers "$2"
}
