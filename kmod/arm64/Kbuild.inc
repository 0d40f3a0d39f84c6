# SPDX-License-Identifier: GPL-2.0
# What arm64 adds to the module. The PMU's system registers stand in for MSRs.

RAWPMU_HAS_MSRS := 1
family_folders := arm64 generic
