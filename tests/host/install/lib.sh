# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of installing share.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# The first C program in the README.
readme_example()
{
	awk '/^```$/ && inside { exit } inside; /^```c$/ { inside = 1 }' "$ROOT/README.md"
}

# The subcommands, as the command lists them.
subcommands()
{
	rawpmu --help | awk '/^  [a-z]/ { print $1 }'
}

# The files of the checkout that a commit of everything would hold, as a tar file.
checkout_files()
{
	git -c safe.directory="$ROOT" -C "$ROOT" ls-files -z --cached --others --exclude-standard |
		tar -C "$ROOT" --null --ignore-failed-read -T - -c
}
