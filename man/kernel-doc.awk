# SPDX-License-Identifier: GPL-2.0
#
# Reads kernel-doc comments and writes roff. man/kernel-doc runs it.
#
# Each comment becomes an item. Its key is "NAME" for a call, "struct NAME" or
# "enum NAME" for a type, and the header's name for a DOC: block. These arrays
# hold the items:
#
#   summary[key], header[key], declaration[key]
#   text[key, part]   the part is "description", "return", or "@" and a name
#   names[key]        the names of its parameters or members, in order

function die(message)
{
	print FILENAME ":" FNR ": " message >"/dev/stderr"
	failed = 1
	exit 1
}

# The first line of a comment.
function start_item(line)
{
	if (sub(/^DOC: */, "", line)) {
		key = file
		part = "description"
	} else if (match(line, /^((struct|enum|union) [a-z0-9_]+|[a-zA-Z0-9_]+\(\)) - /)) {
		key = substr(line, 1, RLENGTH - 3)
		line = substr(line, RLENGTH + 1)
		part = "summary"
		if (sub(/\(\)$/, "", key))
			calls[++nr_calls] = key
	} else {
		die("this is not 'name() - summary', 'struct name - summary' or 'DOC: title'")
	}
	header[key] = file
	if (key in summary)
		text[key, part] = text[key, part] "\n"
	else
		summary[key] = line
}

# Any later line. A blank one ends the summary or a parameter.
function continue_item(line)
{
	if (part != "description" && part != "return" && match(line, /^@[a-zA-Z0-9_.]+:/)) {
		part = substr(line, 1, RLENGTH - 1)
		names[key] = names[key] " " substr(part, 2)
		line = substr(line, RLENGTH + 1)
	} else if (sub(/^Returns?: */, "", line)) {
		part = "return"
	} else if (line == "" && part != "return") {
		part = "description"
	}
	if (part != "description" && part != "return")
		sub(/^[ \t]+/, "", line)
	if (part == "summary")
		summary[key] = summary[key] " " line
	else
		text[key, part] = text[key, part] line "\n"
}

# What follows a comment: a call up to its body or semicolon, or a whole type.
function continue_declaration(line)
{
	if (key ~ /^(struct|enum|union) /) {
		declaration[key] = declaration[key] line "\n"
		return line !~ /^}/ && line !~ /^[a-z].*;$/
	}
	if (line == "{") {
		sub(/\n$/, ";\n", declaration[key])
		return 0
	}
	declaration[key] = declaration[key] line "\n"
	return line !~ /;$/ && line !~ /^#define/
}

function escape(line)
{
	gsub(/\\/, "\\e", line)
	gsub(/-/, "\\-", line)
	gsub(/\047/, "\\(aq", line)
	return line
}

