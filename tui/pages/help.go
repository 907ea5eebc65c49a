package pages

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// Help explains the words of the page that it was opened from, then the keys and the marks, and then all other words.
type Help struct {
	look     look.Look
	keys     []component.Key
	page     string
	back     component.Key
	scroller *component.Scroller
}

// NewHelp makes the page.
func NewHelp(l look.Look) *Help {
	return &Help{look: l, back: component.BackKey("?", "enter", "tab"), scroller: component.NewScroller(l)}
}

// Explain takes a page as it is drawn, and the keys to list.
func (h *Help) Explain(page []string, keys []component.Key) {
	h.page = ansi.Strip(strings.Join(page, "\n"))
	h.keys = steps.Where(keys, func(k component.Key) bool { return k.Guide.Desc != "" })
}

// Open starts at the top.
func (h *Help) Open() { h.scroller.Rewind() }

// Title is for the header.
func (*Help) Title() string { return text.T("help") }

// Keys lists the page's own keys.
func (h *Help) Keys() []component.Key { return append(h.scroller.Keys(), h.back) }

// Press scrolls, or closes the page.
func (h *Help) Press(msg tea.KeyMsg) []component.Request {
	if component.Pressed(msg, h.back) {
		return []component.Request{component.Back{}}
	}
	h.scroller.Press(msg)
	return nil
}

// Layout gives the page its size.
func (h *Help) Layout(_ component.Situation, size component.Size) {
	width := size.Width - component.FrameWidth
	var here, elsewhere, keys [][2]string
	for _, term := range glossary {
		if row := [2]string{text.T(term.word), text.T(term.meaning)}; term.isIn(h.page) {
			here = append(here, row)
		} else {
			elsewhere = append(elsewhere, row)
		}
	}
	for _, k := range h.keys {
		keys = append(keys, [2]string{k.Guide.Key, k.Guide.Desc})
	}
	intro := text.T("Arrows and Enter are enough. Looking changes nothing.")
	h.scroller.Layout(component.Content{Title: text.T("Help"), Lines: slices.Concat(
		look.Wrap("", intro, width), h.table(text.T("Words on this page"), here, width), h.table(text.T("Keys"), keys, width),
		h.table(text.T("Marks"), h.marks(), width), h.table(text.T("Other words"), elsewhere, width),
	)}, size)
}

// View draws the page.
func (h *Help) View() []string { return h.scroller.View() }

func (h *Help) table(title string, rows [][2]string, width int) []string {
	if len(rows) == 0 {
		return nil
	}
	column := 0
	for _, row := range rows {
		column = max(column, lipgloss.Width(row[0])+2)
	}
	lines := []string{"", h.look.Paint(look.Accent, title)}
	for _, row := range rows {
		lines = append(lines, look.Wrap(h.look.Bold(look.Pad(row[0], column)), row[1], width)...)
	}
	return lines
}

func (h *Help) marks() [][2]string {
	row := func(status steps.Status, meaning string) [2]string { return [2]string{h.look.Mark(status), meaning} }
	return [][2]string{
		row(steps.OK, text.T("done")),
		row(steps.Todo, text.T("to do")),
		row(steps.Warn, text.T("works, with a warning")),
		row(steps.Reboot, text.T("waits for a reboot")),
		row(steps.Blocked, text.T("waits for another step, or for you")),
		row(steps.Failed, text.T("a fault, or a plan that failed")),
		row(steps.Skipped, text.T("optional, or does not apply")),
		row(steps.Unknown, text.T("could not be read")),
	}
}
