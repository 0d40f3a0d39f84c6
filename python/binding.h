/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parts of the Python package share. rawpmu/__init__.pyi describes its interface. */
#ifndef RAWPMU_PYTHON_BINDING_H
#define RAWPMU_PYTHON_BINDING_H

/* One build serves Python 3.10 and all later ones. */
#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "rawpmu-events-count.h"

/* A method table takes functions of several signatures under one type. */
#define METHOD(name, function, flags) { name, (PyCFunction)(void (*)(void))(function), flags, NULL }
#define WITH_KEYWORDS	(METH_VARARGS | METH_KEYWORDS)

/* For a type that has close(), and so can be used in a with statement. */
#define CONTEXT_METHODS(close) \
	METHOD("close", close, METH_NOARGS), METHOD("__enter__", return_self, METH_NOARGS), \
	METHOD("__exit__", close, METH_VARARGS)

/* convert.c. A call that fails has set an exception, and returns NULL or false. */
PyObject *raise_rawpmu_error(void);
PyObject *raise_closed(void);
PyObject *return_self(PyObject *self, PyObject *unused);
void free_object(void *self);

/* As os.fsdecode() does, so any bytes come back. NULL gives None. */
PyObject *text_or_none(const char *text);

/* For "O&": they refuse what does not fit. */
int to_u32(PyObject *number, void *u32);
int to_u64(PyObject *number, void *u64);

/* A string, or an iterable of strings joined by commas, as bytes. */
PyObject *comma_list(PyObject *names);

/* An iterable of strings or paths, as a C array that ends with NULL. */
struct strings {
	PyObject *owner;
	char **array;
};

bool strings_from(struct strings *strings, PyObject *iterable);
void strings_free(struct strings *strings);

/* Each adds its types to the module. */
bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type);
bool add_record_types(PyObject *module);
bool add_source_types(PyObject *module);
bool add_counters_type(PyObject *module);
bool add_msrs_type(PyObject *module);
bool add_catalog_types(PyObject *module);

/* events.c: events that are counted together. It starts as all zero. */
struct event_list {
	struct rawpmu_event *events;
	size_t nr_events;
	struct rawpmu_counter_set set;
};

bool event_list_parse(struct event_list *list, PyObject *names);

/* A dict by the events' names. An event is None if bit N of unknown is set for a count N of it. */
PyObject *event_list_values(const struct event_list *list, const uint64_t *counts, uint32_t unknown);

#endif