# Turns kernel-doc's markup into fonts, and notes the calls that are mentioned.
function markup(line, done, word)
{
	while (match(line, /``[^`]+``|[a-zA-Z_][a-zA-Z0-9_]*\(\)|@[a-z_][a-zA-Z0-9_]*|%[A-Z][A-Z0-9_]*|&((struct|enum) )?[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)?/)) {
		word = substr(line, RSTART, RLENGTH)
		done = done escape(substr(line, 1, RSTART - 1))
		line = substr(line, RSTART + RLENGTH)
		if (gsub(/``/, "", word) || sub(/^%/, "", word)) {
			done = done "\\fB" escape(word) "\\fR"
		} else if (sub(/^[@&]/, "", word)) {
			done = done "\\fI" word "\\fR"
		} else {
			sub(/\(\)/, "", word)
			mentioned[word]
			done = done "\\fB" word "\\fR()"
		}
	}
	return "\\&" done escape(line)
}

function put(line)
{
	page = page line "\n"
}

# Paragraphs, lists, and indented lines that stay as they are.
function put_text(source, lines, count, i, line, state, gap)
{
	count = split(source, lines, "\n")
	for (i = 1; i <= count; i++) {
		line = lines[i]
		if (line == "") {
			gap = state != ""
			continue
		}
		if (line ~ /^(\t|  )/ && (state != "item" || gap) && line !~ /^ *[-*] /) {
			if (state != "literal")
				put((state == "" ? "" : ".PP\n") ".EX")
			else if (gap)
				put("\\&")
			put("\\&" escape(expand_tabs(line)))
			state = "literal"
			gap = 0
			continue
		}
		if (state == "literal")
			put(".EE")
		if (sub(/^ *[-*] /, "", line)) {
			put(".IP \\(bu 2")
			state = "item"
		} else if (state != "item" || gap || !sub(/^[ \t]+/, "", line)) {
			if (state != "" && (gap || state != "paragraph"))
				put(".PP")
			state = "paragraph"
		}
		sub(/::$/, ":", line)
		put(markup(line))
		gap = 0
	}
	if (state == "literal")
		put(".EE")
}

function expand_tabs(line, at)
{
	while ((at = index(line, "\t")))
		line = substr(line, 1, at - 1) substr("        ", 1 + (at - 1) % 8) substr(line, at + 1)
	return line
}

# The parameters of a call, or the members of a type.
function put_names(item, list, count, i)
{
	count = split(names[item], list, " ")
	for (i = 1; i <= count; i++) {
		put(".TP 7\n.I " list[i])
		put_text(text[item, "@" list[i]])
	}
}

function put_section(title, source)
{
	if (source ~ /[^\n]/) {
		put(".SH " title)
		put_text(source)
	}
}

# A call's declaration on one line, without the attributes.
function prototype(call, line)
{
	line = declaration[call]
	gsub(/[ \t\n]+/, " ", line)
	gsub(/static inline |__attribute__\(\([^ ]*\)\) /, "", line)
	gsub(/\* /, "*", line)
	sub(/ $/, "", line)
	return line
}

# Breaks a prototype after commas, to fit a terminal of 80 columns.
function put_prototype(call, pieces, count, i, line)
{
	count = split(prototype(call), pieces, ", ")
	line = pieces[1]
	for (i = 2; i <= count; i++) {
		if (length(line pieces[i]) < 68) {
			line = line ", " pieces[i]
		} else {
			put("\\&" escape(line) ",")
			line = "        " pieces[i]
		}
	}
	put("\\&" escape(line))
}

# Shows the function typedefs that a call takes, and returns their text.
function put_callbacks(call, words, count, i, all)
{
	count = split(prototype(call), words, /[^a-z0-9_]+/)
	for (i = 1; i <= count; i++) {
		if (("typedef " words[i]) in declaration) {
			put_prototype("typedef " words[i])
			put("\\&")
			all = all prototype("typedef " words[i])
		}
	}
	return all
}

# Shows the types that @source names, and those that they name. One that a call
# allocates and returns is shown only on the page of such a call.
function put_types(source, call, type, lines, count, i)
{
	while (match(source, /(struct|enum|union) rawpmu[a-z0-9_]*/)) {
		type = substr(source, RSTART, RLENGTH)
		source = substr(source, RSTART + RLENGTH)
		if (!(type in declaration) || type in shown ||
		    (type in returned && index(prototype(call), type " *") != 1))
			continue
		if (page !~ /\n\.SH TYPES\n/)
			put(".SH TYPES")
		shown[type]
		put(".SS " type)
		put(markup(sentence(summary[type])) "\n.PP\n.EX")
		count = split(declaration[type], lines, "\n")
		for (i = 1; i < count; i++)
			put("\\&" escape(expand_tabs(lines[i])))
		put(".EE")
		put_names(type)
		if (text[type, "description"] ~ /[^\n]/) {
			put(".PP")
			put_text(text[type, "description"])
		}
		source = source declaration[type]
		count = split(names[type], lines, " ")
		for (i = 1; i <= count; i++) {
			if (match(text[type, "@" lines[i]], /&enum rawpmu[a-z0-9_]*/))
				source = source substr(text[type, "@" lines[i]], RSTART, RLENGTH) " "
		}
	}
}

function sentence(phrase)
{
	if (phrase !~ /^[a-z0-9]*_/)
		phrase = toupper(substr(phrase, 1, 1)) substr(phrase, 2)
	return phrase "."
}

function write_page(call, path, i, callbacks, see_also)
{
	page = ""
	split("", mentioned)
	split("", shown)
	put(".TH " toupper(call) " 3 " ENVIRON["TITLE"] "\n.nr HY 0\n.nh\n.ad l")
	put(".SH NAME\n" call " \\- " escape(plain(summary[call])))
	put(".SH SYNOPSIS\n.EX\n#include <" escape(header[call]) ">\n\\&")
	callbacks = put_callbacks(call)
	put_prototype(call)
	put(".EE\n.PP\nBuild with\n.BR \"pkg\\-config \\-\\-cflags \\-\\-libs " \
	    escape(library[header[call]]) "\" .")
	if (names[call] != "") {
		put(".SH PARAMETERS")
		put_names(call)
	}
	put_section("DESCRIPTION", text[call, "description"])
	put_section("RETURN VALUE", text[call, "return"])
	put_types(prototype(call) callbacks, call)

	for (i = 1; i <= nr_calls; i++) {
		if (calls[i] in mentioned && calls[i] != call)
			see_also = insert_sorted(see_also, calls[i])
	}
	gsub(/[^ ]+/, ",\n.BR & (3)", see_also)
	gsub(/ ,/, ",", see_also)
	put(".SH SEE ALSO\n.BR librawpmu (3)" see_also)

	path = ENVIRON["FOLDER"] "/" call ".3"
	printf "%s", page >path
	close(path)
}

# Text without markup, for the line that whatis(1) reads.
function plain(line)
{
	gsub(/``|[@%&]/, "", line)
	return line
}

# Adds a word to a sorted list of words, each of which has a blank before it.
function insert_sorted(list, word, words, count, i, done)
{
	count = split(list, words, " ")
	for (i = 1; i <= count && words[i] < word; i++)
		done = done " " words[i]
	return done " " word substr(list, length(done) + 1)
}

function print_overview(i, name, j)
{
	for (i = 1; i <= nr_headers; i++) {
		name = headers[i]
		put(".SH " escape(toupper(name in summary ? plain(summary[name]) : name)))
		put(".B <" escape(name) ">\nin the library\n.BR " escape(library[name]) " .")
		if (name in summary) {
			put(".PP")
			put_text(text[name, "description"])
		}
		for (j = 1; j <= nr_calls; j++) {
			if (header[calls[j]] == name)
				put(".TP 7\n.BR " calls[j] " (3)\n" markup(sentence(summary[calls[j]])))
		}
	}
	printf "%s", page
}

FNR == 1 {
	depth = split(FILENAME, folders, "/")
	file = folders[depth]
	if (folders[depth - 1] == "include")
		headers[++nr_headers] = file
}

# lib/core is librawpmu, and any other lib/NAME is librawpmu-NAME.
file == "exports.map" {
	for (rest = $0; match(rest, /rawpmu_[a-z0-9_]+/); rest = substr(rest, RSTART + RLENGTH))
		exporter[substr(rest, RSTART, RLENGTH)] = \
			"rawpmu" (folders[depth - 1] == "core" ? "" : "-" folders[depth - 1])
	next
}

# The type of a callback needs no comment of its own: its call describes it.
state == "" && /^typedef / && match($0, /rawpmu_[a-z0-9_]+\(/) {
	key = "typedef " substr($0, RSTART, RLENGTH - 1)
	state = "declaration"
}

$0 == "/**" { state = "first"; next }
state == "comment" && $0 == " */" { state = key == file ? "" : "declaration"; next }
state == "declaration" { if (!continue_declaration($0)) state = ""; next }

state != "" {
	if (!sub(/^ \* ?/, ""))
		die("a line of a kernel-doc comment does not start with ' *'")
	if (state == "first")
		start_item($0)
	else
		continue_item($0)
	state = "comment"
}

END {
	if (failed)
		exit 1
	for (n = 1; n <= nr_calls; n++) {
		if (calls[n] in exporter)
			library[header[calls[n]]] = exporter[calls[n]]
		if (match(declaration[calls[n]], /^struct [a-z0-9_]+ \*/))
			returned[substr(declaration[calls[n]], 1, RLENGTH - 2)]
	}
	if (ENVIRON["MODE"] == "overview")
		print_overview()
	for (n = 1; n <= nr_calls; n++) {
		if (ENVIRON["MODE"] == "list")
			print calls[n]
		else if (ENVIRON["MODE"] == "pages")
			write_page(calls[n])
	}
}
