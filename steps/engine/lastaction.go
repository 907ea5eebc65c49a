package engine

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/steps"
)

// hostEntries is one host's part of an action, newest first. It has several entries if the action was cut off and resumed.
type hostEntries struct {
	host    int
	entries []exec.Entry
}

// lastAction finds the newest action that is in force, with its part on each host.
func (e *Engine) lastAction(step steps.Step) ([]hostEntries, error) {
	journals := make([][]exec.Entry, len(e.hosts))
	for i, host := range e.hosts {
		entries, damage := state.Journal(host.View)
		entries = steps.Where(entries, func(entry exec.Entry) bool {
			return entry.InForce() && (step == nil || entry.Step == step.Describe().Name)
		})
		// Going past a damaged entry could take back something other than what the user means.
		if damage != nil && (len(entries) == 0 || (step == nil && state.DamagedAfter(host.View, entries[0].ID))) {
			return nil, steps.Refuse("state-damaged", "%v; move it away, or name the step to undo", damage)
		}
		if damage != nil {
			e.notice("%v", damage)
		}
		journals[i] = entries
	}
	return partsOf(journals, newestAction(journals)), nil
}

// newestAction goes by the order within each journal, and by the hosts' clocks only where that does not tell.
func newestAction(journals [][]exec.Entry) string {
	var heads []exec.Entry
	for _, journal := range steps.Where(journals, func(journal []exec.Entry) bool { return len(journal) > 0 }) {
		heads = append(heads, journal[0])
	}
	if len(heads) == 0 {
		return ""
	}
	onTopEverywhere := func(head exec.Entry) bool {
		return !slices.ContainsFunc(journals, func(journal []exec.Entry) bool {
			return len(exec.OfAction(journal, head.ActionID())) > 0 && journal[0].ActionID() != head.ActionID()
		})
	}
	if topmost := steps.Where(heads, onTopEverywhere); len(topmost) > 0 {
		heads = topmost
	}
	return slices.MaxFunc(heads, func(a, b exec.Entry) int { return a.Time.Compare(b.Time) }).ActionID()
}

// partsOf puts the peer first: a change to this host may cut the way there.
func partsOf(journals [][]exec.Entry, action string) []hostEntries {
	var parts []hostEntries
	for host, journal := range slices.Backward(journals) {
		if entries := exec.OfAction(journal, action); len(entries) > 0 {
			parts = append(parts, hostEntries{host, entries})
		}
	}
	return parts
}
