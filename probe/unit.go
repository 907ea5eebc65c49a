package probe

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Unit is what a service's file and its drop-ins say now, whether or not systemd has read them.
type Unit struct {
	// Commands has the lines of each ExecStart= that counts.
	Commands [][]Line
	// Type is empty for the default. Remains is RemainAfterExit=.
	Type    string
	Remains bool
	// Files are those that were read, in order.
	Files []string

	host             *Host
	instance         string
	environmentFiles []string
}

// Word is one word of a command, with the line that it was written in.
type Word struct {
	Text, Written string
	Line          Line
}

var (
	// unitDirs has first the folder whose files win.
	unitDirs = []string{"/etc/systemd/system", "/run/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"}
	// unitLine also finds the options that continue a command.
	unitLine = regexp.MustCompile(`^\s*((ExecStart|EnvironmentFile|Type|RemainAfterExit)\s*=|[-$/])`)
)

// linesOf is Grep for a file whose name is no pattern.
func (h *Host) linesOf(file string, pattern *regexp.Regexp) []Line {
	return h.Grep(pattern, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(file))
}

// Unit reads a service, or an instance of a template.
func (h *Host) Unit(name string) Unit {
	unit, names := Unit{host: h}, []string{name}
	if prefix, rest, isInstance := strings.Cut(name, "@"); isInstance {
		unit.instance, names = strings.TrimSuffix(rest, ".service"), append(names, prefix+"@.service")
	}
	unit.Files = h.unitFiles(names)
	for _, file := range unit.Files {
		unit.read(h.linesOf(file, unitLine))
	}
	return unit
}

func (h *Host) unitFiles(names []string) []string {
	var files []string
	for _, name := range names {
		for _, dir := range unitDirs {
			if file := path.Join(dir, name); files == nil && h.Exists(file) {
				files = []string{file}
			}
		}
	}
	dropIns := map[string]string{}
	for _, dir := range unitDirs {
		for _, name := range names {
			for _, file := range h.Glob(path.Join(dir, name+".d", "*.conf")) {
				if dropIns[path.Base(file)] == "" {
					dropIns[path.Base(file)] = file
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(dropIns)) {
		files = append(files, dropIns[name])
	}
	return files
}

func (u *Unit) read(lines []Line) {
	for i, line := range lines {
		key, value, _ := strings.Cut(line.Text, "=")
		switch key, value = strings.TrimSpace(key), strings.TrimSpace(value); {
		case key == "ExecStart" && value == "":
			u.Commands = nil
		case key == "ExecStart":
			end := i + 1
			for end < len(lines) && strings.HasSuffix(lines[end-1].Text, `\`) {
				end++
			}
			u.Commands = append(u.Commands, lines[i:end])
		case key == "EnvironmentFile" && value == "":
			u.environmentFiles = nil
		case key == "EnvironmentFile":
			u.environmentFiles = append(u.environmentFiles, u.withInstance(strings.TrimPrefix(value, "-")))
		case key == "Type":
			u.Type = value
		case key == "RemainAfterExit":
			u.Remains = slices.Contains([]string{"1", "yes", "true", "on"}, value)
		}
	}
}

func (u Unit) withInstance(written string) string {
	return strings.NewReplacer("%i", u.instance, "%I", u.instance).Replace(written)
}

var variable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// Words splits a command, and fills in its variables. It reports whether every line of it was found.
func (u Unit) Words(command []Line) (words []Word, whole bool) {
	whole = true
	for i, line := range command {
		written, goesOn := strings.CutSuffix(line.Text, `\`)
		if i == 0 {
			_, written, _ = strings.Cut(written, "=")
		}
		nextFound := i+1 < len(command) && command[i+1].Number == line.Number+1
		whole = whole && (!goesOn || nextFound)
		for _, word := range WordsOf(line, written) {
			words = append(words, u.expand(word)...)
		}
	}
	return words, whole
}

// WordsOf splits a part of a line at blanks, and drops quotes.
func WordsOf(line Line, part string) []Word {
	var words []Word
	for field := range strings.FieldsSeq(part) {
		if field = strings.Trim(field, `"'`); field != "" {
			words = append(words, Word{Text: field, Written: field, Line: line})
		}
	}
	return words
}

func (u Unit) expand(word Word) []Word {
	valueOf := func(reference string) (string, Line) { return u.Variable(strings.Trim(reference, "${}")) }
	if variable.FindString(word.Text) == word.Text {
		value, line := valueOf(word.Text)
		return WordsOf(line, value)
	}
	word.Text = variable.ReplaceAllStringFunc(u.withInstance(word.Text), func(reference string) string {
		value, _ := valueOf(reference)
		return value
	})
	return []Word{word}
}

// Variable finds the line that sets a variable. Only such lines are read, since the others may hold secrets.
func (u Unit) Variable(name string) (value string, from Line) {
	name = regexp.QuoteMeta(name)
	assignment := regexp.MustCompile(`["']` + name + `=([^"']*)|[=\s]` + name + `=(?:["']([^"']*)|(\S*))`)
	inUnit := regexp.MustCompile(`^\s*Environment\s*=(.*[\s"'])?` + name + `=`)
	for _, file := range u.Files {
		for _, line := range u.host.linesOf(file, inUnit) {
			if match := assignment.FindStringSubmatch(line.Text); match != nil {
				value, from = u.withInstance(strings.Join(match[1:], "")), line
			}
		}
	}
	for _, file := range u.environmentFiles {
		if inFile, line := u.host.ShellVariable(file, name); line.Number != 0 {
			value, from = inFile, line
		}
	}
	return value, from
}

// ShellVariable finds the last line of a file that sets a variable.
func (h *Host) ShellVariable(file, name string) (value string, from Line) {
	for _, line := range h.linesOf(file, regexp.MustCompile(`^\s*`+regexp.QuoteMeta(name)+`=`)) {
		value, from = ParseShellVariables(line.Text)[name], line
	}
	return value, from
}
