package component

import (
	"slices"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/tui/look"
)

// HelpLine is the screen's last line, made from the keys that matter now.
type HelpLine struct {
	Look  look.Look
	Width int
	Keys  []Key
	// Busy is the spinner's frame during a survey, and empty otherwise.
	Busy string
}

// View draws the line. The minor keys are left out where room is short.
func (h HelpLine) View() string {
	keys := h.Keys
	for lipgloss.Width(h.draw(keys, 0)) > h.Width && slices.ContainsFunc(keys, isMinor) {
		keys = withoutLastMinor(keys)
	}
	return h.draw(keys, h.Width-1)
}

// draw cuts nothing if the width is 0.
func (h HelpLine) draw(keys []Key, width int) string {
	if h.Busy != "" {
		keys = append([]Key{Bind(h.Busy).OnLine(h.Busy, text.T("looking"))}, keys...)
	}
	var bindings []key.Binding
	for _, k := range keys {
		if words := k.Help(); words.Desc != "" {
			bindings = append(bindings, k.OnLine(h.Look.Bold(words.Key), words.Desc).Binding)
		}
	}
	return " " + help.Model{ShortSeparator: "  ", Width: width}.ShortHelpView(bindings)
}

func isMinor(k Key) bool { return k.Minor }

func withoutLastMinor(keys []Key) []Key {
	for i, k := range slices.Backward(keys) {
		if k.Minor {
			return slices.Concat(keys[:i], keys[i+1:])
		}
	}
	return keys
}
