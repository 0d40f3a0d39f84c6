// SPDX-License-Identifier: GPL-2.0
/* Calls getppid in each library named, then after the vDSO, and then after generated code. */
#include <dlfcn.h>
#include <err.h>
#include <sys/mman.h>
#include <time.h>

#include "raw-syscall.h"

#define RET	0xc3

static void use_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*enter)(int with_mark) = library ? dlsym(library, "enter") : NULL;

	if (!enter)
		errx(1, "%s", dlerror());
	enter(1);
	dlclose(library);
}

static void use_vdso(void)
{
	time(NULL);
	mark();
}

static void use_generated_code(void)
{
	unsigned char *code = mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*code = RET;
	((void (*)(void))code)();
	mark();
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		use_library(argv[i]);
	use_vdso();
	use_generated_code();
	return 0;
}
