/* SPDX-License-Identifier: GPL-2.0 */
/* The part of 'rawpmu status' about the claim and the changed registers. */
#ifndef STATUS_CLAIM_H
#define STATUS_CLAIM_H

#include <stdbool.h>
#include <stdint.h>

/* state is the machine's RAWPMU_CLAIM_STATE_*. */
void print_claim_text(uint32_t state);

void print_saved_registers(uint32_t state, bool json);

#endif /* STATUS_CLAIM_H */
