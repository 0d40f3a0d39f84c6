// SPDX-License-Identifier: LGPL-2.1-or-later
/* Trace and TraceFile, which iterate over a source of records. */
#include "record.h"

#include <signal.h>
#include <sys/wait.h>

#include "rawpmu-filter.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"

static unsigned int source_flags(int names, int lines)
{
	return !names ? RAWPMU_SOURCE_NO_PLACES : lines ? RAWPMU_SOURCE_LINES : 0;
}

static bool is_free(const struct source *self)
{
	if (self->busy)
		PyErr_SetString(PyExc_RuntimeError, "another thread is waiting for this trace");
	return !self->busy;
}

/* As subprocess has it, a signal gives a negative number. */
static bool wait_for_child(struct source *self)
{
	while (self->child) {
		PyThreadState *state;
		int status, error;

		self->busy = true;
		state = PyEval_SaveThread();
		error = waitpid(self->child, &status, 0) < 0 ? errno : 0;
		PyEval_RestoreThread(state);
		self->busy = false;
		if (error == EINTR && PyErr_CheckSignals())
			return false;
		if (error != EINTR)
			self->child = 0;
		if (!error)
			self->returncode = PyLong_FromLong(WIFEXITED(status) ? WEXITSTATUS(status) :
									       -WTERMSIG(status));
	}
	return !PyErr_Occurred();
}

/* Other threads run only while it waits, since giving up the GIL costs more than a record. */
static int read_record(struct source *self, const struct rawpmu_record **record,
		       const struct rawpmu_places **places)
{
	int got = rawpmu_source_read(self->source, record, places, 0);

	while (got < 0 && (errno == EAGAIN || errno == EINTR)) {
		PyThreadState *state;

		if (PyErr_CheckSignals())
			return -1;
		self->busy = true;
		state = PyEval_SaveThread();
		got = rawpmu_source_read(self->source, record, places, -1);
		PyEval_RestoreThread(state);
		self->busy = false;
	}
	if (got < 0)
		raise_rawpmu_error();
	return got;
}

static PyObject *source_next(struct source *self)
{
	const struct rawpmu_places *places;
	const struct rawpmu_record *record;
	int got;

	if (!is_free(self))
		return NULL;
	/* A later release's file may have other types. */
	do {
		got = read_record(self, &record, &places);
	} while (got > 0 && !rawpmu_record_type_name(record->type));
	if (!got)
		wait_for_child(self);
	return got > 0 ? record_create(self, record, places) : NULL;
}

static PyObject *source_close(struct source *self, PyObject *unused)
{
	if (!is_free(self))
		return NULL;
	rawpmu_source_stop(self->source);
	return wait_for_child(self) ? Py_NewRef(Py_None) : NULL;
}

static void source_dealloc(struct source *self)
{
	rawpmu_source_close(self->source);
	if (self->stream)
		fclose(self->stream);
	if (self->child)
		waitpid(self->child, NULL, WNOHANG);
	free(self->counted.events);
	Py_XDECREF(self->returncode);
	free_object(self);
}

static PyObject *trace_returncode(PyObject *self, void *unused)
{
	return Py_NewRef(((struct source *)self)->returncode ?: Py_None);
}

static PyObject *trace_detach(struct source *self, PyObject *unused)
{
	if (!is_free(self))
		return NULL;
	return rawpmu_source_detach(self->source) ? raise_rawpmu_error() : Py_NewRef(Py_None);
}

/* Python ignores these, and the command would inherit that. */
static int restore_signals(void *unused)
{
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	return 0;
}

static bool succeeded(int result)
{
	return result >= 0 || raise_rawpmu_error();
}

static bool choose_syscalls(struct rawpmu_trace_config *config, PyObject *names)
{
	PyObject *list = comma_list(names);
	bool done = list && succeeded(rawpmu_choose_syscall_list(config, PyBytes_AsString(list)));

	Py_XDECREF(list);
	return done;
}

static bool count_events(struct source *self, PyObject *names)
{
	struct rawpmu *pmu = rawpmu_source_context(self->source);

	if (!pmu)
		return PyErr_Format(PyExc_ValueError, "stepping cannot count events");
	return event_list_parse(&self->counted, names) &&
	       succeeded(rawpmu_count_threads(pmu, &self->counted.set, RAWPMU_COUNT_MARK));
}

