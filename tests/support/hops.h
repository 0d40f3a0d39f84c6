/* SPDX-License-Identifier: GPL-2.0 */
/* Known branches for tests in C. The "hops" are a row of jumps, longer than any history. */
#ifndef SUPPORT_HOPS_H
#define SUPPORT_HOPS_H

#include <rawpmu.h>
#include <stdbool.h>

#define HOPS		40

#if defined(__aarch64__)
#define HOP		"b .+8; brk 0"
#define HOP_BYTES	8
#elif defined(__powerpc64__)
#define HOP		"b .+8; trap"
#define HOP_BYTES	8
#else
#define HOP		"jmp .+4; ud2"
#define HOP_BYTES	4
#endif

#define STRING(x)	#x
#define EXPANDED(x)	STRING(x)
#define THE_HOPS	".rept " EXPANDED(HOPS) ";" HOP "; .endr;"

/* The hops, then a syscall, which returns to after_hop_syscall. */
long hop_syscall(long nr, long a, long b, long c);
extern const char hop_syscall_at[], after_hop_syscall[];

/* The hops, then pause(). */
void sleep_after_hops(void);

/* The hops, then a jump from hop_jump_from, or a return from hop_return_from. */
void hop_jump(uintptr_t to);
void hop_return(uintptr_t to);
extern const char hop_jump_from[], hop_return_from[];

/* The hops in a circle, entered after setting *@started. */
_Noreturn void hop_forever(int *started);
extern const char hop_circle[], hop_circle_end[];

/* After the @newer newest branches, the history is the hops that end at @end. */
void expect_hops(const struct rawpmu_record *record, unsigned int newer, const char *end);
void expect_syscall_hops(const struct rawpmu_record *record);

/* Whether the history is a whole, unbroken run of hop_forever()'s circle. */
bool is_in_circle(const struct rawpmu_record *record);

#endif
