// Package configfile plans the content of configuration files.
// It merges a change with what a person has written there, or refuses and names the line.
package configfile

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Header starts every file that is wholly ibwizard's.
const Header = "# Written by ibwizard. `ibwizard undo` takes it back.\n"

// EditedByHand is the code of the refusal to discard what a person wrote.
const EditedByHand = "edited-by-hand"

// File is one file's wanted content. Content that starts with Header is merged with what a person has written there.
// Any other is taken for the caller's own edit of the file's present text.
type File struct {
	Path, Content string
	// Private files are for root alone.
	Private bool
	// IfAbsent files are only made, never replaced.
	IfAbsent bool
	// Absent files are removed, unless they hold a person's lines.
	Absent bool
	// Needs are the words of Content without which the file would not do what was asked.
	Needs []string
}

// listDirs hold files whose entries stand alone, so that more can follow a person's own.
var listDirs = []string{
	"/etc/udev/rules.d", "/etc/security/limits.d", "/etc/tmpfiles.d", "/etc/modules-load.d", "/etc/modprobe.d",
	"/etc/sysctl.d", "/etc/network/interfaces.d",
}

// Plan plans those that differ. It refuses where that would discard a line that a person wrote.
func Plan(host *probe.Host, files ...File) (exec.Plan, error) {
	var plan exec.Plan
	for _, file := range files {
		if file.IfAbsent && host.Exists(file.Path) {
			continue
		}
		if file.Absent {
			removal, err := PlanRemoval(host, file)
			if err != nil {
				return nil, err
			}
			plan = append(plan, removal...)
			continue
		}
		mode := fs.FileMode(0o644)
		if file.Private {
			mode = 0o600
		}
		content, err := file.withHandEdits(host)
		if err != nil {
			return nil, err
		}
		write, err := host.PlanFile(file.Path, content, mode)
		if err != nil {
			return nil, err
		}
		if len(write) > 0 && content != file.Content {
			write[0].Saves = []exec.Value{{Subject: file.Path, Key: keyOwnText, New: file.Content}}
		}
		plan = append(plan, write...)
	}
	return plan, nil
}

func (f File) withHandEdits(host *probe.Host) (string, error) {
	content, err := host.Content(f.Path)
	present := textOf(content)
	if err != nil || present == "" || present == f.Content || !strings.HasPrefix(f.Content, Header) {
		return f.Content, err
	}
	written, err := LastWritten(host, f.Path)
	complete := len(linesNotIn(f.Content, present)) == 0
	if err != nil && !complete {
		return "", err
	}
	var merged string
	var obstacle int
	switch {
	case strings.HasPrefix(written.Text, Header):
		if merged, obstacle = mergeLines(written.Text, present, f.Content); obstacle == 0 {
			obstacle = f.defeatedAt(merged, present)
		}
	case complete:
		return present, nil
	default:
		// Any line that is not wanted now may be a person's.
		unknown := linesNotIn(present, f.Content)
		if len(unknown) == 0 {
			return f.Content, nil
		}
		obstacle = slices.Index(SplitLines(present), unknown[0]) + 1
	}
	switch {
	case obstacle == 0:
		return merged, nil
	case !strings.Contains(present, Header) && slices.Contains(listDirs, path.Dir(f.Path)):
		return endLine(present) + f.Content, nil
	}
	return "", InTheWay(host, f.Path, present, obstacle, written.Text != "")
}

// defeatedAt finds the edit, if any, by which a merged file no longer does what was asked.
func (f File) defeatedAt(merged, present string) (obstacle int) {
	wanted, kept := steps.Where(SplitLines(f.Content), inEffect), steps.Where(SplitLines(merged), inEffect)
	lost := steps.Where(wanted, func(line string) bool { return !slices.Contains(kept, line) })
	words := wordsIn(strings.Join(kept, ""))
	for _, line := range lost {
		needed := slices.ContainsFunc(f.Needs, func(word string) bool {
			return slices.Contains(wordsIn(line), word) && !slices.Contains(words, word)
		})
		if !needed && len(lost) < len(wanted) {
			continue
		}
		byHand := linesNotIn(present, f.Content)
		if i := slices.IndexFunc(byHand, func(other string) bool { return strings.Contains(other, settingOf(line)) }); i >= 0 {
			return slices.Index(SplitLines(present), byHand[i]) + 1
		}
		return slices.Index(SplitLines(f.Content), line) + 1
	}
	return 0
}

func InTheWay(host *probe.Host, file, present string, number int, journalled bool) error {
	all := SplitLines(present)
	number = min(number, len(all))
	line := text.Clean(strings.TrimSpace(all[number-1]))
	if !journalled {
		return steps.Refuse(EditedByHand, "%s on %s would lose line %d (%q), and the journal does not show that ibwizard wrote it; "+
			"make the change there yourself, or move the file away and try again", file, host.Label(), number, line)
	}
	return steps.Refuse(EditedByHand, "%s on %s was edited by hand at line %d (%q), and this change would undo that; "+
		"make the change there yourself, or take the edit back and try again", file, host.Label(), number, line)
}

// PlanRemoval removes a file that holds no line but those of Content, or those that ibwizard last wrote there.
// For any other, it gives the refusal.
func PlanRemoval(host *probe.Host, file File) (exec.Plan, error) {
	content, err := host.Content(file.Path)
	if content == nil {
		return nil, err
	}
	present := textOf(content)
	if len(linesNotIn(present, file.Content)) > 0 {
		written, err := LastWritten(host, file.Path)
		if err != nil {
			return nil, err
		}
		if byHand := linesNotIn(present, written.Text+file.Content); len(byHand) > 0 {
			return nil, InTheWay(host, file.Path, present, slices.Index(SplitLines(present), byHand[0])+1, written.Text != "")
		}
	}
	return host.PlanRemoval(file.Path)
}

// ReplaceLine swaps one line of a text, counted from 1. Line 0 adds one at the end.
func ReplaceLine(text string, number int, line string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	switch {
	case text == "":
		lines = []string{line}
	case number < 1 || number > len(lines):
		lines = append(lines, line)
	default:
		lines[number-1] = line
	}
	return strings.Join(lines, "\n") + "\n"
}
