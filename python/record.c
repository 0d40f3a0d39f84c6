// SPDX-License-Identifier: LGPL-2.1-or-later
/* Record and Branch. A record keeps its bytes, and makes an attribute only when it is read. */
#include "record.h"

#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"

struct record {
	PyVarObject ob_base;
	struct source *source;
	const struct rawpmu_place *ip;		/* NULL without names */
	struct rawpmu_branch_places *places;	/* follow the bytes; NULL likewise */
	struct rawpmu_identity identity;
	bool has_identity;
	uint64_t bytes[];
};

struct branch {
	PyObject ob_base;
	struct record *record;
	unsigned int index;
};

static PyTypeObject *record_type, *branch_type;

static const struct rawpmu_record *raw(const struct record *self)
{
	return (const struct rawpmu_record *)self->bytes;
}

PyObject *record_create(struct source *source, const struct rawpmu_record *record,
			const struct rawpmu_places *places)
{
	size_t places_size = places ? record->nr_branches * sizeof(*places->branches) : 0;
	const struct rawpmu_identity *identity = rawpmu_source_identity(source->source);
	size_t words = (record->size + 7) / 8;
	struct record *self = PyObject_NewVar(struct record, record_type,
					      (Py_ssize_t)(words + places_size / 8));

	if (!self)
		return NULL;
	self->source = (struct source *)Py_NewRef((PyObject *)source);
	memcpy(self->bytes, record, record->size);
	self->ip = places && rawpmu_record_has_ip(record) ? places->ip : NULL;
	self->places = places ? memcpy(self->bytes + words, places->branches, places_size) : NULL;
	self->has_identity = identity;
	if (identity)
		self->identity = *identity;
	return (PyObject *)self;
}

static void record_dealloc(struct record *self)
{
	Py_DECREF((PyObject *)self->source);
	free_object(self);
}

static void branch_dealloc(struct branch *self)
{
	Py_DECREF((PyObject *)self->record);
	free_object(self);
}

static PyObject *place_text(const struct rawpmu_place *place, enum rawpmu_place_word word)
{
	char suffix[RAWPMU_PLACE_SUFFIX_SIZE];
	const char *name = place ? rawpmu_place_name(place, word, suffix) : NULL;
	PyObject *start = text_or_none(name), *whole;

	if (!name || !start)
		return start;
	whole = PyUnicode_FromFormat("%U%s", start, suffix);
	Py_DECREF(start);
	return whole;
}

/* Appends the item, and gives up both references if that fails. */
static PyObject *append(PyObject *list, PyObject *item)
{
	if (!item || !list || PyList_Append(list, item))
		Py_CLEAR(list);
	Py_XDECREF(item);
	return list;
}

static PyObject *path_of(const struct rawpmu_record *record, enum rawpmu_payload_type type)
{
	struct rawpmu_arg path;

	return text_or_none(rawpmu_record_arg(record, type, &path) ? path.data : NULL);
}

static PyObject *argv_of(const struct rawpmu_record *record)
{
	struct rawpmu_arg argv, string;
	PyObject *list;

	if (!rawpmu_record_arg(record, RAWPMU_PAYLOAD_ARGV, &argv) || !argv.data)
		Py_RETURN_NONE;
	for (list = PyList_New(0); list && rawpmu_argv_take(&argv, &string);)
		list = append(list, text_or_none(string.data));
	return list;
}

static PyObject *sockaddr_of(const struct rawpmu_record *record)
{
	struct rawpmu_sockaddr parts;
	struct rawpmu_arg arg;

	if (!rawpmu_record_arg(record, RAWPMU_PAYLOAD_SOCKADDR, &arg) || !arg.data)
		Py_RETURN_NONE;
	rawpmu_sockaddr_split(&arg, &parts);
	return Py_BuildValue("(sNN)", parts.family, text_or_none(*parts.addr ? parts.addr : NULL),
			     parts.port < 0 ? Py_NewRef(Py_None) : PyLong_FromLongLong(parts.port));
}

static PyObject *cut_of(const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = NULL;
	struct rawpmu_arg arg;

	while ((payload = rawpmu_next_payload(record, payload))) {
		if (rawpmu_payload_arg(payload, &arg) && RAWPMU_ARG_CUT &
		    (payload->type == RAWPMU_PAYLOAD_ARGV ? rawpmu_argv_flags(&arg) : arg.flags))
			Py_RETURN_TRUE;
	}
	Py_RETURN_FALSE;
}

static PyObject *flags_of(const struct rawpmu_record *record)
{
	unsigned int flags = record->flags;
	PyObject *list = PyList_New(0);
	const char *name;

	while (list && (name = rawpmu_flags_take_name(&flags)))
		list = append(list, PyUnicode_FromString(name));
	return list;
}

static PyObject *name_of(const struct rawpmu_syscall *call)
{
	const char *name = rawpmu_syscall_name(call->abi, call->nr);

	return name ? PyUnicode_FromString(name) : PyUnicode_FromFormat("syscall_%d", call->nr);
}

