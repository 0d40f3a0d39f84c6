#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual pages, as a reader sees them, say all that the command's help does.

# shellcheck source=tests/host/install/lib.sh
. "$ROOT/tests/host/install/lib.sh"

squeeze()
{
	tr -s '[:space:]' ' ' | sed 's/^ //; s/ $//'
}

# render PAGE: leaves its text, as one line, in the file PAGE.
render()
{
	[ -f "$ROOT/man/$1.in" ] || fail "there is no man/$1.in"
	"$ROOT/man/fill-in" rawpmu "$ROOT/man/$1.in" >"$1.roff"
	mandoc -T lint -W warning "$1.roff"
	mandoc -T ascii -O width=1000 "$1.roff" | sed 's/.\x08//g' | squeeze >"$1"
}

# says PAGE TEXT
says()
{
	grep -qiF -e "$2" "$1" || fail "$1 does not say: $2"
}

# written_options PAGE COMMAND: those that the page's own text and examples use.
written_options()
{
	sed -n "s/\\\\-/-/g; s/ -- .*//; s/|.*//; /^\\.B/p; s/.*rawpmu $2 / /p" "$ROOT/man/$1.in" |
		grep -oE -e ' --?[[:alpha:]][a-z-]*' || true
}

render rawpmu.1
for command in $(subcommands); do
	page=rawpmu-$command.1
	says rawpmu.1 "rawpmu-$command(1)"
	render "$page"
	rawpmu "$command" --help >help
	sed '1s/^Usage://; 3s/\.$//' help | tr -s ' ' | while read -r line; do
		says "$page" "$line"
	done
	for option in $(written_options "$page" "$command"); do
		expect_match help " ${option}[ ,]"
	done
done
expect_equal "the pages of commands" "$(cd "$ROOT/man" && printf '%s\n' rawpmu-*.1.in)" \
	"$(subcommands | sed 's/.*/rawpmu-&.1.in/' | sort)"

render librawpmu.3
for header in "$ROOT"/lib/include/*.h; do
	says librawpmu.3 "<${header##*/}>"
done

render rawpmu.4
grep -rhoP 'MODULE_PARM_DESC\(\K\w+' "$ROOT/kmod" >parameters
while read -r parameter; do
	says rawpmu.4 " $parameter "
done <parameters

# all_pages FOLDER
all_pages()
{
	mkdir "$1"
	"$ROOT/man/kernel-doc" pages "$1" title
	for page in "$ROOT"/man/*.in; do
		SOURCE_DATE_EPOCH=0 "$ROOT/man/fill-in" rawpmu "$page" >"$1/${page##*/}"
	done
}

# Debian's awk is mawk. Others, such as gawk and this one, treat backslashes differently.
mkdir other
ln -s "$(command -v original-awk)" other/awk
all_pages with-our-awk
PATH=$PWD/other:$PATH all_pages with-other-awk
diff -r with-our-awk with-other-awk
