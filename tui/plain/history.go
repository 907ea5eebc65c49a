package plain

import (
	"fmt"
	"time"

	"ibwizard/exec/text"
	"ibwizard/steps/engine/history"
	"ibwizard/tui/look"
)

// Action is one past action.
type Action struct {
	Step    string        `json:"step"`
	Time    time.Time     `json:"time"`
	Undone  bool          `json:"undone"`
	Changes []string      `json:"changes"`
	Stays   []string      `json:"stays"`
	Files   []changedFile `json:"files"`
}

type changedFile struct {
	Host *string `json:"host"`
	Path string  `json:"path"`
	Diff string  `json:"diff"`
}

// NewHistory describes the actions. The list is never nil.
func NewHistory(actions []history.Action) []Action {
	all := []Action{}
	for _, action := range actions {
		entry := Action{action.Step, action.Time, action.Undone, list(action.Changes), list(action.Stays), []changedFile{}}
		for _, file := range action.Files {
			entry.Files = append(entry.Files, changedFile{orNull(file.Host), file.Path, file.Diff})
		}
		all = append(all, entry)
	}
	return all
}

// History lists the actions, each with its diffs.
func (t Text) History(actions []history.Action) []string {
	if len(actions) == 0 {
		return []string{text.T("ibwizard has changed nothing here.")}
	}
	var lines []string
	for _, action := range actions {
		lines = append(lines, "", fmt.Sprintf("%s  %-9s %s", look.ActionTime(action), action.Step, look.ActionState(action)))
		lines = append(lines, indent(t.Look.Action(action, t.Width-4))...)
	}
	return lines[1:]
}