static PyObject *counts_of(const struct record *self)
{
	const struct rawpmu_file_info *info = rawpmu_source_get_info(self->source->source);
	const uint64_t *counts = rawpmu_record_counts(raw(self));
	uint32_t unknown = 0;
	PyObject *dict;

	if (!raw(self)->nr_counts)
		Py_RETURN_NONE;
	for (unsigned int i = 0; i < raw(self)->nr_counts; i++)
		unknown |= (uint32_t)(counts[i] == RAWPMU_NOT_COUNTED) << i;
	if (!self->source->stream)
		return event_list_values(&self->source->counted, counts, unknown);

	dict = PyDict_New();
	for (unsigned int i = 0; dict && i < raw(self)->nr_counts && i < info->nr_counts; i++) {
		PyObject *name = text_or_none(info->count_names[i]);
		PyObject *value = unknown >> i & 1 ? Py_NewRef(Py_None) :
						     PyLong_FromLongLong((int64_t)counts[i]);

		if (!name || !value || PyDict_SetItem(dict, name, value))
			Py_CLEAR(dict);
		Py_XDECREF(name);
		Py_XDECREF(value);
	}
	return dict;
}

static PyObject *branches_of(struct record *self)
{
	PyObject *tuple = PyTuple_New(raw(self)->nr_branches);

	for (unsigned int i = 0; tuple && i < raw(self)->nr_branches; i++) {
		struct branch *branch = PyObject_New(struct branch, branch_type);

		if (!branch) {
			Py_CLEAR(tuple);
			break;
		}
		branch->record = (struct record *)Py_NewRef((PyObject *)self);
		branch->index = i;
		PyTuple_SetItem(tuple, i, (PyObject *)branch);
	}
	return tuple;
}

#define IS(kind)	(r->type == RAWPMU_RECORD_##kind)
#define IS_CALL		(IS(ENTER) || IS(EXIT))
#define NUMBER(value)	PyLong_FromUnsignedLongLong(value)
#define SIGNED(value)	PyLong_FromLongLong(value)
#define TEXT(value)	text_or_none(value)
#define BOOLEAN(value)	PyBool_FromLong(!!(value))

/* Each attribute's name, when it is not None, and its value. r is the struct rawpmu_record. */
#define RECORD_ATTRIBUTES(X)									\
	X(type, true, TEXT(rawpmu_record_type_name(r->type)))					\
	X(seq, true, NUMBER(r->seq))								\
	X(pid, true, NUMBER(r->pid))								\
	X(tid, true, NUMBER(r->tid))								\
	X(cpu, true, NUMBER(r->cpu))								\
	X(time_ns, true, NUMBER(r->time_ns))							\
	X(comm, self->has_identity, TEXT(self->identity.comm))					\
	X(uid, self->has_identity, NUMBER(self->identity.uid))					\
	X(euid, self->has_identity, NUMBER(self->identity.euid))				\
	X(ip, rawpmu_record_has_ip(r), NUMBER(r->ip))						\
	X(ip_sym, true, place_text(self->ip, RAWPMU_PLACE_FUNCTION))				\
	X(ip_obj, true, place_text(self->ip, RAWPMU_PLACE_FILE))				\
	X(ip_line, true, place_text(self->ip, RAWPMU_PLACE_LINE))				\
	X(branches, true, branches_of(self))							\
	X(fresh, true, NUMBER(r->fresh))							\
	X(flags, true, flags_of(r))								\
	X(counts, true, counts_of(self))							\
	X(nr, IS_CALL, SIGNED(r->syscall.nr))							\
	X(name, IS_CALL, name_of(&r->syscall))							\
	X(abi, IS_CALL, TEXT(rawpmu_abi_name(r->syscall.abi)))					\
	X(args, IS_CALL, Py_BuildValue("(KKKKKK)", r->syscall.args[0], r->syscall.args[1],	\
				       r->syscall.args[2], r->syscall.args[3],			\
				       r->syscall.args[4], r->syscall.args[5]))			\
	X(ret, IS(EXIT), SIGNED(r->syscall.ret))						\
	X(error, IS(EXIT), TEXT(rawpmu_errno_name(rawpmu_syscall_errno(&r->syscall))))		\
	X(path, true, IS(MAP) ? TEXT(*rawpmu_map_name(r) ? rawpmu_map_name(r) : NULL) :		\
				path_of(r, RAWPMU_PAYLOAD_PATH))				\
	X(path2, true, path_of(r, RAWPMU_PAYLOAD_PATH2))					\
	X(argv, true, argv_of(r))								\
	X(sockaddr, true, sockaddr_of(r))							\
	X(cut, true, cut_of(r))									\
	X(child, IS(FORK), NUMBER(r->fork.child))						\
	X(thread, IS(FORK), BOOLEAN(r->fork.flags & RAWPMU_FORK_THREAD))			\
	X(followed, IS(FORK), BOOLEAN(!(r->fork.flags & RAWPMU_FORK_UNTRACED)))			\
	X(old_tid, IS(EXEC), NUMBER(r->exec.old_tid))						\
	X(signo, IS(SIGNAL), SIGNED(r->signal.signo))						\
	X(signal, IS(SIGNAL), TEXT(rawpmu_signal_name(r->signal.signo)))			\
	X(code, IS(SIGNAL), SIGNED(r->signal.code))						\
	X(addr, IS(SIGNAL), NUMBER(r->signal.addr))						\
	X(reason, IS(END), TEXT(rawpmu_end_reason_name(r->end.reason)))				\
	X(status, IS(END), NUMBER(r->end.status))						\
	X(count, IS(LOST), NUMBER(r->lost.count))						\
	X(start, IS(MAP), NUMBER(r->map.start))							\
	X(end, IS(MAP), NUMBER(r->map.end))							\
	X(gone, IS(MAP), BOOLEAN(r->map.flags & RAWPMU_MAP_GONE))

