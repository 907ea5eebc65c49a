package system

import (
	"io/fs"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
)

// Header starts every file that is wholly ibwizard's.
const Header = "# Written by ibwizard. `ibwizard undo` takes it back.\n"

// File is one file's wanted content.
type File struct {
	Path, Content string
	// Private files are for root alone.
	Private bool
	// IfAbsent files are only made, never replaced.
	IfAbsent bool
}

// PlanFiles plans those that differ.
func PlanFiles(host *probe.Host, files ...File) (exec.Plan, error) {
	var plan exec.Plan
	for _, file := range files {
		if file.IfAbsent && host.Exists(file.Path) {
			continue
		}
		mode := fs.FileMode(0o644)
		if file.Private {
			mode = 0o600
		}
		write, err := host.PlanFile(file.Path, file.Content, mode)
		if err != nil {
			return nil, err
		}
		plan = append(plan, write...)
	}
	return plan, nil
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
