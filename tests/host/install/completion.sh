#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Bash completion offers the commands and options of the help, and their values.

# shellcheck source=tests/host/install/lib.sh
. "$ROOT/tests/host/install/lib.sh"

# offers WORD...: what completes the last word, sorted. Give = and : as words of
# their own, as readline does.
offers()
(
	set +eu
	# shellcheck source=/dev/null
	. /usr/share/bash-completion/bash_completion
	# shellcheck source=tools/setup/completion.bash
	. "$ROOT/tools/setup/completion.bash"
	# It works only while readline is completing.
	# shellcheck disable=SC2317
	compopt() { :; }
	COMP_WORDS=(rawpmu "$@") COMP_CWORD=$# COMP_LINE="rawpmu $*"
	COMP_LINE=${COMP_LINE// = /=} COMP_WORDBREAKS=' =:'
	COMP_LINE=${COMP_LINE// : /:}
	COMP_POINT=${#COMP_LINE}
	_rawpmu rawpmu
	printf '%s\n' "${COMPREPLY[@]}" | sort -u | paste -sd ' '
)

# expect_offers WANTED WORD...
expect_offers()
{
	expect_equal "what completes '${*:2}'" "$(offers "${@:2}")" "$1"
}

expect_offers "$(subcommands | sort | paste -sd ' ')" help ''
expect_offers 'record report' re
for command in $(subcommands); do
	options=$(rawpmu "$command" --help | grep -E '^ +-' | cut -c7- | cut -d ' ' -f 1 | sort)
	expect_offers "${options//$'\n'/ }" "$command" -
done

touch first.rp
expect_offers first.rp report --json fir
expect_offers first.rp trace -o fir
expect_offers first.rp report --profile fir
expect_offers first.rp learn -o fir
expect_offers first.rp learn -o profile one.rp fir
expect_offers first.rp trace --output = fir
expect_offers '' trace --depth fir
expect_offers --json trace --depth 3 --js
expect_offers 'u,any u,any_call u,any_ret' trace -j u,an
expect_offers 'ctf dot folded perf perfetto' export --to ''
expect_offers 'always auto' report --color a
expect_offers read,%network report -e read,%n
[[ " $(offers trace -p "1,$$") " == *" 1,$$ "* ]] || fail "-p does not offer a second process"
expect_offers root stat -u roo
expect_offers 'read restore' msr -p 1 re
expect_offers IA32_DEBUGCTL msr read ia32_debugc
expect_offers cycles,branch-misses stat -e cycles,branch-mis
expect_offers u,branch-misses stat -e cycles : u,branch-mis
expect_offers br_inst_retired.near_taken encode --cpu skylake BR_INST_RETIRED.NEAR_TA
expect_offers '' nonesuch -

# What follows is the traced command's line, with or without "--".
expect_offers sha256sum trace -- sha256su
expect_offers sha256sum trace --depth = 3 -- sha256su
expect_offers sha256sum learn -o profile -- sha256su
expect_offers sha256sum stat -a sha256su
expect_offers sha256sum msr write pmc0 0 -- sha256su
expect_offers --directory trace -- ls --director
expect_offers --directory trace ls --director
