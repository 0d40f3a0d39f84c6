# SPDX-License-Identifier: GPL-2.0
# The library exports nothing of the code cache.

$(B)/tests/host/cache/every-instruction: $(call objects,lib/trace/cache)
$(B)/tests/host/cache/every-instruction: TEST_LIBS += -lZydis
