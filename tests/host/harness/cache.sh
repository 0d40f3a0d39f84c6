#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cache item is whole or absent, and is built once.

. "$ROOT/tests/support/lib.sh"

export RAWPMU_CACHE=$PWD/cache

cat >item.sh <<'END'
. "$ROOT/tools/setup/lib.sh"
fails() { touch half; false; touch rest; }
dies() { touch half; kill -KILL "$BASHPID"; }
works() { echo built >>"$CACHE/builds"; sleep 1; touch whole; }
dir=$(cache_item item "$1")
ls "$dir"
END

expect_status 1 bash item.sh fails
expect_status 137 bash item.sh dies
test ! -e cache/item

bash item.sh works >first &
bash item.sh works >second
wait $!
expect_equal "what the callers found" "$(cat first second)" $'whole\nwhole'
expect_equal "the builds" "$(cat cache/builds)" built

# Both formats of apt's sources, with entries that must be left out.
mkdir parts copy
cat >sources.list <<'END'
deb cdrom:[Debian GNU/Linux 12]/ bookworm main
# deb http://old.invalid/debian bookworm main
deb [arch=amd64] http://one.invalid/debian bookworm main contrib
deb http://vendor.invalid/debian bookworm stable
END
cat >parts/debian.sources <<'END'
Types: deb
# A comment
URIs: http://two.invalid/debian-security
Suites: bookworm-security
Components: main

Types: deb
URIs: http://vendor.invalid/node
Suites: nodistro
Components: main
END
echo "Dir::Etc { SourceList \"$PWD/sources.list\"; SourceParts \"$PWD/parts\"; };" >apt.conf
# shellcheck disable=SC2016
APT_CONFIG=apt.conf bash -c '. "$ROOT/tools/setup/lib.sh"; apt_copy_sources copy'
cat >expected <<'END'
deb [arch=amd64] http://one.invalid/debian bookworm main contrib
deb-src [arch=amd64] http://one.invalid/debian bookworm main contrib
Types: deb deb-src
URIs: http://two.invalid/debian-security
Suites: bookworm-security
Components: main

END
cat copy/debian.list copy/debian.sources >copied
expect_same expected copied