#define RECORD_GETTER(attribute, exists, value)					\
	static PyObject *record_##attribute##_get(PyObject *object, void *unused)	\
	{									\
		struct record *self = (struct record *)object;			\
		__attribute__((__unused__)) const struct rawpmu_record *r = raw(self); \
										\
		return (exists) ? (value) : Py_NewRef(Py_None);			\
	}
#define RECORD_ENTRY(attribute, ...) { #attribute, record_##attribute##_get, NULL, NULL, NULL },

RECORD_ATTRIBUTES(RECORD_GETTER)

static const struct rawpmu_branch *addresses(const struct branch *self)
{
	return &rawpmu_branches(raw(self->record))[self->index];
}

static struct rawpmu_branch_places ends(const struct branch *self)
{
	return self->record->places ? self->record->places[self->index] :
				      (struct rawpmu_branch_places){};
}

static struct rawpmu_timing timing(const struct branch *self)
{
	const struct rawpmu_timing *timings = rawpmu_timings(raw(self->record));

	return timings ? timings[self->index] : (struct rawpmu_timing){};
}

#define BRANCH_ATTRIBUTES(X)									\
	X(from_, true, NUMBER(addresses(self)->from))						\
	X(to, true, NUMBER(addresses(self)->to))						\
	X(kind, ends(self).from, TEXT(rawpmu_kind_name(ends(self).from->kind)))			\
	X(from_sym, true, place_text(ends(self).from, RAWPMU_PLACE_FUNCTION))			\
	X(from_obj, true, place_text(ends(self).from, RAWPMU_PLACE_FILE))			\
	X(from_line, true, place_text(ends(self).from, RAWPMU_PLACE_LINE))			\
	X(to_sym, true, place_text(ends(self).to, RAWPMU_PLACE_FUNCTION))			\
	X(to_obj, true, place_text(ends(self).to, RAWPMU_PLACE_FILE))				\
	X(to_line, true, place_text(ends(self).to, RAWPMU_PLACE_LINE))				\
	X(cycles, timing(self).cycles, NUMBER(timing(self).cycles))				\
	X(mispredicted, timing(self).flags & (RAWPMU_TIMING_PREDICTED | RAWPMU_TIMING_MISPREDICTED), \
	  BOOLEAN(timing(self).flags & RAWPMU_TIMING_MISPREDICTED))

#define BRANCH_GETTER(attribute, exists, value)					\
	static PyObject *branch_##attribute##_get(PyObject *object, void *unused)	\
	{									\
		const struct branch *self = (const struct branch *)object;	\
										\
		return (exists) ? (value) : Py_NewRef(Py_None);			\
	}
#define BRANCH_ENTRY(attribute, ...) { #attribute, branch_##attribute##_get, NULL, NULL, NULL },

BRANCH_ATTRIBUTES(BRANCH_GETTER)

static PyObject *record_repr(const struct record *self)
{
	return PyUnicode_FromFormat("<rawpmu.Record %llu: %s of thread %u>", raw(self)->seq,
				    rawpmu_record_type_name(raw(self)->type), raw(self)->tid);
}

static PyObject *branch_repr(const struct branch *self)
{
	char text[64];

	snprintf(text, sizeof(text), "<rawpmu.Branch %#llx -> %#llx>", addresses(self)->from,
		 addresses(self)->to);
	return PyUnicode_FromString(text);
}

bool add_record_types(PyObject *module)
{
	static PyGetSetDef record_attributes[] = { RECORD_ATTRIBUTES(RECORD_ENTRY) {} };
	static PyGetSetDef branch_attributes[] = { BRANCH_ATTRIBUTES(BRANCH_ENTRY) {} };
	static PyType_Slot record_slots[] = {
		{ Py_tp_dealloc, record_dealloc }, { Py_tp_repr, record_repr },
		{ Py_tp_getset, record_attributes }, {}
	};
	static PyType_Slot branch_slots[] = {
		{ Py_tp_dealloc, branch_dealloc }, { Py_tp_repr, branch_repr },
		{ Py_tp_getset, branch_attributes }, {}
	};
	static PyType_Spec record = {
		"rawpmu.Record", sizeof(struct record), sizeof(uint64_t),
		Py_TPFLAGS_DISALLOW_INSTANTIATION, record_slots,
	};
	static PyType_Spec branch = {
		"rawpmu.Branch", sizeof(struct branch), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
		branch_slots,
	};

	return add_type(module, &record, &record_type) && add_type(module, &branch, &branch_type);
}
