// SPDX-License-Identifier: LGPL-2.1-or-later
/* Errors, numbers and strings, between Python and C. */
#include "binding.h"

PyObject *raise_rawpmu_error(void)
{
	int error = errno;
	PyObject *arguments = Py_BuildValue("(iN)", error, text_or_none(rawpmu_error()));

	if (arguments)
		PyErr_SetObject(PyExc_OSError, arguments);
	Py_XDECREF(arguments);
	return NULL;
}

PyObject *raise_closed(void)
{
	PyErr_SetString(PyExc_ValueError, "it is closed");
	return NULL;
}

PyObject *return_self(PyObject *self, PyObject *unused)
{
	return Py_NewRef(self);
}

/* Each object holds a reference to its type. */
void free_object(void *self)
{
	PyTypeObject *type = Py_TYPE((PyObject *)self);

	PyObject_Free(self);
	Py_DECREF((PyObject *)type);
}

PyObject *text_or_none(const char *text)
{
	return text ? PyUnicode_DecodeFSDefault(text) : Py_NewRef(Py_None);
}

int to_u64(PyObject *number, void *u64)
{
	*(uint64_t *)u64 = PyLong_AsUnsignedLongLong(number);
	return !PyErr_Occurred();
}

int to_u32(PyObject *number, void *u32)
{
	uint64_t value;

	if (!to_u64(number, &value))
		return false;
	if (value > UINT32_MAX) {
		PyErr_SetString(PyExc_OverflowError, "the number has more than 32 bits");
		return false;
	}
	*(uint32_t *)u32 = value;
	return true;
}

PyObject *comma_list(PyObject *names)
{
	PyObject *comma = PyUnicode_FromString(","), *joined = NULL, *bytes = NULL;

	if (comma)
		joined = PyUnicode_Check(names) ? Py_NewRef(names) : PyUnicode_Join(comma, names);
	if (joined)
		PyUnicode_FSConverter(joined, &bytes);
	Py_XDECREF(joined);
	Py_XDECREF(comma);
	return bytes;
}

bool strings_from(struct strings *strings, PyObject *iterable)
{
	PyObject *bytes;

	*strings = (struct strings){};
	if (PyUnicode_Check(iterable) || PyBytes_Check(iterable)) {
		PyErr_SetString(PyExc_TypeError, "expected a list of strings, not one string");
		return false;
	}
	strings->owner = PySequence_List(iterable);
	if (!strings->owner)
		return false;
	strings->array = PyMem_Calloc(PyList_Size(strings->owner) + 1, sizeof(char *));
	if (!strings->array)
		return PyErr_NoMemory();
	for (Py_ssize_t i = 0; i < PyList_Size(strings->owner); i++) {
		if (!PyUnicode_FSConverter(PyList_GetItem(strings->owner, i), &bytes))
			return false;
		PyList_SetItem(strings->owner, i, bytes);
		strings->array[i] = PyBytes_AsString(bytes);
	}
	return true;
}

void strings_free(struct strings *strings)
{
	Py_XDECREF(strings->owner);
	PyMem_Free(strings->array);
}

bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
	*type = (PyTypeObject *)PyType_FromSpec(spec);
	return *type && !PyModule_AddType(module, *type);
}
