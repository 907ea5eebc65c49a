package tui

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"

	"ibwizard/steps"
	"ibwizard/tui/look"
)

func (m *model) keyHelp() string {
	arrows := m.Look.Pick("↑↓", "up/down")
	var pairs [][2]string
	switch _, isChecklist := m.board.(*stepList); {
	case m.overlay != noOverlay:
		pairs = [][2]string{{arrows, "scroll"}, {"tab", "back"}, {"q", "quit"}}
	case m.prompt != nil && m.prompt.form != nil:
		pairs = m.prompt.keys(arrows)
	case m.prompt != nil:
		pairs = [][2]string{{"enter", "run the plan"}, {"esc", "back"}, {"d", "commands and diffs"}, {arrows, "scroll"}}
	case m.acting:
		pairs = [][2]string{{"tab", "output"}, {"esc", "stop"}, {"q", "quit"}}
	case !m.idle():
		pairs = [][2]string{{m.spinner.View(), "looking"}, {arrows, "move"}, {"q", "quit"}}
	default:
		skip := ""
		if isChecklist {
			skip = "skip"
		}
		pairs = [][2]string{{arrows, "move"}, {"enter", m.board.action()}, {"r", "probe"}, {"s", skip},
			{"tab", "output"}, {"?", "help"}, {"q", "quit"}}
		if m.width < 76 {
			pairs = [][2]string{pairs[0], pairs[1], pairs[5], pairs[6]}
		}
	}
	var bindings []key.Binding
	for _, pair := range pairs {
		if pair[1] != "" {
			bindings = append(bindings, key.NewBinding(key.WithKeys(pair[0]), key.WithHelp(m.Look.Bold(pair[0]), pair[1])))
		}
	}
	return " " + help.Model{ShortSeparator: "  ", Width: m.width - 1}.ShortHelpView(bindings)
}

func (m *model) helpLines(width int) []string {
	lines := look.Wrap("", "Arrows and Enter are enough. Looking changes nothing, and every plan is shown before it runs.", width)
	lines = append(lines, "")
	for _, row := range [][2]string{
		{m.Look.Pick("↑ ↓", "up down") + ", 1-8", "choose a step"}, {"enter", "run it, or run the plan that is shown"}, {"esc", "go back, or stop"},
		{"r", "probe again"}, {"s", "skip the step"}, {"p", "add the host at the other end of the cable"},
		{"tab", "fill the screen with the output"}, {"pgup pgdn", "scroll a long page"}, {"q", "quit"},
	} {
		lines = append(lines, look.Wrap(m.Look.Bold(look.Pad(row[0], 14)), row[1], width)...)
	}
	lines = append(lines, "")
	for _, row := range []struct {
		status  steps.Status
		meaning string
	}{
		{steps.OK, "done"}, {steps.Todo, "to do"}, {steps.Warn, "works, with a warning"}, {steps.Reboot, "waits for a reboot"},
		{steps.Blocked, "waits for another step, or for you"}, {steps.Failed, "failed"}, {steps.Skipped, "optional, or does not apply"}, {steps.Unknown, "could not be read"},
	} {
		lines = append(lines, m.Look.Mark(row.status)+" "+row.meaning)
	}
	return lines
}
