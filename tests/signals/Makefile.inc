# SPDX-License-Identifier: GPL-2.0
# Static, so that it starts quickly under --step. The user's CFLAGS may forbid that.

TEST_PROGRAMS += $(B)/tests/signals/answer

$(B)/tests/signals/answer: tests/signals/answer.c tests/signals/answer.h
	@mkdir -p $(@D)
	$(CC) -O2 -static -Wall $(if $(WERROR),-Werror) -o $@ $<
