// SPDX-License-Identifier: LGPL-2.1-or-later
/* MSRs: a context that reads and writes registers, and undoes its writes when it closes. */
#include "binding.h"

#include "rawpmu-msr.h"

struct msrs {
	PyObject ob_base;
	struct rawpmu *pmu;	/* NULL once it is closed */
};

/* For "O&": a name or a number. */
static int to_address(PyObject *given, void *address)
{
	const char *name;

	if (!PyUnicode_Check(given))
		return to_u32(given, address);
	return PyArg_Parse(given, "s", &name) &&
	       (!rawpmu_msr_address(name, address) || raise_rawpmu_error());
}

static PyObject *msrs_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { NULL };
	struct msrs *self;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "", (char **)names))
		return NULL;
	self = (struct msrs *)PyType_GenericAlloc(type, 0);
	if (!self)
		return NULL;
	self->pmu = rawpmu_msr_open();
	if (!self->pmu) {
		raise_rawpmu_error();
		Py_CLEAR(self);
	}
	return (PyObject *)self;
}

static PyObject *run(struct msrs *self, const struct rawpmu_msr_op *op, uint32_t cpu, bool keep)
{
	uint64_t value;

	if (!self->pmu)
		return raise_closed();
	if (rawpmu_msr_batch(self->pmu, &cpu, 1, op, 1, &value, keep ? RAWPMU_MSR_KEEP : 0))
		return raise_rawpmu_error();
	return PyLong_FromUnsignedLongLong(value);
}

static PyObject *msrs_read(struct msrs *self, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "register", "cpu", NULL };
	struct rawpmu_msr_op op = {};
	uint32_t cpu = 0;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&|O&", (char **)names, to_address, &op.address,
					 to_u32, &cpu))
		return NULL;
	return run(self, &op, cpu, false);
}

static PyObject *msrs_write(struct msrs *self, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "register", "value", "cpu", "mask", "keep", NULL };
	struct rawpmu_msr_op op = { .flags = RAWPMU_MSR_OP_WRITE };
	uint64_t mask = UINT64_MAX;
	uint32_t cpu = 0;
	int keep = false;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&O&|O&$O&p", (char **)names, to_address,
					 &op.address, to_u64, &op.value, to_u32, &cpu, to_u64, &mask,
					 &keep))
		return NULL;
	op.preserve = ~mask;
	return run(self, &op, cpu, keep);
}

static PyObject *msrs_restore(struct msrs *self, PyObject *args, PyObject *keywords)
{
	static const char *const names[] = { "kept", NULL };
	int kept = false;

	if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$p", (char **)names, &kept))
		return NULL;
	if (!self->pmu)
		return raise_closed();
	if (rawpmu_msr_restore(self->pmu, kept ? RAWPMU_MSR_KEEP : 0))
		return raise_rawpmu_error();
	Py_RETURN_NONE;
}

static PyObject *msrs_close(struct msrs *self, PyObject *unused)
{
	rawpmu_close(self->pmu);
	self->pmu = NULL;
	Py_RETURN_NONE;
}

static void msrs_dealloc(struct msrs *self)
{
	rawpmu_close(self->pmu);
	free_object(self);
}

bool add_msrs_type(PyObject *module)
{
	static PyMethodDef methods[] = {
		CONTEXT_METHODS(msrs_close),
		METHOD("read", msrs_read, WITH_KEYWORDS),
		METHOD("write", msrs_write, WITH_KEYWORDS),
		METHOD("restore", msrs_restore, WITH_KEYWORDS),
		{}
	};
	static PyType_Slot slots[] = {
		{ Py_tp_new, msrs_new }, { Py_tp_dealloc, msrs_dealloc }, { Py_tp_methods, methods }, {}
	};
	static PyType_Spec spec = { "rawpmu.MSRs", sizeof(struct msrs), 0, 0, slots };
	static PyTypeObject *type;

	return add_type(module, &spec, &type);
}
