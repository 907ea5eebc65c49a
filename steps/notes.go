package steps

import (
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/probe"
)

// Notes carry what the host cannot show from one round of an action to the next.
type Notes struct {
	Measurements []Measurement
	Findings     []Finding
	done         []string
	Record       *state.Action
}

// Journal is what this action has replaced on a host so far, in a run that was cut off too.
func (n *Notes) Journal(host *probe.Host) exec.Entry {
	if n == nil || n.Record == nil || !host.Root() {
		return exec.Entry{}
	}
	entries, _ := state.Journal(host.View) // what is damaged cannot be brought back
	return exec.Merged(exec.OfAction(entries, n.Record.ID))
}

// Mark notes that something has been done in this action.
func (n *Notes) Mark(what string) { n.done = append(n.done, what) }

// MarkAfter sets the mark once a change has succeeded.
func (n *Notes) MarkAfter(change *exec.Change, what string) {
	check := change.Check
	if check == nil {
		check = exec.Output.Failed
	}
	change.Check = func(output exec.Output) error {
		err := check(output)
		if err == nil {
			n.Mark(what)
		}
		return err
	}
}

// Marked reports whether it has.
func (n *Notes) Marked(what string) bool { return n != nil && slices.Contains(n.done, what) }

// After lists what follows a prefix, in the marks that have more.
func (n *Notes) After(prefix string) []string {
	var rests []string
	for _, mark := range n.done {
		if rest, found := strings.CutPrefix(mark, prefix); found && rest != "" {
			rests = append(rests, rest)
		}
	}
	return rests
}
