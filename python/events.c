// SPDX-License-Identifier: LGPL-2.1-or-later
/* Catalog, and the lists of events that Counters and Trace count. */
#include "binding.h"

#define JOULES_PER_COUNT	0x1p-32

struct catalog {
	PyObject ob_base;
	struct rawpmu_catalog *catalog;
};

static PyTypeObject *encoding_type, *event_type;

bool event_list_parse(struct event_list *list, PyObject *names)
{
	PyObject *text = comma_list(names);
	struct rawpmu_catalog *catalog = text ? rawpmu_catalog_open(NULL, NULL) : NULL;
	bool parsed = catalog && !rawpmu_event_parse_list(catalog, PyBytes_AsString(text),
							  &list->events, &list->nr_events);

	for (size_t i = 0; parsed && i < list->nr_events; i++)
		parsed = rawpmu_set_add_event(&list->set, &list->events[i]) >= 0;
	if (text && !parsed)
		raise_rawpmu_error();
	rawpmu_catalog_close(catalog);
	Py_XDECREF(text);
	return parsed;
}

static PyObject *value_of(const struct rawpmu_event *event, const uint64_t *counts)
{
	if (event->encodings[0].source == RAWPMU_EVENT_FREE_RUNNING &&
	    event->encodings[0].config >= RAWPMU_FREE_ENERGY_PKG)
		return PyFloat_FromDouble((double)*counts * JOULES_PER_COUNT);
	return PyLong_FromLongLong(rawpmu_event_from_counts(event, counts));
}

PyObject *event_list_values(const struct event_list *list, const uint64_t *counts, uint32_t unknown)
{
	PyObject *dict = PyDict_New();
	unsigned int first = 0;

	for (size_t i = 0; dict && i < list->nr_events; i++) {
		const struct rawpmu_event *event = &list->events[i];
		unsigned int nr_counts = rawpmu_event_nr_counts(event);
		PyObject *value = unknown >> first & ((1ULL << nr_counts) - 1) ?
				  Py_NewRef(Py_None) : value_of(event, counts + first);

		if (!value || PyDict_SetItemString(dict, event->name, value))
			Py_CLEAR(dict);
		Py_XDECREF(value);
		first += nr_counts;
	}
	return dict;
}

static PyObject *catalog_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "cpu", "files", NULL };
	struct catalog *self = NULL;
	struct strings files = {};
	const char *cpu = NULL;
	PyObject *paths = NULL;

	if (PyArg_ParseTupleAndKeywords(args, keywords, "|zO", (char **)names, &cpu, &paths) &&
	    (!paths || strings_from(&files, paths)))
		self = (struct catalog *)PyType_GenericAlloc(type, 0);
	if (self)
		self->catalog = rawpmu_catalog_open(cpu, (const char *const *)files.array);
	if (self && !self->catalog) {
		raise_rawpmu_error();
		Py_CLEAR(self);
	}
	strings_free(&files);
	return (PyObject *)self;
}

static void catalog_dealloc(struct catalog *self)
{
	rawpmu_catalog_close(self->catalog);
	free_object(self);
}

static PyObject *catalog_cpu(PyObject *self, void *unused)
{
	return text_or_none(rawpmu_catalog_cpu(((struct catalog *)self)->catalog));
}

/* Appends a named tuple of these values, and gives up the reference to them. Returns 0 or -1. */
static int append_tuple(PyObject *list, PyTypeObject *type, PyObject *values)
{
	PyObject *tuple = values ? PyObject_CallFunctionObjArgs((PyObject *)type, values, NULL) : NULL;
	int failed = tuple ? PyList_Append(list, tuple) : -1;

	Py_XDECREF(tuple);
	Py_XDECREF(values);
	return failed;
}

static const char *pmu_of(const struct rawpmu_encoding *encoding)
{
	return encoding->source ? NULL : rawpmu_core_type_name(encoding->core_type);
}

static PyObject *catalog_encode(struct catalog *self, PyObject *args)
{
	struct rawpmu_event event;
	const char *text;
	PyObject *list;

	if (!PyArg_ParseTuple(args, "s", &text))
		return NULL;
	if (rawpmu_event_parse(self->catalog, text, &event))
		return raise_rawpmu_error();
	list = PyList_New(0);
	for (unsigned int i = 0; list && i < event.nr_encodings; i++) {
		const struct rawpmu_encoding *encoding = &event.encodings[i];

		if (append_tuple(list, encoding_type,
				 Py_BuildValue("(zKKNN)", pmu_of(encoding),
					       (unsigned long long)encoding->config,
					       (unsigned long long)encoding->config1,
					       PyBool_FromLong(encoding->user),
					       PyBool_FromLong(encoding->kernel))))
			Py_CLEAR(list);
	}
	return list;
}

static int append_event(const struct rawpmu_event_info *info, void *list)
{
	return append_tuple(list, event_type,
			    Py_BuildValue("(NzNN)", text_or_none(info->name), pmu_of(&info->encoding),
					  text_or_none(info->summary), text_or_none(info->source)));
}

static PyObject *catalog_events(struct catalog *self, PyObject *unused)
{
	PyObject *list = PyList_New(0);

	if (list && rawpmu_catalog_walk(self->catalog, append_event, list))
		Py_CLEAR(list);
	return list;
}

static bool add_named_tuple(PyObject *module, PyStructSequence_Desc *description, PyTypeObject **type)
{
	*type = PyStructSequence_NewType(description);
	return *type && !PyModule_AddType(module, *type);
}

bool add_catalog_types(PyObject *module)
{
	static PyStructSequence_Field encoding_fields[] = {
		{ .name = "pmu" }, { .name = "config" }, { .name = "config1" }, { .name = "user" },
		{ .name = "kernel" }, {}
	};
	static PyStructSequence_Field event_fields[] = {
		{ .name = "name" }, { .name = "pmu" }, { .name = "description" }, { .name = "source" },
		{}
	};
	static PyStructSequence_Desc encoding = { "rawpmu.Encoding", NULL, encoding_fields, 5 };
	static PyStructSequence_Desc event = { "rawpmu.Event", NULL, event_fields, 4 };

	static PyMethodDef methods[] = {
		METHOD("encode", catalog_encode, METH_VARARGS),
		METHOD("events", catalog_events, METH_NOARGS),
		{}
	};
	static PyGetSetDef attributes[] = { { "cpu", catalog_cpu, NULL, NULL, NULL }, {} };
	static PyType_Slot slots[] = {
		{ Py_tp_new, catalog_new }, { Py_tp_dealloc, catalog_dealloc },
		{ Py_tp_methods, methods }, { Py_tp_getset, attributes }, {}
	};
	static PyType_Spec spec = { "rawpmu.Catalog", sizeof(struct catalog), 0, 0, slots };
	static PyTypeObject *type;

	return add_named_tuple(module, &encoding, &encoding_type) &&
	       add_named_tuple(module, &event, &event_type) && add_type(module, &spec, &type);
}
