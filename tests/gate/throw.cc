// SPDX-License-Identifier: GPL-2.0
// The C++ part of ordinary.c.

extern "C" void sensitive(void);
extern "C" void exceptions(void);

struct cleanup {
	~cleanup() { sensitive(); }
};

static __attribute__((noinline)) void thrower(void)
{
	cleanup on_the_way;

	throw 1;
}

void exceptions(void)
{
	try {
		thrower();
	} catch (int) {
		sensitive();
	}
}
