// SPDX-License-Identifier: GPL-2.0
/* The program that "make demo" traces. With --crash, it overwrites a return address. */
#include <string.h>
#include <unistd.h>

static void say(const char *text, size_t length)
{
	if (write(STDOUT_FILENO, text, length) < 0)
		_exit(1);
}

static void hello(void)
{
	if (getuid() != 0)
		say("Hello.\n", 7);
	else
		say("Hello, root.\n", 13);
}

static void goodbye(void)
{
	say("Goodbye.\n", 9);
}

static void wipe(char *buffer, size_t size)
{
	while (size--)
		*buffer++ = 0;
}

static void log_out(void)
{
	char password[16] = "open sesame";

	wipe(password, 128);	/* The bug: too long, so it wipes the return address too. */
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--crash"))
		log_out();
	hello();
	goodbye();
	_exit(0);
}
