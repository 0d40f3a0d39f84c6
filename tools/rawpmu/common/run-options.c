// SPDX-License-Identifier: GPL-2.0
/* Parses -p, -u and -o. */
#include <limits.h>

#include "common/message.h"
#include "common/options.h"
#include "common/run-options.h"

bool take_run_option(struct run_options *options, int key)
{
	switch (key) {
	case 'p':
		if (options->pid)
			usage_error("-p takes one process");
		options->pid = (pid_t)parse_number("-p", optarg, 1, INT_MAX);
		return true;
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
