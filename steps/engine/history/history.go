// Package history joins the hosts' journals into the list of past actions.
package history

import (
	"maps"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Action is one step's work, on every host that it touched.
type Action struct {
	Step string
	Time time.Time
	// Undone actions have been taken back. Next marks the one that `undo STEP` takes.
	Undone, Next bool
	// Changes are the titles of what ran, and Stays is what no undo takes back.
	Changes, Stays []string
	Files          []File
}

// File is a change to a file, as a unified diff.
type File struct{ Host, Path, Diff string }

// Of takes each journal, newest entry first, by the name of its host.
func Of(journals map[string][]exec.Entry) []Action {
	var actions []*Action
	byID := map[string]*Action{}
	for _, host := range slices.Sorted(maps.Keys(journals)) {
		for _, entry := range slices.Backward(journals[host]) {
			if entry.Undoes != 0 {
				continue
			}
			action := byID[entry.ActionID()]
			if action == nil {
				action = &Action{Step: text.Clean(entry.Step), Time: entry.Time, Undone: true}
				byID[entry.ActionID()], actions = action, insert(actions, action, host == "")
			}
			action.add(host, entry)
		}
	}
	var list []Action
	waiting := map[string]bool{}
	for _, action := range slices.Backward(actions) {
		action.Next = !action.Undone && !waiting[action.Step]
		waiting[action.Step] = waiting[action.Step] || action.Next
		list = append(list, *action)
	}
	return list
}

// insert keeps this host's actions in their journal's order, whatever its clock did. The peer's own go in by their time.
func insert(actions []*Action, action *Action, local bool) []*Action {
	later := slices.IndexFunc(actions, func(other *Action) bool { return other.Time.After(action.Time) })
	if local || later < 0 {
		return append(actions, action)
	}
	return slices.Insert(actions, later, action)
}

func (a *Action) add(host string, entry exec.Entry) {
	a.Undone = a.Undone && entry.Undone
	for _, title := range entry.Titles {
		a.Changes = append(a.Changes, text.Clean(text.OnHost(host, text.Recast(title))))
	}
	for _, lasting := range entry.Lasting() {
		a.Stays = append(a.Stays, text.Clean(text.OnHost(host, lasting)))
	}
	for _, file := range entry.Files {
		if diff := file.Diff(); diff != "" {
			a.Files = append(a.Files, File{host, text.Clean(file.Path), diff})
		}
	}
}