static bool spawn(struct source *self, PyObject *command)
{
	struct strings argv;
	pid_t child = strings_from(&argv, command) ?
		      rawpmu_source_spawn(self->source, argv.array, restore_signals, NULL) : 0;

	if (child && succeeded(child))
		self->child = child;
	strings_free(&argv);
	return self->child;
}

static PyObject *trace_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = {
		"command", "pid", "syscalls", "filter", "depth", "timing", "count", "step", "names",
		"lines", NULL
	};
	struct rawpmu_trace_config config = {
		.size = sizeof(config),
		.flags = RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY,
	};
	PyObject *command = Py_None, *syscalls = Py_None, *count = Py_None;
	int pid = 0, timing = false, step = false, with_names = true, lines = false;
	const char *filter = NULL;
	struct source *self;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "|O$iOzO&pOppp", (char **)names, &command, &pid,
					 &syscalls, &filter, to_u32, &config.depth, &timing, &count,
					 &step, &with_names, &lines))
		return NULL;
	if ((command == Py_None) == (pid <= 0))
		return PyErr_Format(PyExc_TypeError, "give either a command or a pid");
	if ((syscalls != Py_None && !choose_syscalls(&config, syscalls)) ||
	    (filter && !succeeded(rawpmu_filter_parse(&config.filter, filter))))
		return NULL;
	config.flags |= timing ? RAWPMU_TRACE_TIMING : 0;
	if (count != Py_None && !step)
		config.flags |= RAWPMU_TRACE_SAY_WHY;

	self = (struct source *)PyType_GenericAlloc(type, 0);
	if (!self)
		return NULL;
	self->source = (step ? rawpmu_source_open_step : rawpmu_source_open_module)
		       (&config, source_flags(with_names, lines));
	if (succeeded(self->source ? 0 : -1) && (count == Py_None || count_events(self, count)) &&
	    (pid > 0 ? succeeded(rawpmu_source_attach(self->source, pid)) : spawn(self, command)))
		return (PyObject *)self;
	Py_DECREF((PyObject *)self);
	return NULL;
}

static PyObject *file_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "path", "names", "lines", NULL };
	int with_names = true, lines = false;
	struct source *self;
	PyObject *path;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&|$pp", (char **)names, PyUnicode_FSConverter, &path,
					 &with_names, &lines))
		return NULL;
	self = (struct source *)PyType_GenericAlloc(type, 0);
	if (self)
		self->stream = fopen(PyBytes_AsString(path), "re");
	if (self && !self->stream)
		PyErr_SetFromErrnoWithFilename(PyExc_OSError, PyBytes_AsString(path));
	if (self && self->stream) {
		self->source = rawpmu_source_open_file(self->stream, source_flags(with_names, lines));
		succeeded(self->source ? 0 : -1);
	}
	Py_DECREF(path);
	if (self && !self->source)
		Py_CLEAR(self);
	return (PyObject *)self;
}

#define SOURCE_SLOTS \
	{ Py_tp_dealloc, source_dealloc }, { Py_tp_iter, PyObject_SelfIter }, \
	{ Py_tp_iternext, source_next }

bool add_source_types(PyObject *module)
{
	static PyMethodDef file_methods[] = { CONTEXT_METHODS(source_close), {} };
	static PyMethodDef trace_methods[] = {
		CONTEXT_METHODS(source_close), METHOD("detach", trace_detach, METH_NOARGS), {}
	};
	static PyGetSetDef attributes[] = { { "returncode", trace_returncode, NULL, NULL, NULL }, {} };
	static PyType_Slot trace_slots[] = {
		SOURCE_SLOTS, { Py_tp_new, trace_new }, { Py_tp_methods, trace_methods },
		{ Py_tp_getset, attributes }, {}
	};
	static PyType_Slot file_slots[] = {
		SOURCE_SLOTS, { Py_tp_new, file_new }, { Py_tp_methods, file_methods }, {}
	};
	static PyType_Spec trace = { "rawpmu.Trace", sizeof(struct source), 0, 0, trace_slots };
	static PyType_Spec file = { "rawpmu.TraceFile", sizeof(struct source), 0, 0, file_slots };
	static PyTypeObject *trace_type, *file_type;

	return add_type(module, &trace, &trace_type) && add_type(module, &file, &file_type);
}
