# SPDX-License-Identifier: GPL-2.0
# What 64-bit Power adds to the module.

RAWPMU_HAS_MSRS := 0
family_folders := powerpc generic
