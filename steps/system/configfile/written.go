package configfile

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/steps"
)

// keyOwnText is the journal's key for ibwizard's share of a file that also holds a person's lines.
const keyOwnText = "own-text"

// Written is what ibwizard itself last put into a file.
type Written struct {
	// Text leaves out what a person added. It is empty where the journal does not tell.
	Text  string
	Entry exec.Entry
}

// LastWritten looks a file up in the journal. Only a plan should ask: the journal must stay out of bundles.
func LastWritten(host *probe.Host, file string) (Written, error) {
	present, err := host.Text(file)
	if err != nil {
		return Written{}, err
	}
	entries, damage := state.Journal(host.View)
	if !host.Root() && (len(entries) == 0 || errors.Is(damage, fs.ErrPermission)) {
		return Written{}, steps.Refuse(steps.CodeNeedsRoot,
			"telling ibwizard's lines in %s from those of a person needs root; start ibwizard again with sudo", file)
	}
	for _, entry := range entries {
		i := slices.IndexFunc(entry.Files, func(saved exec.SavedFile) bool { return saved.Path == file })
		if i < 0 || entry.Undoes != 0 {
			continue
		}
		before, after := textOf(entry.Files[i].Old), textOf(entry.Files[i].New)
		if !surelyStands(entry, file, entries) && distance(present, before) < distance(present, after) {
			continue
		}
		if own, merged := entry.Value(file, keyOwnText); merged {
			after = own.New
		} else if !strings.HasPrefix(after, Header) {
			after = ownLines(entries, entry, file)
		}
		return Written{after, entry}, nil
	}
	return Written{}, nil
}

// surelyStands is false for a write that may have been taken back, or never made: the journal is written ahead.
func surelyStands(entry exec.Entry, file string, all []exec.Entry) bool {
	return !entry.EndsWith(file) && !entry.Undone && !slices.ContainsFunc(all, func(other exec.Entry) bool { return other.Undoes == entry.ID })
}

// ownLines collects the lines that ibwizard has put into a file of the user's, up to an entry.
func ownLines(entries []exec.Entry, newest exec.Entry, file string) string {
	var own []string
	for _, entry := range slices.Backward(entries) {
		for _, saved := range entry.Files {
			if saved.Path == file && entry.ID <= newest.ID && entry.Undoes == 0 && (!entry.Undone || entry.ID == newest.ID) {
				after := SplitLines(textOf(saved.New))
				own = slices.DeleteFunc(own, func(line string) bool { return !slices.Contains(after, line) })
				own = append(own, linesNotIn(textOf(saved.New), textOf(saved.Old))...)
			}
		}
	}
	return strings.Join(own, "")
}

func textOf(content *exec.Blob) string {
	if content == nil {
		return ""
	}
	return string(*content)
}
