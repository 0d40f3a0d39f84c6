// SPDX-License-Identifier: LGPL-2.1-or-later
/* What "import rawpmu" runs. */
#include "binding.h"

PyMODINIT_FUNC PyInit_rawpmu(void);

PyMODINIT_FUNC PyInit_rawpmu(void)
{
	static PyModuleDef definition = {
		PyModuleDef_HEAD_INIT,
		.m_name = "rawpmu",
		.m_doc = "Traces, counters, MSRs and event names, through rawpmu's C libraries.",
		.m_size = -1,
	};
	PyObject *module = PyModule_Create(&definition);

	if (module && !PyModule_AddStringConstant(module, "__version__", RAWPMU_VERSION) &&
	    add_record_types(module) && add_source_types(module) && add_counters_type(module) &&
	    add_msrs_type(module) && add_catalog_types(module))
		return module;
	Py_XDECREF(module);
	return NULL;
}
