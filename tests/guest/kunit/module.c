// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

MODULE_DESCRIPTION("KUnit cases for rawpmu");
MODULE_LICENSE("GPL");
