package networks

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/stanzas"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
)

// stanzaEditor holds ifupdown's files while lines of one interface are changed. Each edit sees the earlier ones.
type stanzaEditor struct {
	ifupdown
	host    *probe.Host
	ifup    stanzas.Ifup
	edited  map[string]string
	removed []string
	// err is that of a file that could not be read, or of a line that must not be changed.
	err error
}

func (m ifupdown) newEditor(host *probe.Host, netdev string, infiniBand bool) *stanzaEditor {
	ifup := stanzas.Ifup{Netdev: netdev, Two: m.two, InfiniBand: infiniBand && !startsConnected(host)}
	return &stanzaEditor{ifupdown: m, host: host, ifup: ifup, edited: map[string]string{}}
}

func isUnreadable(err error) bool { return errors.As(err, new(stanzas.Unreadable)) }

func (e *stanzaEditor) text(file string) string {
	if content, edited := e.edited[file]; edited || slices.Contains(e.removed, file) {
		return content
	}
	if info, err := e.host.Info(file); err == nil && info.Mode.IsDir() {
		return ""
	}
	content, err := e.host.Text(file)
	if err != nil && !exec.Missing(err) {
		e.err = err
	}
	return content
}

func (e *stanzaEditor) config() stanzas.Config {
	reader := stanzas.Reader{Host: e.host, Two: e.two, Lines: func(file string) []probe.Line { return stanzas.Lines(file, e.text(file)) }}
	lines, _ := reader.Read()
	return stanzas.Parse(lines)
}

func (e *stanzaEditor) own() []stanzas.Stanza { return e.config().Of(e.ifup.Netdev) }

// outcome is what the interface's stanzas give once it is started. An alias needs an auto line of its own.
func (e *stanzaEditor) outcome() stanzas.Outcome {
	config := e.config()
	return e.ifup.Run(slices.DeleteFunc(e.own(), func(s stanzas.Stanza) bool {
		return s.Name != e.ifup.Netdev && !e.two && !config.Started(s.Name)
	}))
}

func (e *stanzaEditor) remove(file string) { e.removed = append(e.removed, file) }

// splice puts other lines in the place of those from first to last. With last before first, it only inserts.
func (e *stanzaEditor) splice(file string, first, last int, with func(old string) string) {
	all := configfile.SplitLines(e.text(file))
	e.edited[file] = strings.Join(all[:first-1], "") + with(strings.Join(all[first-1:last], "")) + strings.Join(all[last:], "")
}

func (e *stanzaEditor) insertAfter(file string, number int, lines ...string) {
	e.splice(file, number+1, number, func(string) string { return strings.Join(lines, "\n") + "\n" })
}

func (e *stanzaEditor) change(option stanzas.Option, with func(old string) string) {
	if option.Inherited {
		e.err = e.inTheWay(option.Line, text.F("%s inherits it, as others may; write it into that interface's own stanza, and try again.",
			e.ifup.Netdev))
		return
	}
	e.splice(option.File, option.Number, option.End, with)
}

func (e *stanzaEditor) delete(option stanzas.Option) {
	e.change(option, func(string) string { return "" })
}

// rewrite keeps a line's indentation, and all that the pattern does not match.
func (e *stanzaEditor) rewrite(option stanzas.Option, pattern *regexp.Regexp, replacement string) {
	e.change(option, func(old string) string { return pattern.ReplaceAllString(old, replacement) })
}

// addOption indents the new line as the stanza's last one is.
func (e *stanzaEditor) addOption(s stanzas.Stanza, option string) {
	indent := "\t"
	if last := configfile.SplitLines(e.text(s.Head.File))[s.End-1]; s.End > s.Head.Number {
		indent = last[:len(last)-len(strings.TrimLeft(last, " \t"))]
	}
	e.insertAfter(s.Head.File, s.End, indent+option)
}

var (
	mtuNumber  = regexp.MustCompile(`\b(mtu|echo)([\s\\]+["']?)\d+`)
	modeWord   = regexp.MustCompile(`\b(connected|datagram)\b`)
	methodWord = regexp.MustCompile(`\b(inet6?\s+)\w+`)
)

func (e *stanzaEditor) setMTU(option stanzas.Option, mtu int) {
	e.rewrite(option, mtuNumber, "${1}${2}"+strconv.Itoa(mtu))
}

func (e *stanzaEditor) setMethod(s stanzas.Stanza, method string) {
	e.rewrite(stanzas.Option{Line: s.Head, End: s.Head.Number}, methodWord, "${1}"+method)
}

// addSourceLine takes in ibwizard's files alone: any other in that folder may be a backup.
func (e *stanzaEditor) addSourceLine() {
	main := stanzas.BootFile(e.host)
	e.edited[main] = configfile.ReplaceLine(e.text(main), 0, "source "+ownInterfacesPrefix+"*")
}

func (e *stanzaEditor) inTheWay(line probe.Line, why string) error {
	// An edit may have moved the line.
	original, _ := e.host.Text(line.File)
	for _, unedited := range stanzas.Lines(line.File, original) {
		if unedited.Text == line.Text && unedited.Number <= line.Number {
			line.Number = unedited.Number
		}
	}
	return steps.Refuse(configfile.EditedByHand, "line %d of %s on %s (%q) is in the way. %s",
		line.Number, line.File, e.host.Label(), text.Clean(line.Text), why)
}

func (e *stanzaEditor) files() ([]configfile.File, error) {
	var files []configfile.File
	for _, file := range slices.Sorted(maps.Keys(e.edited)) {
		if (file == stanzas.MainFile || file == stanzas.PendingFile) && e.host.Exists(stanzas.PendingFile) {
			return nil, text.Errorf("%s would overwrite the change; apply or revert the pending network changes in Proxmox first",
				stanzas.PendingFile)
		}
		files = append(files, configfile.File{Path: file, Content: e.edited[file]})
	}
	for _, file := range e.removed {
		files = append(files, configfile.File{Path: file, Absent: true})
	}
	return files, e.err
}
