#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The whole program in docs/libraries.md builds as that page says, and names the right caller.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

awk '/^```$/ && inside { exit } inside; /^```c$/ { inside = 1 }' "$ROOT/docs/libraries.md" >example.c
read -ra flags < <(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --cflags --libs rawpmu-trace)
expect_status 0 gcc -Wall -Werror -o example example.c "${flags[@]}"

cat >target.c <<'END'
#include <sys/syscall.h>
#include <unistd.h>

static void speak(void)
{
	syscall(SYS_write, 1, "", 0);
}

int main(void)
{
	speak();
	syscall(SYS_getppid);
	return 0;
}
END
expect_status 0 gcc -static -o target target.c

expect_status 0 ./example ./target
expect_equal "the example's output" "$(cat out)" "write after a call from speak"
