/* SPDX-License-Identifier: GPL-2.0 */
#include "child/child.h"
