// SPDX-License-Identifier: LGPL-2.1-or-later
/* The module gives no raw access to Power's registers, so none needs a name. */
#include "rows.h"

const struct msr_row msr_pmu_rows[] = { {} };
