// SPDX-License-Identifier: GPL-2.0
/* However a program changes its code, no stale copy runs. Each case runs by itself too. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include "stepping.h"

#define PAGE		4096
#define FLIPPERS	3

/* mov $value, %eax; ret */
#define RETURNING(value)	((const uint8_t[]){ 0xb8, value, 0, 0, 0, 0xc3 })
#define RETURNING_SIZE		6

static void *map_code(int protection, int flags, int fd)
{
	void *page = mmap(NULL, PAGE, protection, flags, fd, 0);

	require(page != MAP_FAILED, "mmap: %s", strerror(errno));
	return page;
}

static void expect_code_to_return(void *code, int value)
{
	for (int i = 0; i < 3; i++)
		assert_int_equal(((int (*)(void))code)(), value);
}

static void rewrite_code(void)
{
	uint8_t *own, *alias, *shared, *private;
	int fd = memfd_create("code", 0), memory;

	must(ftruncate(fd, PAGE));
	own = map_code(PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	alias = map_code(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	shared = map_code(PROT_READ | PROT_EXEC, MAP_SHARED, fd);
	for (int value = 1; value < 4; value++) {
		expect_code_to_return(memcpy(own, RETURNING(value), RETURNING_SIZE), value);
		memcpy(alias, RETURNING(value), RETURNING_SIZE);
		expect_code_to_return(shared, value);
	}

	private = map_code(PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
	memcpy(private, RETURNING(4), RETURNING_SIZE);
	must(mprotect(private, PAGE, PROT_READ | PROT_EXEC));
	expect_code_to_return(private, 4);

	memory = open("/proc/self/mem", O_RDWR);
	for (int value = 5; value < 15; value++) {
		must(pwrite(memory, RETURNING(value), RETURNING_SIZE, (off_t)private));
		expect_code_to_return(private, value);
	}
}

static void code_can_change_in_every_way(void)
{
	expect_undisturbed(rewrite_code);
}

static void rewrite_files(void)
{
	const int fds[] = { memfd_create("code", 0), open(".", O_TMPFILE | O_RDWR, 0700) };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		void *code = map_code(i ? PROT_READ | PROT_EXEC : PROT_READ, MAP_PRIVATE, fds[i]);

		must(mprotect(code, PAGE, PROT_READ | PROT_EXEC));
		for (int value = 1; value < 4; value++) {
			must(pwrite(fds[i], RETURNING(value), RETURNING_SIZE, 0));
			expect_code_to_return(code, value);
		}
	}
}

/* In a process of its own, since the tracer distrusts all code after one such file. */
static void rewrite_a_file_that_became_code(void)
{
	int fd = open(".", O_TMPFILE | O_RDWR, 0700);
	void *code = map_code(PROT_READ, MAP_PRIVATE, fd);

	must(mprotect(code, PAGE, PROT_READ | PROT_EXEC));
	for (int value = 1; value < 4; value++) {
		must(pwrite(fd, RETURNING(value), RETURNING_SIZE, 0));
		expect_code_to_return(code, value);
	}
}

static void a_file_that_became_code_is_followed_too(void)
{
	expect_undisturbed(rewrite_a_file_that_became_code);
}

static void a_private_mapping_follows_its_file(void)
{
	expect_undisturbed(rewrite_files);
}

/* As a JIT does whose code is never both writable and executable. */
static void *flip(void *unused)
{
	void *code = map_code(PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	for (int value = 0; value < 250; value++) {
		must(mprotect(code, PAGE, PROT_READ | PROT_WRITE));
		memcpy(code, RETURNING(value), RETURNING_SIZE);
		must(mprotect(code, PAGE, PROT_READ | PROT_EXEC));
		expect_code_to_return(code, value);
	}
	return unused;
}

static void flip_in_threads(void)
{
	pthread_t threads[FLIPPERS];

	for (int i = 0; i < FLIPPERS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, flip, NULL), 0);
	for (int i = 0; i < FLIPPERS; i++)
		pthread_join(threads[i], NULL);
}

static void threads_can_change_code_at_once(void)
{
	expect_undisturbed(flip_in_threads);
}

static void swap_libraries(void)
{
	void *first = NULL;

	for (int round = 0; round < 4; round++) {
		void *library = dlopen(built("tests/fixtures/step/answer-%d.so", round % 2 + 1), RTLD_NOW), *answer;

		assert_non_null(library);
		answer = dlsym(library, "answer");
		first = first ?: answer;
		assert_ptr_equal(answer, first);
		expect_code_to_return(answer, round % 2 + 1);
		assert_int_equal(dlclose(library), 0);
	}
}

static void patch_and_drop(void)
{
	char *answer = dlsym(dlopen(built("tests/fixtures/step/answer-1.so"), RTLD_NOW), "answer");
	char *page = answer - (uintptr_t)answer % PAGE;

	must(mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	memcpy(answer, RETURNING(7), RETURNING_SIZE);
	must(mprotect(page, PAGE, PROT_READ | PROT_EXEC));
	expect_code_to_return(answer, 7);
	must(madvise(page, PAGE, MADV_DONTNEED));
	expect_code_to_return(answer, 1);
}

static void dropping_a_patched_page_brings_the_file_back(void)
{
	expect_undisturbed(patch_and_drop);
}

static void another_library_can_take_the_same_address(void)
{
	expect_undisturbed(swap_libraries);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(code_can_change_in_every_way),
		isolated_test(a_private_mapping_follows_its_file),
		isolated_test(a_file_that_became_code_is_followed_too),
		isolated_test(dropping_a_patched_page_brings_the_file_back),
		isolated_test(threads_can_change_code_at_once),
		isolated_test(another_library_can_take_the_same_address),
	};

	return run_cases(cases, argc, argv);
}
