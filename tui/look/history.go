package look

import (
	"strings"
	"time"

	"ibwizard/exec/text"
	"ibwizard/steps/engine/history"
)

// ActionTime is when an action ran, in this host's time zone.
func ActionTime(action history.Action) string {
	return action.Time.Local().Format(time.DateOnly + " 15:04")
}

// ActionState says whether an action is in force.
func ActionState(action history.Action) string {
	if action.Undone {
		return text.T("taken back")
	}
	return text.T("in force")
}

// Action writes what an action changed, with the diffs of its files.
func (l Look) Action(action history.Action, width int) []string {
	var lines []string
	for _, change := range action.Changes {
		lines = append(lines, Wrap("- ", change, width)...)
	}
	for _, stays := range action.Stays {
		lines = append(lines, Wrap("", text.F("No undo takes this back: %s.", stays), width)...)
	}
	for _, file := range action.Files {
		_, hunks, _ := strings.Cut(file.Diff, "\n@@")
		lines = append(lines, "", l.Bold(text.OnHost(file.Host, file.Path)))
		lines = append(lines, l.colourDiff("@@"+hunks)...)
	}
	return lines
}
