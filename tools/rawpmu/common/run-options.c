// SPDX-License-Identifier: GPL-2.0
/* Parses -u and -o. */
#include "common/options.h"
#include "common/run-options.h"

bool take_run_option(struct run_options *options, int key)
{
	switch (key) {
	case 'u':
		options->user = optarg;
		return true;
	case 'o':
		options->output = optarg;
		return true;
	default:
		return false;
	}
}
