// SPDX-License-Identifier: LGPL-2.1-or-later
/* Counters, which count events for the calling thread, a process or some CPUs. */
#include "binding.h"

#include "cpu-limit.h"

struct counters {
	PyObject ob_base;
	struct rawpmu *pmu;	/* NULL once it is closed */
	struct event_list counted;
};

static bool choose_cpus(struct cpu_mask *mask, PyObject *cpus)
{
	PyObject *iterator = PyObject_GetIter(cpus), *item;
	uint32_t cpu;

	while (iterator && !PyErr_Occurred() && (item = PyIter_Next(iterator))) {
		if (to_u32(item, &cpu) && cpu >= CPU_LIMIT)
			PyErr_Format(PyExc_ValueError, "there is no CPU %u", cpu);
		if (!PyErr_Occurred())
			CPU_SET_S(cpu, sizeof(*mask), mask->sets);
		Py_DECREF(item);
	}
	Py_XDECREF(iterator);
	return !PyErr_Occurred();
}

static bool start(struct counters *self, pid_t pid, PyObject *cpus)
{
	const struct rawpmu_counter_set *set = &self->counted.set;
	struct cpu_mask mask = {};
	int failed;

	if (cpus != Py_None && !choose_cpus(&mask, cpus))
		return false;
	self->pmu = rawpmu_open();
	if (!self->pmu)
		failed = -1;
	else if (cpus != Py_None)
		failed = rawpmu_count_cpus(self->pmu, set, 0, &mask, sizeof(mask));
	else
		failed = rawpmu_count_threads(self->pmu, set, 0) ?:
			 rawpmu_attach(self->pmu, pid, pid ? RAWPMU_ATTACH_PROCESS : 0);
	return !failed || raise_rawpmu_error();
}

static PyObject *counters_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "events", "pid", "cpus", NULL };
	PyObject *events, *cpus = Py_None;
	struct counters *self;
	int pid = 0;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|$iO", (char **)names, &events, &pid, &cpus))
		return NULL;
	if (pid && cpus != Py_None)
		return PyErr_Format(PyExc_TypeError, "give a pid or CPUs, not both");
	self = (struct counters *)PyType_GenericAlloc(type, 0);
	if (self && !(event_list_parse(&self->counted, events) && start(self, pid, cpus)))
		Py_CLEAR(self);
	return (PyObject *)self;
}

static PyObject *counters_read(struct counters *self, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "cpu", NULL };
	uint32_t cpu = RAWPMU_SCOPE_ALL, unknown;
	struct rawpmu_counts counts;
	PyObject *given = Py_None;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O", (char **)names, &given) ||
	    (given != Py_None && !to_u32(given, &cpu)))
		return NULL;
	if (!self->pmu)
		return raise_closed();
	if (rawpmu_count_read(self->pmu, (int)cpu, &counts))
		return raise_rawpmu_error();
	unknown = counts.disturbed;
	for (unsigned int i = 0; i < counts.nr_counts; i++)
		unknown |= (uint32_t)(counts.time_ns && !counts.running_ns[i]) << i;
	return event_list_values(&self->counted, (const uint64_t *)counts.values, unknown);
}

static PyObject *counters_close(struct counters *self, PyObject *unused)
{
	rawpmu_close(self->pmu);
	self->pmu = NULL;
	Py_RETURN_NONE;
}

static void counters_dealloc(struct counters *self)
{
	rawpmu_close(self->pmu);
	free(self->counted.events);
	free_object(self);
}

bool add_counters_type(PyObject *module)
{
	static PyMethodDef methods[] = {
		CONTEXT_METHODS(counters_close), METHOD("read", counters_read, WITH_KEYWORDS), {}
	};
	static PyType_Slot slots[] = {
		{ Py_tp_new, counters_new }, { Py_tp_dealloc, counters_dealloc },
		{ Py_tp_methods, methods }, {}
	};
	static PyType_Spec spec = { "rawpmu.Counters", sizeof(struct counters), 0, 0, slots };
	static PyTypeObject *type;

	return add_type(module, &spec, &type);
}
