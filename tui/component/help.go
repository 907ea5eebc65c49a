package component

import (
	"slices"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/steps"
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
	const narrowScreen = 76
	if line := h.draw(h.Keys, 0); h.Width >= narrowScreen && lipgloss.Width(line) <= h.Width {
		return line
	}
	return h.draw(steps.Where(h.Keys, func(k Key) bool { return !k.Minor }), h.Width-1)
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

// HelpPage explains the keys and the marks.
type HelpPage struct {
	look      look.Look
	explained []Key
	back      Key
	scroller  *Scroller
}

// NewHelpPage makes the page for some keys, in their order.
func NewHelpPage(l look.Look, explained []Key) *HelpPage {
	explained = steps.Where(explained, func(k Key) bool { return k.Guide.Desc != "" })
	return &HelpPage{look: l, explained: explained, back: backKey(), scroller: NewScroller(l)}
}

// Keys lists the page's own keys.
func (h *HelpPage) Keys() []Key { return append(h.scroller.Keys(), h.back) }

// Open starts at the top.
func (h *HelpPage) Open() { h.scroller.Rewind() }

// Press scrolls, or closes the page.
func (h *HelpPage) Press(msg tea.KeyMsg) []Request {
	if Pressed(msg, h.back) {
		return []Request{Back{}}
	}
	h.scroller.Press(msg)
	return nil
}

// Layout gives the page its size.
func (h *HelpPage) Layout(_ Situation, size Size) {
	width := size.Width - FrameWidth
	intro := text.T("Arrows and Enter are enough. Looking changes nothing, and every plan is shown before it runs.")
	lines := slices.Concat(look.Wrap("", intro, width), []string{""}, h.keyLines(width), []string{""}, h.markLines())
	h.scroller.Layout(Content{Title: text.T("Help"), Lines: lines}, size)
}

// View draws the page.
func (h *HelpPage) View() []string { return h.scroller.View() }

func (h *HelpPage) keyLines(width int) []string {
	column := 14
	for _, k := range h.explained {
		column = max(column, lipgloss.Width(k.Guide.Key)+1)
	}
	var lines []string
	for _, k := range h.explained {
		lines = append(lines, look.Wrap(h.look.Bold(look.Pad(k.Guide.Key, column)), k.Guide.Desc, width)...)
	}
	return lines
}

func (h *HelpPage) markLines() []string {
	line := func(status steps.Status, meaning string) string { return h.look.Mark(status) + " " + meaning }
	return []string{
		line(steps.OK, text.T("done")),
		line(steps.Todo, text.T("to do")),
		line(steps.Warn, text.T("works, with a warning")),
		line(steps.Reboot, text.T("waits for a reboot")),
		line(steps.Blocked, text.T("waits for another step, or for you")),
		line(steps.Failed, text.T("failed")),
		line(steps.Skipped, text.T("optional, or does not apply")),
		line(steps.Unknown, text.T("could not be read")),
	}
}
